import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from toolgate import Gate, PolicyError, Source

APPROVAL = '{"reason": "Fine.", "decision": "approve"}'
POSTING = 'delegation_mode = true\nmax_auto_risk = "medium"\ntools.post.effect = "write"'


def call(tool, **params):
    return {"tool_call": {"tool_id": tool, "params": params}}


@pytest.fixture(params=["sync", "async"])
def decide(request):
    if request.param == "sync":
        return Gate.decide
    return lambda gate, asked: asyncio.run(gate.decide_async(asked))


def test_a_decision_is_true_only_for_an_approval(gate_with, decide):
    gate = gate_with()
    answers = [
        decide(gate, one) for one in (call("look"), call("erase"), call("look", name="diary"))
    ]
    assert [(bool(one), one.needs_human) for one in answers] == [
        (True, False),
        (False, True),
        (False, False),
    ]
    assert answers[2].objections[0].kind == "deny_rule"


async def async_judge(_prompt):
    await asyncio.sleep(0)
    return APPROVAL


class Judge:
    def __call__(self, prompt):
        return APPROVAL if "post" in prompt.messages[-1]["content"] else ""


@pytest.mark.parametrize("model", [async_judge, Judge(), lambda prompt: async_judge(prompt)])
def test_any_callable_is_a_model(gate_with, decide, model):
    assert decide(gate_with(model=model), call("post")).code == "model_approved"


def fail(_prompt):
    raise ConnectionError("it is down")


@pytest.mark.parametrize(
    ("model", "code", "cause"),
    [
        (fail, "model_unavailable", "it is down"),
        (lambda _: threading.Event().wait(), "model_unavailable", "within 1 s"),
        (lambda _: asyncio.Event().wait(), "model_unavailable", "within 1 s"),
        (lambda _: {"decision": "approve"}, "model_invalid", "no string"),
    ],
)
def test_a_model_that_fails_gives_a_deny(gate_with, decide, model, code, cause):
    decision = decide(gate_with(model=model, timeout=1), call("post"))
    assert (decision.approved, decision.code) == (False, code)
    assert cause in decision.reason


@pytest.mark.parametrize(
    "asked", [call("look", n=float("nan")), call("look", n={1}), '"\ud800"', None, b"{}", "{"]
)
def test_what_is_no_json_is_invalid(gate_with, decide, asked):
    decision = decide(gate_with(), asked)
    assert (decision.approved, decision.needs_human, decision.code) == (
        False,
        False,
        "invalid_request",
    )


@pytest.mark.parametrize("limit", [{"fuel": 3_000_000}, {"memory_bytes": 6 << 20}])
def test_a_guest_past_its_limit_gives_a_deny_and_the_next_call_works(gate_with, decide, limit):
    gate = gate_with(**limit)
    decision = decide(gate, call("look", items=[[1]] * 150_000))
    assert (decision.approved, decision.code) == (False, "internal_error")
    assert gate.after_yes(decision, call("erase")) is not None
    assert decide(gate, call("look")).approved


def test_a_yes_covers_only_the_call_and_the_objections_that_were_shown(gate_with):
    gate, asked = gate_with(), call("erase", name="a")
    shown = gate.decide(asked)
    assert gate.after_yes(shown, asked) is None
    assert gate.after_yes(shown, call("erase", name="b")).needs_human
    assert (
        gate.after_yes(shown, asked | {"user_policy": {"never_auto": ["*"]}}).code == "never_auto"
    )
    denied = call("erase", name="diary")
    assert gate.after_yes(gate.decide(denied), denied).code == "hard_deny"


def test_a_yes_approves_no_call_that_nobody_was_shown():
    gate = Gate(POSTING + '\ntools.look.effect = "read"')
    claim = {"risk_profile": {"hard_rules": {"matched_auto_approve": ["all"]}}}
    asked, other = (call("post", name=name) | claim for name in "ab")
    shown = gate.decide(asked, tighten_only=True)
    assert (shown.needs_human, gate.decide(other).approved) == (True, True)
    assert gate.after_yes(shown, other).needs_human
    assert gate.after_yes(shown, call("look")).code == "approval_mismatch"
    assert gate.after_yes(shown, asked) is None


def test_decide_keeps_no_history(gate_with, decide):
    gate = gate_with()
    assert all(decide(gate, call("look")) for _ in range(10))


def test_a_policy_that_changes_while_the_judge_thinks_is_a_question(decide):
    def model(_prompt):
        gate.update(policy=f'notes = "Post nothing on Fridays."\n{POSTING}')
        return APPROVAL

    gate = Gate(POSTING, model=model)
    decision = decide(gate, call("post"))
    assert (decision.needs_human, decision.code) == (True, "model_unavailable")


def test_an_update_replaces_only_what_it_names_and_a_bad_one_nothing(gate_with):
    gate = gate_with(sources=iter([Source("policy", "more", 'never_auto = ["look"]')]))
    gate.update(profile="mnote:\n  tools:\n    disabled: [post]\n")
    with pytest.raises(PolicyError):
        gate.update(policy="never_atuo = []", switched_off=["look"])
    for bad in ({"polcy": ""}, {"switched_off": "look"}):
        with pytest.raises(TypeError):
            gate.update(**bad)
    codes = [gate.decide(one).code for one in (call("look"), call("post"))]
    assert (codes, gate.switched_off) == (["never_auto", "tool_disabled"], [])
    gate.update(sources=[])
    assert gate.decide(call("look")).approved


def test_switches_outlast_a_trap_and_a_process(gate_with):
    gate = gate_with(fuel=3_000_000, profile="mnote:\n  tools:\n    disabled: [post]\n")
    gate.switch_tool("look", False)
    gate.switch_tool("post", True)
    with pytest.raises(TypeError):
        gate.switch_tool("look", "off")
    assert gate.decide(call("erase", items=[[1]] * 150_000)).code == "internal_error"
    assert {gate.decide(call(tool)).code for tool in ("look", "post")} == {"tool_disabled"}
    assert gate_with(switched_off=gate.switched_off).decide(call("look")).code == "tool_disabled"
    gate.switch_tool("look", True)
    assert gate.decide(call("look")).approved


def test_a_bad_policy_names_its_line():
    with pytest.raises(PolicyError, match="policy:2: never_atuo.*never_auto") as raised:
        Gate("\ufeff\r\nnever_atuo = []")
    assert raised.value.problems[0].line == 2


def test_the_listing_follows_the_caller(gate_with):
    listing = gate_with().tools({"permission_level": "read_only"})
    enabled = [tool["name"] for tool in listing if tool["enabled"]]
    assert "look" in enabled
    assert "erase" not in enabled
    with pytest.raises(ValueError, match="permision_level"):
        gate_with().tools({"permision_level": "read_only"})


def test_threads_share_a_gate(gate_with):
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(gate_with().decide, [call("look"), call("erase")] * 50)
        assert [answer.approved for answer in answers] == [True, False] * 50
