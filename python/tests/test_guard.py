import asyncio
import inspect
import json
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from toolgate import DeniedError


def echo(name, *more, force=False, **rest):
    """Gives its arguments back."""
    return name, more, force, rest


async def async_echo(name):
    return name


def yes(_decision, _params):
    return True


def open_calls(conversation):
    return json.loads(conversation.save())["calls"]


def code_of(tool, *arguments):
    with pytest.raises(DeniedError) as raised:
        tool(*arguments)
    return raised.value.decision.code


def test_the_params_are_the_arguments_by_name_with_their_defaults(gate_with):
    seen = []
    erase = gate_with().guard("erase", echo, confirm=lambda _, one: seen.append(one) is None)
    assert erase("a", 1, depth=2) == ("a", (1,), False, {"depth": 2})
    assert seen == [{"name": "a", "more": (1,), "force": False, "depth": 2}]
    assert (inspect.signature(erase), erase.__doc__) == (inspect.signature(echo), echo.__doc__)
    assert code_of(erase, "diary") == "hard_deny"
    assert code_of(erase, {"no JSON"}) == "invalid_request"


def test_a_keyword_cannot_hide_a_positional_argument(gate_with):
    look = gate_with().guard("look", lambda name, /, **_: pytest.fail("it ran"))
    with pytest.raises(TypeError):
        look("diary", name="plan")


def test_a_refusal_gives_its_reason_in_any_process(gate_with):
    with pytest.raises(DeniedError, match="The diary is private.") as raised:
        gate_with().guard("look", echo)("diary")
    assert pickle.loads(pickle.dumps(raised.value)).decision == raised.value.decision


def test_the_tool_gets_what_was_judged(gate_with):
    pages = ["a"]

    def confirm(_decision, params):
        pages.append("by the caller")
        params["name"].append("by the question")
        return True

    assert gate_with().guard("erase", echo, confirm=confirm)(pages)[0] == ["a"]


@pytest.mark.parametrize("answer", [False, None, "no", 1])
def test_only_true_is_a_yes(gate_with, answer):
    assert code_of(gate_with().guard("erase", echo, confirm=lambda *_: answer), "a")


def test_either_kind_of_tool_takes_an_async_confirm(gate_with):
    async def confirm(_decision, _params):
        await asyncio.sleep(0)
        return True

    class Erase:
        async def __call__(self, name):
            return name

    gate = gate_with()
    assert gate.guard("erase", echo, confirm=confirm)("a")[0] == "a"
    erase = gate.guard("erase", Erase(), confirm=confirm)
    assert (inspect.iscoroutinefunction(erase), asyncio.run(erase("b"))) == (True, "b")


def test_the_context_is_read_again_after_a_yes(gate_with):
    banned, codes = [], []

    def confirm(decision, _params):
        codes.append(decision.code)
        banned.append("erase")
        return True

    def context(params):
        return {"user_policy": {"never_auto": banned}, "request_id": params["name"]}

    gate_with().guard("erase", echo, context=context, confirm=confirm)("a")
    assert codes == ["risk_too_high", "never_auto"]


def test_a_gate_counts_loops_and_remembers_no_answer(gate_with):
    gate, codes = gate_with(), []

    def confirm(decision, _params):
        codes.append(decision.code)
        return True

    for tool_id, times in (("tally", 2), ("look", 4)):
        for _ in range(times):
            gate.guard(tool_id, echo, confirm=confirm)("a")
    assert codes == ["risk_too_high", "risk_too_high", "loop_guard"]


@pytest.mark.parametrize(("result", "is_stopped"), [("ok", False), ("error", True)])
def test_succeeded_tells_of_failures(gate_with, result, is_stopped):
    look = gate_with().guard("look", lambda name: result, succeeded=lambda one: one == "ok")
    assert [look(name) for name in "abcd"] == [result] * 4
    assert code_of(look, "e") == "loop_guard" if is_stopped else look("e") == "ok"


def test_nobody_may_overrule_a_trap_and_the_conversation_goes_on(gate_with):
    conversation = gate_with(fuel=30_000_000).conversation()
    conversation.hear("Tidy up \ud800.")
    erase = conversation.guard("erase", echo, confirm=yes)
    assert code_of(erase, [[1]] * 150_000) == "internal_error"
    assert erase("a")[0] == "a"
    assert "Tidy up" in conversation.save()


def test_a_state_that_the_guest_cannot_take_gives_a_deny(gate_with):
    conversation = gate_with(fuel=3_000_000).conversation()
    conversation._session.state += " " * 5_000_000
    assert code_of(conversation.guard("look", echo), "a") == "internal_error"


def fail(*_):
    raise ConnectionError


@pytest.mark.parametrize("where", ["confirm", "context", "succeeded"])
def test_a_call_whose_callback_raises_is_closed(gate_with, where):
    conversation = gate_with().conversation()
    with pytest.raises(ConnectionError):
        conversation.guard("erase", echo, **{"confirm": yes, where: fail})("a")
    assert open_calls(conversation) == []


@pytest.mark.parametrize("where", ["judge", "person", "tool"])
def test_a_cancelled_call_is_closed(gate_with, where):
    async def scene():
        has_come = asyncio.Event()

        async def hang(*_):
            has_come.set()
            await asyncio.Event().wait()

        conversation = gate_with(model=hang if where == "judge" else None).conversation()
        tool, confirm = (hang, yes) if where == "tool" else (async_echo, hang)
        waiting = asyncio.create_task(conversation.guard("post", tool, confirm=confirm)("a"))
        await has_come.wait()
        assert len(open_calls(conversation)) == 1
        waiting.cancel()
        with pytest.raises(asyncio.CancelledError):
            await waiting
        assert open_calls(conversation) == []

    asyncio.run(scene())


@pytest.mark.parametrize("is_async", [False, True])
def test_calls_of_one_conversation_wait_side_by_side(gate_with, is_async):
    # No call passes a barrier until all of them stand at it.
    judges, people = threading.Barrier(4, timeout=60), threading.Barrier(4, timeout=60)
    gate = gate_with(model=lambda _: f"No verdict from number {judges.wait()}.")
    conversation = gate.conversation()
    tool = async_echo if is_async else lambda name: name
    post = conversation.guard("post", tool, confirm=lambda *_: people.wait() >= 0)

    async def together():
        return await asyncio.gather(*map(post, "abcd"))

    with ThreadPoolExecutor(4) as pool:
        results = asyncio.run(together()) if is_async else pool.map(post, "abcd")
    assert ("".join(results), judges.broken, open_calls(conversation)) == ("abcd", False, [])


def test_threads_lose_no_step_of_a_conversation(gate_with):
    conversation = gate_with().conversation()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(conversation.guard("tally", echo, confirm=yes), range(100)))
    saved = json.loads(conversation.save())
    assert (len(saved["history"]["remembered"]), saved["calls"]) == (100, [])


@pytest.mark.parametrize("saved", ["", "{", "[]", '{"version": 3, "history": {}}'])
def test_a_damaged_conversation_is_an_error(gate_with, saved):
    with pytest.raises(ValueError, match="the saved conversation cannot be read"):
        gate_with().conversation(saved)
