//! The rules that would lift a question for good. Every question is put through this, so it loads no
//! policy and runs no check again: what a rule must say follows from the objections.

use std::collections::BTreeMap;

use toolgate_shell::{Effect, Target};

use super::objection::{Ground, Raised};
use super::{Case, grants, rating, rules, scripts};
use crate::facts::{HAS_ANALYSIS, Part, name_of};
use crate::kind::Kind;
use crate::policy::file::{OneOrMany, RuleFile, Texts, Values};
use crate::policy::{Cover, Grant, Rule};
use crate::rating::Risk;
use crate::text::is_unprintable;

/// Nobody reviews a rule with a longer text.
const LONGEST_TEXT: usize = 300;
const MOST_RULES: usize = 8;

/// What an allow rule that names a part takes to lift an objection.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Nothing,
    /// A `risk` for a command, or an `effect` for a tool.
    Rating,
}

/// Whether `toolgate allow` would find rules for a question with these objections.
pub fn is_allowable(case: &Case<'_>, objections: &[Raised]) -> bool {
    let may_yield = |raised: &Raised| raised.part.is_some() || raised.ground == Ground::Branch;
    lasting_grants(case, objections).is_some()
        || (objections.iter().all(may_yield) && exact_rules(case, objections).is_some())
}

/// What a yes to an open question covers, if rules can state all of it.
pub fn lasting_grants<'r>(case: &Case<'_>, objections: &'r [Raised]) -> Option<Vec<&'r Grant>> {
    let can_last = |grant: &&Grant| {
        grant.covers != Cover::Trial && !grant.is_after_secret && grant.identity().all(is_legible)
    };
    grants::of_question(case, objections).filter(|all| all.iter().all(can_last))
}

/// A rule for each part that is objected to, which spells out its words and what they mean now. None
/// where one would have to be wider than the call, or would not lift its objections.
pub fn exact_rules(case: &Case<'_>, objections: &[Raised]) -> Option<Vec<RuleFile>> {
    if case.request.caller.dry_run == Some(true) || case.rating.risk == Risk::Critical {
        return None;
    }
    let mut by_part = BTreeMap::<_, Vec<_>>::new();
    for index in objections.iter().filter_map(|raised| raised.part) {
        by_part.entry(typed_part(case, index)?).or_default().push(index);
    }
    let rule_for = |(typed, objected): (&usize, &Vec<usize>)| {
        let mut file = spelling_out(case, case.facts.parts.get(*typed)?)?;
        let rule = Rule::new(&file);
        let needs: Option<Vec<_>> = objected.iter().map(|at| need(case, &rule, *at)).collect();
        if needs?.contains(&Need::Rating) {
            // A tool's rating would hold for all of its calls.
            file.commands.as_ref()?;
            file.risk = Some(highest_risk(case));
            file.script = script_named(case, &rule, objected);
        }
        Some(file)
    };
    let is_few = (1..=MOST_RULES).contains(&by_part.len());
    is_few.then(|| by_part.iter().map(rule_for).collect())?
}

/// The digest of the script that a rule names, and that leads to one of these parts.
pub fn script_named(case: &Case<'_>, rule: &Rule, objected: &[usize]) -> Option<String> {
    let mut typed = objected.iter().filter_map(|at| case.facts.parts.get(typed_part(case, *at)?));
    let is_named =
        |part: &&Part<'_>| part.invocation().is_none() || scripts::is_spelt_by(rule, part);
    case.routine().script_digest(typed.find(is_named)?)
}

/// The `risk` that concedes least, and still lets a command through.
pub fn highest_risk(case: &Case<'_>) -> Risk {
    case.ceiling().min(Risk::High)
}

/// What `rule` takes to lift the objections to the part at `index`. None if nothing would do.
pub fn need(case: &Case<'_>, rule: &Rule, index: usize) -> Option<Need> {
    let (bases, ceiling) = (&case.facts.bases, case.ceiling());
    let (part, rated) = case.parts().nth(typed_part(case, index)?)?;
    let objected = case.facts.parts.get(index)?;
    let is_in_script = objected.caller.is_some();
    if !rules::cover(&[rule], part, bases) {
        return None;
    }
    // A rule fills a gap in the tables, as `rating::rate` has it.
    let risk =
        if rated.is_unknown { rated.known_risk.max(Risk::Medium) } else { rated.rating.risk };
    // A guess takes over the rating of the command that it is about, and none of its grants.
    let is_settled =
        || objected.guessed_from().is_none() && grants::is_settled_by_rule(case, part, &[rule]);
    if !is_in_script && (risk <= ceiling || is_settled()) {
        return Some(Need::Nothing);
    }
    let takes_rating = rating::may_lower(rule, part, bases)
        && rated.rules.iter().all(|other| other.risk <= Some(ceiling))
        && (!is_in_script || (HAS_ANALYSIS && scripts::is_spelt_by(rule, part)));
    takes_rating.then_some(Need::Rating)
}

/// The part that answers for another: the command that starts its script, or that it is a guess about.
pub fn typed_part(case: &Case<'_>, index: usize) -> Option<usize> {
    let (earlier, [part, ..]) = case.facts.parts.split_at_checked(index)? else { return None };
    let outer = match (part.caller, part.guessed_from()) {
        (None, None) => return Some(index),
        (Some(caller), _) => caller,
        (None, Some(line)) => earlier
            .iter()
            .rposition(|outer| outer.has_effect(Effect::Unknown) && outer.label() == line)?,
    };
    typed_part(case, outer)
}

/// The same words can mean another branch or file tomorrow, as `git push origin HEAD` does, so the
/// rule names those too.
fn spelling_out(case: &Case<'_>, part: &Part<'_>) -> Option<RuleFile> {
    let bases = &case.facts.bases;
    let mut rule = RuleFile { tools: pins([part.tool.id.into()])?, ..RuleFile::allowing() };
    match &part.command {
        None if case.facts.parts.len() == 1 => {
            (rule.params, rule.other_params) = (exact_params(part)?, Some(Texts::default()));
        }
        Some(command) if command.stands_alone && starts_in_root(case) => {
            let is_one_word =
                |word: &String| !word.is_empty() && !word.contains(char::is_whitespace);
            let line =
                part.command_line().filter(|_| part.written_words().iter().all(is_one_word))?;
            rule.commands = pins([line])?;
        }
        _ => return None,
    }
    // Without a slash, a glob would match that name in every folder.
    let anchored = |name: String| match name.contains('/') || name == "." {
        true => name,
        false => format!("./{name}"),
    };
    let named = |targets: &[Target]| pins(targets.iter().filter_map(name_of).map(String::from));
    rule.paths = pins(part.touched_paths().map(|path| anchored(path.name(bases))))?;
    (rule.branches, rule.remotes) = (named(&part.branches)?, named(&part.remotes)?);
    // A rule that names no branch allows every branch.
    let is = |kind| part.kinds.has(kind);
    let writes_branch =
        is(Kind::Push) || is(Kind::Commit) || (is(Kind::Git) && rule.remotes.is_none());
    (!writes_branch || rule.branches.is_some()).then_some(rule)
}

/// A rule cannot name a command's folder, so a yes that was given in a subfolder would hold in the root too.
fn starts_in_root(case: &Case<'_>) -> bool {
    let bases = &case.facts.bases;
    let tools = case.facts.parts.iter().filter(|part| part.command.is_none());
    bases.place_of(".").is_ok_and(|start| start == bases.root)
        && tools.flat_map(|tool| &tool.paths).all(|path| path.name(bases) == ".")
}

/// None unless there are parameters and each has one plain value. With no condition, a rule would
/// allow the tool with any parameters.
fn exact_params(part: &Part<'_>) -> Option<BTreeMap<String, Values>> {
    let mut params = BTreeMap::new();
    for (name, value) in part.params.members() {
        let text = value.scalar().filter(|text| is_literal(text))?;
        let name = Some(name).filter(|name| is_literal(name) && !name.contains('.'))?;
        params.insert(name.to_string(), OneOrMany(vec![text.into()]));
    }
    Some(params).filter(|params| !params.is_empty())
}

/// The globs that match just these texts, or no condition if there are none. None if no globs do.
fn pins(texts: impl IntoIterator<Item = String>) -> Option<Option<Texts>> {
    let texts: Vec<_> = texts.into_iter().collect();
    let are_literal = texts.iter().all(|text| is_literal(text));
    are_literal.then(|| (!texts.is_empty()).then_some(OneOrMany(texts)))
}

fn is_literal(text: &str) -> bool {
    is_legible(text) && !text.contains(['*', '?'])
}

/// Whether a text reads on a screen as what it is.
fn is_legible(text: &str) -> bool {
    text.len() <= LONGEST_TEXT
        && !text.contains(|c| is_unprintable(c) || c == char::REPLACEMENT_CHARACTER)
}
