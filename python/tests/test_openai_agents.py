import asyncio
import dataclasses
import sys
from pathlib import Path

import pytest
from agents import (
    Agent,
    RunContextWrapper,
    Runner,
    RunState,
    WebSearchTool,
    function_tool,
    handoff,
    tool_namespace,
)
from agents.mcp import MCPServerStdio
from agents.testing import ScriptedModel, assistant_message, function_call

from toolgate import Gate
from toolgate.openai_agents import guard_agent, guard_tools


class Run:
    """An agent whose model makes these calls, one in each reply."""

    def __init__(self, gate, *calls, asks_itself=False, **options):
        self.ran = []
        steps = [
            [function_call(tool, {"name": name}, call_id=f"call-{at}")]
            for at, (tool, name) in enumerate(calls)
        ]
        self.model = ScriptedModel([*steps, [assistant_message("Done.")]])
        self.tools = [self.tool(name, asks_itself) for name in ("look", "erase", "post", "tally")]
        self.agent = Agent("test", model=self.model, tools=guard_tools(gate, self.tools, **options))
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

    def say_yes_elsewhere(self, gate, **options):
        """As another process would, which has only the run's text and what is given here."""
        agent = Agent("test", model=self.model, tools=guard_tools(gate, self.tools, **options))
        state = asyncio.run(RunState.from_string(agent, self.result.to_state().to_string()))
        state.approve(state.get_interruptions()[0])
        self.result = asyncio.run(Runner.run(agent, state))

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


def test_the_fourth_identical_call_is_a_question(gate_with):
    gate = gate_with()
    run = Run(gate, *[("look", "plan")] * 10)
    assert (len(run.ran), gate.question("call-3").code) == (3, "loop_guard")
    run.answer(True)
    assert (len(run.ran), gate.question("call-3")) == (4, None)


def test_a_refused_call_counts_once(gate_with):
    conversation = gate_with().conversation()
    Run(conversation, *[("look", "diary")] * 2)
    assert conversation.save().count("refused by the gate") == 2


def test_a_conversation_tells_the_judge_the_task_and_remembers_a_yes(gate_with, judge):
    conversation = gate_with(model=judge).conversation()
    conversation.hear("Post the travel plan.")
    run = Run(conversation, ("post", "plan"), ("tally", "plan"), ("tally", "plan"))
    run.answer(True)
    [prompt] = judge.prompts
    assert ("Post the travel plan." in prompt, len(run.ran)) == (True, 3)


def test_a_standing_yes_leaves_a_later_call_to_the_judge(gate_with):
    verdicts = iter(["deny", "approve", "deny"])
    gate = gate_with(model=lambda _: f'{{"reason": "So.", "decision": "{next(verdicts)}"}}')
    run = Run(gate, ("post", "a"), ("post", "b"), ("post", "c"))
    run.answer(True, always_approve=True)
    assert run.ran == [("post", "a"), ("post", "b")]


@pytest.mark.parametrize("has_passed", [True, False])
def test_a_note_learns_whether_the_tests_have_passed(has_passed):
    policy = """
        extends = "coding"
        tools.look = { effect = "command", commands = "name" }
        note = [{ text = "Test first.", about = "commit", require = ["tests-passed"] }]
    """
    run = Run(
        Gate(policy).conversation(),
        ("look", "cargo test"),
        ("look", "git commit -m done"),
        context={"caller": {"workspace_root": "/work"}},
        succeeded=lambda tool_id, output: has_passed and (tool_id, output) == ("look", "done"),
    )
    assert len(run.ran) == 1 + has_passed


def test_the_model_is_offered_only_enabled_tools(gate_with):
    run = Run(gate_with(switched_off=["post", "tally"]))
    assert [tool.name for tool in run.model.calls[0].tools] == ["look", "erase"]


@pytest.mark.parametrize("kept", ["decisions", "conversation", "nothing"])
def test_another_process_takes_a_yes_only_to_a_question_on_record(gate_with, kept):
    conversation, decisions = gate_with().conversation(), {}
    run = Run(conversation, ("erase", "plan"), decisions=decisions)
    run.say_yes_elsewhere(
        gate_with().conversation(conversation.save() if kept == "conversation" else None),
        decisions=decisions if kept == "decisions" else None,
    )
    assert run.ran == [("erase", "plan")] * (kept != "nothing")


@function_tool
def look(name: str, force: bool = False) -> str:
    return f"Saw {name}."


def calling(*calls, **options):
    steps = [
        [function_call(tool, args, call_id=f"call-{at}", **options)]
        for at, (tool, args) in enumerate(calls)
    ]
    return ScriptedModel([*steps, [assistant_message("Done.")]])


async def told_after_each_yes(agent):
    """What the model is told of its calls, and how many questions there were."""
    result, questions = await Runner.run(agent, "Go."), 0
    while result.interruptions:
        state = await RunState.from_string(agent, result.to_state().to_string())
        state.approve(state.get_interruptions()[0])
        result, questions = await Runner.run(agent, state), questions + 1
    return [one["output"] for one in result.to_input_list() if "output" in one], questions


@pytest.mark.parametrize("is_guarded_first", [True, False])
@pytest.mark.parametrize(
    ("action", "told", "questions"), [("deny", "Not billing.", 0), ("ask", "Saw plan.", 1)]
)
def test_a_tool_in_a_namespace_goes_by_its_full_name(is_guarded_first, action, told, questions):
    rule = f'{{ action = "{action}", tools = "billing.*", reason = "Not billing." }}'
    gate = Gate(f'extends = "coding"\ntools."*look".effect = "read"\nrule = [{rule}]')

    def named(tools):
        return tool_namespace(name="billing", description="Bills.", tools=tools)

    tools = (
        named(guard_tools(gate, [look])) if is_guarded_first else guard_tools(gate, named([look]))
    )
    model = calling(("look", {"name": "plan"}), namespace="billing")
    [output], asked = asyncio.run(told_after_each_yes(Agent("test", model=model, tools=tools)))
    assert (told in output, asked) == (True, questions)


def test_a_tools_own_check_gets_the_converted_arguments(gate_with):
    async def is_forced(_run, params, _call_id):
        return params["force"] is True

    tools = guard_tools(gate_with(), [dataclasses.replace(look, needs_approval=is_forced)])
    model = calling(("look", {"name": "a", "force": "yes"}), ("look", {"name": "b"}))
    told = asyncio.run(told_after_each_yes(Agent("test", model=model, tools=tools)))
    assert told == (["Saw a.", "Saw b."], 1)


def test_a_tool_may_take_the_context_and_any_kind_of_parameter(gate_with):
    @function_tool(name_override="look", strict_mode=False)
    def wide(run: RunContextWrapper, first: int, /, *more: int, **named: str) -> str:
        return f"{first} {more} {named}"

    args = {"first": "1", "more": [2]}
    model = calling(*(("look", args | {"named": {"name": name}}) for name in ("plan", "diary")))
    agent = Agent("test", model=model, tools=guard_tools(gate_with(), [wide]))
    [ran, denied], _ = asyncio.run(told_after_each_yes(agent))
    assert (ran, "The diary is private." in denied) == ("1 (2,) {'name': 'plan'}", True)


def test_the_tools_of_an_mcp_server_pass_the_gate():
    policy = """
        extends = "coding"
        tools."mcp__crm__*".effect = "read"
        rule = [
            { action = "deny", params.name = "diary", reason = "The diary is private." },
            { action = "ask", tools = "mcp__crm__erase", reason = "It is for good." },
        ]
    """
    gate = Gate(policy, switched_off=["mcp__crm__purge"])
    calls = ("look", "plan"), ("look", "diary"), ("erase", "plan")
    model = calling(*((tool, {"name": name}) for tool, name in calls))

    async def run():
        start = {
            "command": sys.executable,
            "args": [str(Path(__file__).with_name("mcp_server.py"))],
        }
        async with MCPServerStdio(start, name="crm", client_session_timeout_seconds=120) as server:
            agent = Agent("test", model=model, mcp_servers=[server])
            with pytest.raises(TypeError, match="MCP server 'crm'"):
                await Runner.run(agent.clone(tools=guard_tools(gate, [look])), "Go.")
            return await told_after_each_yes(guard_agent(gate, agent).clone(name="copy"))

    told, questions = asyncio.run(run())
    for output, words in zip(told, ["Saw plan.", "is private.", "Erased plan."], strict=True):
        assert words in str(output)
    assert (questions, [tool.name for tool in model.calls[0].tools]) == (1, ["look", "erase"])


def test_a_hosted_tool_is_refused_unless_it_is_named(gate_with):
    gate, agent = gate_with(), Agent("test", model=calling(), tools=[look, WebSearchTool()])
    with pytest.raises(TypeError, match="WebSearchTool 'web_search'"):
        guard_agent(gate, agent)
    beside = agent.clone(tools=[*guard_tools(gate, [look]), WebSearchTool()])
    with pytest.raises(TypeError, match="WebSearchTool 'web_search'"):
        asyncio.run(Runner.run(beside, "Go."))
    named = guard_agent(gate, agent, unguarded=["web_search"])
    assert asyncio.run(Runner.run(named, "Go.")).final_output == "Done."


@pytest.mark.parametrize(
    "reaching",
    [
        lambda other: {"handoffs": [other]},
        lambda other: {"handoffs": [handoff(other)]},
        lambda other: {"handoffs": [Agent("between", handoffs=[other])]},
        lambda other: {"tools": [other.as_tool("ask", "Asks.")]},
    ],
)
def test_an_agent_within_reach_must_be_guarded_too(gate_with, reaching):
    gate, other = gate_with(), Agent("other", tools=[look])
    with pytest.raises(TypeError, match="the agent 'other'"):
        guard_agent(gate, Agent("test", **reaching(other)))
    guarded = guard_agent(gate, other)
    assert guard_agent(gate, Agent("test", **reaching(guarded))).name == "test"


def test_a_question_of_an_agent_that_serves_as_a_tool_is_answered():
    gate = Gate('extends = "coding"\ntools = { ask.effect = "none", look.effect = "destructive" }')
    inner = Agent("inner", model=calling(("look", {"name": "plan"})), tools=[look])
    tools = [guard_agent(gate, inner).as_tool("ask", "Asks.")]
    model = ScriptedModel(
        [[function_call("ask", {"input": "Look."}, call_id="outer")], [assistant_message("Done.")]]
    )
    outer = guard_agent(gate, Agent("outer", model=model, tools=tools))
    assert asyncio.run(told_after_each_yes(outer)) == (["Done."], 1)
    assert inner.model.calls[-1].input[-1]["output"] == "Saw plan."


def test_a_tool_that_is_added_later_is_guarded_and_the_original_is_untouched(gate_with):
    agent = Agent("test", model=calling(("look", {"name": "diary"})))
    guarded = guard_agent(gate_with(), agent)
    guarded.tools.append(look)
    [told], _ = asyncio.run(told_after_each_yes(guarded))
    assert ("The diary is private." in told, agent.tools) == (True, [])
