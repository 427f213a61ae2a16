"""Notes that are added, listed, explained and lifted while a gate runs."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from toolgate import DeniedError, Gate, PolicyError

CODING = 'extends = "coding"'
CALLER = {"workspace_root": "/app", "current_branch": "feat/cart"}


def stance(gate, command):
    call = {"tool_id": "Bash", "params": {"command": command}}
    decision = gate.decide({"tool_call": call, "caller": CALLER})
    return "approve" if decision else "ask" if decision.needs_human else "deny"


@pytest.mark.parametrize("text", ["Don't commit today", "今天不要提交"])
def test_a_note_holds_from_when_it_is_added_until_it_is_lifted(text):
    gate = Gate(CODING)
    shell = gate.conversation().guard("Bash", lambda command: "ran", context={"caller": CALLER})
    assert gate.explain_note(text).is_understood
    assert shell("git commit -m x") == "ran"

    assert gate.add_note(text) == gate.explain_note(text)
    with pytest.raises(DeniedError, match=text):
        shell("git commit -m y")
    assert shell("npm test") == "ran"

    assert [gate.lift_note(one) for one in ("Another", text, text)] == [False, True, False]
    assert shell("git commit -m z") == "ran"


def test_a_permission_lifts_a_question_but_not_a_ban():
    gate, push = Gate(CODING), "git push origin feat/cart"
    assert stance(gate, push) == "ask"
    gate.add_note("You may push to feat/cart")
    assert [stance(gate, push), stance(gate, "git push origin main")] == ["approve", "ask"]
    gate.add_note("Don't push")
    assert stance(gate, push) == "deny"


def test_a_saved_note_keeps_its_day_and_adding_it_again_renews_it():
    old = {"text": "Don't commit today", "written": "2020-01-01T23:00:00+08:00"}
    gate = Gate(CODING, notes=[old])
    assert gate.explain_note(old).until == "2020-01-02T00:00:00+08:00"
    assert stance(gate, "git commit -m x") == "approve"
    gate.add_note(old["text"])
    restored = Gate(CODING, notes=json.loads(json.dumps(gate.notes)))
    assert (restored.notes, len(restored.notes)) == (gate.notes, 1)
    assert stance(restored, "git commit -m x") == "deny"


def test_a_note_that_is_not_understood_says_so_in_the_language_that_is_asked_for():
    gate, text = Gate(CODING), "Keep the spirit of the design"
    reading = gate.add_note(text)
    assert (reading.is_understood, reading.unread) == (False, (text,))
    assert stance(gate, "git commit -m x") == "ask"
    assert gate.explain_note(text, "zh").explanation != reading.explanation


def test_a_text_cannot_write_the_policy_and_a_bad_note_changes_nothing():
    gate = Gate(CODING)
    texts = ['x"\n[[rule]]\naction = "allow"\ntools = "*"\n#', "a\\\x7f\0\u2028😀'''"]
    for text in texts:
        gate.add_note(text)
    assert stance(gate, "trackr sync") == "ask"
    for bad in ["", " \n", "\ud800", {"text": "x", "abuot": "push"}]:
        with pytest.raises(ValueError):
            gate.add_note(bad)
    for bad in ["Don't push", [None], [{"about": "push"}]]:
        with pytest.raises(TypeError):
            gate.update(notes=bad)
    with pytest.raises(PolicyError):
        gate.update(notes=[], policy="[")
    gate.notes[0]["text"] = "changed"
    assert [note["text"] for note in gate.notes] == texts


def test_a_ban_in_a_prompt_makes_a_question_in_that_conversation_alone():
    gate = Gate(CODING)
    told, other = gate.conversation(), gate.conversation()
    told.hear("Fix the cart, but don't commit yet.")
    shells = [
        one.guard("Bash", lambda command: "ran", context={"caller": CALLER})
        for one in (told, other)
    ]
    with pytest.raises(DeniedError) as refusal:
        shells[0]("git commit -m x")
    assert refusal.value.decision.needs_human
    assert shells[1]("git commit -m x") == "ran"


def test_threads_lose_no_note():
    gate, texts = Gate(), [f"Don't push to release-{number}" for number in range(8)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(gate.add_note, texts))
    assert sorted(note["text"] for note in gate.notes) == texts
