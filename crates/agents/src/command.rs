//! The shell line by which an agent starts the hook.

use std::env;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::files::path_word;
use crate::protocol::Moment;
use crate::{Agent, Mode};

/// An agent goes ahead if the program is missing or killed. This turns that into its blocking code.
const OR_BLOCK: &str = " || exit 2";
/// A watching hook must not be heard of, even if the program is missing.
const OR_GO_ON: &str = " 2>/dev/null || exit 0";
const GROUP_START: &str = "{ ";
const GROUP_END: &str = "; }";
const WATCH: &str = "--watch";

pub fn line(
    program: &Path,
    agent: Agent,
    mode: Mode,
    moment: Moment,
    flags: &[String],
) -> Result<String> {
    let mut words = vec![path_word(program)?, "hook".into(), agent.id().into()];
    words.extend((mode == Mode::Watch).then(|| WATCH.into()));
    if moment.holds_a_call() {
        words.extend_from_slice(flags);
    }
    if cfg!(windows) {
        return windows_line(agent, &words);
    }
    let line = shlex::try_join(words.iter().map(String::as_str))?;
    let line = match mode {
        Mode::Watch => line + OR_GO_ON,
        Mode::Guard if moment.holds_a_call() => line + OR_BLOCK,
        Mode::Guard => return Ok(line),
    };
    // Cursor puts the event after the line, as a here-document, which would go to `exit` alone.
    Ok(if is_run_by_cursor(agent) { format!("{GROUP_START}{line}{GROUP_END}") } else { line })
}

fn is_run_by_cursor(agent: Agent) -> bool {
    matches!(agent, Agent::Cursor | Agent::ClaudeCode)
}

/// Each way in which the hook's line is given `event`: who does so, the shell's script, and its input.
pub fn deliveries<'e>(agent: Agent, line: &str, event: &'e str) -> Vec<(Agent, String, &'e str)> {
    let on_stdin = (agent != Agent::Cursor).then(|| (agent, line.into(), event));
    let after_line = format!("{line} <<'CURSOR_HOOK_EOF'\n{event}\nCURSOR_HOOK_EOF");
    on_stdin
        .into_iter()
        .chain(is_run_by_cursor(agent).then_some((Agent::Cursor, after_line, "")))
        .collect()
}

/// Whether the line holds nothing that a shell would expand.
pub fn is_literal(line: &str) -> bool {
    let requoted =
        words_in(line).and_then(|words| shlex::try_join(words.iter().map(String::as_str)).ok());
    requoted.as_deref() == Some(bare(line))
}

fn is_this(program: &str) -> bool {
    env::current_exe().is_ok_and(|this| this == Path::new(program))
}

/// Git Bash, cmd.exe or PowerShell may read the line, so it keeps to the quoting that they share.
fn windows_line(agent: Agent, words: &[String]) -> Result<String> {
    let quote = |word: &String| {
        ensure!(
            !word.contains(['"', '$', '`', '%', '!']),
            "`{word}` cannot be quoted for every Windows shell"
        );
        let is_plain = word.chars().all(|c| c.is_alphanumeric() || "/:.-_=".contains(c));
        Ok(if is_plain { word.clone() } else { format!("\"{word}\"") })
    };
    let line = words.iter().map(quote).collect::<Result<Vec<_>>>()?.join(" ");
    // PowerShell takes a quoted program for a mere string.
    let uses_powershell = matches!(agent, Agent::Gemini | Agent::Cursor | Agent::Copilot);
    Ok(if uses_powershell && line.starts_with('"') { format!("& {line}") } else { line })
}

/// The program, if the line runs toolgate's hook for this agent and nothing else, from wherever and
/// with whatever flags. A line in which the user has wrapped the hook is theirs.
pub fn program_in(line: &str, agent: Agent) -> Option<String> {
    let words = words_in(line)?;
    let (program, arguments) = words.split_first()?;
    let name = program.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
    let is_hook = arguments.windows(2).any(|pair| pair == ["hook", agent.id()]);
    let is_alone = !arguments.iter().any(|word| ["|", "||", "&&", ";"].contains(&word.as_str()));
    ((is_this(program) || name.starts_with("toolgate")) && is_hook && is_alone)
        .then(|| program.clone())
}

/// The mode and the other flags of a line that [`program_in`] knows.
pub fn flags_in(line: &str, agent: Agent) -> (Mode, Vec<String>) {
    let mut flags: Vec<_> = words_in(line).into_iter().flatten().skip(1).collect();
    if let Some(start) = flags.windows(2).position(|pair| pair == ["hook", agent.id()]) {
        flags.drain(start..start + 2);
    }
    let watch = flags.iter().position(|word| word == WATCH).map(|index| flags.remove(index));
    (if watch.is_some() { Mode::Watch } else { Mode::Guard }, flags)
}

fn words_in(line: &str) -> Option<Vec<String>> {
    shlex::split(bare(line))
}

fn bare(line: &str) -> &str {
    let grouped = line.strip_prefix(GROUP_START).and_then(|rest| rest.strip_suffix(GROUP_END));
    grouped
        .unwrap_or(line)
        .trim_start_matches("& ")
        .trim_end_matches(OR_BLOCK)
        .trim_end_matches(OR_GO_ON)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_line_is_quoted_and_known_again() {
        let words = ["C:/Program Files/toolgate.exe", "hook", "gemini"].map(String::from);
        let line = windows_line(Agent::Gemini, &words).unwrap();
        assert_eq!(line, r#"& "C:/Program Files/toolgate.exe" hook gemini"#);
        assert_eq!(program_in(&line, Agent::Gemini).as_ref(), Some(&words[0]));
        assert!(windows_line(Agent::Codex, &["C:/%TEMP%/toolgate.exe".into()]).is_err());
    }
}
