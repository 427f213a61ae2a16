//! The harm that a word shows, whatever program it is given to. `tables/words.txt` has the words.

use crate::Effect;
use crate::names::words_in;
use crate::programs::table::List;

/// What the other words of a command say about each of its names.
#[derive(Clone, Copy, Default)]
pub struct Company {
    /// A word such as `list` or `status` makes the nouns what is read.
    pub reads: bool,
    /// A word such as `show` or `export` prints what the nouns name.
    pub shows: bool,
    /// It works on a database, where `down` and `clean` lose data.
    pub has_data: bool,
    /// It builds, which stays on this machine whatever the build is for.
    pub builds: bool,
}

impl Company {
    pub fn of<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let words: Vec<_> = names.flat_map(words_in).collect();
        let has = |list: List| words.iter().any(|word| list.holds(word));
        let has_several = words.iter().any(|word| word == "and" || word == "then");
        Self {
            reads: has(List::ReadingCommands) && !has_several,
            shows: has(List::ShowingWords),
            has_data: has(List::DataWords),
            builds: has(List::BuildingWords) && !has_several,
        }
    }
}

/// For a program, a subcommand, a script or a task, such as `db:drop` or `publishToSonatype`.
pub fn of_name(name: &str, company: Company) -> Option<Effect> {
    let words = phrases_in(name);
    let has = |list: List| words.iter().any(|word| list.holds(word));
    let own = Company::of([name].into_iter());
    let is_by_product = has(List::ByProducts);
    let is_deed = |word: &&String| {
        let is_noun = List::GraveNouns.holds(word)
            && !List::GraveWords.holds(word)
            && !List::LossWords.holds(word);
        !is_noun || !(company.reads || own.builds || is_by_product)
    };
    let is_loss =
        has(List::LossWords) || (company.has_data && !company.reads && has(List::DataLossWords));
    if is_loss && !is_by_product {
        Some(Effect::Delete)
    } else if words.iter().filter(is_deed).any(|word| List::ReachWords.holds(word))
        || (has(List::LiveSystems) && !own.builds && !company.reads)
    {
        Some(Effect::Publish)
    } else if has(List::MachineWords) {
        Some(Effect::ChangesMachine)
    } else {
        (has(List::LeakWords) && company.shows).then_some(Effect::Secrets)
    }
}

/// The same for a word that stands where a subcommand does. Some words only tell when they stand alone.
pub fn of_subcommand(name: &str, company: Company) -> Option<Effect> {
    let alone = [
        (List::LossCommands, Effect::Delete),
        (List::ReachCommands, Effect::Publish),
        (List::LeakWords, Effect::Secrets),
    ];
    let alone = alone.into_iter().find(|(list, _)| list.holds(name) && !company.reads);
    alone.map(|(_, effect)| effect).or_else(|| of_name(name, company))
}

/// For a flag's name. `--release` and `--token` are a profile and a value, and `--no-push` is no push.
pub fn of_flag(name: &str) -> Option<Effect> {
    let words = words_in(name);
    let is_off = words.first().is_none_or(|first| List::NegatingWords.holds(first));
    // A live system is no deed, and what runs decides whether it tells.
    let company = Company { reads: true, ..Company::of([name].into_iter()) };
    of_name(name, company).filter(|_| !is_off)
}

/// Whether a name or a value, such as `shop.prod_settings`, names a system that people rely on.
pub fn names_live_system(text: &str) -> bool {
    let words = words_in(text);
    let is_denied = |place: usize| place > 0 && List::NegatingWords.holds(&words[place - 1]);
    words.iter().enumerate().any(|(place, word)| List::LiveSystems.holds(word) && !is_denied(place))
}

pub fn is_one_word(name: &str) -> bool {
    words_in(name).len() == 1
}

/// Each word of a name, and each pair of neighbours, where the table has it, as `full-refresh`.
fn phrases_in(name: &str) -> Vec<String> {
    let words = words_in(name);
    let pairs = words.windows(2).map(|pair| pair.join("-")).filter(|pair| List::Pairs.holds(pair));
    pairs.collect::<Vec<_>>().into_iter().chain(words).collect()
}

/// Whether a program of this name runs text that it is fed or given.
pub fn runs_text(program: &str) -> bool {
    List::OtherShells.holds(program) || List::Interpreters.holds(program)
}

/// What the words of some code show, in any language.
#[derive(Default)]
pub struct Code<'a> {
    /// One word for each kind of harm.
    pub signs: Vec<(Effect, String)>,
    /// The quoted names that may be those of files.
    pub files: Vec<&'a str>,
    pub writes: bool,
    pub starts_programs: bool,
}

impl<'a> Code<'a> {
    pub fn read(text: &'a str) -> Self {
        let mut code = Self::default();
        let names = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        let mut previous = String::new();
        for name in names.filter(|name| !name.is_empty()).map(str::to_ascii_lowercase) {
            let pair = format!("{previous}.{name}");
            let found = |list: List| [&name, &pair].into_iter().find(|one| list.holds(one));
            for (list, effect) in [
                (List::LossCalls, Effect::Delete),
                (List::ReachCalls, Effect::Publish),
                (List::LeakCalls, Effect::Secrets),
            ] {
                let is_new = code.signs.iter().all(|(earlier, _)| *earlier != effect);
                code.signs
                    .extend(found(list).filter(|_| is_new).map(|word| (effect, word.clone())));
            }
            code.writes |= found(List::WritingCalls).is_some();
            code.starts_programs |= found(List::StartingCalls).is_some();
            previous = name;
        }
        code.signs.extend(shown_environment(text).map(|word| (Effect::Secrets, word.into())));
        code.files = text.split(['\'', '"', '`']).filter(|piece| may_be_guarded(piece)).collect();
        code
    }
}

/// The environment as a whole, or a secret variable of it, inside a call that prints.
fn shown_environment(text: &str) -> Option<&'static str> {
    let prints =
        |line: &&str| ["print", "console.", "puts", "dump"].iter().any(|call| line.contains(call));
    let shows = |line: &str, holder: &str| {
        line.split(holder).skip(1).any(|rest| {
            let mut names = rest.split(|c: char| !c.is_alphanumeric() && c != '_');
            let name = names.find(|name| !name.is_empty() && *name != "get");
            rest.starts_with(')') || name.is_some_and(|name| List::SecretVariables.holds(name))
        })
    };
    let holders = ["process.env", "os.environ", "os.getenv"];
    text.lines()
        .filter(prints)
        .find_map(|line| holders.into_iter().find(|holder| shows(line, holder)))
}

/// A hidden file, or one in the project whose ending is that of a key or of settings.
fn may_be_guarded(text: &str) -> bool {
    let is_hidden = |step: &str| {
        step.strip_prefix('.').is_some_and(|name| name.starts_with(char::is_alphabetic))
    };
    let has_ending = text.rsplit_once('.').is_some_and(|(_, end)| List::GuardedEndings.holds(end));
    text.len() < 256
        && text.chars().all(|c| c.is_alphanumeric() || "-_./~".contains(c))
        && !text.contains("..")
        && (text.split('/').any(is_hidden) || (has_ending && !text.starts_with(['/', '~'])))
}
