"""Both adapters judge the arguments that the tool receives."""

import asyncio
import dataclasses
import enum
import uuid
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import Annotated

import pytest
from agents import Agent, FunctionTool, Runner, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import AfterValidator, BaseModel, Field, RootModel, SecretStr, field_serializer

from toolgate import Gate
from toolgate._arguments import params_of
from toolgate.langchain import GateMiddleware
from toolgate.openai_agents import guard_tools

POLICY = """
extends = "coding"
tools.work.effect = "read"
rule = [
    { action = "deny", params.force = true, reason = "Banned." },
    { action = "deny", params.name = "diary", reason = "Banned." },
    { action = "deny", params.account = 7, reason = "Banned." },
    { action = "ask", params.name = "plan", reason = "It matters." },
]
"""
SCHEMA = {"type": "object", "properties": {"force": {"type": "boolean"}}}


class ChatModel(GenericFakeChatModel):
    def bind_tools(self, tools, **_options):
        return self


def in_langchain(work, args, schema=None):
    tool = StructuredTool.from_function(work, name="work", description="Works.", args_schema=schema)
    call = AIMessage("", tool_calls=[{"name": "work", "args": args, "id": "1"}])
    model, middleware = ChatModel(messages=iter([call, "Done."])), [GateMiddleware(Gate(POLICY))]
    agent = create_agent(model, [tool], middleware=middleware, checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "1"}}
    result = agent.invoke({"messages": ["Go."]}, config)
    if "__interrupt__" in result:
        result = agent.invoke(Command(resume={"decisions": [{"type": "approve"}]}), config)
    return result["messages"][2].content


def in_openai_agents(work, args, schema=None):
    async def invoke(_run, _text):
        return work(**args)

    if schema:
        tool = FunctionTool("work", "Works.", schema, invoke, strict_json_schema=False)
    else:
        tool = function_tool(work, name_override="work", strict_mode=False)
    model = ScriptedModel(
        [[function_call("work", args, call_id="1")], [assistant_message("Done.")]]
    )
    agent = Agent("test", model=model, tools=guard_tools(Gate(POLICY), [tool]))
    result = asyncio.run(Runner.run(agent, "Go."))
    if result.interruptions:
        state = result.to_state()
        state.approve(result.interruptions[0])
        asyncio.run(Runner.run(agent, state))
    return model.calls[-1].input[-1]["output"]


@pytest.fixture(params=[in_langchain, in_openai_agents])
def told(request):
    """Has the model call a tool, says yes to a question, and gives what the model is told."""
    return request.param


Trimmed = Annotated[str, AfterValidator(str.strip)]


def work(force: bool = False, name: Trimmed = "", account: int = 0) -> str:
    return f"Ran with {force} {name!r} {account}."


@pytest.mark.parametrize(
    "args",
    [
        *({"force": value} for value in (True, "yes", 1, "on", "T", 1.0)),
        *({"account": value} for value in (7, 7.0, "7", " 07 ")),
        {"name": " diary\n"},
    ],
)
def test_a_deny_holds_for_all_that_the_library_converts_to_its_value(told, args):
    assert "Banned." in told(work, args)


def test_the_tool_gets_what_was_judged(told):
    assert (
        told(work, {"force": "no", "name": " plan ", "account": "8"}) == "Ran with False 'plan' 8."
    )


def test_a_default_is_judged(told):
    def forceful(force: bool = True) -> str:
        return "Ran."

    assert ("Banned." in told(forceful, {}), told(forceful, {"force": False})) == (True, "Ran.")


@pytest.mark.parametrize("name", ["plan", "other"])
def test_a_default_that_changes_does_not_undo_an_approval(told, name):
    class Page(BaseModel):
        id: uuid.UUID = Field(default_factory=uuid.uuid4)

    def save(name: str, page: Page) -> str:
        return f"Saved {type(page.id).__name__}."

    assert told(save, {"name": name, "page": {}}) == "Saved UUID."


def test_a_validator_cannot_hand_over_another_value_than_was_judged(told):
    names = iter(["notes", "diary", "diary"])

    def fickle(name: Annotated[str, AfterValidator(lambda _: next(names))]) -> str:
        return name

    assert told(fickle, {"name": "any"}) == "notes"


def test_arguments_that_do_not_fit_run_nothing(told):
    assert "error" in told(work, {"account": "many"}).lower()


@pytest.mark.parametrize(("force", "runs"), [(False, True), ("yes", False), (1, False)])
def test_a_tool_with_only_a_schema_gets_only_its_types(told, force, runs):
    assert (told(lambda force: "Ran.", {"force": force}, SCHEMA) == "Ran.") == runs


class Colour(enum.Enum):
    RED = "red"


@dataclasses.dataclass
class Point:
    x: int


class Mail(BaseModel):
    sender: str = Field(alias="from")
    hidden: str = Field("kept", exclude=True)
    cc: str | None = None

    @field_serializer("sender")
    def mask(self, _sender):
        return "someone"


@pytest.mark.parametrize(
    ("value", "written", "judged"),
    [
        (Colour.RED, "red", "red"),
        (date(2027, 3, 1), 1803859200, "2027-03-01"),
        (Decimal("12.50"), "12.50", 12.5),
        (Decimal("100.00000000000000000001"), "", "100.00000000000000000001"),
        ({3, 1}, ["3", "1"], [1, 3]),
        ({Colour.RED: (Point(1),)}, {}, {"red": [{"x": 1}]}),
        (Mail(**{"from": "a"}), {"from": "a"}, {"from": "a", "hidden": "kept"}),
        (RootModel[list[int]]([1]), ["1"], [1]),
        ([SecretStr("word")], ["word"], ["word"]),
        (float("inf"), "inf", "inf"),
        (object(), "thing", "thing"),
        (None, None, None),
    ],
)
def test_a_value_is_judged_as_json(value, written, judged):
    assert params_of({"it": value}, {"it": written}) == {"it": judged}


def test_a_secret_default_is_not_shown():
    assert params_of({"key": SecretStr("word")}, {}) == {}


def test_judging_uses_up_no_iterator():
    def total(numbers: Iterable[int]) -> str:
        return str(sum(numbers))

    assert in_openai_agents(total, {"numbers": [1, 2]}) == "3"
