"""Middleware for LangChain's `create_agent`."""

from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
from langchain_core.messages import ToolMessage
from langgraph.func import task
from langgraph.types import Command, interrupt

from ._calls import Context, refusal, request_of
from ._gate import Gate
from ._values import Decision

__all__ = ["GateMiddleware"]

_Result = ToolMessage | Command[Any]


class GateMiddleware(AgentMiddleware):
    """Runs a tool only after an approval. List it last, where nothing can change a call after it.

    A call that needs a person interrupts the graph, in the form of `HumanInTheLoopMiddleware`.
    """

    def __init__(self, gate: Gate, *, context: Context | None = None) -> None:
        super().__init__()
        self._gate = gate
        self._context = context

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Result]
    ) -> _Result:
        # A graph that resumes runs this again. As a task, the decision that was shown is kept.
        @task
        def toolgate_review() -> str:
            return self._gate.decide(self._request(request)).json

        refused = self._settle(request, Decision.from_json(toolgate_review().result()))
        return refused or handler(request)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Result]]
    ) -> _Result:
        @task
        async def toolgate_review() -> str:
            return (await self._gate.decide_async(self._request(request))).json

        refused = self._settle(request, Decision.from_json(await toolgate_review()))
        return refused or await handler(request)

    def _request(self, request: ToolCallRequest) -> dict[str, Any]:
        return request_of(self._context, request.tool_call["name"], request.tool_call["args"])

    def _settle(self, request: ToolCallRequest, shown: Decision) -> ToolMessage | None:
        reason = _ask_person(request, shown) if shown.needs_human else None
        reason = reason or refusal(self._gate, shown, self._request(request), shown.needs_human)
        if reason is None:
            return None
        call = request.tool_call
        return ToolMessage(reason, name=call["name"], tool_call_id=call["id"], status="error")


def _ask_person(request: ToolCallRequest, shown: Decision) -> str | None:
    """What to tell the model, unless the answer is a plain yes."""
    name, args = request.tool_call["name"], request.tool_call["args"]
    question = {
        "action_requests": [{"name": name, "args": args, "description": shown.reason}],
        "review_configs": [{"action_name": name, "allowed_decisions": ["approve", "reject"]}],
    }
    match interrupt(question):
        case {"decisions": [{"type": "approve"}]}:
            return None
        case {"decisions": [{"message": str(message)}]} if message:
            return f"The user did not approve this call: {message}"
        case _:
            return "The user did not approve this call."
