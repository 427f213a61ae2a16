//! The help: commands grouped by job, each with only those shared flags that it uses.

use std::fmt::Write;

use clap::builder::StyledStr;
use clap::{Arg, Command};

/// The ids of some shared flags.
type FlagSet = &'static [&'static str];

const POLICY_FILE: FlagSet = &["policy"];
const POLICY: FlagSet = &["policy", "manifest", "profile"];
const TOOL_LISTS: FlagSet = &["manifest", "profile"];
const SERVER: FlagSet = &["server"];
const JUDGE: FlagSet = &["judge", "model_url", "model", "model_api", "model_timeout"];
const UNFIT_JUDGE: FlagSet = &["allow_unfit_judge"];
const SANDBOX: FlagSet = &["component", "guest_memory", "guest_timeout"];
const LIMITS: FlagSet = &["max_request_bytes", "max_nesting", "max_reply_bytes"];
const ALL: &[FlagSet] = &[POLICY, SERVER, JUDGE, UNFIT_JUDGE, SANDBOX, LIMITS];

/// A command's name, and the shared flags that it uses.
type Entry = (&'static str, &'static [FlagSet]);

const JOBS: [(&str, &[Entry]); 6] = [
    (
        "Guard an agent",
        &[("install", ALL), ("uninstall", &[]), ("mcp", ALL), ("doctor", ALL), ("hook", ALL)],
    ),
    (
        "Say what may run",
        &[
            ("note", &[JUDGE, SANDBOX]),
            ("allow", &[POLICY, SANDBOX]),
            ("init", &[POLICY_FILE]),
            ("check", &[POLICY, SANDBOX]),
            ("trust", &[POLICY, SANDBOX]),
        ],
    ),
    (
        "Find out why",
        &[
            ("try", ALL),
            ("why", &[]),
            ("log", &[]),
            ("suggest", &[POLICY, SANDBOX]),
            ("replay", &[POLICY, JUDGE, SANDBOX, LIMITS]),
        ],
    ),
    (
        "Decide for your own program",
        &[
            ("decide", &[POLICY, JUDGE, SANDBOX, LIMITS]),
            ("tools", &[POLICY, SANDBOX]),
            ("prompt", &[POLICY, SANDBOX, LIMITS]),
            ("eval", &[POLICY, JUDGE, SANDBOX, LIMITS]),
        ],
    ),
    (
        "Run it for a team",
        &[
            ("serve", &[POLICY, JUDGE, SANDBOX, LIMITS]),
            ("admin", &[SERVER, TOOL_LISTS]),
            ("backup", &[]),
            ("restore", &[]),
        ],
    ),
    ("Set up an editor or a shell", &[("schema", &[]), ("completions", &[])]),
];

/// `program`, arranged to show the help that these words ask for.
pub fn arranged(program: Command, words: &[String]) -> Command {
    let entries = || JOBS.iter().flat_map(|(_, entries)| *entries);
    let chosen = words.iter().find_map(|word| entries().find(|(name, _)| name == word));
    let used = chosen.map(|(_, sets)| sets.concat()).unwrap_or_default();
    let hide_if_unused = |flag: Arg| match used.contains(&flag.get_id().as_str()) {
        true => flag,
        false => flag.hide(true),
    };
    let overview = overview(&program);
    program.mut_args(hide_if_unused).help_template(overview)
}

fn overview(program: &Command) -> StyledStr {
    let styles = program.get_styles();
    let (heading, literal) = (styles.get_header(), styles.get_literal());
    let mut text = StyledStr::from("{about}\n\n{usage-heading} {usage}\n");
    for (job, entries) in JOBS {
        let _ = writeln!(text, "\n{heading}{job}:{heading:#}");
        for command in entries.iter().filter_map(|(name, _)| program.find_subcommand(name)) {
            let (name, about) = (command.get_name(), command.get_about().cloned());
            let _ = writeln!(text, "  {literal}{name:13}{literal:#}{}", about.unwrap_or_default());
        }
    }
    text.push_str("\nFor a command's flags, run `toolgate COMMAND --help`. `toolgate --version` names the release.\n");
    text
}
