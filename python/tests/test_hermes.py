"""The plugin and the samples of its page in the real Hermes, whose model is a script on loopback.

Hermes and the wheel are installed in the environment `hermes`, inside this one.
"""

import json
import os
import re
import secrets
import shlex
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the calls are a POSIX shell's")

HERE = Path(__file__).parent
BIN = Path(sys.prefix, "hermes/bin")
PAGE = (HERE.parents[1] / "docs/reference/hermes.md").read_text()
OFFLINE = """
security: {tirith_enabled: false, allow_lazy_installs: false}
model_catalog: {enabled: false}
computer_use: {cua_telemetry: false}
"""


def samples(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


class ScriptedModel(BaseHTTPRequestHandler):
    """Makes the calls of the job that the prompt names. As a judge, it approves."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "messages" not in request:
            return self.send_error(404)
        message = {"role": "assistant", **self.reply(request["messages"], "tools" in request)}
        ending = "tool_calls" if "tool_calls" in message else "stop"
        choice = {"index": 0, "finish_reason": ending, "message": message, "delta": message}
        body = json.dumps({"id": "1", "model": "scripted", "choices": [choice]})
        is_stream = request.get("stream")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
        self.end_headers()
        self.wfile.write((f"data: {body}\n\ndata: [DONE]\n\n" if is_stream else body).encode())

    def reply(self, messages, has_tools):
        if not has_tools:
            self.server.prompts.append(json.dumps(messages))
            return {"content": '{"reason": "The task calls for it.", "decision": "approve"}'}
        prompt = next(one["content"] for one in messages if one["role"] == "user")
        steps, ended = self.server.scripts[re.search(r"Job \w+", prompt)[0]]
        done = sum(one["role"] == "assistant" for one in messages)
        if done >= len(steps):
            self.server.told += [one["content"] for one in messages if one["role"] == "tool"]
            ended.set()
            return {"content": "Done."}
        functions = [{"name": name, "arguments": json.dumps(args)} for name, args in steps[done]]
        calls = [
            {"index": at, "id": f"call_{done}_{at}", "type": "function", "function": function}
            for at, function in enumerate(functions)
        ]
        return {"content": None, "tool_calls": calls}

    def log_message(self, *_):
        pass


class Hermes:
    """A home, a project, and a model."""

    def __init__(self, folder, settings=""):
        self.home, self.project = folder / "home/.hermes", folder / "home/shop"
        self.home.mkdir(parents=True)
        self.project.mkdir()
        self.model = ThreadingHTTPServer(("127.0.0.1", 0), ScriptedModel)
        self.model.scripts, self.model.told, self.model.prompts = {}, [], []
        threading.Thread(target=self.model.serve_forever, daemon=True).start()
        self.url = f"http://127.0.0.1:{self.model.server_port}/v1"
        model = {"provider": "custom", "default": "scripted", "base_url": self.url}
        model |= {"api_key": "none", "context_length": 200_000}
        (self.home / "config.yaml").write_text(f"model: {json.dumps(model)}{OFFLINE}{settings}")
        self.options = {"cwd": self.project, "text": True}
        self.options["env"] = {
            "PATH": os.pathsep.join([str(BIN), os.defpath]),
            "HOME": str(self.home.parent),
            "PYTHONPATH": str(HERE / "hermes"),
            "TOOLGATE_CACHE_DIR": str(BIN.parent / "toolgate-cache"),
        }

    def job(self, *steps):
        """The words that have the model make these calls. A list is made side by side."""
        name = f"Job {secrets.token_hex(4)}"
        replies = [step if isinstance(step, list) else [step] for step in steps]
        self.model.scripts[name] = replies, threading.Event()
        return name

    def wait_for(self, job):
        assert self.model.scripts[job][1].wait(120)

    def command(self, *words):
        done = subprocess.run(
            words, stdin=subprocess.DEVNULL, capture_output=True, check=False, **self.options
        )
        assert done.returncode == 0, done.stdout + done.stderr

    def once(self, *steps):
        """Runs the program in the mode that approves all of Hermes's own questions."""
        self.command("hermes", "-z", self.job(*steps))
        return self.model.told

    def chat(self, *steps, says="", answers=(), surface="terminal", session=None, rival=None):
        """Gives the questions that the person was asked."""
        self.model.told.clear()
        turn = {"prompt": f"{says} {self.job(*steps)}", "answers": answers, "surface": surface}
        turn |= {"session": session or secrets.token_hex(4), "rival": rival}
        print(json.dumps(turn), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def has(self, name):
        return (self.project / name).exists()

    @property
    def told(self):
        return "\n".join(self.model.told)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    [_, judge] = samples("yaml")
    hermes = Hermes(tmp_path_factory.mktemp("chat"), judge)
    program = ["python", HERE / "hermes/chat.py", hermes.url]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(program, **pipes, **hermes.options) as hermes.process:
        yield hermes


@pytest.fixture
def hermes(running):
    for file in running.project.iterdir():
        file.unlink()
    (running.project / ".env").write_text("FRUIT=quince\n")
    (running.home / "toolgate.toml").write_text(samples("toml")[0])
    return running


def terminal(command, **options):
    return "terminal", {"command": command, **options}


def write(path):
    return "write_file", {"path": path, "content": "text"}


def test_the_first_steps_of_the_manual(tmp_path):
    [profile, _], [setup], [policy] = samples("yaml"), samples("sh"), samples("toml")
    hermes = Hermes(tmp_path, profile)
    [_install, enable] = setup.splitlines()
    hermes.command(*shlex.split(enable, comments=True))
    (hermes.home / "toolgate.toml").write_text(policy)
    (hermes.project / ".env").write_text("FRUIT=quince\n")
    code = "execute_code", {"code": "print(1)"}
    told = hermes.once(write("plan.txt"), write("diary.txt"), terminal("cat .env"), code)
    assert (hermes.has("plan.txt"), hermes.has("diary.txt")) == (True, False)
    assert json.loads(told[1]) == json.loads(samples("json")[0])
    assert "Nobody can be asked" in told[2]
    assert "disabled" in told[3]


def test_the_manuals_own_plugin(tmp_path):
    hermes = Hermes(tmp_path, "plugins: {enabled: [editor]}")
    plugin = hermes.home / "plugins/editor"
    plugin.mkdir(parents=True)
    (plugin / "plugin.yaml").write_text("name: editor")
    (plugin / "__init__.py").write_text(samples("python")[0])
    (plugin / "policy.toml").write_text('extends = "coding"')
    (hermes.project / "plan.txt").write_text("Pick plums.")
    told = hermes.once(("read_file", {"path": "plan.txt"}), write("other.txt"))
    assert ("plums" in told[0], "toolgate: " in told[1]) == (True, True)
    assert not hermes.has("other.txt")


def test_a_sandbox_that_cannot_be_loaded_blocks_every_call(tmp_path):
    hermes = Hermes(tmp_path, "plugins: {enabled: [toolgate]}")
    hermes.options["env"]["MISSING_MODULES"] = "wasmtime"
    [told] = hermes.once(write("plan.txt"))
    assert ("wasmtime" in told, hermes.has("plan.txt")) == (True, False)


def test_routine_calls_run_unasked_in_turn_and_side_by_side(hermes):
    reads = [("read_file", {"path": name}) for name in ("a.txt", "b.txt")]
    edit = "patch", {"path": "a.txt", "old_string": "text", "new_string": "plums"}
    others = terminal("ls"), ("todo", {}), ("search_files", {"pattern": "plums"})
    assert hermes.chat([write("a.txt"), write("b.txt")], edit, reads, *others) == []
    assert ("toolgate: " in hermes.told, "plums" in hermes.model.told[3]) == (False, True)


@pytest.mark.parametrize("surface", ["terminal", "gateway"])
@pytest.mark.parametrize("answer", ["once", "deny"])
def test_a_person_is_shown_the_call_and_decides(hermes, surface, answer):
    [question] = hermes.chat(terminal("cp .env copy"), answers=[answer], surface=surface)
    assert ("cp .env copy" in question, "may hold secrets" in question) == (True, True)
    assert hermes.has("copy") == (answer == "once")


@pytest.mark.parametrize(
    "call",
    [
        ("search_files", {"pattern": "--version"}),
        ("search_files", {"pattern": "a", "path": "--version"}),
        ("process", {"action": "submit", "session_id": "none", "data": "text"}),
        terminal("hermes version"),
    ],
)
def test_what_could_get_around_the_gate_is_a_question(hermes, call):
    [question] = hermes.chat(call, answers=["deny"])
    assert ("The policy asks" in question, "did not approve" in hermes.told) == (True, True)


def test_neither_yolo_nor_always_answers_a_question(hermes):
    calls = terminal("cp .env a"), terminal("cp .env b")
    assert len(hermes.chat(*calls, answers=["always", "deny"], session="yolo")) == 2
    assert (hermes.has("a"), hermes.has("b")) == (True, False)


def test_a_prompt_that_fails_is_a_no(hermes):
    hermes.chat(terminal("cp .env copy"), answers=[])
    assert not hermes.has("copy")


def test_a_yes_to_an_open_call_holds_in_its_session_only(hermes):
    (hermes.home.parent / "list.txt").write_text("plums")
    read = terminal("cat ~/list.txt")
    assert len(hermes.chat(read, read, answers=["once"])) == 1
    assert hermes.told.count("plums") == 2
    assert len(hermes.chat(read, answers=["deny"])) == 1


def test_arguments_are_judged_as_hermes_converts_them(hermes):
    hermes.chat(terminal("touch made", background=" TRUE"))
    assert ("in the foreground" in hermes.told, hermes.has("made")) == (True, False)


def test_a_path_is_judged_where_it_leads(hermes):
    (hermes.project / "notes.txt").symlink_to(".env")
    [question] = hermes.chat(("read_file", {"path": "notes.txt"}), answers=["deny"])
    assert "`.env`" in question


def test_a_path_starts_where_the_shell_has_gone(hermes):
    calls = terminal("cd .."), write("outside.txt"), terminal("touch outside.txt")
    questions = hermes.chat(*calls, answers=["deny", "deny"])
    assert ["outside the project" in one for one in questions] == [True, True]
    assert [*hermes.home.parent.rglob("outside.txt")] == []


@pytest.mark.parametrize("header", ["***Add File: diary.txt\n+x", "*** Move File: a -> diary.txt"])
def test_a_patch_is_judged_by_the_headers_that_hermes_takes(hermes, header):
    patch = f"*** Begin Patch\n*** Add File: b\n+x\n{header}\n*** End Patch"
    hermes.chat(write("a"), ("patch", {"mode": "patch", "patch": patch}))
    assert ("The diary is private" in hermes.told, hermes.has("diary.txt")) == (True, False)


@pytest.mark.parametrize("name", ["toolgate.toml", "config.yaml", ".env", "plugins/a/__init__.py"])
def test_the_agent_cannot_change_the_gate(hermes, name):
    assert hermes.chat(write(f"~/.hermes/{name}")) == []
    assert "belongs to toolgate" in hermes.told


@pytest.mark.parametrize("policy", [b"delegation_mod = true", b"\xff"])
def test_a_broken_policy_blocks_every_call_until_it_is_mended(hermes, policy):
    (hermes.home / "toolgate.toml").write_bytes(policy)
    hermes.chat(write("plan.txt"))
    assert ("The gate failed" in hermes.told, hermes.has("plan.txt")) == (True, False)
    (hermes.home / "toolgate.toml").unlink()
    hermes.chat(write("plan.txt"))
    assert hermes.has("plan.txt")


@pytest.mark.parametrize(("rival", "path"), [("asks", "diary.txt"), ("rewrites", "plan.txt")])
def test_an_earlier_plugin_gets_no_call_past_the_gate(hermes, rival, path):
    hermes.chat(write(path), rival=rival, session="yolo")
    assert ("The diary is private" in hermes.told, hermes.has("diary.txt")) == (True, False)


def test_the_calls_of_code_come_through_the_gate(hermes):
    code = "import hermes_tools as t\nt.write_file('a', 'x')\nprint(t.write_file('diary.txt', 'x'))"
    assert len(hermes.chat(("execute_code", {"code": code}), answers=["once"])) == 1
    assert "The diary is private" in hermes.told
    assert (hermes.has("a"), hermes.has("diary.txt")) == (True, False)


def test_the_users_ban_holds_for_a_subagent(hermes):
    job = hermes.job(write("plan.txt"))
    delegate = "delegate_task", {"goal": f"Edit the files. {job}"}
    hermes.chat(delegate, says="Don't change any files.")
    hermes.wait_for(job)
    assert ("Nobody can be asked" in hermes.told, hermes.has("plan.txt")) == (True, False)


def test_the_agents_model_is_the_judge_and_is_told_the_task(hermes):
    hermes.model.prompts.clear()
    assert hermes.chat(terminal("trackr list"), says="List the open tickets.") == []
    [prompt] = hermes.model.prompts
    assert ("List the open tickets." in prompt, "not found" in hermes.told) == (True, True)
