//! What a part does, in a sentence for the person who is asked about it.

use toolgate_shell::{Command, Deed, Doubt, Effect, Errand, Lacking, Reading, Runs, Sense, Target};

use super::objection::{Ground, Raised};
use super::routine::Touch;
use super::{Case, grants, unsaved};
use crate::facts::{Part, PathFact, name_of};
use crate::json::Json;
use crate::kind::Kind;
use crate::matching::origin_of;
use crate::policy::Rater;
use crate::policy::file::Action;
use crate::rating::{Rating, Risk};
use crate::text::{Quoted, one_line};

/// Nobody takes in more at a glance, and the gravest come first.
const MOST_DEEDS: usize = 3;
const LONGEST_COMMAND: usize = 200;

/// An objection to what a part does, with the grants that lift it.
pub fn objection(case: &Case<'_>, part: &Part<'_>, ground: Ground) -> Raised {
    let raised = ground.raise(part.label(), sentence(case, part));
    let index = case.facts.parts.iter().position(|other| std::ptr::eq(other, part));
    Raised { part: index, ..raised.lifted_by(grants::of_part(case, part)) }
}

/// Such as "`git push -f` pushes `feat/cart` to `origin`, overwriting what is there."
fn sentence(case: &Case<'_>, part: &Part<'_>) -> String {
    let telling = Telling { case, part };
    let deeds = match &part.command {
        Some(command) => telling.of_command(command),
        None => vec![telling.of_tool(part.said.unwrap_or(Rating::UNKNOWN))],
    };
    let say = case.language;
    let name = match (&part.within, part.guessed_from()) {
        (Some(script), _) => say.within_script(own_name(case, part), Quoted(script)),
        (None, Some(outer)) => say.may_be_started(own_name(case, part), Quoted(outer)),
        (None, None) => own_name(case, part),
    };
    say.does(name, say.clauses(deeds.into_iter().take(MOST_DEEDS)))
}

/// The part's name, with the script in whose text it stands.
pub fn name(case: &Case<'_>, part: &Part<'_>) -> String {
    let name = own_name(case, part);
    match &part.within {
        Some(script) => case.language.in_script(name, Quoted(script)),
        None => name,
    }
}

/// A tool's name, or a command with the quotes that its line gave it.
fn own_name(case: &Case<'_>, part: &Part<'_>) -> String {
    match &part.command {
        None => Quoted(part.tool.id).to_string(),
        Some(command) if command.words.is_empty() => case.language.the_call(),
        Some(_) => {
            let texts: Vec<_> =
                part.params.members().iter().filter_map(|(_, value)| value.as_str()).collect();
            let words = part.written_words().iter().take(LONGEST_COMMAND / 2);
            let words: Vec<_> = words.map(|word| as_written(word, &texts)).collect();
            format!("`{}`", one_line(&words.join(" "), LONGEST_COMMAND))
        }
    }
}

fn as_written(word: &str, lines: &[&str]) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:=@%+,~^".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    let value_start = word.find('=').map_or(0, |at| at + 1);
    let spellings = [0, value_start].into_iter().filter_map(|at| word.split_at_checked(at));
    let mut quoted = spellings
        .flat_map(|(name, value)| ['\'', '"'].map(|mark| format!("{name}{mark}{value}{mark}")));
    quoted.find(|spelling| lines.iter().any(|line| line.contains(spelling))).unwrap_or_else(|| {
        let is_substitution = word.contains("$(") && lines.iter().any(|line| line.contains(word));
        let needs_quotes =
            word.is_empty() || (word.contains(char::is_whitespace) && !is_substitution);
        if needs_quotes { format!("'{}'", word.replace('\'', r"'\''")) } else { word.into() }
    })
}

/// Such as "reads `a`". It names the path as written too, where only the disk shows that it leads there.
pub fn touch(case: &Case<'_>, part: &Part<'_>, path: &PathFact<'_>) -> String {
    let (say, name) = (case.language, Quoted(&path.shown(&case.facts.bases)).to_string());
    let name = if path.is_from_disk && path.swept.is_none() {
        say.really(Quoted(&path.written), name)
    } else {
        name
    };
    let name = part.within.iter().fold(name, |name, script| say.in_script(name, Quoted(script)));
    match (path.swept, Touch::of(part, path)) {
        (Some(Deed::Shows), _) => say.shows_lines_of(name),
        (Some(Deed::Stages), _) => say.stages(name),
        (Some(Deed::Copies), _) => say.copies_out(name),
        (Some(Deed::Packs), _) => say.packs(name),
        (Some(Deed::Swaps), _) => say.swaps(name),
        (None, Touch::Look) => say.lists(name),
        (None, Touch::Read) => say.reads(name),
        (None, Touch::Run) => say.works_in(name),
        (None, Touch::Change | Touch::ChangeTree) => say.changes(name),
    }
}

struct Telling<'t, 'a> {
    case: &'t Case<'a>,
    part: &'t Part<'a>,
}

impl Telling<'_, '_> {
    fn of_command(&self, command: &Command) -> Vec<String> {
        let (say, has) = (self.case.language, |effect| self.part.has_effect(effect));
        if let Some(deed) = self.errand(command) {
            return vec![deed];
        }
        let mut harms = [
            if has(Effect::Publish) { Some(self.publishing()) } else { self.loss() },
            has(Effect::Secrets).then(|| say.shows_secrets()),
            has(Effect::ChangesMachine).then(|| say.changes_machine()),
        ];
        if let Some((word, harm)) = command.sign.as_ref().zip(harms.iter_mut().flatten().next()) {
            *harm = say.going_by(&harm, Quoted(word));
        }
        let [change, leak, machine] = harms;
        let deeds = [
            has(Effect::Privileged).then(|| say.runs_as_other_user()),
            change,
            leak,
            machine,
            has(Effect::Endless).then(|| say.writes_without_end()),
            self.code(command).or_else(|| self.contact(command)),
            self.doubt(command),
            self.eludes_rules(command).then(|| say.has_computed_words()),
        ];
        let deeds: Vec<_> = deeds.into_iter().flatten().collect();
        if deeds.is_empty() { vec![self.everyday_work()] } else { deeds }
    }

    /// For a command that does no more than its errand.
    fn errand(&self, command: &Command) -> Option<String> {
        let (say, is_database) = (self.case.language, self.is_any_of(&["database"]));
        let numbers =
            |ports: &[u16]| ports.iter().map(u16::to_string).collect::<Vec<_>>().join(", ");
        let is_its_own = |effect: &Effect| {
            matches!(effect, Effect::Network | Effect::Publish | Effect::RunsCode | Effect::Write)
        };
        let sends = self.part.has_effect(Effect::Publish);
        Some(match command.errand.as_ref().filter(|_| command.effects.iter().all(is_its_own))? {
            Errand::Post { .. } => say.posts(),
            Errand::Request(ports) if sends => say.sends_to_ports(numbers(ports)),
            Errand::Stop(ports) if !ports.is_empty() => say.stops_listener(numbers(ports)),
            _ if sends => return None,
            Errand::Read(_) if is_database => say.reads_database(),
            Errand::Read(_) => say.only_reads_elsewhere(),
            Errand::Single if is_database => say.changes_database(),
            Errand::Single if self.is_any_of(&["docker", "podman", "docker-compose"]) => {
                say.runs_in_container()
            }
            Errand::Single => return None,
            Errand::Request(_) | Errand::Stop(_) => return None,
        })
    }

    /// Whether the user may have expected an allow rule to cover it.
    fn eludes_rules(&self, command: &Command) -> bool {
        let own = self.case.parts().find(|(part, _)| std::ptr::eq(*part, self.part));
        let mut rules = own.into_iter().flat_map(|(_, rated)| &rated.rules);
        command.computed
            && rules.any(|rule| rule.action == Action::Allow && rule.commands.is_some())
    }

    fn of_tool(&self, said: Rating) -> String {
        let (say, part) = (self.case.language, self.part);
        let is_unrated = self.case.policy.tool(part.tool).rater() == Rater::Nobody;
        if is_unrated && said == Rating::UNKNOWN {
            match grants::sense_of(part) {
                Sense::Reads => say.seems_to_read(),
                Sense::Unclear => say.is_unknown_tool(),
                Sense::Grave => say.seems_grave(),
            }
        } else if part.kinds.has(Kind::Push) || (said.remote && said.mutating) {
            self.publishing()
        } else if said.remote {
            let query = part.params.get("query").and_then(Json::as_str);
            let search = || query.map(|query| say.searches_web(Quoted(query)));
            let fetch = self.hosts().map(|hosts| say.reads_from(hosts));
            fetch.or_else(search).unwrap_or_else(|| say.reads_elsewhere())
        } else if part.deletes_files {
            unsaved::deletion(self.case, part).unwrap_or_else(|| say.deletes_files())
        } else if said.mutating && said.irreversible {
            say.cannot_be_undone()
        } else if said.risk > Risk::Medium {
            say.and(self.everyday_work(), say.is_rated(said.risk.as_str()))
        } else {
            self.everyday_work()
        }
    }

    fn publishing(&self) -> String {
        let (say, part) = (self.case.language, self.part);
        let deletes = part.has_effect(Effect::Delete);
        if part.kinds.has(Kind::Git) && part.kinds.has(Kind::Push) {
            let remotes = self.named(&part.remotes).unwrap_or_else(|| say.its_remote());
            let push = match self.named(&part.branches) {
                Some(branches) if deletes && !part.kinds.has(Kind::Force) => {
                    say.deletes_remotely(branches, remotes)
                }
                Some(branches) if self.pushes_default() => {
                    say.pushes(say.default_branch(branches), remotes)
                }
                Some(branches) => say.pushes(branches, remotes),
                None if deletes && !part.kinds.has(Kind::Force) => say.deletes_elsewhere(),
                None => say.pushes_commits(remotes),
            };
            if part.kinds.has(Kind::Force) { say.overwriting(push) } else { push }
        } else if self.is_any_of(&["git_merge"]) {
            if deletes {
                say.deletes_its_branch(say.merges_request())
            } else {
                say.merges_request()
            }
        } else if self.is_any_of(&["database"]) {
            if deletes { say.destroys_data() } else { say.changes_database() }
        } else if deletes {
            say.deletes_elsewhere()
        } else if self.is_any_of(&["gh", "glab"]) {
            say.writes_to_forge()
        } else {
            self.hosts().map_or_else(|| say.changes_elsewhere(), |hosts| say.sends_to(hosts))
        }
    }

    fn pushes_default(&self) -> bool {
        let [Target::Named(name)] = self.part.branches.as_slice() else { return false };
        grants::default_branches(self.case, self.part)
            .is_some_and(|all| all.contains(&name.as_str()))
    }

    fn loss(&self) -> Option<String> {
        let (say, part) = (self.case.language, self.part);
        if let Some(deed) = unsaved::deletion(self.case, part) {
            return Some(deed);
        }
        if part.has_effect(Effect::Delete) {
            return Some(match (self.written_paths(), self.named(&part.branches)) {
                _ if self.is_any_of(&["database"]) => say.destroys_data(),
                _ if part.command.as_ref().is_some_and(|it| it.sign.is_some()) => {
                    say.deletes_something()
                }
                (Some(paths), _) if self.is_any_of(&["rm", "rmdir", "unlink"]) => {
                    say.deletes(paths)
                }
                (Some(paths), _) => say.discards_in(paths),
                (None, Some(branches)) if self.is_any_of(&["git_branch_delete"]) => {
                    say.deletes(branches)
                }
                (None, _) => say.discards_work(),
            });
        }
        let rewrites =
            self.is_any_of(&["git_rebase"]) || part.words().iter().any(|word| word == "--amend");
        part.has_effect(Effect::Force).then(|| match part.kinds.has(Kind::Commit) {
            true if rewrites => say.rewrites_history(),
            true => say.skips_hooks(),
            false => say.overrides_safeguard(),
        })
    }

    fn code(&self, command: &Command) -> Option<String> {
        let (say, has) = (self.case.language, |effect| self.part.has_effect(effect));
        if let Some(Doubt::Unknown(Lacking::Variable, name)) = &command.doubt {
            return Some(say.sets_variable(Quoted(name)));
        }
        Some(match command.runs {
            Some(_) if self.is_any_of(&["database"]) && has(Effect::Delete) => return None,
            Some(_) if self.is_any_of(&["database"]) => say.changes_database(),
            Some(Runs::Script) => say.runs_script(),
            Some(Runs::InlineCode) => say.runs_inline_code(),
            Some(Runs::DeclaredPackages) => say.installs_declared(),
            Some(Runs::AddedPackages) => match self.listed(command.packages.iter()) {
                Some(packages) => say.adds_packages(packages),
                None => say.updates_packages(),
            },
            Some(Runs::RemovedPackages) => say.removes_packages(),
            Some(Runs::FetchedPackage) => say.fetches_package(say.names(&command.packages)),
            None if has(Effect::Install) => say.installs_packages(),
            None if !has(Effect::RunsCode) => return None,
            None if self.is_any_of(&["ssh", "scp", "sftp"]) => say.works_on_other_machine(),
            None if self.is_any_of(&["database"]) => say.changes_database(),
            None if self.is_any_of(&["kill", "pkill", "killall"]) => say.stops_processes(),
            None | Some(Runs::Variable) => say.has_wide_reach(),
        })
    }

    fn contact(&self, command: &Command) -> Option<String> {
        let (say, part) = (self.case.language, self.part);
        if !part.has_effect(Effect::Network)
            || part.has_effect(Effect::Publish)
            || self.is_any_of(&["database"])
        {
            return None;
        }
        let hosts = self.hosts().or_else(|| self.named(&part.remotes));
        Some(match (command.reading, hosts) {
            (Some(Reading::Web | Reading::ConfiguredRemote), Some(hosts)) => say.reads_from(hosts),
            (Some(_), _) => say.reads_elsewhere(),
            (None, Some(hosts)) => say.contacts(hosts),
            (None, None) => say.contacts_elsewhere(),
        })
    }

    fn doubt(&self, command: &Command) -> Option<String> {
        let say = self.case.language;
        if let Some(cause) = self.part.unread {
            return Some(say.cannot_be_followed(cause.as_str()));
        }
        if self.part.has_effect(Effect::Opaque) {
            let why = self.part.doubt().unwrap_or_default();
            return Some(say.cannot_be_followed(one_line(&why, 160)));
        }
        match command.doubt.as_ref()? {
            // That the tables lack a script's name goes without saying.
            Doubt::Unknown(Lacking::Program | Lacking::Task, _) if command.runs.is_some() => None,
            Doubt::Unknown(Lacking::Variable, _) => None,
            Doubt::Unknown(Lacking::Program, _) => Some(say.is_unknown_program()),
            Doubt::Unknown(_, word) => Some(say.uses_unknown(Quoted(word))),
            Doubt::Opaque(_) => None,
        }
    }

    /// For a part that only a strict policy asks about.
    fn everyday_work(&self) -> String {
        let (say, part) = (self.case.language, self.part);
        let changes = part.said.map_or(!part.effects().is_empty(), |said| said.mutating);
        if part.has_effect(Effect::Build) {
            say.runs_project_code()
        } else if part.kinds.has(Kind::Commit) {
            say.commits()
        } else if let Some(paths) = self.written_paths() {
            say.changes(paths)
        } else if changes {
            say.makes_a_change()
        } else {
            say.needs_approval()
        }
    }

    fn is_any_of(&self, names: &[&str]) -> bool {
        self.part.command_names().any(|name| names.contains(&name))
    }

    fn listed(&self, names: impl Iterator<Item = impl AsRef<str>>) -> Option<String> {
        Some(self.case.language.names(names)).filter(|list| !list.is_empty())
    }

    fn named(&self, targets: &[Target]) -> Option<String> {
        self.listed(targets.iter().filter_map(name_of))
    }

    fn hosts(&self) -> Option<String> {
        self.listed(self.part.urls.iter().map(|url| origin_of(url).unwrap_or_else(|| url.clone())))
    }

    fn written_paths(&self) -> Option<String> {
        let written = self.part.paths.iter().filter(|path| path.is_written());
        self.listed(written.map(|path| path.shown(&self.case.facts.bases)))
    }
}
