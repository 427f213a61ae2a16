"""The samples of the manual, as one program in an empty folder, and the wheel's contents."""

import re
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs/reference/python.md").read_text()
SAMPLES = "\n".join(re.findall(r"^```python\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))
CALLER = (Path(__file__).parent / "run_samples.py").read_text()
PRINTED = re.findall(r"print\(.*\)  # (.*)", SAMPLES)
# deepagents imports the clients of two providers, whose types take long to read.
MYPY = """
[mypy]
[mypy-anthropic.*,google.*,langchain_anthropic.*,langchain_google_genai.*]
follow_imports = skip
"""


def test_the_samples_are_typed_and_print_what_they_say(tmp_path):
    (tmp_path / "samples.py").write_text(SAMPLES)
    (tmp_path / "run_samples.py").write_text(CALLER)
    (tmp_path / "mypy.ini").write_text(MYPY)

    def run(*words):
        done = subprocess.run(
            [sys.executable, *words], cwd=tmp_path, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert run("run_samples.py").splitlines() == PRINTED != []
    run("-m", "mypy", "--strict", f"--cache-dir={Path(sys.prefix) / 'mypy'}", "samples.py")


def test_the_package_under_test_is_the_installed_wheel():
    package = Path(str(files("toolgate")))
    assert package.is_relative_to(sys.prefix)
    assert (package / "py.typed").exists()
