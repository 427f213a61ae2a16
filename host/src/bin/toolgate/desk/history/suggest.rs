//! Allow rules from people's answers. Whether a rule works is left to the gate.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;

use super::gates::Gates;
use super::rule::{Rules, commands_of};
use super::{next_call, parsed_request, request_of, root_of};
use crate::desk::{Answer, Shared, deciding};
use crate::store::reader::Reader;
use crate::store::record::{Record, StoredStance};

#[derive(Default)]
pub struct Suggestions {
    /// Each is the TOML of the rules for one call. The most approved comes first.
    pub rules: Vec<String>,
    pub left_out: Vec<LeftOut>,
    /// How many approved calls the service decided under a policy that is neither stored nor named.
    pub without_policy: usize,
    /// The calls that a watching hook would have asked about, and that today's policy still asks
    /// about: one record of each, and how many there are. The most frequent comes first.
    pub watched: Vec<(Record, usize)>,
}

/// A call that people approved often enough, and that gets no rule.
pub struct LeftOut {
    /// One of its records.
    pub example: Record,
    pub approvals: usize,
    /// How many other questions about it got no yes. With none, the trouble is that no rule as narrow
    /// as the call lets it through.
    pub disputes: usize,
}

#[derive(Default)]
struct Questions {
    /// Those that today's policy would still ask.
    approved: Vec<Record>,
    /// An agent tells its hooks nothing of a no, so a question without an answer counts as one.
    not_approved: Vec<Record>,
    /// Nobody was asked these, so they count neither for a rule nor against one.
    watched: Vec<Record>,
    without_policy: usize,
}

/// `least` is how often people must have approved a call.
pub async fn suggest(mut reader: Reader, shared: &Shared, least: usize) -> Result<Suggestions> {
    let mut gates = Gates::new(&reader, shared).await?;
    let Questions { approved, not_approved, watched, without_policy } =
        questions(&mut reader, &mut gates).await?;
    // A refusal may be among the records that are lost.
    if let Some(damage) = reader.into_damage() {
        return Err(damage.context("no rule is suggested from a part of the answers"));
    }
    let (mut by_rules, mut by_call) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    for (candidate, records) in candidates(&mut gates, approved)? {
        match candidate.and_then(|rules| narrowest(&gates, &rules, &records)) {
            Some(rules) => by_rules.entry(rules).or_default().extend(records),
            None => {
                for record in records {
                    by_call.entry(identity(&record)).or_default().push(record);
                }
            }
        }
    }
    let mut often: Vec<_> =
        by_rules.into_iter().filter(|(_, records)| records.len() >= least).collect();
    often.sort_by_key(|(_, records)| Reverse(records.len()));

    let mut suggestions =
        Suggestions { without_policy, watched: by_frequency(watched), ..Suggestions::default() };
    for (rules, records) in often {
        match disputes(&mut gates, &rules, &not_approved)? {
            0 => suggestions.rules.push(rules.to_toml(&reason(records.len()))),
            count => suggestions.left_out.extend(LeftOut::new(records, count)),
        }
    }
    by_call.retain(|_, records| records.len() >= least);
    let disputed: Vec<_> = not_approved.iter().map(identity).collect();
    for (call, records) in by_call {
        let count = disputed.iter().filter(|other| **other == call).count();
        suggestions.left_out.extend(LeftOut::new(records, count));
    }
    Ok(suggestions)
}

fn reason(approvals: usize) -> String {
    format!("People approved this {approvals} times.")
}

fn by_frequency(records: Vec<Record>) -> Vec<(Record, usize)> {
    let mut calls = BTreeMap::new();
    for record in records {
        let call = (root_of(&record), record.tool.clone(), record.summary.clone());
        calls.entry(call).or_insert((record, 0)).1 += 1;
    }
    let mut calls: Vec<_> = calls.into_values().collect();
    calls.sort_by_key(|(_, count)| Reverse(*count));
    calls
}

impl LeftOut {
    fn new(approved: Vec<Record>, disputes: usize) -> Option<LeftOut> {
        Some(LeftOut { approvals: approved.len(), example: approved.into_iter().next()?, disputes })
    }
}

async fn questions(reader: &mut Reader, gates: &mut Gates) -> Result<Questions> {
    let mut questions = Questions::default();
    while let Some(record) = next_call(reader).await? {
        match record.answer() {
            _ if record.stance != StoredStance::Asked => {}
            _ if record.is_watched() && approves(gates, &record)? => {}
            _ if record.is_watched() => questions.watched.push(record),
            None | Some(Answer::No) => questions.not_approved.push(record),
            Some(Answer::Yes) if gates.lacks_policy_of(&record) => questions.without_policy += 1,
            Some(Answer::Yes) if approves(gates, &record)? => {}
            Some(Answer::Yes) => questions.approved.push(record),
        }
    }
    Ok(questions)
}

/// Equal for the records of one call. Calls that differ only in a secret look alike once it is masked.
fn identity(record: &Record) -> String {
    if record.masked {
        record.review.decision.call_digest.clone()
    } else {
        parsed_request(record)["tool_call"].to_string()
    }
}

/// Whether the rules alone approve the call.
fn approves(gates: &mut Gates, record: &Record) -> Result<bool> {
    let review = deciding::by_rules(&gates.of(record)?.gate, request_of(record));
    Ok(review.decision.is_approved())
}

/// The calls, by the rules that spell them out. A masked call is not known well enough to have any.
fn candidates(
    gates: &mut Gates,
    records: Vec<Record>,
) -> Result<BTreeMap<Option<Rules>, Vec<Record>>> {
    let mut grouped = BTreeMap::<_, Vec<_>>::new();
    for record in records {
        let rules = Rules::spelling_out(&gates.of(&record)?.gate, &parsed_request(&record));
        grouped.entry(rules.filter(|_| !record.masked)).or_default().push(record);
    }
    Ok(grouped)
}

/// The least of `rules` under which the gate approves all of `approved`.
fn narrowest(gates: &Gates, rules: &Rules, approved: &[Record]) -> Option<Rules> {
    let take_effect = |rules: &Rules| {
        let mut trial = gates.with_policy(rules.to_toml(&reason(approved.len())));
        approved.iter().all(|record| approves(&mut trial, record).unwrap_or(false))
    };
    Some(rules.with_each_risk().find(take_effect)?.pruned(take_effect))
}

/// How many of the questions that got no yes `rules` would approve, alone or with other rules.
fn disputes(gates: &mut Gates, rules: &Rules, not_approved: &[Record]) -> Result<usize> {
    let (mut trial, mut count) = (gates.with_policy(rules.to_toml(&reason(0))), 0);
    for record in not_approved {
        // Two rules together could approve a line that neither does alone.
        let commands =
            commands_of(&gates.of(record)?.gate, &parsed_request(record)).unwrap_or_default();
        let is_touched = rules.commands().any(|command| commands.contains(command));
        if (is_touched || approves(&mut trial, record)?) && !approves(gates, record)? {
            count += 1;
        }
    }
    Ok(count)
}
