//! Allow rules from people's answers. Whether a rule works is left to the gate.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result};
use toolgate_store::approvals::Answer;
use toolgate_store::questions::Alike;
use toolgate_store::reader::Reader;
use toolgate_store::record::{Detail, Record};

use super::gates::Gates;
use super::rule::{Rules, commands_of};
use super::{parsed_request, request_of, root_of};
use crate::flags::Flags;

/// Different lines can need the same rule, which only the gate can tell. It is shown this many of the
/// latest calls, and of the earlier ones those that recur.
const LATEST_CALLS: usize = 300;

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

/// Questions that are alike, and the record of the latest.
struct Asked {
    record: Record,
    count: usize,
}

#[derive(Default)]
struct Questions {
    /// Those that today's policy would still ask.
    approved: Vec<Asked>,
    /// An agent tells its hooks nothing of a no, so a question without an answer counts as one.
    not_approved: Vec<Alike>,
    /// Nobody was asked these, so they count neither for a rule nor against one.
    watched: Vec<Asked>,
    without_policy: usize,
}

/// `least` is how often people must have approved a call.
pub async fn suggest(reader: Reader, flags: &Flags, least: usize) -> Result<Suggestions> {
    let mut gates = Gates::new(&reader, flags).await?;
    let Questions { approved, not_approved, watched, without_policy } =
        questions(&reader, &mut gates, least).await?;
    let (mut by_rules, mut by_call) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    for (candidate, calls) in candidates(&mut gates, approved, least)? {
        match candidate.and_then(|rules| narrowest(&gates, &rules, &calls)) {
            Some(rules) => by_rules.entry(rules).or_default().extend(calls),
            None => {
                for asked in calls {
                    let digest = asked.record.review.decision.call_digest.clone();
                    by_call.entry(digest).or_default().push(asked);
                }
            }
        }
    }
    let mut often: Vec<_> =
        by_rules.into_iter().filter(|(_, calls)| total(calls) >= least).collect();
    often.sort_by_key(|(_, calls)| Reverse(total(calls)));

    let mut suggestions =
        Suggestions { without_policy, watched: by_frequency(watched), ..Suggestions::default() };
    for (rules, calls) in often {
        match disputes(&reader, &mut gates, &rules, &not_approved).await? {
            0 => suggestions.rules.push(rules.to_toml(&reason(total(&calls)))),
            count => suggestions.left_out.extend(LeftOut::new(calls, count)),
        }
    }
    for (digest, calls) in by_call.into_iter().filter(|(_, calls)| total(calls) >= least) {
        let disputed = not_approved.iter().filter(|other| other.call_digest == digest);
        suggestions.left_out.extend(LeftOut::new(calls, disputed.map(|other| other.count).sum()));
    }
    Ok(suggestions)
}

fn total(calls: &[Asked]) -> usize {
    calls.iter().map(|asked| asked.count).sum()
}

fn reason(approvals: usize) -> String {
    format!("People approved this {approvals} times.")
}

fn by_frequency(watched: Vec<Asked>) -> Vec<(Record, usize)> {
    let mut calls = BTreeMap::new();
    for Asked { record, count } in watched {
        let call = (root_of(&record), record.tool.clone(), record.summary.clone());
        calls.entry(call).or_insert((record, 0)).1 += count;
    }
    let mut calls: Vec<_> = calls.into_values().collect();
    calls.sort_by_key(|(_, count)| Reverse(*count));
    calls
}

impl LeftOut {
    fn new(approved: Vec<Asked>, disputes: usize) -> Option<LeftOut> {
        let approvals = total(&approved);
        Some(LeftOut { approvals, example: approved.into_iter().next()?.record, disputes })
    }
}

async fn questions(reader: &Reader, gates: &mut Gates, least: usize) -> Result<Questions> {
    let all = reader.store.questions(&reader.tenant, &reader.filter).await?;
    let (wanted, mut not_approved): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|alike| alike.is_watched || alike.answer == Some(Answer::Yes));
    for words in not_approved.iter_mut().filter_map(|alike| alike.words.as_mut()) {
        words.retain(|c| !matches!(c, '"' | '\'' | '\\'));
    }
    let mut totals = HashMap::<_, usize>::new();
    wanted.iter().for_each(|alike| *totals.entry(&alike.call_digest).or_default() += alike.count);

    let mut questions = Questions { not_approved, ..Questions::default() };
    for (age, alike) in wanted.iter().enumerate() {
        if age >= LATEST_CALLS && totals[&alike.call_digest] < least {
            continue;
        }
        let asked = Asked { record: record_of(reader, alike).await?, count: alike.count };
        if !alike.is_watched && gates.lacks_policy_of(&asked.record) {
            questions.without_policy += asked.count;
        } else if !approves(gates, &asked.record)? {
            if alike.is_watched { &mut questions.watched } else { &mut questions.approved }
                .push(asked);
        }
    }
    Ok(questions)
}

async fn record_of(reader: &Reader, alike: &Alike) -> Result<Record> {
    let record = reader.store.record(&reader.tenant, &alike.id, Detail::Whole).await?;
    record.context("a record was deleted meanwhile: run this again")
}

/// Whether the rules alone approve the call.
fn approves(gates: &mut Gates, record: &Record) -> Result<bool> {
    let review = gates.of(record)?.gate.review_by_rules(request_of(record));
    Ok(review.decision.is_approved())
}

/// The calls, by the rules that spell them out. A masked call is not known well enough to have any.
/// Rules are left out if too few approvals share any of them.
fn candidates(
    gates: &mut Gates,
    approved: Vec<Asked>,
    least: usize,
) -> Result<BTreeMap<Option<Rules>, Vec<Asked>>> {
    let (mut grouped, mut support) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, usize>::new());
    for asked in approved {
        let record = &asked.record;
        let rules = Rules::spelling_out(&gates.of(record)?.gate, &parsed_request(record));
        let rules = rules.filter(|_| !record.masked);
        for rule in rules.iter().flat_map(Rules::each) {
            *support.entry(rule.clone()).or_default() += asked.count;
        }
        grouped.entry(rules).or_default().push(asked);
    }
    let has_support = |rules: &Rules| rules.each().any(|rule| support[rule] >= least);
    grouped.retain(|rules, _| rules.as_ref().is_none_or(has_support));
    Ok(grouped)
}

/// The least of `rules` under which the gate approves all of `approved`.
fn narrowest(gates: &Gates, rules: &Rules, approved: &[Asked]) -> Option<Rules> {
    let take_effect = |rules: &Rules| {
        let mut trial = gates.with_policy(rules.to_toml(&reason(total(approved))));
        approved.iter().all(|asked| approves(&mut trial, &asked.record).unwrap_or(false))
    };
    Some(rules.with_each_risk().find(take_effect)?.pruned(take_effect))
}

/// How many of the questions that got no yes `rules` would approve, alone or with other rules.
async fn disputes(
    reader: &Reader,
    gates: &mut Gates,
    rules: &Rules,
    not_approved: &[Alike],
) -> Result<usize> {
    let (mut trial, mut count) = (gates.with_policy(rules.to_toml(&reason(0))), 0);
    let is_near =
        |alike: &&Alike| alike.words.as_ref().is_none_or(|words| rules.may_concern(words));
    for alike in not_approved.iter().filter(is_near) {
        let record = &record_of(reader, alike).await?;
        // Two rules together could approve a line that neither does alone.
        let commands =
            commands_of(&gates.of(record)?.gate, &parsed_request(record)).unwrap_or_default();
        let is_touched = rules.commands().any(|command| commands.contains(command));
        if (is_touched || approves(&mut trial, record)?) && !approves(gates, record)? {
            count += alike.count;
        }
    }
    Ok(count)
}
