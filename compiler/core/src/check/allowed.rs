//! Drops the warnings that `allow` turns off for the project, a source or a field.

use datac_schema::diagnostic::Diagnostic;
use datac_schema::model::{Field, SourceId};
use datac_schema::names::are_alike;

use crate::db::Db;
use crate::project::{readers, schema};

pub(crate) fn drop_allowed(db: &dyn Db, diagnostics: &mut Vec<Diagnostic>) {
    let schema = schema(db);
    let sources: Vec<SourceId> = SourceId::all(schema).filter(|&id| !schema[id].allow.is_empty()).collect();
    let fields = schema.structs.iter().flat_map(|entry| &entry.fields);
    let fields: Vec<&Field> = fields.filter(|field| !field.allow.is_empty()).collect();
    diagnostics.retain(|found| {
        let table = found.table.as_ref().and_then(|name| schema.table_named(name));
        let is_in_source = |&id: &SourceId| {
            let sheets = schema[id].options.sheet.as_ref().zip(found.span.sheet.as_ref());
            schema[id].span == found.span
                || table == Some(schema[id].table)
                    && readers(db).get(&found.span.file).is_some_and(|readers| readers.contains(&id))
                    && sheets.is_none_or(|(named, own)| are_alike(named, own))
        };
        let is_in_field = |field: &&Field| {
            let names = || field.source_names().iter().chain([&field.name.text]);
            let mut steps = found.field.iter().flat_map(|path| path.split(['.', '[']));
            let is_in_table = |table| schema.nested_fields(table).any(|other| std::ptr::eq(other, *field));
            field.name.span == found.span
                || steps.any(|step| names().any(|name| are_alike(name, step)))
                    && table.is_none_or(is_in_table)
        };
        found.is_error()
            || !(schema.allow.contains(&found.code)
                || sources.iter().filter(|&&id| schema[id].allow.contains(&found.code)).any(is_in_source)
                || fields.iter().filter(|field| field.allow.contains(&found.code)).any(is_in_field))
    });
}
