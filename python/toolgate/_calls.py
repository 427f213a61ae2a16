"""What the adapters share."""

from collections.abc import Callable, Mapping
from typing import Any

from ._gate import Gate
from ._values import Decision

Context = Mapping[str, Any] | Callable[[], Mapping[str, Any]]
"""The rest of each request, such as `caller`. A function is asked anew for every call."""

NOT_SHOWN = (
    "The user's answer does not cover this call as it stands, or the gate has no record of the "
    "question. Make the call again to ask them."
)


def request_of(context: Context | None, tool_id: str, params: object) -> dict[str, Any]:
    rest = context() if callable(context) else context or {}
    return {**rest, "tool_call": {"tool_id": tool_id, "params": params}}


def refusal(gate: Gate, shown: Decision, request: dict[str, Any], has_yes: bool) -> str | None:
    """What to tell the model of a call that may not run at this moment."""
    if not shown.approved and not (shown.needs_human and has_yes):
        return shown.reason
    now = gate.after_yes(shown, request)
    return None if now is None else words_for(now, has_yes)


def words_for(refused: Decision, has_yes: bool) -> str:
    return f"{refused.reason} {NOT_SHOWN}" if has_yes and refused.needs_human else refused.reason
