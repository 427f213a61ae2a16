"""The conversations that every host plays. `tests/conversations.rs` is the reference player."""

import asyncio
import json
from pathlib import Path

import pytest

from toolgate import DeniedError, Gate

FILE = json.loads((Path(__file__).parents[2] / "tests/conversations.json").read_text())
CALL_KEYS = {"call", "fails", "output", "times", "verdict", "answers", "meanwhile"}
CHECK_KEYS = {"runs", "code", "prompt_has", "prompt_lacks"}


class ToolError(Exception):
    pass


class Player:
    def __init__(self, has_judge, is_async, is_restored):
        self.is_async, self.is_restored = is_async, is_restored
        self.gate = Gate("\n".join(FILE["policy"]), model=self.judge if has_judge else None)
        self.conversation = self.gate.conversation()

    def play(self, step, place):
        if self.is_restored:
            self.conversation = self.gate.conversation(self.conversation.save())
        match step:
            case {"prompt": prompt}:
                self.conversation.hear(prompt)
            case {"policy": added}:
                self.set_policy(added)
            case {"conversation": "new"}:
                self.conversation = self.gate.conversation()
            case _:
                assert step.keys() <= CALL_KEYS | CHECK_KEYS, place
                self.call(step, place)

    def set_policy(self, added):
        if added is not None:
            self.gate.update(policy="\n".join(FILE["policy"] + added))

    def judge(self, prompt):
        self.prompts.append(prompt.messages[-1]["content"])
        self.set_policy(self.step.pop("meanwhile", None))
        return json.dumps({"reason": "So.", "decision": self.step.get("verdict", "deny")})

    def confirm(self, _decision, _params):
        self.questions += 1
        self.set_policy(self.step.pop("meanwhile", None))
        return self.step.get("answers", [])[self.questions - 1] == "yes"

    def tool(self, **params):
        self.ran.append(params)
        if self.step.get("fails"):
            raise ToolError(self.step.get("output", ""))
        return self.step.get("output", "")

    async def async_tool(self, **params):
        return self.tool(**params)

    def call(self, step, place):
        self.step, self.prompts, self.questions, self.ran = dict(step), [], 0, []
        (tool_id, params), code = step["call"], None
        tool = self.async_tool if self.is_async else self.tool
        guarded = self.conversation.guard(tool_id, tool, confirm=self.confirm)
        try:
            asyncio.run(guarded(**params)) if self.is_async else guarded(**params)
        except DeniedError as refusal:
            code = refusal.decision.code
        except ToolError:
            pass

        assert (self.ran, code is None) == ([params] * step["runs"], step["runs"]), place
        assert len(self.prompts) == ("verdict" in step), place
        assert self.questions == len(step.get("answers", [])), place
        assert code == step.get("code", code), place
        prompt = "".join(self.prompts)
        assert step.get("prompt_has", "") in prompt, place
        assert "prompt_lacks" not in step or step["prompt_lacks"] not in prompt, place
        assert json.loads(self.conversation.save())["calls"] == [], place


@pytest.mark.parametrize("is_restored", [False, True], ids=["live", "restored"])
@pytest.mark.parametrize("is_async", [False, True], ids=["plain", "async"])
def test_every_conversation_goes_as_written(is_async, is_restored):
    played = 0
    for conversation in FILE["conversations"]:
        player = Player(conversation.get("has_judge"), is_async, is_restored)
        for index, step in enumerate(conversation["steps"]):
            for time in range(step.get("times", 1)):
                player.play(step, f"{conversation['name']}, step {index}, time {time}")
        played += 1
    assert played == len(FILE["conversations"]) >= 23
