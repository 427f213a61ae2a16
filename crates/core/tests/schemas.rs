//! The committed schemas are those of the types.

#![cfg(feature = "schema")]

use std::path::Path;

#[test]
fn committed_schemas_are_fresh() {
    for (name, generate) in toolgate_core::schema::SCHEMAS {
        let path =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../schemas/{name}.schema.json"));
        let generated = serde_json::to_value(generate()).unwrap();
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            std::fs::write(&path, format!("{:#}\n", generated)).unwrap();
        }
        let committed: serde_json::Value =
            serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        assert!(
            committed == generated,
            "{} is stale: run this test with UPDATE_SCHEMAS=1",
            path.display()
        );
    }
}
