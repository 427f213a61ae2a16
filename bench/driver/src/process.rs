//! A program that is timed from its start to its exit.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::race::Contender;

pub struct Process<'a> {
    command: Command,
    /// Gives the standard input of each run, by its number.
    input: &'a dyn Fn(usize) -> String,
    /// Every run must print this.
    expected: &'a str,
    runs: usize,
}

impl<'a> Process<'a> {
    pub fn new(
        mut command: Command,
        input: &'a dyn Fn(usize) -> String,
        expected: &'a str,
    ) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        Process { command, input, expected, runs: 0 }
    }

    fn run(&mut self) -> Result<Duration> {
        let input = (self.input)(self.runs);
        self.runs += 1;
        let start = Instant::now();
        let mut child =
            self.command.spawn().with_context(|| format!("cannot start {:?}", self.command))?;
        child.stdin.take().context("no stdin")?.write_all(input.as_bytes())?;
        let output = child.wait_with_output()?;
        let time = start.elapsed();
        let printed = String::from_utf8(output.stdout)?;
        let Process { command, expected, .. } = self;
        ensure!(printed.contains(*expected), "{command:?} must print {expected}: {printed}");
        Ok(time)
    }
}

impl Contender for Process<'_> {
    fn time(&mut self, passes: u32) -> Result<Duration> {
        Ok((0..passes).map(|_| self.run()).sum::<Result<Duration>>()? / passes)
    }
}
