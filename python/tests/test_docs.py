"""The samples of the manual, as one program in an empty folder, and the wheel's contents."""

import re
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs/python.md").read_text()
SAMPLES = "\n".join(re.findall(r"^```python\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))
PRINTED = re.findall(r"print\(.*\)  # (.*)", SAMPLES)


def test_the_samples_are_typed_and_print_what_they_say(tmp_path):
    (tmp_path / "samples.py").write_text(SAMPLES)

    def run(*words):
        done = subprocess.run(
            [sys.executable, *words], cwd=tmp_path, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert run("samples.py").splitlines() == PRINTED != []
    run("-m", "mypy", "--strict", f"--cache-dir={Path(sys.prefix) / 'mypy'}", "samples.py")


def test_the_package_under_test_is_the_installed_wheel():
    package = Path(str(files("toolgate")))
    assert package.is_relative_to(sys.prefix)
    assert (package / "py.typed").exists()
