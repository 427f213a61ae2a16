//! Allow rules from people's answers. The gate drafts them, and this counts the answers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result};
use toolgate_core::draft::{Draft, DraftedRule, Plan, Rules, Wish};
use toolgate_store::approvals::Answer;
use toolgate_store::questions::Alike;
use toolgate_store::reader::Reader;
use toolgate_store::record::{Detail, Record};

use super::gates::Gates;
use super::{request_of, root_of};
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
    let (mut by_rules, mut by_call) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
    for asked in approved {
        // A masked call is not known well enough to have a rule.
        match draft(&mut gates, &asked.record)?.map(|draft| draft.plan) {
            Some(Plan::Works(rules)) if !asked.record.masked => {
                by_rules.entry(rules.each.clone()).or_insert((rules, Vec::new())).1.push(asked);
            }
            _ => {
                let digest = asked.record.review.decision.call_digest.clone();
                by_call.entry(digest).or_default().push(asked);
            }
        }
    }
    let mut often: Vec<_> =
        by_rules.into_values().filter(|(_, calls)| total(calls) >= least).collect();
    often.sort_by_key(|(_, calls)| Reverse(total(calls)));

    let mut suggestions =
        Suggestions { without_policy, watched: by_frequency(watched), ..Suggestions::default() };
    for (rules, calls) in often {
        let reason = format!("People approved this {} times.", total(&calls));
        match disputes(&reader, &mut gates, &rules.each, &not_approved).await? {
            0 => suggestions.rules.push(Rules { reason, ..rules }.toml()),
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
    Ok(gates.of(record)?.gate.review_by_rules(request_of(record)).decision.is_approved())
}

/// None for a call that the gate cannot read.
fn draft(gates: &mut Gates, record: &Record) -> Result<Option<Draft>> {
    Ok(gates.of(record)?.gate.draft(&Wish::Answer, request_of(record)).ok())
}

/// How many of the questions that got no yes a rule bears on. It may lift one only with other rules.
async fn disputes(
    reader: &Reader,
    gates: &mut Gates,
    rules: &[DraftedRule],
    not_approved: &[Alike],
) -> Result<usize> {
    let is_near = |alike: &&Alike| {
        alike.words.as_ref().is_none_or(|call| rules.iter().any(|rule| may_bear_on(rule, call)))
    };
    let mut count = 0;
    for alike in not_approved.iter().filter(is_near) {
        let Some(call) = draft(gates, &record_of(reader, alike).await?)? else { continue };
        let bears_on = |rule: &DraftedRule| rule.marks.iter().all(|mark| call.marks.contains(mark));
        if !matches!(call.plan, Plan::Needless) && rules.iter().any(bears_on) {
            count += alike.count;
        }
    }
    Ok(count)
}

/// Spares most records from being read. `call` holds a call's words, in lower case and unquoted. A
/// path can be spelt in several ways, so only the end of each word is looked for, and JSON's escapes
/// or a computed value are not looked for at all.
fn may_bear_on(rule: &DraftedRule, call: &str) -> bool {
    let occurs = |word: &str| {
        let end = word.rsplit(|c: char| !c.is_alphanumeric()).find(|piece| !piece.is_empty());
        end.is_none_or(|end| call.contains(&end.to_lowercase()))
    };
    let plain = rule.marks.iter().filter(|mark| !mark.contains(['{', '$']));
    plain.flat_map(|mark| mark.split(' ')).all(occurs)
}
