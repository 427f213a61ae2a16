"""Middleware for LangChain's `create_agent`."""

from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ToolCallRequest
from langchain_core.messages import ToolMessage
from langgraph.errors import GraphBubbleUp
from langgraph.func import task
from langgraph.types import interrupt

from ._adapter import Adapter, Context, Succeeded, refusal
from ._call import Call, finish
from ._gate import Conversation, Gate
from ._values import Decision

__all__ = ["GateMiddleware"]


class GateMiddleware(AgentMiddleware):
    """Runs a tool only after an approval. List it last, where nothing can change a call after it.

    A call that needs a person interrupts the graph, in the form of `HumanInTheLoopMiddleware`.
    """

    def __init__(
        self,
        gate: Gate | Conversation,
        *,
        context: Context | None = None,
        succeeded: Succeeded | None = None,
    ) -> None:
        super().__init__()
        self._adapter = Adapter(gate, context, succeeded)

    def wrap_model_call(self, request: ModelRequest, handler: Callable[[Any], Any]) -> Any:
        # A dictionary stands for a tool that the provider runs.
        names = [tool.name for tool in request.tools if not isinstance(tool, dict)]
        offered = self._adapter.offered(names)
        tools = [tool for tool in request.tools if isinstance(tool, dict) or tool.name in offered]
        return handler(request.override(tools=tools))

    async def awrap_model_call(self, request: ModelRequest, handler: Callable[[Any], Any]) -> Any:
        return await self.wrap_model_call(request, handler)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[Any], Any]) -> Any:
        call = self._call(request, is_async=False)

        # A graph that resumes runs this again. As a task, the decision that was shown is kept.
        @task
        def toolgate_review() -> str:
            return finish(call.begin("person"))[1].json

        return finish(self._execute(call, toolgate_review().result(), request, handler))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[Any], Awaitable[Any]]
    ) -> Any:
        call = self._call(request, is_async=True)

        @task
        async def toolgate_review() -> str:
            return (await call.begin("person"))[1].json

        return await self._execute(call, await toolgate_review(), request, handler)

    def _call(self, request: ToolCallRequest, is_async: bool) -> Call:
        made = request.tool_call
        return self._adapter.call(made["id"] or "", made["name"], made["args"], is_async)

    async def _execute(
        self, call: Call, review: str, request: ToolCallRequest, handler: Callable[[Any], Any]
    ) -> Any:
        name, shown = request.tool_call["name"], Decision.from_json(review)
        says, words = _ask_person(request, shown) if shown.needs_human else ("nothing", None)
        if (reason := await refusal(call, shown, says)) is not None:
            return ToolMessage(words or reason, name=name, tool_call_id=call.id, status="error")

        def outcome(result: Any) -> tuple[object, bool | None]:
            # A message holds the call's id, which would make each output new.
            output = getattr(result, "content", result)
            has_failed = getattr(result, "status", None) == "error"
            return output, False if has_failed else self._adapter.succeeded(name, output)

        return await call.run(lambda: handler(request), outcome, pauses=(GraphBubbleUp,))


def _ask_person(request: ToolCallRequest, shown: Decision) -> tuple[str, str | None]:
    """What the person says and, for a no, what to tell the model."""
    name, args = request.tool_call["name"], request.tool_call["args"]
    question = {
        "action_requests": [{"name": name, "args": args, "description": shown.reason}],
        "review_configs": [{"action_name": name, "allowed_decisions": ["approve", "reject"]}],
    }
    match interrupt(question):
        case {"decisions": [{"type": "approve"}]}:
            return "yes", None
        case {"decisions": [{"message": str(message)}]} if message:
            return "no", f"The user did not approve this call: {message}"
        case _:
            return "no", "The user did not approve this call."
