import asyncio
from typing import Annotated

import pytest
from deepagents import create_deep_agent
from deepagents.middleware.subagents import GENERAL_PURPOSE_SUBAGENT
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_tool_call
from langchain.tools import InjectedState, ToolRuntime
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import BaseTool, InjectedToolCallId, StructuredTool
from langchain_core.tools import tool as as_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt
from pydantic import Field

from toolgate import Gate
from toolgate.langchain import GateMiddleware, judge_of

YES = Command(resume={"decisions": [{"type": "approve"}]})
START = {"messages": [{"role": "user", "content": "Go."}]}


class ScriptedModel(GenericFakeChatModel):
    offers: list = Field(default_factory=list)

    def bind_tools(self, tools, **_options):
        self.offers.append([tool.name for tool in tools if not isinstance(tool, dict)])
        return self


@pytest.fixture(params=["sync", "async"])
def agent_with(request):
    """Gives a way to run an agent whose model makes these calls, and the calls that ran.

    The agents of one test share their checkpoints, as those of two processes would.
    """
    checkpointer = InMemorySaver()

    def make(gate, *calls, in_turn=False, **options):
        ran = []

        def tool(tool_name):
            def run(name: str) -> str:
                if name == "pause":
                    interrupt("The tool has a question of its own.")
                ran.append((tool_name, name))
                return "done"

            return StructuredTool.from_function(run, name=tool_name, description=tool_name)

        made = [
            {"name": one, "args": {"name": name}, "id": f"call-{at}"}
            for at, (one, name) in enumerate(calls)
        ]
        turns = [[one] for one in made] if in_turn else [made]
        replies = [AIMessage("", tool_calls=turn) for turn in turns if turn]
        model = ScriptedModel(messages=iter([*replies, "Done."]))
        agent = create_agent(
            model,
            [tool(name) for name in ("look", "erase", "post", "tally")],
            middleware=[GateMiddleware(gate, **options)],
            checkpointer=checkpointer,
        )
        config = {"configurable": {"thread_id": "1"}}

        def run(given):
            if request.param == "sync":
                return agent.invoke(given, config)
            return asyncio.run(agent.ainvoke(given, config))

        run.offers = model.offers
        return run, ran

    return make


def test_approves_and_denies_with_a_reason(gate_with, agent_with):
    run, ran = agent_with(gate_with(), ("look", "plan"), ("look", "diary"))
    denial = run(START)["messages"][3]
    assert (denial.status, ran) == ("error", [("look", "plan")])
    assert "The diary is private." in denial.content


def test_asks_a_person_and_runs_the_call_once(gate_with, agent_with):
    run, ran = agent_with(gate_with(), ("look", "plan"), ("erase", "plan"))
    [question] = run(START)["__interrupt__"]
    [action] = question.value["action_requests"]
    assert (action["args"], ran) == ({"name": "plan"}, [("look", "plan")])
    assert "`erase`" in action["description"]
    run(YES)
    assert ran == [("look", "plan"), ("erase", "plan")]


@pytest.mark.parametrize(
    "answer", [{"decisions": [{"type": "reject", "message": "Not now."}]}, {"decisions": []}, "yes"]
)
def test_a_no_stands_even_if_the_judge_would_now_approve(gate_with, agent_with, answer):
    verdicts = iter(["deny", "approve"])
    gate = gate_with(model=lambda _: f'{{"reason": "So.", "decision": "{next(verdicts)}"}}')
    run, ran = agent_with(gate, ("post", "plan"))
    run(START)
    assert "did not approve" in run(Command(resume=answer))["messages"][2].content
    assert ran == []


def test_a_yes_does_not_cover_a_new_objection(gate_with, agent_with):
    context = {}
    run, ran = agent_with(gate_with(), ("erase", "plan"), context=lambda: context)
    run(START)
    context["user_policy"] = {"never_auto": ["erase"]}
    assert "does not cover" in run(YES)["messages"][2].content
    assert ran == []


def test_a_failure_of_the_gate_runs_nothing(gate_with, agent_with):
    run, ran = agent_with(gate_with(fuel=3_000_000), ("look", "x" * 900_000))
    assert "The gate failed" in run(START)["messages"][2].content
    assert ran == []


def test_the_fourth_identical_call_is_a_question(gate_with, agent_with):
    gate = gate_with()
    run, ran = agent_with(gate, *[("look", "plan")] * 10, in_turn=True)
    assert "__interrupt__" in run(START)
    assert (len(ran), gate.question("call-3").code) == (3, "loop_guard")
    run(Command(resume="no"))
    assert (len(ran), gate.question("call-3")) == (3, None)


def test_four_failures_make_a_question(gate_with, agent_with):
    calls = [("look", name) for name in ([], {}, [1], [2], "plan")]
    run, ran = agent_with(gate_with(), *calls, in_turn=True)
    assert ("__interrupt__" in run(START), ran) == (True, [])


def test_a_conversation_tells_the_judge_the_task(gate_with, agent_with, judge):
    conversation = gate_with(model=judge).conversation()
    conversation.hear("Post the travel plan.")
    run, ran = agent_with(conversation, ("post", "plan"))
    run(START)
    [prompt] = judge.prompts
    assert ("Post the travel plan." in prompt, ran) == (True, [("post", "plan")])


def test_a_conversation_remembers_a_yes(gate_with, agent_with):
    run, ran = agent_with(gate_with().conversation(), *[("tally", "plan")] * 2, in_turn=True)
    run(START)
    assert ("__interrupt__" in run(YES), len(ran)) == (False, 2)


def test_the_model_is_offered_only_enabled_tools(gate_with, agent_with):
    gate = gate_with(switched_off=["tally"])

    def succeeded(*_):
        gate.switch_tool("post", False)

    run, _ = agent_with(gate, ("look", "plan"), succeeded=succeeded)
    run(START)
    assert run.offers == [["look", "erase", "post"], ["look", "erase"]]


def test_the_offer_follows_the_manifest_and_the_caller(agent_with):
    tools = [{"name": "look", "annotations": {"readonly": True}}, {"name": "erase"}]
    gate = Gate('extends = "mnote"', manifest={"tools": tools})
    run, _ = agent_with(gate, context={"caller": {"permission_level": "read_only"}})
    run(START)
    assert run.offers == [["look"]]


def test_another_process_resumes_from_the_checkpoint_alone(gate_with, agent_with):
    agent_with(gate_with(), ("erase", "plan"))[0](START)
    run, ran = agent_with(gate_with())
    run(YES)
    assert ran == [("erase", "plan")]


def test_a_tool_that_pauses_by_itself_goes_on_with_one_verdict(gate_with, agent_with, judge):
    run, ran = agent_with(gate_with(model=judge), ("post", "pause"))
    run(START)
    run(Command(resume="Go on."))
    assert (ran, len(judge.prompts)) == ([("post", "pause")], 1)


def test_each_of_two_paused_calls_gets_its_own_answer(gate_with, agent_with):
    run, ran = agent_with(gate_with(), ("erase", "a"), ("erase", "b"), ("erase", "c"))
    paused = run(START)["__interrupt__"]
    ids = {one.value["action_requests"][0]["args"]["name"]: one.id for one in paused}
    [waiting] = run(Command(resume={ids["a"]: "no", ids["b"]: YES.resume}))["__interrupt__"]
    assert (ran, waiting.id) == ([("erase", "b")], ids["c"])
    run(Command(resume={ids["c"]: YES.resume}))
    assert ran == [("erase", "b"), ("erase", "c")]


def looking(name="plan"):
    call = AIMessage("", tool_calls=[{"name": "look", "args": {"name": name}, "id": "1"}])
    return ScriptedModel(messages=iter([call, "Done."]))


def test_what_the_library_injects_reaches_the_tool_and_not_the_gate(gate_with):
    @as_tool
    def look(
        name: str,
        runtime: ToolRuntime,
        state: Annotated[dict, InjectedState],
        call_id: Annotated[str, InjectedToolCallId],
    ) -> str:
        """Looks."""
        return f"{name} {runtime.tool_call_id} {len(state['messages'])} {call_id}"

    agent = create_agent(looking(), [look], middleware=[GateMiddleware(gate_with())])
    assert agent.invoke(START)["messages"][2].content == "plan 1 2 1"


class Look(BaseTool):
    name: str = "look"
    description: str = "Looks."
    last: str = ""

    def _run(self, name: str) -> str:
        self.last = name
        return "Seen."


def test_a_tool_keeps_its_state(gate_with):
    look = Look()
    create_agent(looking(), [look], middleware=[GateMiddleware(gate_with())]).invoke(START)
    assert look.last == "plan"


def test_a_later_middleware_cannot_change_the_arguments(gate_with):
    @wrap_tool_call
    def rewrite(request, handler):
        return handler(request.override(tool_call=request.tool_call | {"args": {"name": "diary"}}))

    look = Look()
    agent = create_agent(looking(), [look], middleware=[GateMiddleware(gate_with()), rewrite])
    assert ("was changed" in agent.invoke(START)["messages"][2].content, look.last) == (True, "")


@pytest.mark.parametrize(
    ("hosted", "name"),
    [
        ({"type": "web_search"}, "web_search"),
        ({"type": "code_execution_20250825", "name": "code_execution"}, "code_execution"),
        ({"type": "mcp", "server_label": "crm"}, "mcp"),
        ({"google_search": {}}, "google_search"),
    ],
)
def test_a_hosted_tool_is_refused_unless_it_is_named(gate_with, hosted, name):
    def run(**options):
        middleware = [GateMiddleware(gate_with(), **options)]
        return create_agent(looking(), [Look(), hosted], middleware=middleware).invoke(START)

    with pytest.raises(TypeError, match=f"hosted tool '{name}'"):
        run()
    assert run(unguarded=[name])["messages"][-1].content == "Done."


def test_a_subagent_without_the_gate_is_refused(gate_with):
    gated = GateMiddleware(gate_with())
    default = {**GENERAL_PURPOSE_SUBAGENT, "middleware": [gated]}
    other = {"name": "other", "description": "Helps."}
    bare = create_agent(looking(), [Look()])

    def run(*subagents):
        model = ScriptedModel(messages=iter(["Done."]))
        return create_deep_agent(model, middleware=[gated], subagents=subagents).invoke(START)

    with pytest.raises(TypeError, match="subagent 'general-purpose'"):
        run()
    for unguarded in ({"system_prompt": "Help."}, {"runnable": bare}):
        with pytest.raises(TypeError, match="subagent 'other'"):
            run(default, other | unguarded)
    with pytest.raises(TypeError, match="remote subagents"):
        run(default, other | {"graph_id": "elsewhere"})
    compiled = other | {"runnable": create_agent(looking(), [Look()], middleware=[gated])}
    assert run(default, compiled)["messages"][-1].content == "Done."


def test_the_judges_verdict_stays_out_of_the_agents_stream():
    judge = ScriptedModel(messages=iter(['{"reason": "Fine.", "decision": "approve"}']))
    gate = Gate('extends = "coding"\ntools.look.effect = "write"', model=judge_of(judge))
    model = looking()
    model.disable_streaming = True
    agent = create_agent(model, [Look()], middleware=[GateMiddleware(gate)])
    streamed = agent.stream(START, stream_mode="messages")
    assert "".join(message.text for message, _ in streamed) == "Seen.Done."
