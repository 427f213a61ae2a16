//! The memory that many tenants take, each with a call that waits for its model.

use std::thread;

use anyhow::Result;
use serde_json::json;

use super::slow_model::{HeldCall, SlowModel};
use super::{DECIDE, Service, in_parallel, join};
use crate::bench::Bench;
use crate::parts::decision::SHELL_LINE;
use crate::report::{columns, heading, row, size, target};
use crate::workload::{Requests, example, shell_call};

const TENANTS: usize = 1000;
const SET_UP_AT_ONCE: usize = 50;
const POLICY: &str = r#"extends = ["coding", "tinadec"]"#;

pub fn run(bench: &Bench) -> Result<()> {
    heading("Many tenants");
    let (service, model) = (Service::start(bench)?, SlowModel::start()?);
    let requests = Requests::new([
        (shell_call(SHELL_LINE), "no_approval_needed"),
        (example(), "model_approved"),
    ]);
    let settings = json!({"model": model.setting(120)?});
    let report = |state| {
        let peak = service.process.peak_memory()?;
        row(state, &[size(peak)]);
        anyhow::Ok(peak)
    };
    columns(&["state", "peak resident memory"]);
    report("started")?;

    let add_tenant = |number: usize| {
        let key = service.add_tenant(&format!("tenant-{number}"), &settings, POLICY)?;
        // A shell line, so that the tenant's guest has used all its parts.
        requests.time_over_http(0, &service.client(&key), DECIDE)?;
        Ok(key)
    };
    let add_share = |first| {
        (first..TENANTS).step_by(SET_UP_AT_ONCE).map(add_tenant).collect::<Result<Vec<_>>>()
    };
    let keys = in_parallel(0..SET_UP_AT_ONCE, add_share)?.concat();
    report("1,000 tenants, each called once")?;

    thread::scope(|scope| {
        let callers = scope.spawn(|| {
            in_parallel(&keys, |key| requests.time_over_http(1, &service.client(key), DECIDE))
        });
        let calls = model.hold(TENANTS)?;
        report("and 1,000 calls waiting for the model")?;
        calls.into_iter().try_for_each(HeldCall::approve)?;
        join(callers)
    })?;
    let peak = report("and all answered at once")?;
    target("the peak, in MiB,", peak as f64 / f64::from(1 << 20), 512.0);
    Ok(())
}
