"""Keeps the compiled component between runs, by the program's rules and in its folder.

An entry is native code. Wasmtime's own cache would load it whoever wrote it, and checks no sum.
"""

import hashlib
import os
import sys
import tempfile
import zlib
from contextlib import ExitStack, suppress
from pathlib import Path

from wasmtime import Engine, WasmtimeError
from wasmtime.component import Component

WRITABLE_BY_OTHERS = 0o022


def compiled(engine: Engine, wasm: bytes) -> Component:
    """A cache that cannot be used only costs time. On Windows, modes do not say who can write."""
    folder = _folder()
    if folder is None or sys.platform == "win32":
        return Component(engine, wasm)
    entry = folder / f"{hashlib.sha256(wasm).hexdigest()}.python.cwasm"
    with suppress(OSError, WasmtimeError):
        return Component.deserialize(engine, _read(entry))
    component = Component(engine, wasm)
    with suppress(OSError):
        _write(entry, component.serialize())
    return component


def _folder() -> Path | None:
    if chosen := os.environ.get("TOOLGATE_CACHE_DIR"):
        return Path(chosen)
    if home := os.environ.get("TOOLGATE_HOME"):
        return Path(home, "cache")
    # A relative one would lead into whatever project the agent works in.
    bases = (os.environ.get("XDG_CACHE_HOME", ""), os.path.expanduser("~/.cache"))
    return next((Path(base, "toolgate") for base in bases if os.path.isabs(base)), None)


def _read(entry: Path) -> bytes:
    with ExitStack() as opened:
        file = _open_private(opened, entry.name, _open_private(opened, entry.parent))
        with open(file, "rb", closefd=False) as content:
            checksum, code = content.read(4), content.read()
    if checksum != _checksum(entry, code):
        raise OSError("it is damaged")
    return code


def _write(entry: Path, code: bytearray) -> None:
    entry.parent.mkdir(0o700, parents=True, exist_ok=True)
    with ExitStack() as opened:
        _open_private(opened, entry.parent)
        drafts = opened.enter_context(tempfile.TemporaryDirectory(dir=entry.parent))
        draft = Path(drafts, entry.name)
        draft.touch(0o600)
        draft.write_bytes(_checksum(entry, code) + code)
        draft.replace(entry)


def _open_private(opened: ExitStack, path: Path | str, folder: int | None = None) -> int:
    """It checks what it has opened, so nothing can be swapped in between the check and the use."""
    # Opening a named pipe would otherwise wait for ever.
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    opened.callback(os.close, descriptor)
    found = os.fstat(descriptor)
    if found.st_uid != os.geteuid() or found.st_mode & WRITABLE_BY_OTHERS:
        raise PermissionError("another user can write to it")
    return descriptor


def _checksum(entry: Path, code: bytes | bytearray) -> bytes:
    """The name counts too, so that one component's code never runs under another's name."""
    return zlib.crc32(code, zlib.crc32(entry.name.encode())).to_bytes(4)
