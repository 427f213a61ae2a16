//! What `/metrics` shows.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use toolgate_store::record::StoredStance;

/// A tenant's id is safe as a label's value: it holds no quote or backslash.
type Counters<const LABELS: usize> = Family<[(&'static str, String); LABELS], Counter>;

pub struct Metrics {
    decisions: Counters<2>,
    throttled: Counters<1>,
    pub decision_seconds: Histogram,
    pub model_seconds: Histogram,
    pub store_failures: Counter,
}

impl Metrics {
    pub fn new() -> Self {
        let seconds = || Histogram::new(exponential_buckets(0.000_25, 2.0, 19));
        Metrics {
            decisions: Family::default(),
            throttled: Family::default(),
            decision_seconds: seconds(),
            model_seconds: seconds(),
            store_failures: Counter::default(),
        }
    }

    pub fn count_decision(&self, tenant: &str, stance: StoredStance) {
        self.decisions
            .get_or_create(&[("tenant", tenant.into()), ("outcome", stance.as_str().into())])
            .inc();
    }

    pub fn count_throttled(&self, tenant: &str) {
        self.throttled.get_or_create(&[("tenant", tenant.into())]).inc();
    }

    pub fn forget(&self, tenant: &str) {
        self.throttled.remove(&[("tenant", tenant.into())]);
        for outcome in StoredStance::WORDS {
            self.decisions.remove(&[("tenant", tenant.into()), ("outcome", (*outcome).into())]);
        }
    }

    pub fn render(&self, loaded_tenants: usize) -> anyhow::Result<String> {
        let Metrics { decisions, throttled, decision_seconds, model_seconds, store_failures } =
            self;
        let mut all = Registry::with_prefix("toolgate");
        all.register("decisions", "Stored decisions", decisions.clone());
        all.register("throttled", "Answers with status 429", throttled.clone());
        all.register(
            "decision_seconds",
            "From request to stored decision",
            decision_seconds.clone(),
        );
        all.register("model_seconds", "Time in the judge", model_seconds.clone());
        all.register("store_failures", "Decisions that were not stored", store_failures.clone());
        all.register("loaded_tenants", "Gates in memory", ConstGauge::new(loaded_tenants as i64));
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &all)?;
        Ok(text)
    }
}
