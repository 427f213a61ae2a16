"""Middleware for LangChain's `create_agent`, and for deepagents."""

import copy
import inspect
from collections.abc import Awaitable, Callable, Iterable
from typing import Annotated, Any, NotRequired

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ToolCallRequest
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, ToolException
from langgraph.constants import TAG_NOSTREAM
from langgraph.errors import GraphBubbleUp
from langgraph.func import task
from langgraph.prebuilt import ToolNode
from langgraph.types import interrupt
from pydantic import ValidationError

from ._adapter import Adapter, Context, Recent, Succeeded, refusal
from ._arguments import Converted, check_types, params_of
from ._call import Call, finish
from ._gate import Conversation, Gate
from ._model import Model
from ._values import Decision

__all__ = ["GateMiddleware", "judge_of"]


def judge_of(model: BaseChatModel) -> Model:
    """Makes a gate's `model` of a chat model. Its verdicts stay out of the agent's stream."""
    return lambda prompt: str(model.invoke(prompt.messages, {"tags": [TAG_NOSTREAM]}).text)


class _Marked(AgentState[Any]):
    toolgate: NotRequired[Annotated[None, PrivateStateAttr]]
    """It holds nothing. A compiled graph hides its middleware, but shows this channel."""


class GateMiddleware(AgentMiddleware):
    """Runs a tool only after an approval. List it last, where nothing can change a call after it.

    A call that needs a person interrupts the graph, in the form of `HumanInTheLoopMiddleware`.
    A hosted tool or a subagent that passes no gate raises `TypeError` before the model is called,
    unless `unguarded` has its name.
    """

    state_schema = _Marked

    def __init__(
        self,
        gate: Gate | Conversation,
        *,
        context: Context | None = None,
        succeeded: Succeeded | None = None,
        unguarded: Iterable[str] = (),
    ) -> None:
        super().__init__()
        self._adapter = Adapter(gate, context, succeeded, unguarded)
        # A default such as a new id must be the same when the graph resumes.
        self._paused: Recent[str, Converted] = Recent()

    def wrap_model_call(self, request: ModelRequest, handler: Callable[[Any], Any]) -> Any:
        for tool in request.tools:
            self._check(tool)
        names = [tool.name for tool in request.tools if not isinstance(tool, dict)]
        offered = self._adapter.offered(names)
        tools = [tool for tool in request.tools if isinstance(tool, dict) or tool.name in offered]
        return handler(request.override(tools=tools))

    async def awrap_model_call(self, request: ModelRequest, handler: Callable[[Any], Any]) -> Any:
        return await self.wrap_model_call(request, handler)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[Any], Any]) -> Any:
        call, converted = self._call(request, is_async=False)

        # A graph that resumes runs this again. As a task, the decision that was shown is kept.
        @task
        def toolgate_review() -> str:
            return finish(call.begin("person"))[1].json

        return finish(self._execute(call, converted, toolgate_review().result(), request, handler))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[Any], Awaitable[Any]]
    ) -> Any:
        call, converted = self._call(request, is_async=True)

        @task
        async def toolgate_review() -> str:
            return (await call.begin("person"))[1].json

        return await self._execute(call, converted, await toolgate_review(), request, handler)

    def _check(self, tool: BaseTool | dict[str, Any]) -> None:
        if isinstance(tool, dict):
            # The provider runs a tool whose parameters it is not told.
            if not tool.keys() & {"function", "parameters", "input_schema", "properties"}:
                name = tool.get("name") or tool.get("type") or next(iter(tool), "")
                self._adapter.cannot_guard(name, "the hosted tool")
            return
        function: Any = getattr(tool, "func", None)
        match getattr(function, "__module__", None), tool.name:
            case "deepagents.middleware.subagents", _:
                graphs = inspect.getclosurevars(function).nonlocals.get("subagent_graphs")
                for name, graph in (graphs or {tool.name: None}).items():
                    if "toolgate" not in getattr(graph, "channels", ()):
                        remedy = "Put the GateMiddleware in its own `middleware`"
                        self._adapter.cannot_guard(name, "the subagent", remedy)
            case "deepagents.middleware.async_subagents", "start_async_task":
                self._adapter.cannot_guard(tool.name, "the remote subagents behind")

    def _call(self, request: ToolCallRequest, is_async: bool) -> tuple[Call, Converted]:
        made = request.tool_call
        converted = self._paused.pop(_key_of(request), None) or _convert(request)
        call = self._adapter.call(made["id"] or "", made["name"], converted.params, is_async)
        return call, converted

    async def _execute(
        self,
        call: Call,
        converted: Converted,
        review: str,
        request: ToolCallRequest,
        handler: Callable[[Any], Any],
    ) -> Any:
        name, shown = request.tool_call["name"], Decision.from_json(review)

        def outcome(result: Any) -> tuple[object, bool | None]:
            # A message holds the call's id, which would make each output new.
            output = getattr(result, "content", result)
            has_failed = getattr(result, "status", None) == "error"
            return output, False if has_failed else self._adapter.succeeded(name, output)

        try:
            says, words = _ask_person(name, converted.params, shown)
            if (reason := await refusal(call, shown, says)) is not None:
                return ToolMessage(words or reason, name=name, tool_call_id=call.id, status="error")
            bound = _bound(request, converted)
            return await call.run(lambda: handler(bound), outcome, pauses=(GraphBubbleUp,))
        except GraphBubbleUp:
            self._paused[_key_of(request)] = converted
            raise


def _key_of(request: ToolCallRequest) -> str:
    thread = request.runtime.config.get("configurable", {}).get("thread_id")
    return repr((thread, request.tool_call["id"], request.tool_call["name"], _sent(request)))


def _sent(request: ToolCallRequest) -> dict[str, Any]:
    """A copy, since a validator may change what it is given."""
    return copy.deepcopy(request.tool_call["args"])


def _convert(request: ToolCallRequest) -> Converted:
    """Takes the steps of `ToolNode` and `BaseTool.run`, up to the call of the function."""
    tool, made, sent = request.tool, request.tool_call, _sent(request)
    if tool is None:
        return Converted(sent)
    node = ToolNode([])
    given = node._inject_tool_args({**made, "args": _sent(request)}, request.runtime, tool)["args"]
    try:
        if isinstance(tool.args_schema, dict):
            check_types(sent, tool.args_schema)
        parsed: Any = tool._parse_input(given, made["id"])
    except (ValueError, ToolException) as error:
        return Converted(sent, error=error)
    # An injected value is no part of the call.
    names = tool._filter_injected_args(parsed).keys() | {
        name for name in sent if name in given and given[name] == sent[name]
    }
    values = {name: value for name, value in parsed.items() if name in names}
    return Converted(params_of(values, sent), values)


def _bound(request: ToolCallRequest, converted: Converted) -> ToolCallRequest:
    """The request, with a stand-in for its tool that takes the judged values and no others."""
    if (tool := request.tool) is None:
        return request
    bound, judged = tool.model_copy(), tool._filter_injected_args(_sent(request))

    def parse_input(given: dict[str, Any], call_id: str | None) -> Any:
        error = converted.error
        if error is None and tool._filter_injected_args(given) == judged:
            # This gives the injected values, which must be those of this run.
            fresh: Any = tool._parse_input(given, call_id)
            return fresh | converted.values
        if isinstance(error, ValidationError | ToolException):
            raise error
        bound.handle_tool_error = True
        raise ToolException(str(error or "The call was changed after the gate had judged it."))

    # The work is still done by the tool itself, which may keep a state.
    vars(bound).update(_parse_input=parse_input, _run=tool._run, _arun=tool._arun)
    return request.override(tool=bound)


def _ask_person(name: str, params: object, shown: Decision) -> tuple[str, str | None]:
    """What the person says and, for a no, what to tell the model."""
    if not shown.needs_human:
        return "nothing", None
    question = {
        "action_requests": [{"name": name, "args": params, "description": shown.reason}],
        "review_configs": [{"action_name": name, "allowed_decisions": ["approve", "reject"]}],
    }
    match interrupt(question):
        case {"decisions": [{"type": "approve"}]}:
            return "yes", None
        case {"decisions": [{"message": str(message)}]} if message:
            return "no", f"The user did not approve this call: {message}"
        case _:
            return "no", "The user did not approve this call."
