//! The same policy and requests through each engine, from JSON text to JSON text.

use anyhow::Result;

use crate::bench::Bench;
use crate::opa::{Evaluator, Opa};
use crate::race::race;
use crate::report::{columns, heading, ratio, row, size, target, time};
use crate::worker::Worker;
use crate::workload::{CEDAR, REGO, Requests, TOML};

pub fn run(bench: &Bench) -> Result<()> {
    heading("Beside other policy engines");
    let opa = Opa::start(bench, false)?;
    let measure = |requests: &Requests| {
        let start =
            |package, engine, policy| Worker::start(bench, package, engine, policy, requests);
        race([
            &mut start("toolgate", "warm", TOML)?,
            &mut start("cedar", "picked", CEDAR)?,
            &mut start("cedar", "json", CEDAR)?,
            &mut start("regorus", "vm", REGO)?,
            &mut start("regorus", "interpreter", REGO)?,
            &mut Evaluator::new(&opa, requests)?,
        ])
    };
    let names = [
        "toolgate, sandboxed",
        "cedar-policy, needed fields only",
        "cedar-policy, `Context::from_json_str`",
        "regorus, VM",
        "regorus, interpreter",
        "OPA, by its own timers",
    ];
    let (bare_calls, whole_requests) = (Requests::bare_calls(), Requests::whole_requests());
    let (bare, whole) = (measure(&bare_calls)?, measure(&whole_requests)?);

    let bare_title = format!("bare calls ({} B)", bare_calls.mean_bytes());
    let whole_title = format!("whole requests ({})", size(whole_requests.mean_bytes()));
    columns(&["engine", &bare_title, "/ toolgate", &whole_title, "/ toolgate"]);
    for (at, name) in names.iter().enumerate() {
        let cells = [bare, whole].map(|times| [time(times[at]), ratio(times[at], times[0])]);
        row(name, cells.as_flattened());
    }
    for (peer, first, second, most) in [("Cedar", 1, 2, 0.5), ("regorus", 3, 4, 1.0)] {
        let [bare, whole] =
            [bare, whole].map(|times| times[0].div_duration_f64(times[first].min(times[second])));
        target(&format!("toolgate / the faster {peer}, at worst,"), bare.max(whole), most);
    }
    Ok(())
}
