import os
import sys

import pytest

from toolgate import Gate

os.environ.update(OPENAI_AGENTS_DISABLE_TRACING="1", LANGSMITH_TRACING="false")
os.environ["TOOLGATE_CACHE_DIR"] = os.path.join(sys.prefix, "toolgate-cache")

POLICY = """
extends = "mnote"
manifest.write_protocol = false
tools = { look.effect = "read", erase.effect = "destructive", post.effect = "write" }

[[rule]]
action = "deny"
params.name = "diary"
reason = "The diary is private."
"""


@pytest.fixture
def gate_with():
    """Makes a gate under which `look` passes, `post` goes to the judge and `erase` to a person."""
    return lambda **options: Gate(POLICY, **options)


@pytest.fixture
def judge():
    """A model that approves, and keeps each prompt in `prompts`."""

    def approve(prompt):
        approve.prompts.append(prompt.chatml)
        return '{"reason": "Fine.", "decision": "approve"}'

    approve.prompts = []
    return approve
