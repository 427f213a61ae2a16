//! Times several contenders in turns, so that the machine's other work falls on all of them alike.

use std::time::{Duration, Instant};

use anyhow::Result;

const ROUNDS: usize = 101;
const FEWEST_ROUNDS: usize = 7;
/// Slow contenders get fewer rounds.
const BUDGET: Duration = Duration::from_secs(6);
/// Long enough to warm the caches, and short enough to fit between two interruptions.
const SAMPLE: Duration = Duration::from_millis(2);

pub trait Contender {
    /// The time that one operation took, on average over `passes` passes through its input.
    fn time(&mut self, passes: u32) -> Result<Duration>;

    fn operations_per_pass(&self) -> u32 {
        1
    }
}

/// Each contender's median time for one operation.
pub fn race<const N: usize>(mut contenders: [&mut dyn Contender; N]) -> Result<[Duration; N]> {
    let mut passes = [1; N];
    for (contender, passes) in contenders.iter_mut().zip(&mut passes) {
        let pass = contender.time(1)?.min(contender.time(1)?) * contender.operations_per_pass();
        *passes = SAMPLE.div_duration_f64(pass).ceil() as u32;
    }
    let mut samples = [const { Vec::new() }; N];
    let start = Instant::now();
    for round in (0..ROUNDS).take_while(|round| *round < FEWEST_ROUNDS || start.elapsed() < BUDGET)
    {
        for turn in (0..N).map(|turn| (turn + round) % N) {
            samples[turn].push(contenders[turn].time(passes[turn])?);
        }
    }
    Ok(samples.map(|mut samples| quantile(&mut samples, 0.5)))
}

pub fn quantile<T: Copy + PartialOrd>(samples: &mut [T], share: f64) -> T {
    samples.sort_by(|a, b| a.partial_cmp(b).expect("no sample is NaN"));
    samples[((samples.len() - 1) as f64 * share).round() as usize]
}
