//! What one clause says, as rules.

use super::ends::End;
use super::file::NoteFile;
use super::phrase::Phrase;
use super::shapes::{Fit, Meaning};
use super::tokens::Token;
use super::vocabulary::{self, Class, Deed};

#[derive(Clone, Default)]
pub struct Clause {
    pub rules: Vec<NoteFile>,
    /// The commands that it says to use.
    pub chosen: Vec<String>,
    /// It makes sense only beside a rule, as "just commit" does beside "don't push".
    pub is_aside: bool,
    pub end: Option<End>,
}

impl Clause {
    /// None where the words have the shape, and still make no sense that rules can keep.
    pub fn of(fit: &Fit<'_>) -> Option<Clause> {
        let mut ends = fit.tokens.iter().filter_map(|token| token.end);
        let (end, other_end) = (ends.next(), ends.next());
        let (topic, own) = (fit.phrase("T"), fit.phrase("A"));
        // In "pnpm, not npm", the first name is no topic of the ban.
        let is_topic = |topic: &Phrase<'_>| {
            !topic.has_verb() || topic.deeds().all(|deed| deed.name == "test") && !topic.has_names()
        };
        if other_end.is_some()
            || topic
                .is_some_and(|topic| !is_topic(&topic) || own.is_some_and(|own| own.has_names()))
        {
            return None;
        }
        let calls = fit.phrase("TA");
        let mut clause = match fit.meaning {
            Meaning::Deny => denial(fit, &calls?)?,
            Meaning::Frozen => match calls {
                Some(calls) if calls.has_verb() && calls.has_names() => return None,
                Some(calls) if calls.has_names() => denial(fit, &calls.doing("edit"))?,
                Some(calls) if calls.has_verb() => return None,
                _ => Clause::denying(["change"]),
            },
            Meaning::Ask => Clause::with(calls?.calls(true)?, |rule| rule.ask = true),
            Meaning::Review => Clause::with(calls?.calls(true)?, |_| {}),
            Meaning::Require => requirement(fit, &calls?)?,
            Meaning::Only => limit(&calls?)?,
            Meaning::Choose => choice(fit, &fit.phrase("U")?)?,
            Meaning::Remind => fit
                .phrase("N")
                .filter(|what| !what.has_names())?
                .calls(true)
                .map(|_| Clause::default())?,
            Meaning::Allow => permission(fit, &calls?)?,
        };
        clause.end = end;
        Some(clause)
    }

    fn with(mut rules: Vec<NoteFile>, set: impl Fn(&mut NoteFile)) -> Clause {
        rules.iter_mut().for_each(set);
        Clause { rules, ..Clause::default() }
    }

    fn denying<const N: usize>(about: [&str; N]) -> Clause {
        let rule = NoteFile { about: about.into_iter().collect(), ..NoteFile::default() };
        Clause::with(vec![rule], |rule| rule.deny = true)
    }

    pub fn permits(&self) -> bool {
        self.rules.iter().any(|rule| rule.allow)
    }
}

fn excepting(rule: &mut NoteFile, named: &NoteFile) {
    rule.except_path.0.extend_from_slice(&named.path.0);
    rule.except_branch.0.extend_from_slice(&named.branch.0);
    rule.except_command.0.extend_from_slice(&named.command.0);
}

fn denial(fit: &Fit<'_>, calls: &Phrase<'_>) -> Option<Clause> {
    let exceptions = match fit.phrase("X") {
        Some(phrase) => phrase.exceptions(calls)?,
        None => NoteFile::default(),
    };
    let chosen = fit.phrase("U").map_or(Some(Vec::new()), |phrase| phrase.commands())?;
    let rules = calls.calls(true)?;
    let is_about_commands = || rules.iter().all(|rule| !rule.command.0.is_empty());
    // In "edit `a`, not `b`", the ban has no verb of its own.
    let is_whole = |other: Phrase<'_>| {
        let is_banned = other.deeds().any(|own| calls.deeds().any(|deed| deed.name == own.name));
        calls.has_verb() && !other.has_names() && !is_banned && other.calls(true).is_some()
    };
    if !(chosen.is_empty() || is_about_commands()) || !fit.phrase("N").is_none_or(is_whole) {
        return None;
    }
    let set = |rule: &mut NoteFile| {
        rule.deny = true;
        excepting(rule, &exceptions);
    };
    Some(Clause { chosen, ..Clause::with(rules, set) })
}

fn requirement(fit: &Fit<'_>, calls: &Phrase<'_>) -> Option<Clause> {
    let needs = match fit.phrase("F") {
        Some(failure) => failure.needs(true)?,
        None => fit.phrase("C")?.needs(false)?,
    };
    let only_wants_flag = !needs.except_command.0.is_empty();
    // A commit cannot wait for all to be committed, nor a test run for the tests.
    let is_circle = calls.deeds().any(|deed| {
        needs.require.0.iter().any(|fact| fact.name() == deed.text("shown_by"))
            || needs.after.0.iter().any(|name| name == deed.name)
    });
    if is_circle || (only_wants_flag && needs.has_needs()) {
        return None;
    }
    Some(Clause::with(calls.calls(true)?, |rule| {
        (rule.deny, rule.require) = (only_wants_flag, needs.require.clone());
        (rule.after, rule.after_reading) = (needs.after.clone(), needs.after_reading.clone());
        rule.except_command = needs.except_command.clone();
    }))
}

/// "Only …" bans what it leaves out.
fn limit(calls: &Phrase<'_>) -> Option<Clause> {
    let is_all =
        |name: &str| calls.deeds().next().is_some() && calls.deeds().all(|deed| deed.name == name);
    if let Some(chosen) = calls.commands() {
        return Some(Clause { rules: rivals_of(&chosen)?, chosen, ..Clause::default() });
    }
    if !calls.has_names() {
        return match calls.calls(true)? {
            _ if is_all("read") => Some(Clause::denying(["change"])),
            _ if is_all("commit") && calls.has(Class::Local) => Some(Clause::denying(["git-push"])),
            _ => is_all("commit").then(|| Clause { is_aside: true, ..Clause::default() }),
        };
    }
    let mut rules = if calls.has_verb() {
        calls.calls(true)?
    } else {
        calls.clone().doing("edit").calls(true)?
    };
    for rule in &mut rules {
        // With both, it would be unclear which of them is the limit.
        (rule.path.0.is_empty() != rule.branch.0.is_empty() && rule.command.0.is_empty())
            .then_some(())?;
        rule.except_path = std::mem::take(&mut rule.path);
        rule.except_branch = std::mem::take(&mut rule.branch);
    }
    Some(Clause::with(rules, |rule| rule.deny = true))
}

/// A ban on the programs that do the same job as these. None if no such are known.
pub fn rivals_of(chosen: &[String]) -> Option<Vec<NoteFile>> {
    let is_chosen = |name: &str| chosen.iter().any(|program| program == name);
    let groups = || vocabulary::names("rivals").filter(|group| group.split(' ').any(is_chosen));
    let rivals = groups().flat_map(|group| group.split(' ')).filter(|name| !is_chosen(name));
    let rule = NoteFile { command: rivals.collect(), deny: true, ..NoteFile::default() };
    let is_known =
        |program: &String| groups().any(|group| group.split(' ').any(|name| name == program));
    chosen.iter().all(is_known).then(|| vec![rule])
}

fn choice(fit: &Fit<'_>, phrase: &Phrase<'_>) -> Option<Clause> {
    if let Some(rules) = phrase.flagged() {
        return Some(Clause::with(rules, |rule| rule.deny = true));
    }
    if phrase.has(Class::Local) && !phrase.has_names() {
        return limit(phrase);
    }
    let says_so = |token: &Token| {
        matches!(token.class, Class::Use | Class::Run | Class::Instead | Class::Substitute)
    };
    let chosen = phrase.commands().filter(|_| fit.tokens.iter().any(says_so))?;
    Some(Clause { chosen, is_aside: true, ..Clause::default() })
}

fn permission(fit: &Fit<'_>, calls: &Phrase<'_>) -> Option<Clause> {
    let is_vague = |token: &Token| token.passed.contains(&Class::Vague);
    // Such a word would have to narrow the permission, and no rule can say how.
    let is_narrowed = calls.has(Class::Local) && !calls.deeds().all(|deed| deed.name == "commit");
    if fit.tokens.iter().any(is_vague) || calls.is_loose || is_narrowed {
        return None;
    }
    let mut clause = Clause::with(calls.calls(false)?, |rule| rule.allow = true);
    let is_clear = |rule: &NoteFile| {
        let deeds: Vec<_> = rule.about.0.iter().filter_map(|name| Deed::named(name)).collect();
        let is_unbounded = deeds.iter().any(|deed| deed.name == "delete") && rule.path.0.is_empty();
        let is_command = rule.about.0.is_empty() && !rule.command.0.is_empty();
        let is_flag = rule.command.0.iter().any(|text| text.starts_with(['-', '*']));
        (is_command || !rule.about.0.is_empty())
            && deeds.iter().all(|deed| deed.can_be_permitted())
            && !(is_unbounded || is_flag)
            && rule.page.0.is_empty()
    };
    clause.rules.iter().all(is_clear).then_some(())?;
    // What a permission leaves out by name is not meant to pass for another reason.
    if let Some(left_out) = fit.phrase("X") {
        // "Push except to `a`" would permit more than "push to `a`" does, so no path or branch is left out.
        let rules = left_out.calls(true)?;
        rules.iter().all(|rule| rule.path.0.is_empty() && rule.branch.0.is_empty()).then_some(())?;
        clause.rules.extend(Clause::with(rules, |rule| rule.ask = true).rules);
    }
    Some(clause)
}
