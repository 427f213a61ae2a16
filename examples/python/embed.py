"""Decides tool calls with the toolgate component, through the `wasmtime` package.

cargo xtask component
pip install -r examples/python/requirements.txt
python examples/python/embed.py target/toolgate.wasm
"""

import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from wasmtime import Config, Engine, Store
from wasmtime.component import Component, Linker, Variant

FUEL = 2_000_000_000
"""About as many instructions may one call take."""

Judge = Callable[[list[dict[str, str]]], str]
"""Takes chat messages and returns the model's reply."""


@dataclass(frozen=True)
class Decision:
    approved: bool
    needs_human: bool
    code: str
    reason: str


class Gate:
    """One instance, for one thread. If a call raises, refuse it and make a new Gate."""

    def __init__(self, wasm: Path, policy: str, judge: Judge) -> None:
        def complete(_store: object, prompt: Any) -> str | Variant:
            try:
                return judge([vars(message) for message in prompt.messages])
            except OSError as error:
                return Variant("unavailable", str(error))

        config = Config()
        config.consume_fuel = True
        engine = Engine(config)
        linker = Linker(engine)
        with linker.root() as root:
            with root.add_instance("toolgate:gate/model@0.1.0") as model:
                model.add_func("complete", complete)
            with root.add_instance("wasi:random/random@0.2.6") as random:
                random.add_func("get-random-bytes", lambda _, size: os.urandom(size))
        self._store = Store(engine)
        self._store.set_limits(memory_size=256 << 20)
        self._store.set_fuel(FUEL)
        component = Component(engine, wasm.read_bytes())
        self._instance = linker.instantiate(self._store, component)

        source = SimpleNamespace(kind="policy", name="policy", text=policy)
        self._policy = self._call("[static]policy.load", [source])
        if isinstance(self._policy, list):
            raise ValueError("; ".join(problem.message for problem in self._policy))  # noqa: TRY004

    def decide(self, request: dict[str, Any]) -> Decision:
        text = json.dumps(request)
        answer = self._call("[method]policy.decide", self._policy, text, "full")
        needs_human = getattr(answer, "needs-human")
        return Decision(answer.outcome == "approve", needs_human, answer.code, answer.reason)

    def _call(self, name: str, *arguments: object) -> Any:
        store, instance = self._store, self._instance
        gate = instance.get_export_index(store, "toolgate:gate/gate@0.1.0")
        index = instance.get_export_index(store, name, gate)
        function = instance.get_func(store, index) if index else None
        if function is None:
            raise LookupError(f"the component does not export {name}")
        store.set_fuel(FUEL)
        return function(store, *arguments)


def no_judge(_messages: list[dict[str, str]]) -> str:
    """Ask your model here."""
    raise ConnectionError("this example has no model")


def main(wasm: Path) -> None:
    gate = Gate(wasm, 'extends = "coding"', no_judge)
    for command in ["ls | wc -l", "git push --force", "frobnicate --all"]:
        call = {"tool_id": "Bash", "params": {"command": command}}
        decision = gate.decide({"tool_call": call, "caller": {"workspace_root": "/project"}})
        answer = "approve" if decision.approved else "ask" if decision.needs_human else "deny"
        print(f"{command}: {answer} ({decision.code})\n  {decision.reason}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: embed.py COMPONENT.wasm")
    main(Path(sys.argv[1]))
