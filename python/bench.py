"""The Python package beside cedarpy, on one policy in one run. Prints Markdown."""

import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import cedarpy

from toolgate import Gate

ROOT = Path(__file__).parents[1]
ROUNDS = 200
CALLS = [*map(json.loads, (ROOT / "bench/policy/calls.jsonl").read_text().splitlines())]
POLICIES = re.split("(?m)^(?=@code)", (ROOT / "bench/policy/gate.cedar").read_text())[1:]
SCOPE = {"principal": 'Agent::"agent"', "action": 'Action::"call"', "resource": 'Project::"app"'}
START = """import time, toolgate
start = time.perf_counter(); toolgate.Gate('extends = "coding"'); print(time.perf_counter() - start)
"""


def bare(call: dict[str, Any]) -> Any:
    return {"tool_call": {"tool_id": call["tool_id"], "params": call["params"]}}


def whole(call: dict[str, Any]) -> Any:
    """The example request about another call, as in `web/bench/requests.js`."""
    request = json.loads((ROOT / "examples/merge-request.json").read_text())
    named, writes = {"tool_id": call["tool_id"]}, call["risk"] != "low"
    flags = {"mutating": writes, "remote_impact": False, "requires_approval": writes}
    request["tool_spec"] |= named | {"constraints": [f"{k}={v}".lower() for k, v in flags.items()]}
    request["tool_call"] |= bare(call)["tool_call"]
    request["risk_profile"] |= named | flags | {"risk": call["risk"]}
    scope = {"branches": ["feat/mcp-merge"], "remotes": ["origin"]}
    request["task_context"]["allowed_scope"] = scope
    request["user_policy"]["notes"] = ""
    return request


def microseconds(decide: Callable[[Any], object], requests: list[Any]) -> float:
    start = perf_counter()
    for request in requests:
        decide(request)
    return (perf_counter() - start) * 1e6 / len(requests)


def race(requests: list[Any]) -> tuple[float, float]:
    """The engines take turns, so that a busy machine slows both."""
    gate = Gate((ROOT / "bench/policy/gate.toml").read_text())
    parsed = cedarpy.PolicySet.from_str("".join(POLICIES)), cedarpy.Entities.from_json_str("[]")

    def cedar(request: Any) -> cedarpy.AuthzResult:
        return cedarpy.is_authorized(SCOPE | {"context": request}, *parsed)

    for call, request in zip(CALLS, requests, strict=True):
        ours, theirs = gate.decide(request), cedar(request)
        first = POLICIES[min(int(id.removeprefix("policy")) for id in theirs.diagnostics.reasons)]
        assert ours.code == call["code"] and f'@code("{ours.code}")' in first
        assert ours.approved == theirs.allowed and not theirs.diagnostics.errors
    times = [[microseconds(one, requests) for one in (gate.decide, cedar)] for _ in range(ROUNDS)]
    return median(one[0] for one in times), median(one[1] for one in times)


with tempfile.TemporaryDirectory() as os.environ["TOOLGATE_CACHE_DIR"]:
    command = [sys.executable, "-P", "-c", START]
    first, *later = (float(subprocess.check_output(command)) * 1000 for _ in range(6))
    print(f"Python {platform.python_version()}, cedarpy {version('cedarpy')} with parsed policies.")
    print(f"The median of {ROUNDS} rounds of {len(CALLS)} calls, on which both agree.\n")
    print("| µs per decision | toolgate | cedarpy | times faster |\n|---|--:|--:|--:|")
    for name, shape in (("the call alone", bare), ("a whole request", whole)):
        ours, theirs = race([shape(call) for call in CALLS])
        print(f"| {name} | {ours:.0f} | {theirs:.0f} | {theirs / ours:.2f} |")
    print("\n| ms | first process | later process | ratio |\n|---|--:|--:|--:|")
    print(f"| the first `Gate` | {first:.0f} | {median(later):.0f} | {median(later) / first:.3f} |")
