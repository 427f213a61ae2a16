"""Asks the judge, and stops waiting in time even if it never answers."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from dataclasses import dataclass


@dataclass(frozen=True)
class Prompt:
    """One question for the judge, in the forms that model servers take."""

    messages: list[dict[str, str]]
    chatml: str
    verdict_schema: str
    """The JSON Schema of the reply, for constrained output."""


Model = Callable[[Prompt], str | Awaitable[str]]
"""Gives the text of the model's reply. The message of an error goes into the decision's reason."""

Reply = dict[str, str]
"""As the component takes it."""

NO_MODEL: Reply = {"unavailable": "no model is set up"}


def ask(model: Model, prompt: Prompt, timeout: float) -> Reply:
    def answer() -> object:
        reply = model(prompt)
        return asyncio.run(_awaited(reply, timeout)) if inspect.isawaitable(reply) else reply

    try:
        return _reply(_in_thread(answer).result(timeout))
    except Exception as error:  # noqa: BLE001 - whatever a model raises ends in a refusal
        return _failure(error, timeout)


async def ask_async(model: Model, prompt: Prompt, timeout: float) -> Reply:
    try:
        async with asyncio.timeout(timeout):
            # A plain function would hold up the loop. A coroutine comes back, and runs on the loop.
            reply = await asyncio.wrap_future(_in_thread(lambda: model(prompt)))
            return _reply(await reply if inspect.isawaitable(reply) else reply)
    except Exception as error:  # noqa: BLE001 - as above
        return _failure(error, timeout)


async def _awaited(reply: Awaitable[str], timeout: float) -> str:
    return await asyncio.wait_for(reply, timeout)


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


def _reply(text: object) -> Reply:
    if isinstance(text, str):
        return {"text": text}
    return {"invalid": "the model function returned no string"}


def _failure(error: Exception, timeout: float) -> Reply:
    if isinstance(error, TimeoutError):
        return {"unavailable": f"it did not answer within {timeout:g} s"}
    return {"unavailable": str(error) or type(error).__name__}
