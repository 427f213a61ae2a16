//! The OpenAPI document: what the routes declare, with the core's own schemas put in.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use utoipa::ToSchema;

const EMBEDDED: [&str; 3] = ["Request", "Decision", "Listing"];

/// Holds the place of the listing's schema.
#[derive(ToSchema)]
#[schema(as = Listing)]
pub struct ListingSchema {}

/// Holds the place of the request's schema.
#[derive(ToSchema)]
#[schema(as = Request)]
pub struct RequestSchema {}

pub fn document(declared: &utoipa::openapi::OpenApi) -> Result<String> {
    let mut document = serde_json::to_value(declared)?;
    document["info"] = json!({
        "title": "toolgate",
        "version": env!("CARGO_PKG_VERSION"),
        "description": "Decides AI agents' tool calls. An `admin` may do what the roles below it may, and an `operator` everything.",
    });
    document["security"] = json!([{"key": []}]);
    document["components"]["securitySchemes"] =
        json!({"key": {"type": "http", "scheme": "bearer"}});
    for (format, generate) in toolgate_core::schema::SCHEMAS {
        let Some(name) = EMBEDDED.into_iter().find(|name| name.eq_ignore_ascii_case(format)) else {
            continue;
        };
        let nested = format!("\"#/components/schemas/{name}/definitions/");
        let schema = serde_json::to_string(&generate())?.replace("\"#/definitions/", &nested);
        document["components"]["schemas"][name] = serde_json::from_str(&schema)?;
    }
    let error = json!({
        "description": "The request was not served",
        "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}},
    });
    let tenant = json!({
        "name": "Toolgate-Tenant", "in": "header", "schema": {"type": "string"},
        "description": "The tenant in which an operator's key acts",
    });
    for (path, item) in document["paths"].as_object_mut().context("no route is declared")? {
        for operation in item.as_object_mut().into_iter().flat_map(|item| item.values_mut()) {
            let fallback = &mut operation["responses"]["default"];
            if fallback.is_null() {
                fallback.clone_from(&error);
            }
        }
        if path.starts_with("/v1/") && !path.starts_with("/v1/tenants") {
            item["parameters"] = Value::Array(vec![tenant.clone()]);
        }
    }
    Ok(document.to_string())
}
