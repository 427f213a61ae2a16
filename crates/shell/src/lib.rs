//! What a shell command line does. This crate reports facts; the core judges them.
//!
//! It is an internal part of toolgate, with no stable API of its own.
//!
//! `syntax` parses a line, `walk` follows it as the shell would, and `programs` says what each
//! simple command does, from the data in `tables/`.

mod facts;
mod paths;
mod programs;
mod report;
mod syntax;
mod walk;
mod word;

pub use facts::{Access, Command, Effect, Expansion, PathUse, Surroundings, Target};

/// Why something cannot be followed, as a short clause.
type Doubt = &'static str;

/// Everything that a bash line would run, in order.
pub fn analyse(line: &str) -> Vec<Command> {
    analyse_in(line, Surroundings::default())
}

/// The same, with what the host knows.
pub fn analyse_in(line: &str, _surroundings: Surroundings<'_>) -> Vec<Command> {
    let mut shell = walk::Shell::new();
    shell.run_line(line);
    shell.finish()
}

/// The same for a program that is started with these arguments and no shell.
pub fn analyse_argv(argv: &[&str]) -> Vec<Command> {
    let mut shell = walk::Shell::new();
    if argv.is_empty() || argv.iter().any(|text| text.contains(word::is_reserved)) {
        shell.give_up("the arguments are missing or hold a control character");
    } else {
        shell.run_program(argv.iter().copied().map(word::Word::literal).collect(), None);
    }
    shell.finish()
}
