"""The component in its sandbox."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib.resources import files
from typing import Any

from wasmtime import Config, Engine, Store
from wasmtime.component import Component, Instance, Linker, Variant

from ._values import PolicyError, Problem, Source

GATE = "toolgate:gate/gate@0.1.0"
REVIEW = "toolgate:review/review@0.2.0"
LOAD_FUEL_FACTOR = 10


@cache
def _compiled() -> tuple[Engine, Component, Linker]:
    config = Config()
    # Unlike a clock, fuel needs no thread, and so it still works after a fork.
    config.consume_fuel = True
    engine = Engine(config)
    linker = Linker(engine)
    with linker.root() as root:
        with root.add_instance("toolgate:gate/model@0.1.0") as model:
            model.add_func("complete", lambda *_: Variant("unavailable", "the host asks the model"))
        with root.add_instance("wasi:random/random@0.2.6") as random:
            random.add_func("get-random-bytes", lambda _, size: os.urandom(size))
    wasm = files("toolgate").joinpath("gate.wasm").read_bytes()
    return engine, Component(engine, wasm), linker


class _Loaded:
    """One instance, with the policy in it."""

    def __init__(self, sources: Sequence[Source], memory_bytes: int, fuel: int) -> None:
        engine, component, linker = _compiled()
        self._store = Store(engine)
        self._store.set_limits(memory_size=memory_bytes)
        self._store.set_fuel(fuel * LOAD_FUEL_FACTOR)
        self._instance: Instance = linker.instantiate(self._store, component)
        self.policy = self.call(GATE, "[static]policy.load", fuel * LOAD_FUEL_FACTOR, list(sources))
        if isinstance(self.policy, list):
            found = [Problem(one.source, one.line, one.message, one.help) for one in self.policy]
            raise PolicyError(found)

    def call(self, interface: str, name: str, fuel: int, *arguments: object) -> Any:
        store, instance = self._store, self._instance
        index = instance.get_export_index(store, name, instance.get_export_index(store, interface))
        function = instance.get_func(store, index) if index else None
        if function is None:
            raise LookupError(f"the component does not export {name}")
        store.set_fuel(fuel)
        return function(store, *arguments)


class Guest:
    """A loaded policy that outlives an instance which traps. Threads take turns at it."""

    def __init__(self, sources: Sequence[Source], memory_bytes: int, fuel: int) -> None:
        self._load = partial(_Loaded, sources, memory_bytes, fuel)
        self._fuel = fuel
        self._lock = threading.Lock()
        self._loaded: _Loaded | None = self._load()

    def advance(self, request: str, trust: str, known: str) -> str:
        return _text(self._call(REVIEW, "advance", lambda policy: (policy, request, trust, known)))

    def tools(self, caller: str) -> str:
        return _text(self._call(GATE, "[method]policy.tools", lambda policy: (policy, caller)))

    def covers(self, shown: str, now: str) -> bool:
        # An error comes as its text.
        return self._call(REVIEW, "covers", lambda _: (shown, now)) is True

    def _call(self, interface: str, name: str, given: Callable[[Any], tuple[object, ...]]) -> Any:
        with self._lock:
            # A call that raises may leave the instance in any state, so it is not put back.
            loaded, self._loaded = self._loaded or self._load(), None
            result = loaded.call(interface, name, self._fuel, *given(loaded.policy))
            self._loaded = loaded
            return result


def _text(result: Variant) -> str:
    if result.tag != "ok":
        raise ValueError(result.payload)
    return str(result.payload)
