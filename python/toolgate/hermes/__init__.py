"""A plugin for the Hermes agent.

Hermes skips a hook or a middleware that raises, and a plugin that fails to load. So nothing that
can fail happens on loading, and each callback turns an error into a block.
"""

import json
import threading
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any

from .._adapter import Recent
from .._call import Call, finish
from .._gate import Conversation, Gate
from .._guard import request_of
from . import _agent
from ._settings import Settings

__all__ = ["Context", "guard", "register"]

Context = Callable[[str, dict[str, Any]], Mapping[str, Any]]
"""Gives the rest of the request for a tool's name and arguments. Its `caller` adds to Hermes's."""


def register(ctx: Any) -> None:
    """Hermes calls this, once `toolgate` is among its enabled plugins."""
    guard(ctx, Settings(ctx).gate)


def guard(ctx: Any, gate: Callable[[], Gate], context: Context | None = None) -> None:
    """For a plugin of your own. `gate` is asked for every call, and may raise."""
    plugin = _Plugin(gate, context or (lambda *_: {}))
    ctx.register_hook("pre_tool_call", plugin.before_call)
    ctx.register_middleware("tool_execution", plugin.around_call)
    ctx.register_hook("pre_llm_call", plugin.hear)
    ctx.register_hook("subagent_start", plugin.adopt)


@dataclass(frozen=True)
class _Running:
    key: str
    guardian: Gate | Conversation


class _Plugin:
    def __init__(self, gate: Callable[[], Gate], context: Context) -> None:
        self._gate, self._context = gate, context
        self._conversations: Recent[tuple[Gate, str], Conversation] = Recent()
        self._lock = threading.Lock()
        self._cleared: Recent[str, Call] = Recent()
        self._running: ContextVar[_Running | None] = ContextVar("toolgate", default=None)

    def hear(self, session_id: str, user_message: object, platform: str = "", **_: Any) -> None:
        if prompt := _agent.users_words(user_message, platform):
            self._conversation(session_id).hear(prompt)

    def adopt(self, parent_session_id: str, child_session_id: str, **_: Any) -> None:
        """What the user has said holds for a subagent too."""
        self._conversations[self._gate(), child_session_id] = self._conversation(parent_session_id)

    def before_call(self, **event: Any) -> dict[str, str] | None:
        """It asks the person itself, and never answers `approve`.

        Hermes would say yes to that by itself under `--yolo`, and drop a later plugin's block.
        """
        try:
            key, call, args = self._read(event)
            self._cleared.pop(key, None)
            ask = _agent.person()
            asks = "person" if ask else "nobody"
            action, decision = finish(call.begin(asks))
            while ask and action == "ask_person":
                with call.waiting():
                    is_yes = ask(event["tool_name"], args, decision.reason)
                action, decision = finish(call.answer("yes" if is_yes else "no", asks))
            if action == "run":
                self._cleared[key] = call
                return None
            why = "The user did not approve this call." if ask else "Nobody can be asked here."
            return _block(f"{decision.reason} {why}" if decision.needs_human else decision.reason)
        except Exception as error:  # noqa: BLE001
            return _block(_failure(error))

    def around_call(self, next_call: Callable[[Any], Any], **event: Any) -> Any:
        """The rules run again, since the call or the folder may have changed since the hook."""
        try:
            run = self._admit(event, next_call)
        except Exception as error:  # noqa: BLE001
            return _error(_failure(error))
        return run()

    def _admit(self, event: Mapping[str, Any], tool: Callable[[Any], Any]) -> Callable[[], Any]:
        """What to do in the call's place. It stands apart: a tool's error is not the gate's."""
        key, fresh, args = self._read(event)
        # Hermes wraps a call twice when it runs several side by side.
        if (outer := self._running.get()) and outer.key == key:
            return partial(tool, args)
        cleared = self._cleared.pop(key, None)
        call, running = cleared or fresh, _Running(key, self._guardian(event))
        action, decision = finish(call.resume() if cleared else call.begin("nobody"))
        if action != "run":
            return partial(_error, decision.reason)

        def run() -> Any:
            token = self._running.set(running)
            try:
                return finish(call.run(partial(tool, args), _agent.outcome))
            finally:
                self._running.reset(token)

        return run

    def _read(self, event: Mapping[str, Any]) -> tuple[str, Call, dict[str, Any]]:
        """What tells the call from others, the call, and the arguments that its tool will get."""
        name, task_id = event["tool_name"], event.get("task_id") or "default"
        args = _agent.converted(name, event["args"])

        def request() -> dict[str, Any]:
            rest = self._context(name, _agent.converted(name, args))
            caller = {**_agent.caller(name, task_id), **rest.get("caller", {})}
            return request_of({**rest, "caller": caller}, name, _agent.params(name, args, task_id))

        key = json.dumps([event.get("session_id"), task_id, event.get("tool_call_id"), name, args])
        return key, Call(self._guardian(event)._session, request, is_async=False), args

    def _guardian(self, event: Mapping[str, Any]) -> Gate | Conversation:
        if session_id := event.get("session_id"):
            return self._conversation(session_id)
        # The calls that `execute_code` makes name no session.
        running = self._running.get()
        return running.guardian if running else self._gate()

    def _conversation(self, session_id: str) -> Conversation:
        gate = self._gate()
        with self._lock:
            # Putting it back makes it the last to be dropped.
            found = self._conversations.pop((gate, session_id), None) or gate.conversation()
            self._conversations[gate, session_id] = found
        return found


def _failure(error: Exception) -> str:
    return f"The gate failed, so no tool runs. Tell the user: {str(error) or type(error).__name__}"


def _block(reason: str) -> dict[str, str]:
    return {"action": "block", "message": f"toolgate: {reason}"}


def _error(reason: str) -> str:
    return json.dumps({"error": f"toolgate: {reason}"}, ensure_ascii=False)
