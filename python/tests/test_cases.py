"""The shared cases, beside the native core's answers, which `cargo xtask test python` writes."""

import json
from pathlib import Path

from toolgate import Gate, Source

CASES = Path(__file__).parents[2] / "target/cases.jsonl"


def test_every_case_gives_the_native_answer():
    cases = [json.loads(line) for line in CASES.read_text().split("\n") if line]
    prompts_compared = 0
    for case in cases:
        prompts = []

        def model(prompt, case=case, prompts=prompts):
            prompts.append(prompt.chatml)
            return case["reply"]

        sources = [Source(**source) for source in case["sources"]]
        gate = Gate(sources=sources, model=None if case["reply"] is None else model)
        is_agents = case["trust"] == "tighten-only"
        review = json.loads(gate.decide(case["request"], tighten_only=is_agents).json)

        expected = case["decision"] | {"decision_id": review["decision_id"]}
        assert {key: review[key] for key in expected} == expected, case["name"]
        assert review["objections"] == case["objections"], case["name"]
        if prompts and not is_agents:
            assert prompts == [case["chatml"]], case["name"]
            prompts_compared += 1
    assert len(cases) > 500
    assert prompts_compared > 10
