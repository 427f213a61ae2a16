"""Imports the manual's samples, and calls their functions with scripted models."""

import asyncio

import samples
from agents import Agent, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import tool

from toolgate import Gate
from toolgate.langchain import GateMiddleware

VERDICT = '{"reason": "Fine.", "decision": "approve"}'
samples.POLICY += 'tools.post.effect = "write"\ntools.task.effect = "none"'
ran = []


def erase(page: str) -> str:
    """Erases a page."""
    ran.append(page)
    return "Erased."


def post() -> str:
    """Posts the news."""
    ran.append("news")
    return "Posted."


def only_a(reason, args):
    return "`erase`" in reason and args in ({"page": "a"}, '{"page":"a"}')


class ChatModel(GenericFakeChatModel):
    def bind_tools(self, tools, **_options):
        return self


def calling(*calls):
    made = [
        {"name": name, "args": args, "id": f"{name}{at}"} for at, (name, args) in enumerate(calls)
    ]
    return AIMessage("", tool_calls=made)


both = calling(("erase", {"page": "a"}), ("erase", {"page": "b"}))
model = ChatModel(messages=iter([calling(("post", {})), VERDICT, both, "Done."]))
assert samples.run_graph(model, [tool(erase), tool(post)], "Go.", only_a) == "Done."
assert ran == ["news", "a"], ran

ran.clear()
handing = calling(("task", {"description": "Erase a.", "subagent_type": "general-purpose"}))
model = ChatModel(messages=iter([handing, calling(("erase", {"page": "a"})), "Erased.", "Done."]))
agent = samples.deep_agent(model, [tool(erase)], GateMiddleware(Gate(samples.POLICY)))
config = {"configurable": {"thread_id": "1"}}
[question] = agent.invoke({"messages": ["Go."]}, config)["__interrupt__"]
assert ran == [], ran
agent.invoke(samples.Command(resume={question.id: {"decisions": [{"type": "approve"}]}}), config)
assert ran == ["a"], ran

ran.clear()
both = [function_call("erase", {"page": page}, call_id=page) for page in "ab"]
steps = [[function_call("post", {}, call_id="post")], both, [assistant_message("Done.")]]
agent = Agent("editor", model=ScriptedModel(steps), tools=[*map(function_tool, (erase, post))])
judge = ScriptedModel([[assistant_message(VERDICT)]])
assert asyncio.run(samples.run_agent(agent, judge, "Go.", only_a)) == "Done."
assert ran == ["news", "a"], ran
