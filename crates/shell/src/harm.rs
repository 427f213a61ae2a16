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
