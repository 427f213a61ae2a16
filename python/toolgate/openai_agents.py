"""An adapter for the OpenAI Agents SDK."""

import copy
import inspect
import json
from collections.abc import Iterable, MutableMapping
from typing import Any

from agents import FunctionTool, RunContextWrapper
from agents.tool_context import ToolContext

from ._calls import Context, refusal, request_of, words_for
from ._gate import Gate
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
    gate: Gate,
    tools: Iterable[FunctionTool],
    *,
    context: Context | None = None,
    decisions: MutableMapping[str, Decision] | None = None,
) -> list[Any]:
    """The same function tools, each behind the gate.

    A call that needs a person becomes one of the run's `interruptions`, and a denied one gives the
    model the reason. `decisions` holds the decision on each call that has yet to run, by its id.
    Pass your own to show a question, or to resume a run in another process.
    """
    held = _Recent() if decisions is None else decisions
    return [_guarded(gate, tool, context, held) for tool in tools]


def _guarded(
    gate: Gate, tool: FunctionTool, context: Context | None, held: MutableMapping[str, Decision]
) -> FunctionTool:
    if not isinstance(tool, FunctionTool):
        raise TypeError(f"{tool!r} is no function tool, so the gate could not stop it")

    def has_yes(run: RunContextWrapper[Any], call_id: str) -> bool:
        return run.is_tool_approved(tool.qualified_name, call_id) is True

    async def needs_approval(
        run: RunContextWrapper[Any], params: dict[str, Any], call_id: str
    ) -> bool:
        # The SDK may ask again after a yes, and the question that was shown must stand.
        if has_yes(run, call_id):
            return True
        held[call_id] = decision = await gate.decide_async(request_of(context, tool.name, params))
        if not decision.approved:
            return decision.needs_human
        own = tool.needs_approval
        asks = own(run, params, call_id) if callable(own) else own
        return bool(await asks if inspect.isawaitable(asks) else asks)

    async def invoke(run: ToolContext[Any], arguments: str) -> Any:
        shown, is_answered = held.pop(run.tool_call_id, None), has_yes(run, run.tool_call_id)
        try:
            request = request_of(context, tool.name, json.loads(arguments or "{}"))
        except json.JSONDecodeError as error:
            return f"The arguments are not valid JSON: {error}"
        if shown is not None:
            reason = refusal(gate, shown, request, is_answered)
        else:
            unseen = await gate.decide_async(request)
            reason = None if unseen.approved else words_for(unseen, is_answered)
        return reason or await tool.on_invoke_tool(run, arguments)

    guarded = copy.copy(tool)
    guarded.needs_approval, guarded.on_invoke_tool = needs_approval, invoke
    return guarded
