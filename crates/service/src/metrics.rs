//! What `/metrics` shows.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};
use toolgate_store::record::StoredStance;

/// A tenant's id is safe as a label's value: it holds no quote or backslash.
type Counters<const LABELS: usize> = Family<[(&'static str, String); LABELS], Counter>;

pub struct Metrics {
    decisions: Counters<2>,
    throttled: Counters<1>,
    pub decision_seconds: Histogram,
    pub model_seconds: Histogram,
    pub store_failures: Counter,
    loaded_tenants: Gauge,
    registry: Registry,
}

fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("toolgate");
        let seconds = || Histogram::new(exponential_buckets(0.000_25, 2.0, 19));
        Metrics {
            decisions: add(&mut registry, "decisions", "Stored decisions", Family::default()),
            throttled: add(
                &mut registry,
                "throttled",
                "Answers with status 429",
                Family::default(),
            ),
            decision_seconds: add(
                &mut registry,
                "decision_seconds",
                "From request to stored decision",
                seconds(),
            ),
            model_seconds: add(&mut registry, "model_seconds", "Time in the judge", seconds()),
            store_failures: add(
                &mut registry,
                "store_failures",
                "Decisions that were not stored",
                Counter::default(),
            ),
            loaded_tenants: add(
                &mut registry,
                "loaded_tenants",
                "Gates in memory",
                Gauge::default(),
            ),
            registry,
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
        self.loaded_tenants.set(loaded_tenants as i64);
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)?;
        Ok(text)
    }
}
