//! How much a program prints or writes: whether it ends, and whether it could fill a disk.

use super::Run;
use super::options::Arguments;
use super::table::{Mark, WordRole};
use crate::Effect;
use crate::flow::{Flow, Length};
use crate::word::Word;

const HUGE_BYTES: f64 = 1e9;
const HUGE_LINES: f64 = 1e8;

impl Run<'_> {
    /// Leaves in `flow` what the program prints, and sends the same to the files that it writes.
    pub(super) fn pass_flow_on(&mut self, arguments: &Arguments) {
        let header = arguments.entry.header();
        self.flow.join(&self.report.reads);
        let is_filter = header.effects.is_empty()
            && !header.takes(WordRole::Measure)
            && !arguments.marked(Mark::Brief)
            && (self.inner.is_empty() || arguments.entry.key == "xargs");
        if !is_filter || stops_early(arguments, self.flow.length) {
            self.flow = Flow::default();
        }
        self.report.appends = arguments.marked(Mark::Appends);
        self.report.fill(&self.flow);
    }
}

fn stops_early(arguments: &Arguments, length: Length) -> bool {
    let is_head = arguments.entry.has(Mark::Limit);
    let counts_lines = is_head && !arguments.has("-c --bytes");
    let limits = arguments.flags.iter().filter(|given| given.flag.spec.has(Mark::Limit));
    let mut amounts = limits.flat_map(|given| &given.values).chain(&arguments.count);
    let huge = if counts_lines { HUGE_LINES } else { HUGE_BYTES };
    (is_head || arguments.marked(Mark::Limit))
        && !(counts_lines && length == Length::EndlessLine)
        && amounts.all(|word| amount(&word.text).is_some_and(|amount| amount < huge))
}

/// A count such as `16`, `4k` or `2GiB`.
fn amount(text: &str) -> Option<f64> {
    let (digits, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let factor = match unit.to_ascii_lowercase().trim_end_matches("ib").trim_end_matches('b') {
        "" if unit == "b" => 512.0,
        "" | "c" => 1.0,
        "k" => 1e3,
        "m" => 1e6,
        // A larger unit is huge whatever the digits say.
        _ => return None,
    };
    Some(f64::from(digits.parse::<u32>().ok()?) * factor)
}

pub fn yes(run: &mut Run, _: &Arguments) {
    run.flow = Flow::ENDLESS;
}

pub fn seq(run: &mut Run, arguments: &Arguments) {
    let number = |word: &Word| match word.text.as_str() {
        hex if hex.starts_with("0x") => Some(f64::INFINITY),
        text => text.parse::<f64>().ok(),
    };
    let numbers: Vec<_> = arguments.operands.iter().filter_map(number).collect();
    let is_huge = |first: f64, step: f64, last: f64| {
        let count = (last - first) / step;
        count.is_nan() || count.abs() >= HUGE_LINES
    };
    let never_ends = match numbers[..] {
        [] => false,
        [last] => is_huge(1.0, 1.0, last),
        [first, last] => is_huge(first, 1.0, last),
        [.., first, step, last] => is_huge(first, step, last),
    };
    run.flow = if never_ends { Flow::ENDLESS } else { Flow::default() };
}

/// `shuf -i FIRST-LAST` prints that many lines.
pub fn shuf(run: &mut Run, arguments: &Arguments) {
    let last = |range: &Word| range.text.rsplit('-').next().and_then(amount);
    if arguments.values("-i").any(|range| last(range).is_none_or(|last| last >= HUGE_LINES)) {
        run.flow = Flow::ENDLESS;
    }
}

/// `truncate` and `fallocate` give a file the size that they are told.
pub fn size(run: &mut Run, arguments: &Arguments) {
    let bytes = |size: &Word| amount(size.text.trim_start_matches(['+', '>', '%']));
    let shrinks = |size: &&Word| size.text.starts_with(['-', '<', '/']);
    let mut sizes = arguments.values("-s --size -l --length").filter(|size| !shrinks(size));
    if sizes.any(|size| bytes(size).is_none_or(|bytes| bytes >= HUGE_BYTES)) {
        run.report.effect(Effect::Endless);
    }
}

pub fn dd(run: &mut Run, arguments: &Arguments) {
    let value = |key| arguments.operands.iter().rev().find_map(|word| word.text.strip_prefix(key));
    let is_endless =
        value("if=").map_or(run.flow.is_endless(), |file| Flow::of_file(file).is_endless());
    let bytes = |blocks| Some(amount(blocks)? * value("bs=").map_or(Some(512.0), amount)?);
    let is_huge = |blocks| bytes(blocks).is_none_or(|bytes| bytes >= HUGE_BYTES);
    if (is_endless && value("count=").is_none_or(is_huge)) || value("seek=").is_some_and(is_huge) {
        run.report.effect(Effect::Endless);
    }
}
