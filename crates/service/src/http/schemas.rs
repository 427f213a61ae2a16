//! The schemas of the core's and the store's types, under the names that the API gives them.
//!
//! A route names one by its placeholder here, and [`all`] puts the real schema in that place.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use schemars::generate::SchemaSettings;
use serde_json::Value;
use toolgate_core::Review;
use toolgate_core::schema::SCHEMAS as CORE_SCHEMAS;
use toolgate_store::{keys, record, report, stats, tenants};
use utoipa::ToSchema;

/// Where the document keeps its schemas.
const PLACE: &str = "/components/schemas/";
/// The name of each type that is sent as it is, and the name of its schema in the API.
const PUBLISHED: [(&str, &str); 15] = [
    ("Answer", "Choice"),
    ("Approval", "Approval"),
    ("Key", "Key"),
    ("KeyRole", "Role"),
    ("LaptopPolicy", "LaptopPolicy"),
    ("Period", "Period"),
    ("PolicyVersion", "PolicyVersion"),
    ("Question", "Question"),
    ("Record", "Record"),
    ("Report", "Report"),
    ("Source", "PolicySource"),
    ("Stats", "Stats"),
    ("Status", "Status"),
    ("StoredStance", "Outcome"),
    ("Time", "Time"),
];

macro_rules! placeholders {
    ($($name:ident),*) => {$(
        #[derive(ToSchema)]
        pub struct $name {}
    )*};
}

placeholders!(
    Decision,
    Key,
    LaptopPolicy,
    Listing,
    Outcome,
    PolicySource,
    PolicyVersion,
    Record,
    Report,
    Request,
    Role,
    Stats,
    Time
);

/// Each schema, by its name in the API.
pub fn all() -> Result<BTreeMap<&'static str, Value>> {
    let mut schemas = of_stored_types()?;
    let review = SchemaSettings::draft07().for_serialize().into_generator();
    schemas.insert("Decision", nested("Decision", &review.into_root_schema_for::<Review>())?);
    for name in ["Request", "Listing"] {
        let found = CORE_SCHEMAS.into_iter().find(|(format, _)| name.eq_ignore_ascii_case(format));
        let (_, generate) = found.with_context(|| format!("the core has no schema {name}"))?;
        schemas.insert(name, nested(name, &generate())?);
    }
    Ok(schemas)
}

/// A schema of the core keeps its own definitions, whose names would clash with the API's.
fn nested(name: &str, schema: &schemars::Schema) -> Result<Value> {
    let inside = format!("\"#{PLACE}{name}/definitions/");
    Ok(serde_json::from_str(&serde_json::to_string(schema)?.replace("\"#/definitions/", &inside))?)
}

fn of_stored_types() -> Result<BTreeMap<&'static str, Value>> {
    let mut settings = SchemaSettings::draft2020_12().for_serialize();
    settings.definitions_path = PLACE.into();
    let mut generator = settings.into_generator();
    generator.subschema_for::<(record::Record, keys::Key, tenants::PolicyVersion, stats::Stats)>();
    generator.subschema_for::<(toolgate_store::LaptopPolicy, report::Report)>();
    let link = |name| format!("\"#{PLACE}{name}\"");
    let publish = |(own, published): (&str, &'static str)| {
        let schema =
            generator.definitions().get(own).with_context(|| format!("no schema {own}"))?;
        let names = PUBLISHED.into_iter().chain([("Review", "Decision")]);
        let text = names.fold(schema.to_string(), |text, (own, published)| {
            text.replace(&link(own), &link(published))
        });
        Ok((published, serde_json::from_str(&text)?))
    };
    PUBLISHED.into_iter().map(publish).collect()
}
