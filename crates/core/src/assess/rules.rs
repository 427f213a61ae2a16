//! Whether a rule applies to a part of a call.
//!
//! An ask or deny rule matches if any value may meet it. An allow rule covers a part only where it
//! surely does: every value must match, in exact letter case.

use std::cell::LazyCell;

use toolgate_shell::{Effect, Target};

use super::routine::Routine;
use super::{arguments, conditions};
use crate::facts::{Bases, HAS_ANALYSIS, Part, PathFact, name_of};
use crate::kind::Kind;
use crate::matching::values::{may_match_value, scan_value};
use crate::matching::{CommandGlob, Glob, PathGlob, PathView, UrlGlob, has_wildcard, host_of};
use crate::place::{climbs, is_anchored};
use crate::policy::file::Action;
use crate::policy::{ParamGlobs, Policy, Rule};
use crate::tier::Tier;

/// A few rules, among which are all that can apply to this part.
pub fn candidates<'p>(policy: &'p Policy, routine: Routine<'_>, part: &Part<'_>) -> Vec<&'p Rule> {
    let bases = &routine.facts.bases;
    let mut found = policy.rules.candidates(|scan| {
        part.all_names().for_each(&mut *scan);
        part.possible_lines(bases).iter().chain(part.sure_lines(bases)).for_each(|line| scan(line));
        part.paths
            .iter()
            .flat_map(|path| path.views(bases))
            .for_each(|view| scan(view.place.as_str()));
        part.branches.iter().chain(&part.remotes).filter_map(name_of).for_each(&mut *scan);
        part.checked_out.iter().for_each(|branch| scan(branch));
        part.urls.iter().for_each(|url| scan(&host_of(url)));
        for (_, value) in
            part.params.members().iter().filter(|(key, _)| policy.rules.look_into(key))
        {
            value.scalars().iter().for_each(|text| scan_value(text, scan));
        }
    });
    found.retain(|rule| rule.require.is_empty() || is_in_force(rule, routine, part));
    // A rule for a script's text ends when that changes.
    let digest = LazyCell::new(|| routine.script_digest(part));
    found.retain(|rule| rule.script.is_none() || rule.script == *digest);
    found
}

/// A condition can be dear to find out, so that is done only for a rule that applies.
fn is_in_force(rule: &Rule, routine: Routine<'_>, part: &Part<'_>) -> bool {
    let (bases, are_met) =
        (&routine.facts.bases, || conditions::unmet(routine, part, &rule.require).is_none());
    match rule.action {
        Action::Allow => is_about(rule, part, bases) && are_met(),
        Action::Ask | Action::Deny => matches(rule, part, bases) && !are_met(),
    }
}

/// For an ask or deny rule.
pub fn matches(rule: &Rule, part: &Part<'_>, bases: &Bases) -> bool {
    let any_name = |globs: &[Glob]| part.all_names().any(|name| any_matches(globs, name));
    let any_target = |globs: &Option<Vec<Glob>>, targets: &[Target]| {
        globs.as_ref().is_none_or(|globs| {
            targets.iter().filter_map(name_of).any(|name| any_matches(globs, name))
        })
    };
    // A bare `git push` most likely writes the branch of the same name.
    let is_on_named_branch = || {
        let mut globs = rule.branches.iter();
        globs.any(|globs| part.checked_out.iter().any(|name| any_matches(globs, name)))
    };
    let any_command = |globs: &[CommandGlob]| {
        part.possible_lines(bases).iter().any(|line| globs.iter().any(|glob| glob.may_match(line)))
    };
    let any_path = |globs: &[PathGlob]| {
        let mut views = part.paths.iter().flat_map(|path| path.views(bases));
        views.any(|view| globs.iter().any(|glob| glob.may_match(view)))
    };
    let any_url = |globs: &[UrlGlob]| {
        part.urls.iter().any(|url| globs.iter().any(|glob| glob.may_match(url)))
    };
    let any_value = |ParamGlobs { key, values, commands, false_test }: &ParamGlobs| {
        if false_test.is_some() {
            return rule.tools.is_some() || arguments::is_given(part.params, key);
        }
        let mut as_paths =
            part.paths_from(key).flat_map(|path| path.views(bases)).flat_map(PathView::spellings);
        arguments::texts_at(part.params, key).iter().any(|value| may_match_value(values, value))
            || as_paths.any(|spelling| any_matches(values, spelling))
            || (part.is_command_from(key) && any_command(commands))
    };
    rule.tools.as_deref().is_none_or(any_name)
        && rule.kinds.is_none_or(|kinds| kinds.overlaps(part.kinds))
        && rule.commands.as_deref().is_none_or(any_command)
        && rule.paths.as_deref().is_none_or(any_path)
        && (any_target(&rule.branches, &part.branches) || is_on_named_branch())
        && any_target(&rule.remotes, &part.remotes)
        && rule.urls.as_deref().is_none_or(any_url)
        && rule.params.iter().all(any_value)
        && rule.when.iter().all(|tests| arguments::meeting(tests, part, bases).is_some())
}

/// The words of such a command do not show all that it does.
pub fn hides_deeds(part: &Part<'_>) -> bool {
    let hiding = [Effect::Opaque, Effect::Privileged, Effect::ControlsGate];
    hiding.into_iter().any(|effect| part.has_effect(effect)) || part.runs_other_text()
}

/// Whether the allow rules among `rules` cover the part, each of its paths by at least one.
pub fn cover(rules: &[&Rule], part: &Part<'_>, bases: &Bases) -> bool {
    if hides_deeds(part) {
        return false;
    }
    let is_fitting =
        |rule: &&&Rule| rule.action == Action::Allow && covers_all_but_paths(rule, part, bases);
    let fitting: Vec<_> = rules.iter().filter(is_fitting).collect();
    let covers_path = |path: &PathFact<'_>| {
        let mut globs = fitting.iter().flat_map(|rule| rule.paths.iter().flatten());
        path.view(bases).is_some_and(|view| globs.any(|glob| glob.surely_matches(view)))
    };
    fitting.iter().any(|rule| rule.paths.is_none())
        || all_and_some(part.touched_paths(), covers_path)
}

/// Whether a glob by which the rule names this part's command has all these effects in its fixed
/// words, whatever its wildcards match.
pub fn spells_out(rule: &Rule, part: &Part<'_>, bases: &Bases, effects: &[Effect]) -> bool {
    let naming = rule.commands.iter().flatten().filter(|glob| names_command(glob, part, bases));
    let has_all = |found: &[Effect]| effects.iter().all(|effect| found.contains(effect));
    HAS_ANALYSIS
        && naming.flat_map(CommandGlob::texts).any(|glob| {
            let example = glob.replace(['*', '?'], "x");
            let words: Vec<_> = example.split(' ').collect();
            toolgate_shell::analyse_argv(&words).iter().any(|command| has_all(&command.effects))
        })
}

/// Whether the rule says that it is about each grave thing that the command does. A wildcard does not
/// stretch to a harm that the fixed words lack, so `kubectl get *` shows no secret.
pub fn names_each_harm(rule: &Rule, part: &Part<'_>, bases: &Bases) -> bool {
    let mut naming = rule.commands.iter().flatten().filter(|glob| names_command(glob, part, bases));
    let is_exact = part.command.as_ref().is_some_and(|command| command.stands_alone)
        && naming.any(|glob| !glob.texts().any(has_wildcard));
    let names_place = rule.urls.is_some() || rule.branches.is_some() || rule.remotes.is_some();
    let has_kind = |kind| rule.kinds.is_some_and(|kinds| kinds.has(kind));
    let is_named = |effect: &Effect| match effect {
        Effect::Publish if names_place || has_kind(Kind::Push) => true,
        Effect::Delete if rule.paths.is_some() || has_kind(Kind::Delete) => true,
        _ => !Tier::of_effect(*effect).is_grave() || spells_out(rule, part, bases, &[*effect]),
    };
    is_exact || part.effects().iter().all(is_named)
}

fn covers_all_but_paths(rule: &Rule, part: &Part<'_>, bases: &Bases) -> bool {
    is_about(rule, part, bases) && arguments::breach(rule, part, bases).is_none()
}

/// Whether an allow rule would cover the part, but for its paths and the limits on its arguments.
pub fn is_about(rule: &Rule, part: &Part<'_>, bases: &Bases) -> bool {
    let the_tool = |glob: &Glob| {
        (glob.matches(part.tool.id) && part.tool.is_surely_meant_by(glob.as_str()))
            || part.command_names().any(|name| glob.matches(name))
    };
    let all_targets = |globs: &Option<Vec<Glob>>, targets: &[Target]| {
        let is_match =
            |globs: &[Glob], target| name_of(target).is_some_and(|name| any_matches(globs, name));
        globs.as_ref().is_none_or(|globs| all_and_some(targets, |target| is_match(globs, target)))
    };
    let the_command =
        |globs: &[CommandGlob]| globs.iter().any(|glob| names_command(glob, part, bases));
    // A glob over a whole line or a raw path would let `&&` or `..` carry anything through.
    let all_values = |ParamGlobs { key, values, commands, false_test }: &ParamGlobs| {
        let the_path = |path: &PathFact<'_>| {
            path.view(bases)
                .into_iter()
                .flat_map(PathView::spellings)
                .any(|spelling| any_matches(values, spelling))
        };
        if false_test.is_some() {
            true
        } else if part.is_command_from(key) {
            the_command(commands)
        } else if part.paths_from(key).next().is_some() {
            part.paths_from(key).all(the_path)
        } else {
            all_and_some(arguments::texts_at(part.params, key), |value| any_matches(values, &value))
        }
    };
    let all_urls = |globs: &[UrlGlob]| {
        all_and_some(&part.urls, |url| globs.iter().any(|glob| glob.surely_matches(url)))
    };
    rule.tools.as_ref().is_none_or(|globs| globs.iter().any(the_tool))
        && rule.kinds.is_none_or(|kinds| kinds.overlaps(part.kinds))
        && rule.commands.as_deref().is_none_or(the_command)
        && all_targets(&rule.branches, &part.branches)
        && all_targets(&rule.remotes, &part.remotes)
        && rule.urls.as_deref().is_none_or(all_urls)
        && rule.params.iter().all(all_values)
}

fn names_command(glob: &CommandGlob, part: &Part<'_>, bases: &Bases) -> bool {
    let stays = |glob: &str, word: &str| stays_within(glob, word, part, bases);
    part.sure_lines(bases).iter().any(|line| glob.surely_matches(line, stays))
}

/// Whether a word that fits a glob such as `build/*` or `feat/*` also leads nowhere else: through a
/// link, or as the refspec `feat/a:main`.
fn stays_within(glob: &str, word: &str, part: &Part<'_>, bases: &Bases) -> bool {
    if !part.branches.is_empty() && word.contains(':') && !glob.contains(':') {
        return false;
    }
    let Some((folder, _)) = glob.rsplit_once('/').filter(|_| !climbs(glob)) else { return true };
    let folder = PathGlob::new(&if is_anchored(glob) {
        format!("{folder}/")
    } else {
        format!("**/{folder}/")
    });
    let mut found =
        part.touched_paths().filter(|path| path.is_from_disk && path.is_written_as(word));
    found.all(|path| path.view(bases).is_some_and(|view| folder.surely_matches(view)))
}

fn any_matches(globs: &[Glob], text: &str) -> bool {
    globs.iter().any(|glob| glob.matches(text))
}

pub fn all_and_some<T>(items: impl IntoIterator<Item = T>, test: impl FnMut(T) -> bool) -> bool {
    let mut items = items.into_iter().peekable();
    items.peek().is_some() && items.all(test)
}
