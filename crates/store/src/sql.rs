//! Statements and rows, apart from the database that runs them.

use std::borrow::Cow;

use anyhow::{Context, Result};

use crate::time::Time;

#[derive(Clone, Debug)]
pub enum Value {
    Integer(Option<i64>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
}

impl From<Option<String>> for Value {
    fn from(text: Option<String>) -> Self {
        // PostgreSQL refuses a NUL, which would fail every record that is committed with this one.
        let clean =
            |text: String| if text.contains('\0') { text.replace('\0', "\u{fffd}") } else { text };
        Value::Text(text.map(clean))
    }
}

macro_rules! values_from {
    ($($type:ty => |$name:ident| $value:expr,)*) => {$(
        impl From<$type> for Value {
            fn from($name: $type) -> Self {
                $value
            }
        }
    )*};
}

values_from! {
    String => |text| Some(text).into(),
    &String => |text| text.clone().into(),
    &str => |text| text.to_owned().into(),
    Option<&str> => |text| text.map(String::from).into(),
    i64 => |number| Value::Integer(Some(number)),
    u32 => |number| i64::from(number).into(),
    Option<i64> => |number| Value::Integer(number),
    bool => |flag| i64::from(flag).into(),
    Time => |time| time.0.into(),
    Option<Time> => |time| time.map(|time| time.0).into(),
    Option<Vec<u8>> => |bytes| Value::Bytes(bytes),
}

/// SQL with `$1`, `$2`… and their values.
#[derive(Clone)]
pub struct Statement {
    pub text: Cow<'static, str>,
    pub values: Vec<Value>,
}

macro_rules! sql {
    ($text:expr $(, $value:expr)* $(,)?) => {
        $crate::sql::Statement { text: $text.into(), values: vec![$($value.into()),*] }
    };
}
pub(crate) use sql;

impl Statement {
    pub fn push(&mut self, text: &str) {
        self.text.to_mut().push_str(text);
    }

    /// Appends `text`, in which each `?` stands for `value`.
    pub fn push_with(&mut self, text: &str, value: impl Into<Value>) {
        self.values.push(value.into());
        self.push(&text.replace('?', &format!("${}", self.values.len())));
    }
}

/// When a transaction is committed.
#[derive(Clone, Copy)]
pub enum Commit {
    Always,
    /// Always, but SQLite does not wait for the disk, so a power cut may undo it.
    Quickly,
    /// It is rolled back if any of its statements changed no row.
    IfEachChanged,
}

impl Commit {
    pub fn accepts(self, changed_rows: &[u64]) -> bool {
        !matches!(self, Commit::IfEachChanged) || !changed_rows.contains(&0)
    }
}

/// Gives its columns from left to right.
pub struct Row(pub std::vec::IntoIter<Value>);

impl Row {
    pub fn take<T: Column>(&mut self) -> Result<T> {
        let value = self.0.next().and_then(T::read);
        value.with_context(|| format!("a stored value is no {}", std::any::type_name::<T>()))
    }
}

/// A struct whose fields are the row's next columns, in this order. The other fields follow a `;`.
macro_rules! from_row {
    ($row:ident => $name:ident { $($field:ident),* $(; $($other:tt)*)? }) => {
        $name { $($field: $row.take()?,)* $($($other)*)? }
    };
}
pub(crate) use from_row;

pub trait Column: Sized {
    fn read(value: Value) -> Option<Self>;
}

macro_rules! columns {
    ($($type:ty: $variant:ident => $convert:expr,)*) => {$(
        impl Column for $type {
            fn read(value: Value) -> Option<Self> {
                if let Value::$variant(inner) = value { inner.map($convert) } else { None }
            }
        }
    )*};
}

columns! {
    String: Text => std::convert::identity,
    i64: Integer => std::convert::identity,
    Vec<u8>: Bytes => std::convert::identity,
    bool: Integer => |number| number != 0,
    Time: Integer => Time,
}

impl<T: Column> Column for Option<T> {
    fn read(value: Value) -> Option<Self> {
        match value {
            Value::Integer(None) | Value::Text(None) | Value::Bytes(None) => Some(None),
            present => T::read(present).map(Some),
        }
    }
}

/// Declares an enum that is stored, and shown in JSON, as the given words.
macro_rules! stored_enum {
    ($(#[doc = $doc:literal])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum $name { $($(#[$variant_meta])* $variant,)* }

        impl $name {
            /// Each value, as it is stored.
            pub const WORDS: &[&str] = &[$($word),*];

            pub fn named(word: &str) -> Option<Self> {
                [$(Self::$variant),*].into_iter().find(|value| value.as_str() == word)
            }

            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }
        }

        impl $crate::sql::Column for $name {
            fn read(value: $crate::sql::Value) -> Option<Self> {
                Self::named(&<String as $crate::sql::Column>::read(value)?)
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                let description = concat!($($doc),*).trim();
                schemars::json_schema!({"description": description, "type": "string", "enum": Self::WORDS})
            }
        }
    };
}
pub(crate) use stored_enum;
