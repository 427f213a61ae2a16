//! Objections, as the checks raise them.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

use crate::code::Code;
use crate::policy::{Grant, Origin};
use crate::review::Objection;
use crate::text::{Quoted, clip, escaped, paragraph};
use crate::tier::{Tier, Weight};
use crate::wording::Language;
use crate::words::words;

/// Nobody reads more. The rest are folded into one objection.
const MOST_LISTED: usize = 24;
const LONGEST_SUBJECT: usize = 300;

words! {
    /// What JSON calls an objection's `kind`. `docs/reference/formats.md` explains each.
    Ground {
        Unavailable = "unavailable",
        Planning = "planning",
        DenyRule = "deny_rule",
        GateChange = "gate_change",
        TaskStopped = "task_stopped",
        RepeatedCall = "repeated_call",
        RepeatedFailure = "repeated_failure",
        NeverAuto = "never_auto",
        AskRule = "ask_rule",
        Secret = "secret",
        Protected = "protected",
        Loss = "loss",
        UnclearPath = "unclear_path",
        PathOutOfScope = "path_out_of_scope",
        NoProject = "no_project",
        BranchOutOfScope = "branch_out_of_scope",
        RemoteOutOfScope = "remote_out_of_scope",
        NotDelegated = "not_delegated",
        Risk = "risk",
        Note = "note",
        Doubt = "doubt",
        AfterSecret = "after_secret",
        NeedsApproval = "needs_approval",
        Branch = "branch",
        ApproveNotAllowed = "approve_not_allowed",
        More = "more",
    }
}

#[derive(Clone)]
pub struct Raised {
    pub ground: Ground,
    pub tier: Tier,
    /// The decision's code, if this objection decides. The judge's verdict has codes of its own.
    pub code: Code,
    pub subject: String,
    pub message: String,
    /// The way forward. Only the objection that decides has its remedy shown.
    pub remedy: Option<String>,
    pub origin: Option<Origin>,
    /// The grants that together lift it. With none, a yes covers only this call.
    pub grants: Vec<Grant>,
    /// Where the part stands, if the objection is to what that part does. An allow rule may lift it.
    pub part: Option<usize>,
    /// Its rule sends the question to the service's inbox.
    pub is_for_inbox: bool,
    /// An allow rule is about its part, whose arguments go past that rule's limits.
    pub is_past_limit: bool,
    /// For a ban that the user typed to the agent: what a conversation remembers of the yes that lifts it.
    pub ban: Option<String>,
}

impl Raised {
    /// What a grant can name is open at most.
    pub fn lifted_by(self, grants: Vec<Grant>) -> Self {
        let tier = if grants.is_empty() { self.tier } else { self.tier.min(Tier::Open) };
        Raised { tier, grants, ..self }
    }

    pub fn stated_at(self, origin: Option<&Origin>) -> Self {
        Raised { origin: origin.cloned(), ..self }
    }

    pub fn with_remedy(self, remedy: String) -> Self {
        Raised { remedy: Some(remedy), ..self }
    }

    pub fn weight(&self) -> Weight {
        self.tier.weight()
    }
}

impl Ground {
    pub fn raise(self, subject: impl Into<String>, message: impl Into<String>) -> Raised {
        use Ground::*;
        let (tier, code) = match self {
            Unavailable => (Tier::Forbidden, Code::ToolUnavailable),
            Planning => (Tier::Grave, Code::ToolWriteForbidden),
            DenyRule | GateChange => (Tier::Forbidden, Code::HardDeny),
            TaskStopped => (Tier::Forbidden, Code::LoopGuard),
            RepeatedCall | RepeatedFailure => (Tier::Grave, Code::LoopGuard),
            NeverAuto | AskRule | Secret | Protected | Loss => (Tier::Grave, Code::NeverAuto),
            UnclearPath | PathOutOfScope | NoProject | BranchOutOfScope | RemoteOutOfScope => {
                (Tier::Grave, Code::OutOfScope)
            }
            NotDelegated => (Tier::Grave, Code::DelegationOff),
            Risk => (Tier::Grave, Code::RiskTooHigh),
            ApproveNotAllowed => (Tier::Grave, Code::ApproveNotAllowed),
            Note | Doubt | AfterSecret | NeedsApproval | Branch | More => {
                (Tier::Judged, Code::NeverAuto)
            }
        };
        Raised {
            ground: self,
            tier,
            code,
            subject: subject.into(),
            message: message.into(),
            remedy: None,
            origin: None,
            grants: Vec::new(),
            part: None,
            is_for_inbox: false,
            is_past_limit: false,
            ban: None,
        }
    }
}

/// The tier of a call with these objections.
pub fn tier_of(all: &[Raised]) -> Tier {
    all.iter().map(|raised| raised.tier).max().unwrap_or_default()
}

/// The objections as they are shown: the weightiest first, each once, and not too many.
pub fn listed(mut all: Vec<Raised>, say: Language) -> Vec<Raised> {
    all.sort_by_key(|raised| std::cmp::Reverse(raised.weight()));
    let mut seen = BTreeSet::new();
    let is_first: Vec<_> =
        all.iter().map(|raised| seen.insert((raised.ground, raised.subject.as_str()))).collect();
    let mut all: Vec<_> = all
        .into_iter()
        .zip(is_first)
        .filter_map(|(raised, is_first)| is_first.then_some(raised))
        .collect();
    if all.len() <= MOST_LISTED {
        return all;
    }
    // A thousand paths must not crowd out the one secret, so each ground is shown before any is shown twice.
    let mut grounds = BTreeSet::new();
    let mut room = MOST_LISTED
        .saturating_sub(all.iter().map(|raised| raised.ground).collect::<BTreeSet<_>>().len());
    let mut rest = Vec::new();
    all.retain(|raised| {
        let is_shown =
            grounds.insert(raised.ground) || room.checked_sub(1).map(|left| room = left).is_some();
        rest.extend(
            (!is_shown).then(|| format!("{} {}\0", raised.ground.as_str(), raised.subject)),
        );
        is_shown
    });
    let message = say.more_objections(rest.len());
    all.push(Ground::More.raise(fingerprint(&rest.concat()), message));
    all
}

/// The sentences of the objections, for a decision's reason. Nothing that a person cannot overrule
/// needs the company of what they could.
pub fn in_words(listed: &[Raised], say: Language) -> String {
    let Some(first) = listed.first() else { return String::new() };
    let is_moot = |one: &&Raised| first.tier == Tier::Forbidden && one.tier < first.tier;
    let mut told: Vec<&Raised> = Vec::new();
    for one in listed.iter().filter(|one| !is_moot(one)) {
        let named = (one.ground == Ground::Branch).then(|| Quoted(&one.subject).to_string());
        let says_it = |earlier: &&Raised| {
            earlier.message == one.message
                || named.as_ref().is_some_and(|name| earlier.message.contains(name))
        };
        if !told.iter().any(says_it) {
            told.push(one);
        }
    }
    // What the call does comes before what is wrong with that.
    told.sort_by_key(|one| {
        !matches!(one.ground, Ground::Risk | Ground::Doubt | Ground::NeedsApproval)
    });
    // Sentences that differ only in their subject become one.
    let mut frames: Vec<(_, Vec<&str>)> = Vec::new();
    for one in told {
        let frame = one.message.split_once(&Quoted(&one.subject).to_string());
        let frame = frame.filter(|_| one.ground == Ground::PathOutOfScope).ok_or(&one.message);
        match frames.iter_mut().find(|(other, _)| *other == frame) {
            Some((_, subjects)) => subjects.push(&one.subject),
            None => frames.push((frame, vec![&one.subject])),
        }
    }
    let sentences = frames.into_iter().map(|(frame, subjects)| match frame {
        Ok((before, after)) => say.with_subjects(before, &subjects, after),
        Err(whole) => whole.clone(),
    });
    paragraph(
        sentences.collect::<Vec<_>>().iter().map(String::as_str).chain(first.remedy.as_deref()),
    )
}

fn fingerprint(text: &str) -> String {
    const_hex::encode(Sha256::digest(text).get(..12).unwrap_or_default())
}

impl From<Raised> for Objection {
    fn from(Raised { ground, subject, message, origin, .. }: Raised) -> Self {
        // Two subjects that differ only after the cut must stay apart.
        let short = clip(&subject, LONGEST_SUBJECT);
        let mark = if short == subject { String::new() } else { fingerprint(&subject) };
        Objection {
            kind: ground.as_str().into(),
            subject: escaped(&short).into_owned() + &mark,
            message,
            origin: origin.map(|origin| escaped(&origin.to_string()).into()),
            hidden_subject: None,
        }
    }
}
