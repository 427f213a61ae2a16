"""What was written against a release, or saved by one, works with today's wheel."""

import runpy
from pathlib import Path

import pytest

from toolgate import DeniedError, Gate, Source

POLICY = 'extends = "coding"\ntools.look.effect = "read"'
LANGUAGE = 'language = "en"'
RELEASED = Path(__file__).parents[2] / "tests/released/0.2.0"


def test_the_program_of_0_2_0_passes(capsys):
    runpy.run_path(str(RELEASED / "program.py"))
    assert capsys.readouterr().out == "passed\n"


def test_a_conversation_that_npm_saved_keeps_its_answer():
    gate = Gate(sources=[Source("policy", "policy", POLICY), Source("policy", "en", LANGUAGE)])
    context = {"caller": {"workspace_root": "/work", "home": "/home/dev"}}

    def read_tickets(conversation):
        shell = conversation.guard("Bash", lambda command: "done", context=context)
        return shell("cat ~/tickets/closed.md")

    assert read_tickets(gate.conversation((RELEASED / "npm/conversation.json").read_text()))
    with pytest.raises(DeniedError):
        read_tickets(gate.conversation())
