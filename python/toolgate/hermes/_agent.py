"""What the plugin takes from Hermes. It imports late, so that a missing name blocks a call."""

import copy
import json
import os
import re
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

POLICY, PROFILE = "toolgate.toml", "config.yaml"
_FILE_TOOLS = ("read_file", "write_file", "patch", "search_files")
_NOTICE = re.compile(r"\[(IMPORTANT|ASYNC|SYSTEM|System|USER INITIATED|Continuing)\b")
"""Hermes sends some messages in the user's name, such as a background command's output."""

Ask = Callable[[str, dict[str, Any], str], bool]


def home() -> Path:
    from hermes_constants import get_hermes_home

    return Path(get_hermes_home())


def users_words(message: object, platform: str) -> str:
    """Empty where an agent or Hermes itself has written the message."""
    is_review = threading.current_thread().name == "bg-review"
    if is_review or platform in ("subagent", "cron", "curator"):
        return ""
    if isinstance(message, list):
        message = "\n".join(part["text"] for part in message if part.get("type") == "text")
    return message if isinstance(message, str) and not _NOTICE.match(message) else ""


def converted(name: str, args: dict[str, Any]) -> dict[str, Any]:
    """Hermes turns `"true"` into true, but only after the hook."""
    from model_tools import coerce_tool_args

    return dict(coerce_tool_args(name, copy.deepcopy(args)))


def caller(name: str, task_id: str) -> dict[str, Any]:
    from tools.approval import get_current_session_key
    from tools.file_tools import _resolve_base_dir
    from tools.terminal_tool import _get_env_config, get_session_cwd, resolve_task_overrides

    config = _get_env_config()
    is_local = config["env_type"] == "local"
    root = resolve_task_overrides(task_id).get("cwd") or config["cwd"]
    if name in _FILE_TOOLS:
        cwd = str(_resolve_base_dir(task_id))
    else:
        session = get_current_session_key(default="") or task_id
        cwd = get_session_cwd(session) or get_session_cwd(task_id) or root
    if not is_local:
        return {"workspace_root": root, "cwd": cwd}
    own = [*(home() / name for name in (POLICY, PROFILE, ".env", "plugins")), _package()]
    return {
        "workspace_root": os.path.realpath(root),
        "cwd": os.path.realpath(cwd),
        "home": os.path.expanduser("~"),
        "gate_paths": sorted({to(path) for path in own for to in (str, os.path.realpath)}),
    }


def params(name: str, args: dict[str, Any], task_id: str) -> dict[str, Any]:
    """The arguments, and for a file tool what Hermes itself makes of their paths."""
    from tools.file_tools import _resolve_path_for_task
    from tools.patch_parser import parse_v4a_patch

    if name not in _FILE_TOOLS:
        return args

    def real(path: str) -> str:
        return str(_resolve_path_for_task(path, task_id))

    found = {}
    if isinstance(path := args.get("path"), str) and path:
        # The gate sees no disk, and Hermes follows links.
        found["real_path"] = real(path)
    if name == "patch" and isinstance(patch := args.get("patch"), str) and patch:
        # Hermes takes headers that the gate does not know, such as `***Move File: a -> b`.
        headers = []
        for change in parse_v4a_patch(patch)[0]:
            verb = "Delete" if change.new_path else change.operation.name.title()
            headers.append(f"*** {verb} File: {real(change.file_path)}")
            headers += [f"*** Add File: {real(change.new_path)}"] if change.new_path else []
        found["headers"] = "\n".join(headers)
    return args | found


def outcome(result: object) -> tuple[object, bool | None]:
    """The output, and whether it means success."""
    try:
        report = json.loads(result) if isinstance(result, str) else result
    except ValueError:
        report = None
    if not isinstance(report, dict):
        return result, None
    # A command that has only been started in the background has an exit code too.
    if "pid" in report:
        return result, None
    return result, not report.get("error") and report.get("exit_code", 0) == 0


def person() -> Ask | None:
    """A way to ask in the chat or on the terminal that no setting of Hermes answers by itself."""
    from tools import approval
    from tools.terminal_tool import _get_approval_callback

    callback = _get_approval_callback()
    if approval._is_gateway_approval_context():
        return lambda name, args, reason: bool(
            approval.request_elicitation_consent(*_shown(name, args, reason)) == "accept"
        )
    # A subagent's callback gives a fixed answer.
    if callback is None or getattr(callback, "__module__", "") == "tools.delegate_tool":
        return None
    return lambda name, args, reason: (
        approval.prompt_dangerous_approval(
            *_shown(name, args, reason), allow_permanent=False, approval_callback=callback
        )
        in ("once", "session", "always")
    )


def _shown(name: str, args: dict[str, Any], reason: str) -> tuple[str, str]:
    from agent.redact import redact_sensitive_text

    call = f"{name} {json.dumps(args, ensure_ascii=False)}"
    return redact_sensitive_text(call), redact_sensitive_text(reason)


def _package() -> Path:
    return Path(__file__).parents[1]
