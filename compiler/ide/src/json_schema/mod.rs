//! JSON Schemas for the project file and for each table's files.

mod table;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::{Value, json};
pub use table::table_schema;

/// In draft 7, which is the one that every editor reads.
pub fn project_schema() -> Value {
    // Unlike datac, an editor takes `1.10` or `true` for something other than text, and a bare `pc:` for null.
    let widen = RecursiveTransform(|schema: &mut schemars::Schema| {
        let Some(kinds) = schema.get_mut("type") else { return };
        match kinds.as_str().or(kinds[0].as_str()) {
            Some("string") => *kinds = json!(["string", "number", "boolean", "null"]),
            Some("object") => *kinds = json!(["object", "null"]),
            _ => {}
        }
    });
    let generator = SchemaSettings::draft07().with_transform(widen).into_generator();
    generator.into_root_schema_for::<datac_schema::syntax::Project>().into()
}
