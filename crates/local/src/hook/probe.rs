//! Starting an installed hook as its agent does, with an event that asks only whether it has arrived.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::Result;
use toolgate_agents::{Agent, command};

use super::watchdog;

pub(super) const EVENT: &str = r#"{"hook_event_name":"ToolgateDoctor"}"#;
pub(super) const ANSWER: &str = "toolgate has heard the event";
const PATIENCE: Duration = Duration::from_secs(30);

/// What is wrong, if the hook does not hear an event in each way that one is sent to it.
pub(super) fn fault_of(agent: Agent, line: &str) -> Option<String> {
    command::deliveries(agent, line, EVENT).into_iter().find_map(|(sender, script, input)| {
        let cause = match watchdog::within(PATIENCE, "the hook", move || complaint(&script, input))
        {
            Ok(complaint) => complaint?,
            Err(error) => format!("{error:#}"),
        };
        Some(format!(
            "does not answer when it is started as {} starts it ({cause})",
            sender.title()
        ))
    })
}

/// None if the hook has answered.
fn complaint(script: &str, input: &str) -> Result<Option<String>> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", script]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut hook = shell.spawn()?;
    // A hook that has not started reads nothing, which its output then shows.
    hook.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
    let output = hook.wait_with_output()?;
    let has_answered = String::from_utf8_lossy(&output.stdout).contains(ANSWER);
    Ok((!has_answered).then(|| match String::from_utf8_lossy(&output.stderr).lines().next() {
        Some(said) => said.into(),
        None => "it says nothing".into(),
    }))
}
