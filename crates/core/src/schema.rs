//! JSON Schemas, generated from the types that read and write each format.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use crate::draft::{Drafting, Wish};
use crate::note::{NoteFile, Notes};
use crate::policy::file::{Names, OneOrMany, PolicyFile};
use crate::policy::when::{Entries, Negated, TestsFile};
use crate::request::Request;
use crate::{
    Decision, FactsReport, Known, Listing, NoteReading, Problem, Progress, Prompt, Review,
};

/// Makes a schema.
pub type Generate = fn() -> Schema;

/// Each format's name, and its schema.
pub const SCHEMAS: [(&str, Generate); 13] = [
    ("request", of_input::<Request<'static>>),
    ("decision", of_output::<Decision>),
    ("review", of_output::<Review>),
    ("known", of_input::<Known>),
    ("progress", of_output::<Progress>),
    ("policy", of_input::<PolicyFile>),
    ("listing", of_output::<Listing>),
    ("prompt", of_output::<Prompt>),
    ("problem", of_output::<Problem>),
    ("wish", of_input::<Wish>),
    ("drafting", of_output::<Drafting>),
    ("reading", of_output::<NoteReading>),
    ("facts", of_output::<FactsReport>),
];

/// The schema of what is read. Draft 7 is the latest that every editor takes.
pub fn of_input<T: JsonSchema>() -> Schema {
    SchemaSettings::draft07().into_generator().into_root_schema_for::<T>()
}

/// The schema of what is written.
pub fn of_output<T: JsonSchema>() -> Schema {
    SchemaSettings::draft07().for_serialize().into_generator().into_root_schema_for::<T>()
}

impl<const ANY_SCALAR: bool> JsonSchema for OneOrMany<ANY_SCALAR> {
    fn schema_name() -> Cow<'static, str> {
        if ANY_SCALAR { "Values" } else { "Texts" }.into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let one = if ANY_SCALAR {
            json_schema!({ "type": ["string", "number", "boolean"] })
        } else {
            json_schema!({ "type": "string" })
        };
        json_schema!({ "anyOf": [one, { "type": "array", "items": one }] })
    }
}

impl<T: JsonSchema> JsonSchema for Names<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("{}s", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let one = generator.subschema_for::<T>();
        json_schema!({ "anyOf": [one, { "type": "array", "items": one }] })
    }
}

impl JsonSchema for Notes {
    fn schema_name() -> Cow<'static, str> {
        "Notes".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let one = json_schema!({ "anyOf": [{ "type": "string" }, generator.subschema_for::<NoteFile>()] });
        json_schema!({ "anyOf": [one, { "type": "array", "items": one }] })
    }
}

impl JsonSchema for Entries {
    fn schema_name() -> Cow<'static, str> {
        "Entries".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        OneOrMany::<true>::json_schema(generator)
    }
}

impl JsonSchema for Negated {
    fn schema_name() -> Cow<'static, str> {
        "Negated".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let forms = [generator.subschema_for::<Entries>(), generator.subschema_for::<TestsFile>()];
        json_schema!({ "anyOf": forms })
    }
}
