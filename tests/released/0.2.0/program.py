"""A program written against the Python package 0.2.0. It uses every export of `toolgate`."""

import asyncio

from toolgate import Decision, Gate, Model, Objection, PolicyError, Problem, Prompt, Source


def judge(prompt: Prompt) -> str:
    assert prompt.messages[0]["role"] == "system" and prompt.chatml and prompt.verdict_schema
    return '{"reason": "Fine.", "decision": "approve"}'


model: Model = judge
tools = [
    {"name": "save", "annotations": {"readonly": False, "destructive": False}},
    {"name": "erase", "annotations": {"destructive": True}},
    {"name": "purge"},
]
gate = Gate(
    'delegation_mode = true\nmax_auto_risk = "medium"',
    manifest={"tools": tools},
    profile="mnote:\n  tools:\n    disabled: [purge]\n",
    sources=[Source(kind="limits", name="limits.json", text='{"nesting": 32}')],
    model=model,
    timeout=60,
    memory_bytes=128 << 20,
    fuel=4_000_000_000,
)
caller = {"permission_level": "read_write"}
save, erase, purge = (
    {"tool_call": {"tool_id": name, "params": {}}, "caller": caller}
    for name in ["save", "erase", "purge"]
)

assert gate.decide(save) and asyncio.run(gate.decide_async(save)).code == "model_approved"
assert gate.decide(purge, tighten_only=True).code == "tool_disabled"
shown: Decision = gate.decide(erase)
assert (shown.approved, shown.needs_human, shown.code) == (False, True, "risk_too_high")
objection: Objection = shown.objections[0]
assert (objection.kind, objection.subject) == ("risk", "erase") and objection.message
assert shown.reason and Decision.from_json(shown.json) == shown
assert gate.after_yes(shown, erase) is None and gate.after_yes(shown, purge) is not None
assert [tool["name"] for tool in gate.tools(caller) if not tool["enabled"]] == ["purge"]

try:
    Gate("\nnever_autos = []")
except PolicyError as error:
    problem: Problem = error.problems[0]
    assert (problem.source, problem.line) == ("policy", 2) and problem.message and problem.help
    print("passed")
