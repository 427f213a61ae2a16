//! What a shell command line does. This crate reports facts; the core judges them.
//!
//! It is an internal part of toolgate, with no stable API of its own.

mod facts;

pub use facts::{Access, Command, Effect, PathUse, Target};

/// Everything that a bash line would run, in order.
pub fn analyse(line: &str) -> Vec<Command> {
    analyse_argv(&[line])
}

/// The same for a program that is started with these arguments and no shell.
pub fn analyse_argv(argv: &[&str]) -> Vec<Command> {
    let words = argv.iter().map(|word| word.to_string()).collect();
    let doubt = Some("the command is not analysed".into());
    vec![Command { words, effects: vec![Effect::Opaque], doubt, ..Command::default() }]
}
