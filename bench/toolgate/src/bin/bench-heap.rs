//! Prints the most heap that the core needs for a request: for `fresh`, with loading the policy.
//! This is a program of its own because counting would slow the timed ones.

use anyhow::Result;
use bench_toolgate::{decide_natively, load_natively};
use bench_worker::Job;
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

fn main() -> Result<()> {
    let job = Job::from_arguments()?;
    let (policy, request) = (load_natively(&job)?, &job.requests[0]);
    // The first call also builds tables that are kept.
    decide_natively(&policy, request)?;

    let before = HEAP.current_usage();
    HEAP.reset_peak_usage();
    if job.engine == "fresh" {
        decide_natively(&load_natively(&job)?, request)?;
    } else {
        decide_natively(&policy, request)?;
    }
    println!("{}", HEAP.peak_usage() - before + request.len());
    Ok(())
}
