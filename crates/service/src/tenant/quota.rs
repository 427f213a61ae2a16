//! How much of the service a tenant's requests may take.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::lock;

/// A burst may hold this many seconds' worth of requests.
const BURST_SECONDS: f64 = 4.0;
/// Served as fast as it comes, a burst would take every core for as long as it lasts. So requests are
/// started at this many times the tenant's rate, or at the slowest pace if that is more.
const PACE_FACTOR: u32 = 2;
const SLOWEST_PACE_PER_SECOND: u32 = 1000;
/// This many may start together all the same.
const UNPACED_REQUESTS: u32 = 2;
/// The bodies in flight may hold this many of the largest request.
const LARGEST_REQUESTS_HELD: usize = 16;
/// Every tenant's records share one writer, so a longer body counts as several requests.
const ORDINARY_BYTES: usize = 64 * 1024;
const LARGEST_REQUESTS_PER_SECOND: f64 = 2.0;

/// A tenant is past one of its limits.
#[derive(Debug, thiserror::Error)]
#[error("the tenant {0}")]
pub struct Throttled(pub &'static str);

/// An amount that drains at a steady rate.
#[derive(Default)]
pub struct Bucket {
    level: f64,
    measured: Option<Instant>,
}

impl Bucket {
    pub fn level(&mut self, drained_per_second: f64) -> f64 {
        let now = Instant::now();
        let passed = now - self.measured.replace(now).unwrap_or(now);
        self.level = (self.level - passed.as_secs_f64() * drained_per_second).max(0.0);
        self.level
    }

    pub fn add(&mut self, amount: f64) {
        self.level += amount;
    }
}

#[derive(Clone, Copy)]
pub struct Allowance {
    /// 0 sets no limit.
    pub per_second: u32,
    pub in_flight: u32,
    pub request_bytes: usize,
}

#[derive(Default)]
struct Usage {
    recent: Bucket,
    /// When the pace has room for the next request.
    next_start: Option<Instant>,
    requests: u32,
    bytes: usize,
}

impl Usage {
    /// How long a request that has just been counted must wait for its turn.
    fn pace(&mut self, allowance: Allowance) -> Duration {
        if allowance.per_second == 0 {
            return Duration::ZERO;
        }
        let pace = allowance.per_second.saturating_mul(PACE_FACTOR).max(SLOWEST_PACE_PER_SECOND);
        let (gap, now) = (Duration::from_secs(1) / pace, Instant::now());
        let start = self.next_start.unwrap_or(now).max(now);
        self.next_start = Some(start + gap);
        (start - now).saturating_sub(UNPACED_REQUESTS * gap)
    }

    fn count(&mut self, requests: f64, allowance: Allowance) -> Result<(), Throttled> {
        if allowance.per_second > 0 {
            let rate = f64::from(allowance.per_second);
            if self.recent.level(rate) + requests > rate * BURST_SECONDS {
                return Err(Throttled("sends too much a second"));
            }
            self.recent.add(requests);
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct Quota(Arc<Mutex<Usage>>);

/// A request's share of a quota, given back when it is dropped.
pub struct Admission {
    usage: Arc<Mutex<Usage>>,
    pub allowance: Allowance,
    bytes: usize,
    delay: Duration,
}

impl Quota {
    pub fn admit(&self, allowance: Allowance) -> Result<Admission, Throttled> {
        let mut usage = lock(&self.0);
        if usage.requests >= allowance.in_flight {
            return Err(Throttled("has too many requests in flight"));
        }
        usage.count(1.0, allowance)?;
        usage.requests += 1;
        Ok(Admission { usage: self.0.clone(), allowance, bytes: 0, delay: usage.pace(allowance) })
    }
}

impl Admission {
    pub async fn wait_for_turn(&self) {
        if !self.delay.is_zero() {
            tokio::time::sleep(self.delay).await;
        }
    }

    /// Counts more of the request's body.
    pub fn hold(&mut self, bytes: usize) -> Result<(), Throttled> {
        let mut usage = lock(&self.usage);
        if usage.bytes + bytes > self.allowance.request_bytes.saturating_mul(LARGEST_REQUESTS_HELD)
        {
            return Err(Throttled("has too many bytes in flight"));
        }
        if self.bytes + bytes > ORDINARY_BYTES {
            let share = bytes as f64 / self.allowance.request_bytes as f64;
            let rate = f64::from(self.allowance.per_second);
            usage.count(share * rate / LARGEST_REQUESTS_PER_SECOND, self.allowance)?;
        }
        usage.bytes += bytes;
        self.bytes += bytes;
        Ok(())
    }
}

impl Drop for Admission {
    fn drop(&mut self) {
        let mut usage = lock(&self.usage);
        usage.requests -= 1;
        usage.bytes -= self.bytes;
    }
}
