"""What a gate and a conversation both do: run a function only after an approval."""

import copy
import inspect
from collections.abc import Awaitable, Callable, Mapping
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar, cast

from ._call import Call, Session, finish
from ._model import awaited, off_loop
from ._values import Decision, DeniedError

P = ParamSpec("P")
R = TypeVar("R")
Params = dict[str, Any]


class Guardian:
    _session: Session

    def guard(
        self,
        tool_id: str,
        tool: Callable[P, R],
        *,
        context: Mapping[str, Any] | Callable[[Params], Mapping[str, Any]] | None = None,
        confirm: Callable[[Decision, Params], bool | Awaitable[bool]] | None = None,
        succeeded: Callable[[Any], bool] | None = None,
    ) -> Callable[P, R]:
        """The same function, plain or async, which raises `DeniedError` unless the call may run.

        Its arguments, by name, are the call's params. `context` is the rest of the request.
        `confirm` asks a person, and only `True` is a yes. `succeeded` reads the tool's result.
        """
        signature = inspect.signature(tool)
        is_async = any(map(inspect.iscoroutinefunction, (tool, type(tool).__call__)))
        asks = "nobody" if confirm is None else "person"

        async def guarded(*args: Any, **kwargs: Any) -> Any:
            given = signature.bind(*args, **kwargs)
            given.apply_defaults()
            # What the caller changes while a person thinks must not reach the tool.
            given.arguments = copy.deepcopy(given.arguments)
            params = arguments_by_name(given)

            def request() -> dict[str, Any]:
                rest = context(copy.deepcopy(params)) if callable(context) else context
                return request_of(rest, tool_id, params)

            call = Call(self._session, request, is_async)
            action, decision = await call.begin(asks)
            while confirm is not None and action == "ask_person":
                with call.waiting():
                    asking = partial(confirm, decision, copy.deepcopy(params))
                    answer = await off_loop(asking) if is_async else awaited(asking())
                action, decision = await call.answer("yes" if answer is True else "no", asks)
            if action != "run":
                raise DeniedError(decision)
            return await call.run(
                partial(tool, *given.args, **given.kwargs),
                lambda result: (result, bool(succeeded(result)) if succeeded else None),
            )

        def blocking(*args: Any, **kwargs: Any) -> Any:
            return finish(guarded(*args, **kwargs))

        return cast(Callable[P, R], wraps(tool)(guarded if is_async else blocking))

    def question(self, call_id: str) -> Decision | None:
        """What to show a person for a call that an adapter has paused, by the library's id."""
        return self._session.question(call_id)


def request_of(rest: Mapping[str, Any] | None, tool_id: str, params: object) -> dict[str, Any]:
    return {**(rest or {}), "tool_call": {"tool_id": tool_id, "params": params}}


def arguments_by_name(given: inspect.BoundArguments) -> Params:
    named, rest = dict(given.arguments), {}
    for name, parameter in given.signature.parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            rest = named.pop(name)
    # It raises for a keyword that would hide a positional argument from the gate.
    return dict(**named, **rest)
