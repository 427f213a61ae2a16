"""The way of a request through the component. Every decision is the component's."""

import asyncio
import json
import time
from collections.abc import Iterable, Mapping
from typing import Any

from ._guest import Guest
from ._model import NO_MODEL, Model, Prompt, Reply, ask, ask_async
from ._values import Decision, Source, gate_failure, unreadable

Json = Mapping[str, Any] | str
"""An object, or its JSON text. Text reaches the gate untouched."""

NOT_ASKED: Reply = {"unavailable": "it is not asked at this step"}


class Gate:
    """A loaded policy. It keeps nothing between calls, and threads may share it."""

    def __init__(
        self,
        policy: str | None = None,
        *,
        manifest: Json | None = None,
        profile: str | None = None,
        sources: Iterable[Source] = (),
        model: Model | None = None,
        timeout: float = 30,
        memory_bytes: int = 256 << 20,
        fuel: int = 4_000_000_000,
    ) -> None:
        """Raises `PolicyError` if the policy, which is TOML text, or another source has errors.

        `timeout` is how many seconds the model may take. The component may use `memory_bytes` of
        memory, and about `fuel` instructions for each step.
        """
        # Wasmtime would take a negative size for no limit.
        if min(timeout, memory_bytes, fuel) <= 0:
            raise ValueError("timeout, memory_bytes and fuel must be above 0")
        listed = None if manifest is None else _json_text(manifest)
        texts = {"policy": policy, "manifest": listed, "profile": profile}
        named = [Source(kind, kind, text) for kind, text in texts.items() if text is not None]
        self._guest = Guest([*named, *sources], memory_bytes, fuel)
        self._model = model
        self._timeout = timeout

    def decide(self, request: Json, *, tighten_only: bool = False) -> Decision:
        """A bad request and every failure give a deny.

        With `tighten_only`, all but `tool_call` can only make the decision stricter.
        """
        text = _text_or_refusal(request)
        if isinstance(text, Decision):
            return text
        step = self._advance(text, tighten_only)
        if isinstance(step, Decision):
            return step
        reply = ask(self._model, step, self._timeout) if self._model else NO_MODEL
        return self._finish(text, tighten_only, reply)

    async def decide_async(self, request: Json, *, tighten_only: bool = False) -> Decision:
        """The same, without holding up the event loop."""
        text = _text_or_refusal(request)
        if isinstance(text, Decision):
            return text
        step = await asyncio.to_thread(self._advance, text, tighten_only)
        if isinstance(step, Decision):
            return step
        reply = await ask_async(self._model, step, self._timeout) if self._model else NO_MODEL
        return await asyncio.to_thread(self._finish, text, tighten_only, reply)

    def after_yes(self, shown: Decision, request: Json) -> Decision | None:
        """What stands against the request after a person's yes to `shown`, or None if it may run.

        The rules run again. A yes covers the same call and the objections that were shown.
        """
        text = _text_or_refusal(request)
        now = text if isinstance(text, Decision) else self._finish(text, False, NOT_ASKED)
        try:
            return None if now.approved or self._guest.covers(shown.json, now.json) else now
        except Exception as error:  # noqa: BLE001 - a trap ends in a refusal
            return gate_failure(error)

    def tools(self, caller: Json = "{}") -> list[dict[str, Any]]:
        """Every tool, and whether this caller may use it. Raises `ValueError` for a bad caller."""
        return list(json.loads(self._guest.tools(_json_text(caller)))["tools"])

    def _advance(
        self, request: str, tighten_only: bool, reply: Reply | None = None
    ) -> Decision | Prompt:
        trust = "tighten-only" if tighten_only else "full"
        known = json.dumps({"reply": reply, "now": int(time.time())})
        try:
            progress = json.loads(self._guest.advance(request, trust, known))
            if prompt := progress.get("judge"):
                return Prompt(prompt["messages"], prompt["chatml"], prompt["verdict_schema"])
            return Decision.from_json(json.dumps(progress["review"]))
        except Exception as error:  # noqa: BLE001 - a trap ends in a refusal
            return gate_failure(error)

    def _finish(self, request: str, tighten_only: bool, reply: Reply) -> Decision:
        step = self._advance(request, tighten_only, reply)
        assert isinstance(step, Decision), "the component asks the judge only once"
        return step


def _json_text(value: Json) -> str:
    text = value if isinstance(value, str) else json.dumps(dict(value), allow_nan=False)
    # It fails for half of a surrogate pair.
    text.encode()
    return text


def _text_or_refusal(request: Json) -> str | Decision:
    try:
        return _json_text(request)
    except (TypeError, ValueError, RecursionError) as error:
        return unreadable(error)
