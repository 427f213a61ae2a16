//! A new policy, tried on a recorded call.

use toolgate_sandbox::Gate;
use toolgate_session::is_by_approval;
use toolgate_store::record::Record;
use toolgate_store::replay::{Doubt, Report, recorded_reply};

/// Decides a call under both gates. What else has changed since it was recorded then cancels out,
/// such as the disk of the laptop that made it.
pub fn compare(report: &mut Report, record: Record, old: &Gate, new: &Gate, has_judge: bool) {
    if is_by_approval(&record.review.decision) {
        return;
    }
    let decide = |gate: &Gate| {
        let gate = if record.tighten_only { gate.tighten_only() } else { gate.clone() };
        let mut doubt = None;
        let review = gate.review_with(record.request.as_deref().unwrap_or_default(), |_| {
            let reply = recorded_reply(&record);
            doubt =
                has_judge.then_some(if reply.is_ok() { Doubt::OldReply } else { Doubt::NoReply });
            reply
        });
        (review.decision, doubt)
    };
    let ((was, _), (now, doubt)) = (decide(old), decide(new));
    let unsure = [record.masked.then_some(Doubt::Masked), doubt];
    report.add(record, was, now, unsure.into_iter().flatten().collect());
}
