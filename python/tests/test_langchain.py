import asyncio

import pytest
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt
from pydantic import Field

from toolgate import Gate
from toolgate.langchain import GateMiddleware

YES = Command(resume={"decisions": [{"type": "approve"}]})
START = {"messages": [{"role": "user", "content": "Go."}]}


class ScriptedModel(GenericFakeChatModel):
    offers: list = Field(default_factory=list)

    def bind_tools(self, tools, **_options):
        self.offers.append([tool.name for tool in tools])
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
