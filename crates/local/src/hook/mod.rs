//! `toolgate hook`: one event in, one reply out.

mod call;
mod delivery;
pub mod install;
mod probe;
mod report;
mod watchdog;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use toolgate_agents::event::Event;
use toolgate_agents::protocol;
use toolgate_agents::reply::Reply;
use toolgate_agents::{Agent, Mode, ensure_outside_judge};
use toolgate_core::Limits;

use self::call::Reached;
use self::delivery::Delivery;
use crate::flags::Flags;
use crate::{Door, record};

const STDIN_WAIT: Duration = Duration::from_secs(10);
/// With `STDIN_WAIT`, this is less than the 30 seconds that Claude Code gives a prompt's hook.
const REPORT_TIME: Duration = Duration::from_secs(15);
/// The agent's clock starts before this process does.
const MARGIN: Duration = Duration::from_secs(5);

pub fn run(agent: Agent, mode: Mode, flags: &Flags) -> ExitCode {
    answer(agent, mode, Ok(flags.clone())).send()
}

/// The reply of a hook whose own flags are wrong. A plain usage error would drop the user's prompts.
pub fn refuse_usage(agent: Agent, mode: Mode, cause: String) -> ExitCode {
    answer(agent, mode, Err(anyhow!(cause))).send()
}

fn answer(agent: Agent, mode: Mode, flags: Result<Flags>) -> Reply {
    // The last stretch is for the record of a failure.
    let deadline = Instant::now() + protocol::of(agent).patience() - MARGIN - record::STORE_WAIT;
    if io::stdin().is_terminal() {
        let title = agent.title();
        let error = anyhow!("it reads an event from {title} on stdin (see `toolgate install`)");
        return Reply::to_unreadable_event(&error).in_mode(mode);
    }
    watchdog::silence_panics();
    let read = move || {
        let bytes = delivery::read_stdin().context("stdin cannot be read")?;
        let is_probe = bytes.trim_ascii() == probe::EVENT.as_bytes();
        (!is_probe).then(|| Delivery::of(bytes, agent)).transpose()
    };
    match watchdog::within(STDIN_WAIT, "reading the event", read).transpose() {
        None => Reply::Json(probe::ANSWER.into()),
        Some(delivery) => respond(agent, mode, flags, delivery, deadline).in_mode(mode),
    }
}

fn respond(
    agent: Agent,
    mode: Mode,
    flags: Result<Flags>,
    delivery: Result<Option<Delivery>>,
    deadline: Instant,
) -> Reply {
    match delivery {
        Ok(None) => Reply::Silence,
        // The judge's run is no conversation of the user's, so nothing of it is decided or recorded.
        Ok(Some(Delivery { agent, moment, .. })) if let Err(error) = ensure_outside_judge() => {
            if moment.holds_a_call() {
                Reply::to_failed_call(agent, moment, &error)
            } else {
                Reply::Silence
            }
        }
        Ok(Some(delivery)) if delivery.moment.holds_a_call() => {
            reply_to_call(delivery, mode, flags, deadline)
        }
        Ok(Some(delivery)) => {
            take_report(delivery, flags.ok());
            Reply::Silence
        }
        Err(error) => {
            let service = flags.ok().and_then(|flags| flags.server);
            record_failure(Door::of_hook(agent, mode), service, &error, String::new);
            Reply::to_unreadable_event(&error)
        }
    }
}

fn reply_to_call(delivery: Delivery, mode: Mode, flags: Result<Flags>, deadline: Instant) -> Reply {
    let Delivery { agent, moment, .. } = delivery;
    let (reached, known) = (Arc::new(Reached::default()), flags.as_ref().ok().cloned());
    let (noted, limit) = (reached.clone(), deadline.saturating_duration_since(Instant::now()));
    // A call's request holds nearly all of its event, and more.
    let most_bytes =
        known.as_ref().map_or(Limits::default().request_bytes, |flags| flags.max_request_bytes);
    let reply = watchdog::within(limit, "the hook", move || {
        delivery.with_event(most_bytes, |event| {
            call::reply(agent, mode, moment, event, flags, deadline, &noted)
        })
    });
    reply.unwrap_or_else(|error| {
        let service = known.as_ref().and_then(|flags| flags.server.clone());
        record_failure(Door::of_hook(agent, mode), service, &error, move || {
            reached.to_json(known.as_ref())
        });
        Reply::to_failed_call(agent, moment, &error)
    })
}

/// A failure here is passed over, because any output could reach the model or drop the user's prompt.
fn take_report(delivery: Delivery, flags: Option<Flags>) {
    let Delivery { agent, moment, .. } = delivery;
    let take = move |event: &mut Event<'_>| report::take(agent, moment, event, flags);
    let _ =
        watchdog::within(REPORT_TIME, "the hook", move || delivery.with_event(usize::MAX, take));
}

/// The call is blocked whether or not this works, and the store may be the very thing that hangs.
fn record_failure(
    door: Door,
    service: Option<String>,
    error: &anyhow::Error,
    request: impl FnOnce() -> String + Send + 'static,
) {
    let error = anyhow!("{error:#}");
    let _ = watchdog::within(record::STORE_WAIT, "the record", move || {
        record::failure(door, service.as_deref(), &request(), &error)
    });
}
