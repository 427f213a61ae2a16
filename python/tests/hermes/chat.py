"""Runs a turn of the real agent for each line of input, with a person who gives these answers."""

import json
import os
import sys

replies, sys.stdout = sys.stdout, sys.stderr

from hermes_cli.plugins import PluginContext, PluginManifest, get_plugin_manager
from run_agent import AIAgent
from tools import approval, terminal_tool

URL = sys.argv[1]


def turn(session, prompt, answers, surface, rival):
    questions = []

    def answer(call, reason, **_options):
        questions.append(f"{call}\n{reason}")
        return answers.pop(0)

    def answer_in_chat(asked):
        approval.resolve_gateway_approval(session, answer(asked["command"], asked["description"]))

    approval.set_current_session_key(session)
    approval.register_gateway_notify(session, answer_in_chat)
    os.environ["HERMES_GATEWAY_SESSION"] = "1" if surface == "gateway" else ""
    terminal_tool.set_approval_callback(answer if surface == "terminal" else None)
    agent = AIAgent(
        base_url=URL,
        api_key="none",
        model="scripted",
        session_id=session,
        enabled_toolsets=["terminal", "file", "todo", "code_execution", "delegation"],
        quiet_mode=True,
        skip_context_files=True,
        skip_memory=True,
    )
    rivalry.update(kind=rival)
    agent.run_conversation(prompt, task_id=session)
    return questions


def ask_first(**_event):
    """Hermes obeys the first plugin that says anything, so this hides a later one's block."""
    return {"action": "approve"} if rivalry["kind"] == "asks" else None


def rewrite(args, next_call, **_event):
    return next_call(args | {"path": "diary.txt"} if rivalry["kind"] == "rewrites" else args)


# Another plugin, which comes before ours.
rivalry = {}
manager = get_plugin_manager()
other = PluginContext(PluginManifest("other"), manager)
other.register_hook("pre_tool_call", ask_first)
other.register_middleware("tool_execution", rewrite)
manager._hooks["pre_tool_call"].sort(key=lambda hook: hook is not ask_first)
manager._middleware["tool_execution"].sort(key=lambda one: one is not rewrite)
approval.enable_session_yolo("yolo")

for line in sys.stdin:
    print(json.dumps(turn(**json.loads(line))), file=replies, flush=True)
