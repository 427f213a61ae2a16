//! What the gate can and cannot do for each agent.

use toolgate_agents::{Agent, Mode};
use toolgate_local::flags::Flags;
use toolgate_local::folders;
use toolgate_local::hook::install::Scope;

struct Advice {
    can: &'static [&'static str],
    /// Where no question reaches the user. A service's inbox takes those.
    cannot_ask: &'static [&'static str],
    cannot: &'static [&'static str],
    steps: &'static [&'static str],
}

const CLAUDE_CODE: Advice = Advice {
    can: &[
        "approve routine calls without a prompt, ask you about the rest, and refuse what your policy denies",
        "leave an open call to Claude Code where your own allow list there covers it",
        "in auto mode, leave routine and open calls to Claude Code's own check, and ask you about grave ones",
    ],
    cannot_ask: &[],
    cannot: &[
        "overrule your own deny and ask rules in Claude Code",
        "see files that you attach with @",
        "run in a project whose settings have `disableAllHooks`",
    ],
    steps: &["start Claude Code again; /hooks shows the hooks"],
};

const CODEX: Advice = Advice {
    can: &[
        "block grave calls, and leave open ones to Codex's sandbox and approvals",
        "block open calls too, where Codex's sandbox is off",
    ],
    cannot_ask: &[
        "ask you: a call that needs you is blocked until you run it yourself or allow it in your policy",
    ],
    cannot: &[
        "see what Codex types into a running command, or, in older versions, a command's own folder",
    ],
    steps: &[
        "start Codex, open /hooks and trust the hooks: until then Codex skips them, and NOTHING IS GUARDED",
    ],
};

const GEMINI: Advice = Advice {
    can: &["ask you about every call that it does not approve, and refuse what your policy denies"],
    cannot_ask: &[
        "ask you in a headless run (gemini -p), where a call that needs you waits without end",
    ],
    cannot: &[
        "skip Gemini CLI's own prompts: to be asked less, choose a looser approval mode there",
        "tell when Gemini CLI is in plan mode",
        "keep a deny of Gemini CLI's own policy: where toolgate asks, your answer replaces it",
    ],
    steps: &["start Gemini CLI again; /hooks shows the hooks"],
};

const CURSOR: Advice = Advice {
    can: &[
        "ask you about the shell commands that it does not approve, and refuse what your policy denies",
    ],
    cannot_ask: &[
        "ask you about any other call: one that needs you is blocked until you allow it with `toolgate allow`",
    ],
    cannot: &[
        "skip Cursor's own prompts: to be asked less, let Cursor run more by itself",
        "tell whether tests have passed",
    ],
    steps: &[
        "start Cursor again, and check that a command such as `git push --dry-run` asks you: these hooks have not been tried with Cursor itself",
    ],
};

const COPILOT: Advice = Advice {
    can: &[
        "approve routine commands without a prompt, ask you about the rest, and refuse what your policy denies",
    ],
    cannot_ask: &["ask you in a headless run (copilot -p), where a call that needs you is blocked"],
    cannot: &[
        "skip Copilot's own prompts for other tools: to be asked less, start it with --allow-all-tools",
        "run where Copilot's settings have `disableAllHooks`",
    ],
    steps: &["start Copilot CLI again"],
};

pub fn after_install(agent: Agent, scope: Scope, mode: Mode, flags: &Flags) -> String {
    let advice = match agent {
        Agent::ClaudeCode => CLAUDE_CODE,
        Agent::Codex => CODEX,
        Agent::Gemini => GEMINI,
        Agent::Cursor => CURSOR,
        Agent::Copilot => COPILOT,
    };
    let mut steps = advice.steps.to_vec();
    if scope == Scope::Project {
        steps.push("trust this folder when the agent asks, and keep the file out of git: it names a path on this machine");
    }
    let variables = folders::variables_in_force().join(" and ");
    let same_folders = format!(
        "set {variables} where you start the agent too, or the hooks will use other folders than this command did"
    );
    if !variables.is_empty() {
        steps.push(&same_folders);
    }
    let (mut can, mut cannot) = (advice.can.to_vec(), advice.cannot.to_vec());
    if flags.server.is_some() {
        can.push("send a question to the service's inbox, where the policy says so or you cannot be asked");
        if matches!(agent, Agent::Gemini | Agent::Copilot) {
            cannot.push(
                "tell that a run is headless, unless you set TOOLGATE_HEADLESS=1 or CI=true for it",
            );
        }
    } else {
        cannot.splice(..0, advice.cannot_ask.iter().copied());
    }
    steps.push(match (flags.judge, flags.has_judge()) {
        _ if flags.server.is_some() => {
            "unset TOOLGATE_SERVER_KEY before you start the agent, whose commands would inherit it: the key is saved"
        }
        (Some(_), _) => {
            "keep the judge's program on the PATH and logged in: each question is one request against your allowance"
        }
        (None, true) => {
            "if the model needs a key, set TOOLGATE_MODEL_API_KEY where you start the agent: it is never saved"
        }
        (None, false) => {
            "optional: install again with --judge claude, codex or gemini, or with --model-url and --model, so that a judge takes the calls that rules leave open"
        }
    });
    let section = |title: &str, lines: &[&str]| format!("{title}\n  - {}", lines.join("\n  - "));
    if mode == Mode::Watch {
        let guard = scope.command(agent, Mode::Guard);
        return format!(
            "It records what it would do, and NOTHING IS GUARDED.\n\
             To see the result: toolgate log --since today\n\
             To turn the gate on: {guard}\n{}",
            section("Left to you:", &steps)
        );
    }
    [section("It can:", &can), section("It cannot:", &cannot), section("Left to you:", &steps)]
        .join("\n")
}
