"""The compiled component on disk. A tiny component stands in where any would do."""

import os
import subprocess
import sys

import pytest
from wasmtime import Config, Engine, wat2wasm
from wasmtime.component import Component

from toolgate._cache import compiled

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no cache")

WASM = bytes(wat2wasm("(component (core module (func)))"))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TOOLGATE_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def is_loaded(monkeypatch):
    """Starts as a new process would, and says whether code from the disk was used."""
    loaded, deserialize = [], Component.deserialize

    def watched(*given):
        loaded.append(deserialize(*given))
        return loaded[-1]

    monkeypatch.setattr(Component, "deserialize", watched)
    return lambda wasm=WASM, engine=None: compiled(engine or Engine(), wasm) in loaded


def test_a_second_process_compiles_nothing(gate_with):
    gate_with()
    program = "import toolgate, wasmtime.component as c; del c.Component.__init__; toolgate.Gate()"
    subprocess.run([sys.executable, "-P", "-c", program], check=True)


def test_an_entry_is_private_whatever_the_umask(folder, is_loaded):
    before = os.umask(0)
    try:
        assert [is_loaded(), is_loaded()] == [False, True]
    finally:
        os.umask(before)
    assert [path.stat().st_mode & 0o777 for path in (folder, *folder.iterdir())] == [0o700, 0o600]


def flip_a_byte(entry):
    content = bytearray(entry.read_bytes())
    content[len(content) // 2] ^= 1
    entry.write_bytes(content)


@pytest.mark.parametrize(
    "spoil",
    [
        flip_a_byte,
        lambda entry: entry.write_bytes(b""),
        lambda entry: entry.chmod(0o620),
        lambda entry: entry.symlink_to(entry.rename(entry.with_name("elsewhere"))),
        lambda entry: (entry.unlink(), os.mkfifo(entry, 0o600)),
    ],
)
def test_a_spoilt_entry_is_not_run_and_is_replaced(folder, is_loaded, spoil):
    is_loaded()
    spoil(*folder.iterdir())
    assert [is_loaded(), is_loaded()] == [False, True]


def test_an_entry_runs_under_no_other_name_or_engine(folder, is_loaded):
    other = bytes(wat2wasm("(component)"))
    is_loaded(other)
    [foreign] = folder.iterdir()
    is_loaded()
    [own] = set(folder.iterdir()) - {foreign}
    foreign.replace(own)
    config = Config()
    config.consume_fuel = True
    assert [is_loaded(), is_loaded(engine=Engine(config))] == [False, False]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda folder, _: folder.chmod(0o707),
        lambda folder, _: folder.symlink_to(folder.rename(folder.with_name("elsewhere"))),
        lambda folder, _: (folder.rename(folder.with_name("elsewhere")), folder.touch()),
        lambda folder, patch: patch.setattr(os, "geteuid", lambda: folder.stat().st_uid + 1),
    ],
)
def test_a_folder_that_is_not_private_is_not_used(folder, is_loaded, monkeypatch, spoil):
    is_loaded()
    spoil(folder, monkeypatch)
    assert [is_loaded(), is_loaded()] == [False, False]


def test_a_disk_that_takes_nothing_is_no_error(folder, is_loaded, monkeypatch):
    def refuse(*_):
        raise OSError("the file system is read-only")

    monkeypatch.setattr("pathlib.Path.write_bytes", refuse)
    assert ([is_loaded(), is_loaded()], list(folder.iterdir())) == ([False, False], [])


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"TOOLGATE_HOME": "{}/own", "XDG_CACHE_HOME": "{}/xdg"}, "own/cache"),
        ({"XDG_CACHE_HOME": "{}/xdg"}, "xdg/toolgate"),
        ({"XDG_CACHE_HOME": "relative"}, ".cache/toolgate"),
    ],
)
def test_the_folder_is_the_programs(tmp_path, monkeypatch, is_loaded, variables, expected):
    monkeypatch.chdir(tmp_path)
    unset = {"TOOLGATE_CACHE_DIR": "", "TOOLGATE_HOME": "", "HOME": "{}"}
    for name, value in (unset | variables).items():
        monkeypatch.setenv(name, value.format(tmp_path))
    is_loaded()
    assert [entry.parent for entry in tmp_path.rglob("*.cwasm")] == [tmp_path / expected]
