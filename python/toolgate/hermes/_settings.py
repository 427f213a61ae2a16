"""The gate that the files in Hermes's home describe."""

import threading
from importlib.resources import files
from pathlib import Path
from typing import Any

from .._gate import Gate
from .._model import Prompt
from .._values import Source
from ._agent import POLICY, PROFILE, home


class Settings:
    def __init__(self, ctx: Any) -> None:
        self._ctx = ctx
        self._lock = threading.Lock()
        # One gateway can serve several profiles, each with a home of its own.
        self._loaded: dict[Path, tuple[list[Source], Gate]] = {}

    def gate(self) -> Gate:
        """Follows the files as they are now. While one is broken, it raises."""
        folder = home()
        with self._lock:
            sources = _sources_in(folder)
            if folder not in self._loaded:
                gate = Gate(sources=sources, model=self._judge if _has_judge(sources) else None)
            else:
                before, gate = self._loaded[folder]
                if sources != before:
                    gate.update(sources=sources)
            self._loaded[folder] = sources, gate
        return gate

    def _judge(self, prompt: Prompt) -> str:
        return str(self._ctx.llm.complete(prompt.messages, purpose="toolgate").text)


def _sources_in(folder: Path) -> list[Source]:
    built_in = files(__package__).joinpath("policy.toml").read_text("utf-8")
    sources = [Source("policy", "hermes", built_in)]
    for kind, path in (("policy", folder / POLICY), ("profile", folder / PROFILE)):
        # A link that leads nowhere is an error, and not the lack of a policy.
        if path.exists() or path.is_symlink():
            sources.append(Source(kind, str(path), path.read_text("utf-8")))
    return sources


def _has_judge(sources: list[Source]) -> bool:
    import yaml

    found = next((yaml.safe_load(one.text) for one in sources if one.kind == "profile"), None)
    for key in ("plugins", "entries", "toolgate", "judge"):
        found = found.get(key) if isinstance(found, dict) else None
    return found is True
