"""A program that was written against a release works with today's wheel."""

import runpy
from pathlib import Path


def test_the_program_of_0_2_0_passes(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "tests/released/0.2.0/program.py"))
    assert capsys.readouterr().out == "passed\n"
