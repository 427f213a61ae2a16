//! Spells a cmdlet or a built-in, with its bound arguments, as the command of the tables that does the same.

use super::bind::{Bound, parameter};
use super::literal::{Token, is_plain_path};
use super::meaning::{Feed, Meaning, SLASHES, at_home};
use super::table::{Deed, Row};
use crate::paths::{file_name, has_drive};
use crate::programs::plain_name;
use crate::word::{HOME, WILDCARDS, Word, among};
use crate::{Effect, Obstacle};

/// Other properties lead on to objects such as a process's environment.
const PLAIN_PROPERTIES: &str = "name fullname basename extension length path line linenumber filename count lines source version id hash content statuscode";

/// A glob for all that Windows' own wildcards match. They also match a file's short name, in which
/// `a.html` ends in `.htm`, so only their simplest forms have one.
fn glob_of_system(name: &str) -> Option<String> {
    match name.strip_prefix("*.") {
        _ if name == "*" || name == "*.*" => Some("*".into()),
        Some(ending) if !ending.is_empty() && ending.chars().all(|c| c.is_ascii_alphanumeric()) => {
            Some([name, if ending.len() == 3 { "*" } else { "" }].concat())
        }
        _ => (!name.contains(WILDCARDS)).then(|| name.into()),
    }
}

/// The folder, with its slash, and the last name.
fn cut_name(path: &str) -> (&str, &str) {
    let path = path.trim_end_matches(SLASHES);
    path.split_at(path.len() - file_name(path).len())
}

pub struct Lowering<'a> {
    pub meaning: Meaning,
    pub bound: &'a Bound,
    pub deed: Deed,
    pub is_cmdlet: bool,
    /// What it is fed, and in the end what it hands on.
    pub feed: Feed,
}

impl Lowering<'_> {
    pub fn lower(&mut self, row: &Row, name: &str, arguments: &[Token]) {
        let bound = self.bound;
        let takes_feed = matches!(
            row.deed,
            Deed::Filter | Deed::Sort | Deed::Search | Deed::Write(_) | Deed::Like("echo")
        );
        let mut is_unsure = bound.is_unsure || !(takes_feed || matches!(self.feed, Feed::Nothing));
        let variables = bound
            .values("path")
            .chain(bound.values("literalpath"))
            .find_map(|path| path.to_ascii_uppercase().strip_prefix("ENV:").map(String::from));
        match row.deed {
            Deed::List | Deed::Read
                if let Some(name) = variables.as_ref().filter(|_| self.is_cmdlet) =>
            {
                let name = name.trim_start_matches(SLASHES);
                is_unsure |= bound.values("path").count() > 1;
                self.say("printenv");
                self.meaning.words.extend(
                    (!name.is_empty() && !name.contains(WILDCARDS)).then(|| Word::literal(name)),
                );
                self.feed = Feed::Text;
            }
            Deed::List => self.list(),
            Deed::Read => {
                let is_partial = bound.has("tail") || bound.has("totalcount");
                let paths = self.with_paths(if is_partial { "head" } else { "cat" });
                // Unlike in bash, these take in hidden files, and a host may not see the disk.
                if paths.iter().any(|path| {
                    path.glob && file_name(&path.text).trim_matches(['*', '?', '.']).is_empty()
                }) {
                    self.meaning.obstacle = Some(Obstacle::WholeListing);
                }
                self.feed = Feed::Text;
            }
            Deed::Hash => drop(self.with_paths("sha256sum")),
            Deed::Search => self.search(),
            Deed::Write(command) => {
                // A wildcard may match a hidden file that is protected.
                let paths = self.paths();
                is_unsure |= paths.is_empty() || paths.iter().any(|path| path.glob);
                let feed = std::mem::replace(&mut self.feed, Feed::Nothing);
                self.with_paths(if bound.has("append") { "tee -a" } else { command });
                self.feed = if name.starts_with("tee") { feed } else { Feed::Objects };
            }
            Deed::Create => self.create(),
            Deed::Copy | Deed::Move | Deed::Rename => self.transfer(),
            Deed::Remove => {
                let is_deep = bound.has("recurse") || bound.has("everywhere");
                is_unsure |= self.with_paths(if is_deep { "rm -rf" } else { "rm" }).is_empty();
            }
            Deed::Enter(command) => self.enter(command),
            Deed::Filter => {
                is_unsure |= bound
                    .values("expandproperty")
                    .any(|name| !among(PLAIN_PROPERTIES, &name.to_ascii_lowercase()));
                self.say("cat");
            }
            // Elsewhere than on Windows, `sort` is the program, and its words are files.
            Deed::Sort => {
                self.say("sort");
                self.meaning
                    .words
                    .extend(bound.values("property").filter(|_| name == "sort").map(at_home));
            }
            Deed::Like(command) => {
                self.say(command);
                self.meaning.words.extend(bound.values("text").map(Word::literal));
                self.feed =
                    if matches!(self.feed, Feed::Nothing) { Feed::Text } else { Feed::Objects };
            }
            Deed::Fetch => self.fetch(),
            Deed::Start => return self.start(row, arguments),
            Deed::Set => return self.set(arguments),
            Deed::Harm(effect) => {
                self.meaning.effect = Some(effect);
                return self.keep(name, arguments);
            }
            Deed::Unfollowed => {
                self.meaning.obstacle = Some(Obstacle::UnfollowedCommand);
                return self.keep(name, arguments);
            }
        }
        self.doubt_if(is_unsure);
    }

    pub fn doubt_if(&mut self, is_unsure: bool) {
        if is_unsure {
            self.meaning.obstacle.get_or_insert(Obstacle::UnfollowedArgument);
        }
    }

    fn say(&mut self, words: &str) {
        self.meaning.words.extend(words.split(' ').map(Word::literal));
    }

    fn keep(&mut self, name: &str, arguments: &[Token]) {
        self.meaning.built_in = None;
        self.meaning.words.push(Word::literal(plain_name(file_name(name))));
        self.meaning.words.extend(arguments.iter().map(|token| at_home(&token.text)));
        self.feed = Feed::Objects;
    }

    fn path(&mut self, text: &str, is_pattern: bool) -> Word {
        let wildcards: &[_] = if self.is_cmdlet { &WILDCARDS } else { &['*', '?'] };
        let glob = is_pattern && text.contains(wildcards);
        // A backtick takes the force from a wildcard, and `<` and `>` are wildcards to Windows itself.
        let is_odd = text.is_empty()
            || text.contains(['`', '<', '>'])
            || (glob && text.ends_with(['.', ' ']));
        self.doubt_if(is_odd || !is_plain_path(text));
        let (folder, name) = cut_name(text);
        let mut text = String::from(text);
        if self.deed != Deed::List {
            let wider =
                if glob && !self.is_cmdlet { glob_of_system(name) } else { Some(name.into()) };
            self.doubt_if(
                wider.is_none() || (glob && !self.is_cmdlet && folder.contains(WILDCARDS)),
            );
            // With these, the last name is sought in every folder below.
            let is_sought =
                self.bound.has("everywhere") || (self.bound.has("recurse") && glob && name != "*");
            if let Some(wider) = wider.filter(|wider| is_sought || wider != name) {
                let depth = if is_sought && self.deed != Deed::Search { "**/" } else { "" };
                text = [folder, depth, &wider].concat();
            }
        }
        let glob = glob || text.contains("**/");
        match text {
            text if text.starts_with('-') => Word { glob, ..Word::literal(format!("./{text}")) },
            text if self.is_cmdlet => Word { glob, ..at_home(&text) },
            text if text.eq_ignore_ascii_case("nul") => Word::literal("/dev/null"),
            text => Word { glob, ..Word::literal(text) },
        }
    }

    fn paths(&mut self) -> Vec<Word> {
        let bound = self.bound;
        let patterns = bound.values("path").map(|text| (text, true));
        let all = patterns.chain(bound.values("literalpath").map(|text| (text, false)));
        all.map(|(text, is_pattern)| self.path(text, is_pattern)).collect()
    }

    /// The command with its paths, and with those of the files that it is fed.
    fn with_paths(&mut self, command: &str) -> Vec<Word> {
        let mut paths = self.paths();
        if let Feed::Files(fed, _) = std::mem::replace(&mut self.feed, Feed::Objects) {
            paths.extend(fed);
        }
        self.say(command);
        self.meaning.words.extend(paths.clone());
        paths
    }

    fn list(&mut self) {
        let (bound, mut paths) = (self.bound, self.with_paths("ls"));
        self.doubt_if(bound.values("filter").any(|filter| filter.contains(SLASHES)));
        let filters: Option<Vec<_>> = bound.values("filter").map(glob_of_system).collect();
        let mut names = filters.unwrap_or_default();
        if names.is_empty() {
            names.extend(bound.values("include").map(String::from));
        }
        if paths.is_empty() {
            paths.push(Word::literal("."));
        }
        // The last name of a path may be sought in every folder below, or be that of a folder.
        let is_deep = bound.has("recurse") || bound.has("depth");
        let folders =
            paths.iter().filter(|path| path.glob && is_deep).map(folder_of).collect::<Vec<_>>();
        self.feed = Feed::Files([paths, folders].concat(), names);
    }

    fn search(&mut self) {
        let (bound, mut paths) = (self.bound, self.paths());
        let (mut names, mut is_deep) = (Vec::new(), bound.has("recurse"));
        match std::mem::replace(&mut self.feed, Feed::Text) {
            Feed::Files(fed, globs) if paths.is_empty() => {
                (paths, names, is_deep) = (fed, globs, true)
            }
            Feed::Files(..) | Feed::Objects => self.doubt_if(true),
            _ if is_deep => {
                names = paths.iter().map(|path| file_name(&path.text).into()).collect();
                paths = paths.iter().map(folder_of).collect();
            }
            Feed::Nothing | Feed::Text => {}
        }
        let words = bound.values("words").flat_map(|words| words.split(' '));
        let patterns: Vec<_> = bound.values("pattern").chain(words).collect();
        // `findstr` has a syntax of its own, so any line may match a pattern that is more than letters.
        let is_plain =
            |text: &&str| text.chars().all(|c| c.is_alphanumeric() || " _-=".contains(c));
        let is_known = self.is_cmdlet || patterns.iter().all(is_plain);
        self.doubt_if(patterns.is_empty());
        self.say(if self.is_cmdlet && !bound.has("simplematch") {
            "grep -i -P"
        } else {
            "grep -i -F"
        });
        if is_deep {
            self.say("-r");
        }
        if bound.has("notmatch") {
            self.say("-v");
        }
        let names = names.iter().map(|name| format!("--include={name}"));
        let patterns =
            patterns.iter().map(|text| format!("--regexp={}", if is_known { text } else { "" }));
        self.meaning.words.extend(names.chain(patterns).map(Word::literal).chain(paths));
    }

    fn create(&mut self) {
        let bound = self.bound;
        let kind = bound.values("itemtype").next().unwrap_or("file").to_ascii_lowercase();
        self.doubt_if(
            !among("file directory dir", &kind) || !(bound.has("path") || bound.has("name")),
        );
        self.say(match kind.starts_with('d') {
            true => "mkdir -p",
            false if bound.has("force") => "tee",
            false => "touch",
        });
        let mut paths = self.paths();
        if let Some(name) = bound.values("name").next() {
            let name = self.path(name, false).text;
            self.doubt_if(
                name.starts_with([HOME, '/', '\\']) || has_drive(&name) || paths.len() > 1,
            );
            let inside =
                paths.first().map(|folder| folder.with_text(format!("{}/{name}", folder.text)));
            paths = vec![inside.unwrap_or_else(|| Word::literal(name))];
        }
        self.meaning.words.extend(paths);
        self.feed = Feed::Objects;
    }

    fn transfer(&mut self) {
        let bound = self.bound;
        let sources = self.with_paths(match self.deed {
            Deed::Copy if bound.has("recurse") => "cp -r",
            Deed::Copy => "cp",
            Deed::Move => "mv",
            _ => "mv -n -T",
        });
        let targets: Vec<_> = bound.values("destination").chain(bound.values("newname")).collect();
        let mut target = self.path(targets.first().unwrap_or(&"."), true);
        self.doubt_if(sources.is_empty() || targets.len() > 1 || target.glob);
        if let (Deed::Rename, Some(source)) = (self.deed, sources.first()) {
            self.doubt_if(
                source.glob || target.text.contains(SLASHES) || target.text.starts_with(HOME),
            );
            target.text.insert_str(0, cut_name(&source.text).0);
        }
        // cmd's `copy` joins `a+b`, and all the files of a folder, into one.
        let is_one_file = |source: &Word| {
            source.is("/dev/null")
                || (file_name(&source.text).trim_matches('.').contains('.')
                    && !source.text.contains('+'))
        };
        let may_join = !sources.iter().all(is_one_file) || target.text.contains('+');
        self.doubt_if(self.deed == Deed::Copy && !self.is_cmdlet && may_join);
        self.meaning.words.push(target);
    }

    fn enter(&mut self, command: &str) {
        let paths = self.paths();
        if paths.is_empty() && command == "cd" && !self.is_cmdlet {
            return self.say("pwd");
        }
        // `-` and `+` lead through PowerShell's history of folders.
        let is_odd = paths.len() != usize::from(command != "popd")
            || paths.iter().any(|path| path.glob || among("./- +", &path.text));
        self.doubt_if(is_odd);
        // Without `/d`, cmd stays on its drive.
        let names_drive = paths.iter().any(|path| has_drive(&path.text));
        self.meaning.may_stay =
            names_drive && command == "cd" && !self.is_cmdlet && !self.bound.has("d");
        self.say(command);
        self.meaning.words.extend(if is_odd { vec![Word::unknown()] } else { paths });
    }

    fn fetch(&mut self) {
        let bound = self.bound;
        self.say("curl");
        for (name, flag) in
            [("method", "-X"), ("body", "--data-raw"), ("infile", "-T"), ("outfile", "-o")]
        {
            for text in bound.values(name) {
                let value = match name {
                    "method" => Word::literal(text.to_ascii_uppercase()),
                    "body" => Word::literal(text),
                    _ => self.path(text, true),
                };
                self.meaning.words.extend([Word::literal(flag), value]);
            }
        }
        self.doubt_if(!bound.has("uri") || bound.values("uri").any(|url| !url.starts_with("http")));
        self.meaning.words.extend(bound.values("uri").map(Word::literal));
        self.feed = Feed::Text;
    }

    fn start(&mut self, row: &Row, arguments: &[Token]) {
        let is_own = |text: &&str| {
            text.strip_prefix(['-', '/'])
                .is_some_and(|name| parameter(row.parameters, name).is_some())
        };
        let words: Vec<_> = arguments
            .iter()
            .map(|token| token.text.as_str())
            .filter(|text| !is_own(text))
            .collect();
        self.meaning.effect = words
            .iter()
            .any(|word| word.eq_ignore_ascii_case("runas"))
            .then_some(Effect::Privileged);
        // With no words, it runs what it is fed.
        self.say(if words.is_empty() { "sh" } else { "eval" });
        self.meaning.words.extend((!words.is_empty()).then(|| Word::literal(words.join(" "))));
        self.feed = Feed::Objects;
    }

    fn set(&mut self, arguments: &[Token]) {
        match arguments.first().and_then(|first| first.text.split_once('=')) {
            Some((name, value)) => self.meaning.export(name, value),
            // It shows each variable whose name starts with its word.
            None if arguments.iter().all(|token| !token.text.starts_with('/')) => {
                self.say("printenv")
            }
            None => self.keep("set", arguments),
        }
        self.doubt_if(
            arguments.len() > 1 || arguments.iter().any(|token| token.text.starts_with('/')),
        );
    }
}

fn folder_of(path: &Word) -> Word {
    let folder = Some(cut_name(&path.text).0).filter(|folder| !folder.is_empty()).unwrap_or(".");
    Word { glob: path.glob && folder.contains(WILDCARDS), ..Word::literal(folder) }
}
