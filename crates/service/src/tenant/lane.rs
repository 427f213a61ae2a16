//! A tenant's queue for the threads that run guests.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread::available_parallelism;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::oneshot;

use super::lock;
use super::quota::{Bucket, Throttled};

/// The part of a core that a tenant may spend in guests that fail.
const WASTED_SHARE: f64 = 0.05;
/// Up front, it may waste this many times its time limit.
const WASTED_BURST: f64 = 2.0;
/// After this long, a lane lets others have its thread.
const TURN: Duration = Duration::from_millis(10);

static CORES: LazyLock<usize> = LazyLock::new(|| available_parallelism().map_or(1, usize::from));

/// The threads for guests, apart from those that serve HTTP and those that wait for the store. They
/// last as long as the process, whose exit then waits for no spinning guest.
static WORKERS: LazyLock<Runtime> = LazyLock::new(|| {
    let mut pool = Builder::new_current_thread();
    // More threads than cores, so that a short job runs beside spinning ones rather than after them.
    pool.max_blocking_threads(8 * *CORES).thread_name("guest");
    pool.build().expect("a runtime with no drivers asks nothing of the system")
});

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Box<dyn FnOnce() + Send>>,
    threads: usize,
}

#[derive(Default)]
pub struct Lane {
    queue: Mutex<Queue>,
    wasted_seconds: Mutex<Bucket>,
}

impl Lane {
    /// Runs `job` in its turn. Its time counts as waste if it gives an error, or if `is_failure` says so.
    /// The error is a [`Throttled`] while the tenant has wasted too much.
    pub async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        time_limit: Duration,
        job: impl FnOnce() -> Result<T> + Send + 'static,
        is_failure: fn(&T) -> bool,
    ) -> Result<T> {
        let (sender, outcome) = oneshot::channel();
        let lane = self.clone();
        let metered = move || {
            if lock(&lane.wasted_seconds).level(WASTED_SHARE)
                > WASTED_BURST * time_limit.as_secs_f64()
            {
                return Err(Throttled("has spent too long in a gate that fails").into());
            }
            let start = Instant::now();
            let result = job();
            if result.as_ref().map_or(true, is_failure) {
                lock(&lane.wasted_seconds).add(start.elapsed().as_secs_f64());
            }
            result
        };
        self.push(Box::new(move || {
            if !sender.is_closed() {
                drop(sender.send(metered()));
            }
        }));
        outcome.await.context("the thread of a guest panicked")?
    }

    fn push(self: &Arc<Self>, job: Box<dyn FnOnce() + Send>) {
        let mut queue = lock(&self.queue);
        queue.jobs.push_back(job);
        if queue.threads < (*CORES / 2).max(1) {
            queue.threads += 1;
            drop(queue);
            self.take_turn();
        }
    }

    fn take_turn(self: &Arc<Self>) {
        let lane = self.clone();
        WORKERS.spawn_blocking(move || {
            let start = Instant::now();
            while start.elapsed() < TURN {
                let Some(job) = lane.next_or_leave() else { return };
                // The caller learns of a panic from its closed channel.
                drop(catch_unwind(AssertUnwindSafe(job)));
            }
            lane.take_turn();
        });
    }

    fn next_or_leave(&self) -> Option<Box<dyn FnOnce() + Send>> {
        let mut queue = lock(&self.queue);
        let job = queue.jobs.pop_front();
        if job.is_none() {
            queue.threads -= 1;
        }
        job
    }
}
