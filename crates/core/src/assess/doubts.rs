//! What the gate could not check.

use std::fmt;

use toolgate_shell::{Effect, Target};

use super::objection::{Ground, Raised};
use super::scope::{self, Refs};
use super::{Case, describe, grants, guarded};
use crate::matching::is_plain_url;
use crate::text::{Quoted, quoted_list};

pub enum Doubt {
    /// With the names that the scope allows, if it lists them.
    Ref(Refs, Option<String>),
    UnnamedFiles,
    Host(String),
    /// With the part that sends text out.
    AfterSecret {
        label: String,
        objection: Box<Raised>,
    },
    Command {
        label: String,
        /// What keeps the gate from following it. None if its tables only lack a word.
        obstacle: Option<String>,
        objection: Box<Raised>,
    },
}

pub fn of(case: &Case<'_>) -> Vec<Doubt> {
    let rules = &case.policy.rules;
    let mut doubts = Vec::new();
    for (refs, is_guarded) in
        [(Refs::Branches, rules.guards_branches), (Refs::Remotes, rules.guards_remotes)]
    {
        if refs.used(case).any(|target| !matches!(target, Target::Named(_))) {
            let allowed = refs.lists(case).last().map(|(list, _)| quoted_list(list));
            doubts.extend((is_guarded || allowed.is_some()).then_some(Doubt::Ref(refs, allowed)));
        }
    }
    for (part, rated) in case.parts() {
        if part.has_unnamed_files && scope::limits_paths(case) {
            doubts.push(Doubt::UnnamedFiles);
        }
        if case.request.evidence.secret_shown == Some(true)
            && guarded::sends_text_out(part)
            && !grants::browses_here(case, part)
        {
            let message = case.language.sends_after_secret(describe::name(case, part));
            let raised = Ground::AfterSecret.raise(part.label(), message);
            let objection = raised.lifted_by(grants::after_secret(case, part)).into();
            doubts.push(Doubt::AfterSecret { label: part.label().into(), objection });
        }
        let unread_urls = part.urls.iter().filter(|url| rules.guards_urls && !is_plain_url(url));
        doubts.extend(unread_urls.cloned().map(Doubt::Host));
        if rated.is_unknown || (part.has_effect(Effect::Opaque) && !rated.is_vouched_for) {
            let objection = describe::objection(case, part, Ground::Doubt).into();
            doubts.push(Doubt::Command {
                label: part.label().into(),
                obstacle: part.doubt().filter(|_| part.has_effect(Effect::Opaque)),
                objection,
            });
        }
    }
    doubts
}

impl Doubt {
    pub fn raise(&self, case: &Case<'_>) -> Raised {
        let (say, raise) =
            (case.language, |subject, message| Ground::Doubt.raise(subject, message));
        match self {
            Doubt::Ref(refs, _) => raise(refs.noun(), say.unclear_ref(refs.noun_in(say))),
            Doubt::UnnamedFiles => raise("files", say.takes_unnamed_files()),
            Doubt::Host(url) => raise(url, say.unclear_host(Quoted(url))),
            Doubt::AfterSecret { objection, .. } | Doubt::Command { objection, .. } => {
                objection.as_ref().clone()
            }
        }
    }
}

/// The clause that the judge is shown.
impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Doubt::Ref(refs, allowed) => {
                write!(f, "the {} that the call acts on is not known", refs.noun())?;
                allowed.iter().try_for_each(|allowed| write!(f, " (allowed: {allowed})"))
            }
            Doubt::UnnamedFiles => f.write_str(
                "the call may take in files that it does not name, and only some paths are allowed",
            ),
            Doubt::Host(url) => write!(f, "the host of {} cannot be read for sure", Quoted(url)),
            Doubt::AfterSecret { label, .. } => {
                write!(
                    f,
                    "the agent has seen a secret, and {} must carry nothing like one out",
                    Quoted(label)
                )
            }
            Doubt::Command { label, obstacle: Some(obstacle), .. } => {
                write!(f, "{}: {obstacle}", Quoted(label))
            }
            // A model takes "not known" for "does not exist", or for a ban.
            Doubt::Command { label, obstacle: None, .. } => {
                write!(f, "{} is left to you: judge it by what it does", Quoted(label))
            }
        }
    }
}
