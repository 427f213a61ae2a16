//! What a shell command line does. This crate reports facts; the core judges them.
//!
//! It is an internal part of toolgate, with no stable API of its own.
//!
//! `syntax` parses a line, `walk` follows it as the shell would, and `programs` says what each
//! simple command does, from the data in `tables/`. `windows` lowers PowerShell and cmd onto bash.

mod doubt;
mod facts;
mod flow;
mod harm;
mod head;
mod names;
mod naming;
mod paths;
mod programs;
mod report;
mod sql;
mod stakes;
mod syntax;
mod walk;
mod windows;
mod word;

pub use doubt::{Doubt, Lacking, Obstacle};
pub use facts::{
    Access, Command, Dialect, Effect, Errand, Expansion, Extent, Invocation, Packages, PathUse,
    Reading, Runner, Runs, Signature, Surroundings, Target,
};
pub use names::{Sense, is_grave_command, is_private, sense_of_tool, words_in};
pub use programs::{loopback_port, plain_name};
pub use sql::{Query, is_one_statement, looks_like_sql, sense_of_sql, sense_of_verb};
pub use stakes::{Among, Deed, Fate, Rewrite, Sweep, Walk};
pub use windows::literal;

use word::{Argv, Word};

/// Everything that a bash line would run, in order.
pub fn analyse(line: &str) -> Vec<Command> {
    analyse_in(line, Surroundings::default())
}

/// The same, with what the host knows.
pub fn analyse_in(line: &str, surroundings: Surroundings<'_>) -> Vec<Command> {
    let mut shell = walk::Shell::new(surroundings);
    shell.run_line(line);
    shell.finish()
}

/// The same for a program that is started with these arguments and no shell.
pub fn analyse_argv(argv: &[&str]) -> Vec<Command> {
    let mut shell = walk::Shell::new(Surroundings::default());
    let is_plain = !argv.iter().any(|text| text.contains(word::is_reserved));
    match Argv::new(argv.iter().copied().map(Word::literal).collect()).filter(|_| is_plain) {
        Some(argv) => shell.run_program(&argv),
        None => shell.give_up(Obstacle::BadArguments),
    }
    shell.finish()
}
