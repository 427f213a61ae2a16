"""For a library that asks first whether a call must wait for a person, and runs it later."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from ._call import Call, Session
from ._guard import Guardian, request_of
from ._values import Decision, json_text

Context = Mapping[str, Any] | Callable[[], Mapping[str, Any]]
"""The rest of each request, such as `caller`. A function is asked anew for every call."""

Succeeded = Callable[[str, Any], bool | None]
"""Whether this output of the tool with this id means success."""


class Adapter:
    def __init__(
        self, gate: Guardian, context: Context | None, succeeded: Succeeded | None
    ) -> None:
        self._session = gate._session
        self._context = context if callable(context) else lambda: context or {}
        self.succeeded: Succeeded = succeeded or (lambda *_: None)

    def call(self, call_id: str, tool_id: str, params: object, is_async: bool) -> Call:
        def request() -> dict[str, Any]:
            return request_of(self._context(), tool_id, params)

        return Call(self._session, request, is_async, call_id)

    def offered(self, names: list[str]) -> set[str]:
        """Those of the tools that the model may be told of."""
        guest, caller = self._session.guest, self._context().get("caller") or {}
        listing = json.loads(guest.tools(json_text(caller)))["tools"]
        is_enabled = {tool["name"]: tool["enabled"] for tool in listing}

        def is_open_to_calls(name: str) -> bool:
            """The listing has only the tools that the manifest or the policy names."""
            request = json_text(request_of(None, name, {}))
            refusal = Session(guest, None, "nothing").step({"call": {}}, request).get("refuse", {})
            return refusal.get("code") not in ("tool_disabled", "tool_unknown")

        return {n for n in names if (is_enabled[n] if n in is_enabled else is_open_to_calls(n))}


async def refusal(call: Call, shown: Decision | None, says: str) -> str | None:
    """What to tell the model, unless the call may run now. `shown` came of the library's asking."""
    if shown is None:
        # The library has not asked, so nobody has seen this call.
        action, now = await call.begin("nobody")
    elif shown.approved or shown.needs_human:
        action, now = await call.answer(says, "nobody", shown)
    else:
        # The gate has refused, and the library could not tell the model until now.
        action, now = "refuse", shown
    return None if action == "run" else now.reason
