"""The loop around the component's state machine. It sends events, and decides nothing.

It is written once, as coroutines. Those of a call that is not async never suspend, so `finish` runs
them with no event loop.
"""

import asyncio
import hashlib
import json
import secrets
import threading
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from ._model import Judge, Prompt
from ._values import Decision, Json, json_text

if TYPE_CHECKING:
    from ._guest import Guest

T = TypeVar("T")
Action = tuple[str, Decision]
"""`run`, `ask_person` or `refuse`, and the decision that it rests on."""

_ENDINGS = (Exception, asyncio.CancelledError, KeyboardInterrupt, SystemExit)
"""Not `GeneratorExit`, which the garbage collector may raise in the middle of another step."""


@dataclass
class Session:
    """A state of the machine, whose steps take turns."""

    guest: "Guest"
    judge: Judge | None
    keeps: Literal["nothing", "history", "answers"]
    state: str = ""
    turn: threading.RLock = field(default_factory=threading.RLock)

    def step(self, event: object, request: str = "", asks: str = "nobody", **rest: object) -> Any:
        """Gives the action. After an error or a trap, the state is as it was."""
        host = {"has_judge": self.judge is not None, "asks": asks, "keeps": self.keeps}
        given = {"event": event, "now": int(time.time()), "host": host, **rest}
        # A prompt or a reply may hold half of a surrogate pair.
        text = json.dumps(given, ensure_ascii=False).encode(errors="replace").decode()
        with self.turn:
            self.state, action = self.guest.step(self.state, text, request)
        return json.loads(action)

    def question(self, call_id: str) -> Decision | None:
        action = self.step("recall", call_id=call_id)
        return None if action == "none" else _read(action)[1]


@dataclass
class Call:
    """One call, from its first event to its last."""

    session: Session
    request: Callable[[], Json]
    """It is asked anew whenever the rules run."""
    is_async: bool
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    tighten_only: bool = False
    is_given_up: bool = False

    async def begin(self, asks: str) -> Action:
        return await self._send({"call": {}}, asks)

    async def answer(self, says: str, asks: str, shown: Decision | None = None) -> Action:
        review = None if shown is None else json.loads(shown.json)
        return await self._send({"answer": {"says": says, "shown": review}}, asks)

    async def resume(self) -> Action:
        """For a call that was told to run, and has been held up since."""
        return await self._send("resume", "nobody")

    async def run(
        self,
        tool: Callable[[], Any],
        outcome: Callable[[Any], tuple[object, bool | None]],
        pauses: tuple[type[Exception], ...] = (),
    ) -> Any:
        """`outcome` gives a result's output and success. A tool that `pauses` has not failed."""
        try:
            result = await tool() if self.is_async else tool()
        except _ENDINGS as error:
            is_stopped = isinstance(error, pauses) or not isinstance(error, Exception)
            self._end(error, False, is_stopped)
            raise
        with self.waiting():
            self._end(*outcome(result))
        return result

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Gives the call up if the wait is cancelled or raises."""
        try:
            yield
        except _ENDINGS as error:
            self._give_up(error)
            raise

    async def _send(self, event: object, asks: str) -> Action:
        with self.waiting():
            request = self.request()
            try:
                text = json_text(request)
            except (TypeError, ValueError, RecursionError) as error:
                self._give_up(error)
                return self._unreadable(error)
            if self.is_async:
                action = await asyncio.to_thread(self._step, event, text, asks)
            else:
                action = self._step(event, text, asks)
            if not (self.session.judge and (shown := action.get("ask_judge"))):
                return _read(action)
            prompt = Prompt(shown["messages"], shown["chatml"], shown["verdict_schema"])
            verdict = await self.session.judge.verdict(prompt, self.is_async)
        return await self._send({"verdict": verdict}, asks)

    def _step(self, event: object, request: str = "", asks: str = "nobody") -> Any:
        with self.session.turn:
            # The thread of a cancelled task may get its turn only now.
            if self.is_given_up:
                return None
            try:
                terms = {"call_id": self.id, "tighten_only": self.tighten_only}
                return self.session.step(event, request, asks, **terms)
            except Exception as error:  # noqa: BLE001 - a trap ends in a refusal
                return self._give_up(error)

    def _end(self, output: object, success: bool | None, stop: bool = False) -> None:
        self._step({"ran": {"success": success, "output": _digest(output), "is_interrupted": stop}})

    def _unreadable(self, cause: Exception) -> Action:
        """The component's refusal of an empty request, with why this one cannot be handed to it."""
        review = Session(self.session.guest, None, "nothing").step({"call": {}})["refuse"]
        reason = f"The request is invalid: {cause}."
        objections = [{"kind": review["code"], "subject": reason, "message": reason}]
        return _read({"refuse": review | {"reason": reason, "objections": objections}})

    def _give_up(self, cause: BaseException) -> Any:
        self.is_given_up = True
        # Wasmtime puts the cause after the guest's stack.
        event = {"failure": str(cause).strip().rpartition("\n")[2].strip()[:500]}
        with suppress(Exception):
            return self.session.step(event, call_id=self.id)
        # The state itself is more than the guest can take.
        return Session(self.session.guest, None, "nothing").step(event)


def finish(steps: Coroutine[Any, Any, T]) -> T:
    try:
        steps.send(None)
    except StopIteration as end:
        result: T = end.value
        return result
    raise AssertionError("only an async call suspends")


def _read(action: dict[str, Any]) -> Action:
    [(name, review)] = action.items()
    return name, Decision._of(review, json.dumps(review))


def _digest(output: object) -> str:
    """The loop guard compares these. An output that cannot be written down counts as new."""
    with suppress(Exception):
        return hashlib.sha256(ascii(output).encode()).hexdigest()
    return secrets.token_hex()
