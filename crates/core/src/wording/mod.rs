//! Every sentence of a reason, in each language. The arguments arrive quoted and escaped.

mod arguments;
mod deeds;
mod notes;
mod sentences;
mod stakes;

use serde::{Deserialize, Serialize};

use crate::text::Quoted;

/// The language of reasons.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Language {
    #[default]
    #[serde(rename = "en")]
    English,
    #[serde(rename = "zh")]
    Chinese,
}

/// Declares a method of [`Language`] for each phrase: its English, then its Chinese. A `detail`
/// exists only in English, so the Chinese leaves it out.
macro_rules! phrases {
    ($($name:ident($($argument:ident),*) = $english:literal, $chinese:literal;)*) => {
        impl $crate::wording::Language {$(
            pub fn $name(self, $($argument: impl std::fmt::Display),*) -> String {
                match self {
                    Self::English => format!($english),
                    Self::Chinese => format!($chinese),
                }
            }
        )*}
    };
}
use phrases;

impl Language {
    pub fn is_english(&self) -> bool {
        *self == Language::English
    }

    /// For a tag such as `zh-CN`, or a locale such as `zh_TW.UTF-8`. Any other language gets English.
    pub fn of_tag(tag: &str) -> Language {
        let first = tag.trim().split(['-', '_', '.']).next().unwrap_or_default();
        if first.eq_ignore_ascii_case("zh") { Language::Chinese } else { Language::English }
    }

    /// "`a`, `b`", each once and cut after a few.
    pub fn names(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        const SHOWN: usize = 4;
        let mut shown = Vec::new();
        for name in names.into_iter().map(|name| Quoted(name.as_ref()).to_string()) {
            if shown.contains(&name) {
                continue;
            } else if shown.len() == SHOWN {
                shown.push("…".into());
                break;
            }
            shown.push(name);
        }
        shown.join(if self == Language::English { ", " } else { "、" })
    }

    /// A sentence that was worded for one subject, about all of these.
    pub fn with_subjects(self, before: &str, subjects: &[&str], after: &str) -> String {
        let names: Vec<_> = subjects.iter().map(|name| Quoted(name).to_string()).collect();
        let verb = if names.len() > 1 { "which are" } else { "which is" };
        let names = names.join(if self == Language::English { ", " } else { "、" });
        format!("{before}{names}{}", after.replacen("which is", verb, 1))
    }

    /// "a, and b".
    pub fn clauses(self, clauses: impl IntoIterator<Item = String>) -> String {
        clauses.into_iter().reduce(|before, next| self.and(before, next)).unwrap_or_default()
    }
}
