//! A rule's `when`: the tests of one parameter, as they are written and as they are kept.

use std::fmt;

use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserializer, Visitor};

use crate::json::Json;
use crate::lists::Texts;
use crate::matching::values::tightening_globs;
use crate::matching::{Glob, Number, is_address_glob};

/// All of these must hold. A value of another type fails an allow rule, and meets an ask or deny rule.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct TestsFile {
    /// A number that is at least this.
    #[cfg_attr(feature = "schema", schemars(with = "Option<f64>"))]
    min: Option<Entry>,
    /// A number that is at most this.
    #[cfg_attr(feature = "schema", schemars(with = "Option<f64>"))]
    max: Option<Entry>,
    /// One of these numbers, booleans or texts. A text may be a glob.
    one_of: Option<Entries>,
    /// None of these values, or a value that fails these tests.
    not: Option<Negated>,
    /// Mail addresses that match these globs, in a text or a list.
    emails: Option<Texts>,
    /// SQL of this kind.
    sql: Option<SqlKind>,
    /// When true, a call that leaves the parameter out passes an allow rule, and meets no ask or deny rule.
    optional: bool,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
enum SqlKind {
    /// One statement that only reads.
    Read,
}

/// A value that a test names.
#[derive(Clone, Debug)]
pub enum Entry {
    Bool(bool),
    Number(Number),
    Text(String),
}

/// One entry, or a list of them.
#[derive(Debug)]
pub struct Entries(Vec<Entry>);

/// Entries stand for `one_of` them.
#[derive(Debug)]
pub struct Negated(Box<TestsFile>);

pub struct ParamTests {
    pub key: String,
    pub tests: Vec<Test>,
    pub is_optional: bool,
}

pub enum Test {
    Min(Number),
    Max(Number),
    OneOf(Choices),
    /// In lower case.
    Emails(Vec<Glob>),
    ReadsSql,
    Not(Vec<Test>),
}

pub struct Choices {
    pub entries: Vec<Entry>,
    /// The texts among them, for a match that is sure and for one that is possible.
    pub exact: Vec<Glob>,
    pub loose: Vec<Glob>,
}

impl TestsFile {
    /// Why these tests cannot be what was meant.
    pub fn error(&self) -> Option<&'static str> {
        let (min, max) = (Entry::number(&self.min), Entry::number(&self.max));
        let kinds = [min.or(max).is_some(), self.emails.is_some(), self.sql.is_some()];
        let are_addresses = |globs: &Texts| {
            !globs.0.is_empty() && globs.0.iter().all(|glob| is_address_glob(glob.trim()))
        };
        if min.is_some() != self.min.is_some() || max.is_some() != self.max.is_some() {
            Some("`min` and `max` must be numbers")
        } else if min
            .zip(max)
            .is_some_and(|(min, max)| min.compare(max).is_some_and(|it| it.is_gt()))
        {
            Some("`min` is above `max`")
        } else if kinds.iter().filter(|is_tested| **is_tested).count() > 1 {
            Some("a value is only one of a number, addresses and SQL")
        } else if !self.emails.iter().all(are_addresses) {
            Some("`emails` takes globs over one address each, such as \"*@example.com\"")
        } else if self.tests().is_empty() && !self.optional {
            Some("there is no test, such as `max` or `one_of`")
        } else {
            let Negated(inner) = self.not.as_ref()?;
            inner.optional.then_some("`optional` belongs outside `not`").or_else(|| inner.error())
        }
    }

    pub fn is_optional(&self) -> bool {
        self.optional
    }

    fn tests(&self) -> Vec<Test> {
        let in_lower_case = |glob: &String| Glob::exact_case(&glob.trim().to_ascii_lowercase());
        let tests = [
            Entry::number(&self.min).map(Test::Min),
            Entry::number(&self.max).map(Test::Max),
            self.emails
                .as_ref()
                .map(|globs| Test::Emails(globs.0.iter().map(in_lower_case).collect())),
            self.sql.as_ref().map(|SqlKind::Read| Test::ReadsSql),
            self.one_of.as_ref().map(|Entries(entries)| Test::OneOf(Choices::new(entries))),
            self.not.as_ref().map(|Negated(inner)| Test::Not(inner.tests())),
        ];
        tests.into_iter().flatten().collect()
    }
}

impl ParamTests {
    pub fn new(key: &str, file: &TestsFile) -> Self {
        ParamTests { key: key.into(), tests: file.tests(), is_optional: file.optional }
    }

    /// Then each address in the value is tested by itself.
    pub fn are_of_addresses(&self) -> bool {
        fn has_emails(tests: &[Test]) -> bool {
            tests.iter().any(|test| match test {
                Test::Not(inner) => has_emails(inner),
                other => matches!(other, Test::Emails(_)),
            })
        }
        has_emails(&self.tests)
    }
}

impl Choices {
    fn new(entries: &[Entry]) -> Self {
        let (mut exact, mut loose) = (Vec::new(), Vec::new());
        for entry in entries {
            if let Entry::Text(text) = entry {
                exact.push(Glob::exact_case(text));
                loose.extend(tightening_globs(text));
            }
        }
        Choices { entries: entries.into(), exact, loose }
    }
}

impl Entry {
    fn number(entry: &Option<Entry>) -> Option<Number> {
        if let Some(Entry::Number(number)) = entry { Some(*number) } else { None }
    }

    pub fn spelling(&self) -> String {
        match self {
            Entry::Bool(value) => value.to_string(),
            Entry::Number(number) => number.spelling(),
            Entry::Text(text) => text.clone(),
        }
    }
}

/// Whichever of its forms a test's operand has.
enum Operand {
    One(Entry),
    Many(Vec<Entry>),
    Tests(Box<TestsFile>),
}

struct OperandVisitor;

impl OperandVisitor {
    fn number<E: de::Error>(value: Json<'_>) -> Result<Operand, E> {
        let number = Number::of(&value).ok_or_else(|| E::custom("the number is out of range"))?;
        Ok(Operand::One(Entry::Number(number)))
    }
}

impl<'de> Visitor<'de> for OperandVisitor {
    type Value = Operand;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, a boolean or a string")
    }

    fn visit_bool<E>(self, value: bool) -> Result<Operand, E> {
        Ok(Operand::One(Entry::Bool(value)))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Operand, E> {
        Self::number(Json::Unsigned(value))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Operand, E> {
        Self::number(Json::Negative(value))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Operand, E> {
        Self::number(Json::Float(value))
    }

    fn visit_str<E>(self, text: &str) -> Result<Operand, E> {
        Ok(Operand::One(Entry::Text(text.into())))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<Operand, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list)).map(Operand::Many)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<Operand, A::Error> {
        Box::deserialize(MapAccessDeserializer::new(table)).map(Operand::Tests)
    }
}

impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        match from.deserialize_any(OperandVisitor)? {
            Operand::One(entry) => Ok(entry),
            _ => Err(de::Error::custom("expected a number, a boolean or a string")),
        }
    }
}

impl<'de> Deserialize<'de> for Entries {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        match from.deserialize_any(OperandVisitor)? {
            Operand::One(entry) => Ok(Entries(vec![entry])),
            Operand::Many(entries) => Ok(Entries(entries)),
            Operand::Tests(_) => Err(de::Error::custom("expected a list, found an object")),
        }
    }
}

impl<'de> Deserialize<'de> for Negated {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let entries = match from.deserialize_any(OperandVisitor)? {
            Operand::One(entry) => vec![entry],
            Operand::Many(entries) => entries,
            Operand::Tests(tests) => return Ok(Negated(tests)),
        };
        Ok(Negated(TestsFile { one_of: Some(Entries(entries)), ..TestsFile::default() }.into()))
    }
}
