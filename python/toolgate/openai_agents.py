"""An adapter for the OpenAI Agents SDK."""

import copy
import inspect
import json
from collections.abc import Iterable, MutableMapping
from typing import Any

from agents import FunctionTool, RunContextWrapper
from agents.tool_context import ToolContext

from ._adapter import Adapter, Context, Succeeded, refusal
from ._gate import Conversation, Gate
from ._values import Decision

__all__ = ["guard_tools"]

_MOST_HELD = 1000


class _Recent(dict[str, Decision]):
    """Nothing tells the gate of a question that is never answered."""

    def __setitem__(self, call_id: str, decision: Decision) -> None:
        super().__setitem__(call_id, decision)
        for oldest in list(self)[:-_MOST_HELD]:
            del self[oldest]


def guard_tools(
    gate: Gate | Conversation,
    tools: Iterable[FunctionTool],
    *,
    context: Context | None = None,
    succeeded: Succeeded | None = None,
    decisions: MutableMapping[str, Decision] | None = None,
) -> list[Any]:
    """The same function tools, each behind the gate.

    A call that needs a person becomes one of the run's `interruptions`, and a denied one gives the
    model the reason. `decisions` holds the decision on each call that has yet to run, by its id.
    To resume a run in another process, pass a mapping that lasts, or else save the conversation.
    """
    held = _Recent() if decisions is None else decisions
    return [_guarded(gate, Adapter(gate, context, succeeded), tool, held) for tool in tools]


def _guarded(
    gate: Gate | Conversation,
    adapter: Adapter,
    tool: FunctionTool,
    held: MutableMapping[str, Decision],
) -> FunctionTool:
    if not isinstance(tool, FunctionTool):
        raise TypeError(f"{tool!r} is no function tool, so the gate could not stop it")

    def has_yes(run: RunContextWrapper[Any], call_id: str) -> bool:
        return run.is_tool_approved(tool.qualified_name, call_id) is True

    async def is_enabled(run: RunContextWrapper[Any], agent: object) -> bool:
        return bool(adapter.offered([tool.name])) and await _holds(tool.is_enabled, run, agent)

    async def needs_approval(
        run: RunContextWrapper[Any], params: dict[str, Any], call_id: str
    ) -> bool:
        # The SDK may ask again after a yes, and the question that was shown must stand.
        if has_yes(run, call_id):
            return True
        call = adapter.call(call_id, tool.name, params, is_async=True)
        action, held[call_id] = await call.begin("person")
        if action != "run":
            return action == "ask_person"
        with call.waiting():
            return await _holds(tool.needs_approval, run, params, call_id)

    async def invoke(run: ToolContext[Any], arguments: str) -> Any:
        call_id = run.tool_call_id
        shown = held.pop(call_id) if call_id in held else gate.question(call_id)
        try:
            call = adapter.call(call_id, tool.name, json.loads(arguments or "{}"), is_async=True)
        except json.JSONDecodeError as error:
            return f"The arguments are not valid JSON: {error}"
        reason = await refusal(call, shown, "yes" if has_yes(run, call_id) else "nothing")
        if reason is not None:
            return reason
        return await call.run(
            lambda: tool.on_invoke_tool(run, arguments),
            lambda output: (output, adapter.succeeded(tool.name, output)),
        )

    guarded = copy.copy(tool)
    guarded.is_enabled, guarded.needs_approval = is_enabled, needs_approval
    guarded.on_invoke_tool = invoke
    return guarded


async def _holds(setting: Any, *arguments: object) -> bool:
    """A tool's own setting is a value or a function, which may be async."""
    value = setting(*arguments) if callable(setting) else setting
    return bool(await value if inspect.isawaitable(value) else value)
