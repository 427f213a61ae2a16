"""For a library that asks first whether a call must wait for a person, and runs it later."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from ._call import Call, Session
from ._guard import Guardian, request_of
from ._values import Decision, json_text

Context = Mapping[str, Any] | Callable[[], Mapping[str, Any]]
"""The rest of each request, such as `caller`. A function is asked anew for every call."""

Succeeded = Callable[[str, Any], bool | None]
"""Whether this output of the tool with this id means success."""

K = TypeVar("K")
V = TypeVar("V")
_MOST_HELD = 1000


class Recent(dict[K, V]):
    """Nothing tells an adapter of a question that is never answered."""

    def __setitem__(self, key: K, value: V) -> None:
        super().__setitem__(key, value)
        for oldest in list(self)[:-_MOST_HELD]:
            self.pop(oldest, None)


class Adapter:
    def __init__(
        self,
        gate: Guardian,
        context: Context | None,
        succeeded: Succeeded | None,
        unguarded: Iterable[str],
    ) -> None:
        if isinstance(unguarded, str):
            raise TypeError("unguarded is a list of names")
        self.gate, self._session = gate, gate._session
        self._unguarded = set(unguarded)
        self._context = context if callable(context) else lambda: context or {}
        self.succeeded: Succeeded = succeeded or (lambda *_: None)

    def call(
        self, call_id: str, tool_id: str, params: object, is_async: bool, server: str | None = None
    ) -> Call:
        def request() -> dict[str, Any]:
            made = request_of(self._context(), tool_id, params)
            made["tool_call"]["server"] = server
            return made

        return Call(self._session, request, is_async, call_id)

    def cannot_guard(self, name: str, what: str, remedy: str = "Remove it") -> None:
        """Raises, unless the user has said that the thing with this name may pass no gate."""
        if name not in self._unguarded:
            raise TypeError(
                f"The gate cannot stop the calls of {what} {name!r}. "
                f"{remedy}, or let it pass with unguarded=[{name!r}]."
            )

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
