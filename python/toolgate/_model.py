"""Asks the judge, and stops waiting in time even if it never answers."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial


@dataclass(frozen=True)
class Prompt:
    """One question for the judge, in the forms that model servers take."""

    messages: list[dict[str, str]]
    chatml: str
    verdict_schema: str
    """The JSON Schema of the reply, for constrained output."""


Model = Callable[[Prompt], str | Awaitable[str]]
"""Gives the text of the model's reply. The message of an error goes into the decision's reason."""


@dataclass(frozen=True)
class Judge:
    model: Model
    timeout: float

    async def verdict(self, prompt: Prompt, is_async: bool) -> dict[str, str]:
        """As the component takes it. Unless `is_async`, this blocks and never suspends."""
        asking = partial(self.model, prompt)
        try:
            if is_async:
                reply = await asyncio.wait_for(off_loop(asking), self.timeout)
            else:
                reply = _in_thread(lambda: awaited(asking(), self.timeout)).result(self.timeout)
        except TimeoutError:
            return {"unavailable": f"it did not answer within {self.timeout:g} s"}
        except Exception as error:  # noqa: BLE001 - whatever a model raises ends in a refusal
            return {"unavailable": str(error) or type(error).__name__}
        if isinstance(reply, str):
            return {"text": reply}
        return {"invalid": "the model function returned no string"}


async def off_loop(work: Callable[[], object]) -> object:
    """A plain function would hold up the loop. A coroutine comes back, and runs on the loop."""
    result = await asyncio.wrap_future(_in_thread(work))
    return await result if inspect.isawaitable(result) else result


def awaited(result: object, timeout: float | None = None) -> object:
    """For a caller with no event loop, of a function that may be async."""
    return asyncio.run(asyncio.wait_for(result, timeout)) if inspect.isawaitable(result) else result


def _in_thread(work: Callable[[], object]) -> Future[object]:
    """A pool's thread would keep the program from ending while a model hangs."""
    future: Future[object] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:  # noqa: BLE001 - whoever waits gets it
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
    return future
