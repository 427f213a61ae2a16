//! The OpenAPI document: what the routes declare, with the schemas of the core and the store put in.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::schemas;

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
    for (name, schema) in schemas::all()? {
        document["components"]["schemas"][name] = schema;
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
