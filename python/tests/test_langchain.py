import asyncio

import pytest
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from toolgate.langchain import GateMiddleware

YES = Command(resume={"decisions": [{"type": "approve"}]})
START = {"messages": [{"role": "user", "content": "Go."}]}


class ScriptedModel(GenericFakeChatModel):
    def bind_tools(self, _tools, **_options):
        return self


@pytest.fixture(params=["sync", "async"])
def agent_with(request):
    """Gives a way to run an agent whose model makes these calls at once, and the calls that ran."""

    def make(gate, *calls, context=None):
        ran = []

        def tool(tool_name):
            def run(name: str) -> str:
                ran.append((tool_name, name))
                return "done"

            return StructuredTool.from_function(run, name=tool_name, description=tool_name)

        made = [{"name": one, "args": {"name": name}, "id": one + name} for one, name in calls]
        agent = create_agent(
            ScriptedModel(messages=iter([AIMessage("", tool_calls=made), "Done."])),
            [tool(name) for name in ("look", "erase", "post")],
            middleware=[GateMiddleware(gate, context=context)],
            checkpointer=InMemorySaver(),
        )
        config = {"configurable": {"thread_id": "1"}}
        if request.param == "sync":
            return lambda given: agent.invoke(given, config), ran
        return lambda given: asyncio.run(agent.ainvoke(given, config)), ran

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
