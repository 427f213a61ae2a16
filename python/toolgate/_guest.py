"""The component in its sandbox."""

import os
import threading
from collections.abc import Sequence
from functools import cache, partial
from importlib.resources import files
from typing import Any

from wasmtime import Config, Engine, Store
from wasmtime.component import Component, Func, Linker, Variant

from ._cache import compiled
from ._values import PolicyError, Problem, Source

GATE = "toolgate:gate/gate@0.1.0"
SESSION = "toolgate:session/session@0.3.0"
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
    return engine, compiled(engine, wasm), linker


class _Loaded:
    """One instance, with the policy in it."""

    def __init__(self, sources: Sequence[Source], memory_bytes: int, fuel: int) -> None:
        engine, component, linker = _compiled()
        self.store = store = Store(engine)
        store.set_limits(memory_size=memory_bytes)
        store.set_fuel(fuel * LOAD_FUEL_FACTOR)
        instance = linker.instantiate(store, component)

        def export(interface: str, name: str) -> Func:
            index = component.get_export_index(name, component.get_export_index(interface))
            function = instance.get_func(store, index) if index else None
            if function is None:
                raise LookupError(f"the component does not export {name}")
            return function

        policy = export(GATE, "[static]policy.load")(store, list(sources))
        if isinstance(policy, list):
            found = [Problem(one.source, one.line, one.message, one.help) for one in policy]
            raise PolicyError(found)
        self.exports = {
            "step": partial(export(SESSION, "step"), store, policy),
            "tools": partial(export(GATE, "[method]policy.tools"), store, policy),
            "read-note": partial(export(SESSION, "read-note"), store),
        }


class Guest:
    """The policy in force, which outlives an instance that traps. Threads take turns at it."""

    def __init__(self, sources: Sequence[Source], memory_bytes: int, fuel: int) -> None:
        self._memory_bytes, self._fuel = memory_bytes, fuel
        self._lock = threading.Lock()
        self.load(sources)

    def load(self, sources: Sequence[Source]) -> None:
        loaded = _Loaded(sources, self._memory_bytes, self._fuel)
        with self._lock:
            self._sources = sources
            self._loaded: _Loaded | None = loaded

    def step(self, state: str, given: str, request: str) -> tuple[str, str]:
        """The next state, and the action. This host sees no disk, so no step pauses."""
        stepped = self._call("step", state, given, request)
        # An error comes as its text.
        if isinstance(stepped, str):
            raise ValueError(stepped)  # noqa: TRY004
        return stepped.state, stepped.action

    def tools(self, caller: str) -> str:
        return self._text_of("tools", caller)

    def read_note(self, note: str, language: str) -> str:
        return self._text_of("read-note", note, language)

    def _text_of(self, name: str, *arguments: str) -> str:
        result = self._call(name, *arguments)
        if result.tag != "ok":
            raise ValueError(result.payload)
        return str(result.payload)

    def _call(self, name: str, *arguments: str) -> Any:
        with self._lock:
            loaded = self._loaded or _Loaded(self._sources, self._memory_bytes, self._fuel)
            # A call that raises may leave the instance in any state, so it is not put back.
            self._loaded = None
            loaded.store.set_fuel(self._fuel)
            result = loaded.exports[name](*arguments)
            self._loaded = loaded
            return result
