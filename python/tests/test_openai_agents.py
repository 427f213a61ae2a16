import asyncio

import pytest
from agents import Agent, Runner, WebSearchTool, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call

from toolgate.openai_agents import guard_tools


class Run:
    """An agent whose model makes these calls, one in each reply."""

    def __init__(self, gate, *calls, asks_itself=False, **options):
        self.ran = []
        steps = [
            [function_call(tool, {"name": name}, call_id=f"call-{at}")]
            for at, (tool, name) in enumerate(calls)
        ]
        self.model = ScriptedModel([*steps, [assistant_message("Done.")]])
        tools = [self.tool(name, asks_itself) for name in ("look", "erase")]
        self.agent = Agent("test", model=self.model, tools=guard_tools(gate, tools, **options))
        self.result = asyncio.run(Runner.run(self.agent, "Go."))

    def tool(self, tool_name, asks_itself):
        # The default is one that the model leaves out, at which the SDK would pause unasked.
        @function_tool(name_override=tool_name, needs_approval=asks_itself, strict_mode=False)
        def run(name: str, times: int = 1) -> str:
            self.ran.extend([(tool_name, name)] * times)
            return "done"

        return run

    def answer(self, is_yes, **options):
        state = self.result.to_state()
        (state.approve if is_yes else state.reject)(self.result.interruptions[0], **options)
        self.result = asyncio.run(Runner.run(self.agent, state))

    def told(self):
        return self.model.calls[-1].input[-1]["output"]


def test_approves_and_denies_with_a_reason(gate_with):
    run = Run(gate_with(), ("look", "plan"), ("look", "diary"))
    assert run.ran == [("look", "plan")]
    assert "The diary is private." in run.told()


@pytest.mark.parametrize("is_yes", [True, False])
def test_asks_a_person(gate_with, is_yes):
    decisions = {}
    run = Run(gate_with(), ("erase", "plan"), decisions=decisions)
    assert (run.ran, decisions["call-0"].needs_human) == ([], True)
    run.answer(is_yes)
    assert run.ran == [("erase", "plan")] * is_yes


def test_a_yes_does_not_cover_a_new_objection(gate_with):
    context = {}
    run = Run(gate_with(), ("erase", "plan"), context=lambda: context)
    context["user_policy"] = {"never_auto": ["erase"]}
    run.answer(True)
    assert run.ran == []
    assert "does not cover" in run.told()


def test_a_standing_yes_does_not_cover_a_call_that_nobody_saw(gate_with):
    run = Run(gate_with(), ("erase", "plan"), ("erase", "all"))
    run.answer(True, always_approve=True)
    assert run.ran == [("erase", "plan")]


def test_a_tool_may_still_ask_by_itself(gate_with):
    run = Run(gate_with(), ("look", "plan"), asks_itself=True)
    assert run.ran == []
    run.answer(True)
    assert run.ran == [("look", "plan")]


def test_a_failure_of_the_gate_runs_nothing(gate_with):
    run = Run(gate_with(fuel=3_000_000), ("look", "x" * 900_000))
    assert run.ran == []
    assert "The gate failed" in run.told()


def test_a_tool_that_runs_elsewhere_is_refused(gate_with):
    with pytest.raises(TypeError, match="no function tool"):
        guard_tools(gate_with(), [WebSearchTool()])
