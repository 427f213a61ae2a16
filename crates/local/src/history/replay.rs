//! A policy, tried on the calls of the past.

use anyhow::Result;
use toolgate_core::Decision;
use toolgate_sandbox::AsyncModel;
use toolgate_sandbox::Step;
use toolgate_store::reader::Reader;
use toolgate_store::record::Record;
use toolgate_store::replay::{Doubt, Replay, recorded_reply};

use super::gates::{Gates, Loaded};
use super::{next_call, request_of};
use crate::Door;
use crate::flags::Flags;
use crate::models::AnyModel;

/// With a `judge`, the calls that the rules leave open go to it. Otherwise they get their recorded replies.
pub async fn replay(
    reader: &mut Reader,
    flags: &Flags,
    judge: Option<&AnyModel>,
) -> Result<Replay> {
    let mut gates = Gates::new(reader, flags).await?;
    let mut report = Replay::default();
    while let Some(record) = next_call(reader).await? {
        let (now, judge_doubt) = decide_again(&record, &mut gates, judge).await?;
        let lacks_tools = Door::named(&record.door) == Some(Door::Mcp) && flags.manifest.is_none();
        let unsure = [
            record.masked.then_some(Doubt::Masked),
            judge_doubt,
            lacks_tools.then_some(Doubt::NoToolList),
        ];
        let was = record.review.decision.clone();
        report.add(record, was, now, unsure.into_iter().flatten().collect());
    }
    Ok(report)
}

async fn decide_again(
    record: &Record,
    gates: &mut Gates,
    judge: Option<&AnyModel>,
) -> Result<(Decision, Option<Doubt>)> {
    let (Loaded { gate, policy_digest }, request) = (gates.of(record)?, request_of(record));
    let pending = match gate.begin(request) {
        Step::Decided(decision) => return Ok((decision, None)),
        Step::Judge(pending) => pending,
    };
    let reply = match judge {
        Some(judge) => judge.complete_async(pending.prompt()).await,
        None => recorded_reply(record),
    };
    let is_old = judge.is_none() && policy_digest != record.policy_digest;
    let doubt =
        if reply.is_err() { Some(Doubt::NoReply) } else { is_old.then_some(Doubt::OldReply) };
    Ok((pending.finish(reply), doubt))
}
