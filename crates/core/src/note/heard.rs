//! The bans that a user types to the agent, among whatever else they say.

use super::clause::Clause;
use super::file::NoteFile;
use super::phrase::{self, Phrase};
use super::shapes::{self, Meaning};
use super::tokens::{self, Token};
use super::vocabulary::{Class, Deed};
use crate::text::{clip, digest_of};

/// Each request holds them all.
const MOST_BANS: usize = 16;
/// The characters of a prompt that are read, besides its code blocks and quotations.
const MOST_READ: usize = 20_000;

/// Takes a prompt: adds its bans, and drops those whose calls it asks for. Gives the [`ban_key`] of each
/// that it has added, since an earlier yes does not lift a ban that is said again.
pub fn hear(prompt: &str, bans: &mut Vec<NoteFile>) -> Vec<String> {
    let mut keys = Vec::new();
    let prose: Vec<_> = prompt.split("```").step_by(2).flat_map(str::lines).collect();
    let prose: Vec<_> =
        prose.into_iter().filter(|line| !line.trim_start().starts_with('>')).collect();
    let text = clip(&prose.join("\n"), MOST_READ).into_owned();
    for sentence in tokens::sentences(&text) {
        let is_question = sentence.text.ends_with(['?', '？']);
        let mut words = sentence.tokens.as_slice();
        // After "if" or "don't", a later clause is no plain request.
        let mut may_ask_for = !is_question
            && !words.iter().any(|word| {
                matches!(word.class, Class::When | Class::After | Class::Afterward | Class::Until)
            });
        while !words.is_empty() {
            let mut length = words.iter().position(Token::joins).map_or(words.len(), |at| at + 1);
            if let Some((own, rules)) =
                ban_at(words).or_else(|| left_out(words.get(..length)?).filter(|_| may_ask_for))
            {
                (length, may_ask_for) = (own, false);
                for rule in rules {
                    let ban = NoteFile {
                        text: clip(sentence.text, 200).into(),
                        deny: false,
                        ask: true,
                        ..rule
                    };
                    keys.push(ban_key(&ban));
                    bans.retain(|old| keys.last() != Some(&ban_key(old)));
                    bans.push(ban);
                }
            } else if let Some(asked) = request_at(words).filter(|_| may_ask_for) {
                bans.retain(|ban| {
                    keys.contains(&ban_key(ban)) || !asked.iter().any(|call| lifts(call, ban))
                });
            }
            let (own, rest) = words.split_at(length);
            may_ask_for &= !own.iter().any(|word| {
                matches!(word.class, Class::Not | Class::Without | Class::Remark | Class::Before)
            });
            words = rest;
        }
    }
    bans.drain(..bans.len().saturating_sub(MOST_BANS));
    keys
}

/// What a conversation remembers once a person has said yes to a call that this ban stopped.
pub fn ban_key(ban: &NoteFile) -> String {
    let rule = serde_json::to_string(&NoteFile { text: String::new(), ..ban.clone() });
    const_hex::encode(digest_of(["ban", &rule.unwrap_or_default()]).get(..16).unwrap_or_default())
}

/// The ban that these words start with, and how many of them it takes.
fn ban_at(words: &[Token]) -> Option<(usize, Vec<NoteFile>)> {
    // Whatever follows "until" or "because", the ban stands for now.
    let may_end = |rest: &[Token]| {
        use Class::*;
        rest.first().is_none_or(|next| {
            next.joins() || matches!(next.class, Remark | Until | Without | Before | After | When)
        })
    };
    let fits = shapes::fits(words, may_end);
    let mut fits = fits.iter().filter(|fit| {
        matches!(fit.meaning, Meaning::Deny | Meaning::Ask | Meaning::Frozen | Meaning::Only)
    });
    fits.find_map(|fit| {
        let clause =
            Clause::of(fit).filter(|clause| !clause.rules.is_empty() && !fit.is_loose())?;
        // "Don't change it" is about one thing.
        let points = fit.tokens.iter().any(|word| word.passed.contains(&Class::Vague));
        let is_about_files =
            |name: &String| Deed::named(name).is_some_and(|deed| deed.has("shares", "path"));
        let is_meant = |rule: &NoteFile| {
            !(points
                && rule.path.0.is_empty()
                && rule.page.0.is_empty()
                && rule.about.0.iter().any(is_about_files))
        };
        clause.rules.iter().all(is_meant).then_some((fit.tokens.len(), clause.rules))
    })
}

/// The ban in a request such as "fix it without committing".
fn left_out(words: &[Token]) -> Option<(usize, Vec<NoteFile>)> {
    let start = words.iter().position(|word| matches!(word.class, Class::Without | Class::Not))?;
    let (first, rest) = words.get(start..)?.split_first()?;
    let own: Vec<_> = rest.iter().filter(|word| !word.joins()).collect();
    let is_recording = |word: &&Token| {
        word.class == Class::Deed && matches!(word.text.as_str(), "commit" | "git-push" | "merge")
    };
    let is_ban = first.class == Class::Without && start > 0 && own.iter().all(is_recording);
    Some((words.len(), Phrase::of(&own).calls(true).filter(|_| is_ban)?))
}

/// The calls that these words start by asking for, as "ok, commit it" or "you can push now" do.
fn request_at(words: &[Token]) -> Option<Vec<NoteFile>> {
    let start = words.iter().position(|word| {
        !matches!(word.class, Class::May | Class::Then | Class::First | Class::Only)
    })?;
    let words = words.get(start..)?;
    if words.first()?.class == Class::Work {
        return Some(vec![NoteFile {
            about: ["edit"].into_iter().collect(),
            ..NoteFile::default()
        }]);
    }
    let own: Vec<_> =
        words.iter().take_while(|word| phrase::may_hold(word) && !word.joins()).collect();
    // "Commit messages are short" asks for nothing, and neither does "the last commit".
    let is_whole = words.get(own.len()).is_none_or(|next| {
        next.joins() || matches!(next.class, Class::Then | Class::First | Class::May)
    });
    let phrase = Phrase::of(&own);
    (is_whole && phrase.has_verb()).then(|| phrase.calls(false))?
}

/// A ban on some files, branches or commands is lifted only by a request that names one of them.
fn lifts(call: &NoteFile, ban: &NoteFile) -> bool {
    let meets = |banned: &[String], asked: &[String]| {
        banned.is_empty()
            || asked.iter().any(|name| {
                banned.iter().any(|own| {
                    name.trim_end_matches('/') == own.trim_end_matches('/')
                        || name.starts_with(&format!("{}/", own.trim_end_matches('/')))
                })
            })
    };
    let is_any_change = ban.about.0 == ["change"] && call.about.0 == ["edit"];
    (is_any_change || meets(&ban.about.0, &call.about.0))
        && meets(&ban.path.0, &call.path.0)
        && meets(&ban.branch.0, &call.branch.0)
        && meets(&ban.command.0, &call.command.0)
        && meets(&ban.page.0, &call.page.0)
        && !ban.has_exception()
}
