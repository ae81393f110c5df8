//! Checks that need every type to be resolved.

use std::collections::HashMap;

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;

use super::Resolver;
use crate::diagnostic::{Code, Diagnostic};
use crate::layout::{Layout, MAX_STRUCT_SIZE};
use crate::model::{FieldSource, LinkTarget, Name, Schema, StructId, TableChunk, TableId, Type};

impl Resolver<'_> {
    pub(super) fn validate_types(&mut self) {
        self.break_struct_cycles();
        let schema = &self.schema;
        let found = &mut self.diagnostics;
        same_ids(schema.tables.iter().map(|table| &table.name), found);
        same_ids(
            schema.structs.iter().filter(|entry| entry.row_of.is_none()).map(|entry| &entry.name),
            found,
        );
        same_ids(
            schema.enums.iter().map(|entry| &entry.name).chain(schema.unions.iter().map(|entry| &entry.name)),
            found,
        );
        same_ids(schema.variables.iter().map(|variable| &variable.name), found);
        for id in StructId::all(schema) {
            same_ids(schema[id].fields.iter().map(|field| &field.name), found);
        }
        for union in &schema.unions {
            let fields = union.variants.iter().flat_map(|variant| &schema[variant.fields].fields);
            for field in fields.filter(|field| field.name.text == union.tag) {
                let message = format!(
                    "`{}` is the tag of the union `{}`, so a variant cannot have such a field",
                    union.tag, union.name
                );
                found.push(
                    invalid(&field.name, message).help("rename the field, or give the union another `tag`"),
                );
            }
        }
        for table in TableId::all(schema) {
            check_locals_ship(schema, table, found);
            if let TableChunk::FromField(position) = schema[table].chunk {
                let field = &schema.row_fields(table)[position];
                if !matches!(schema.key_parts(&field.ty), [Type::String | Type::Enum(_) | Type::Invalid] | [])
                {
                    found.push(invalid(
                        &field.name,
                        format!(
                            "`{}` names each row's chunk, so it must be a string, an enum or a reference",
                            field.name
                        ),
                    ));
                }
            }
        }
        check_limits_of_references(schema, found);
        check_sizes(schema, found);
        for field in
            schema.structs.iter().filter(|entry| entry.row_of.is_none()).flat_map(|entry| &entry.fields)
        {
            if field.from == FieldSource::Numbered {
                found.push(invalid(
                    &field.name,
                    "only a table's own fields can be read from `$numbered`".to_owned(),
                ));
            }
        }
    }

    fn break_struct_cycles(&mut self) {
        let mut contains = DiGraphMap::<StructId, ()>::new();
        for id in StructId::all(&self.schema) {
            for field in &self.schema[id].fields {
                if let Type::Struct(nested) = field.ty {
                    contains.add_edge(id, nested, ());
                }
            }
        }
        for mut cycle in tarjan_scc(&contains) {
            cycle.sort();
            for &id in &cycle {
                let owner = self.schema[id].name.text.clone();
                for field in &mut self.schema[id].fields {
                    if matches!(field.ty, Type::Struct(nested) if cycle.contains(&nested)) {
                        field.ty = Type::Invalid;
                        let error =
                            invalid(&field.name, format!("`{owner}` contains itself, so it would never end"));
                        self.diagnostics.extend(
                            (id == cycle[0])
                                .then(|| error.help("make the field optional with `?`, or a list")),
                        );
                    }
                }
            }
        }
    }
}

fn invalid(name: &Name, message: String) -> Diagnostic {
    Diagnostic::error(Code::InvalidSetting, name.span.clone(), message)
}

/// `was` can give two things one identity, and a shipped game would then read the wrong one.
fn same_ids<'a>(names: impl Iterator<Item = &'a Name>, found: &mut Vec<Diagnostic>) {
    let mut seen: HashMap<u64, &Name> = HashMap::new();
    for name in names {
        if let Some(first) = seen.insert(name.id, name).filter(|first| first.text != name.text) {
            let error = invalid(
                name,
                format!("shipped games know both `{name}` and `{first}` as `{}`", name.first()),
            );
            found.push(
                error
                    .related(first.span.clone(), "declared here")
                    .help("a name in `was` cannot be used again"),
            );
        }
    }
}

/// A `local` points into its list, so wherever it ships the list must too.
fn check_locals_ship(schema: &Schema, table: TableId, found: &mut Vec<Diagnostic>) {
    for list in schema.row_fields(table).iter().filter(|field| !field.only.is_empty()) {
        let may_ship_without =
            |only: &[String]| only.is_empty() || only.iter().any(|group| !list.only.contains(group));
        let owners = schema.nested_structs(schema[table].row, |field| may_ship_without(&field.only));
        for field in
            owners.iter().flat_map(|&id| &schema[id].fields).filter(|field| may_ship_without(&field.only))
        {
            if matches!(field.ty.leaf(), Type::Link(link) if matches!(&schema[*link].to, LinkTarget::Local { list: name, .. } if *name == list.name.text))
            {
                let message = format!(
                    "`{}` may ship without `{}`, the list that it points into",
                    field.name, list.name
                );
                found.push(
                    Diagnostic { code: Code::UnshippedReference, ..invalid(&field.name, message) }
                        .help("give it the same `only`"),
                );
            }
        }
    }
}

fn check_sizes(schema: &Schema, found: &mut Vec<Diagnostic>) {
    let fields = schema.structs.iter().flat_map(|entry| &entry.fields).flat_map(|field| &field.only);
    let groups: Vec<String> =
        fields.chain(schema.tables.iter().flat_map(|table| &table.only)).cloned().collect();
    let layout = Layout::new(schema, &groups, Default::default());
    for &id in layout.structs.iter().filter(|&&id| layout.of(id).size > MAX_STRUCT_SIZE) {
        let message = format!("`{}` takes more than {MAX_STRUCT_SIZE} bytes", schema[id].name);
        found.push(
            Diagnostic { code: Code::Limit, ..invalid(&schema[id].name, message) }
                .help("make some of its structs optional, or lists"),
        );
    }
}

fn check_limits_of_references(schema: &Schema, found: &mut Vec<Diagnostic>) {
    for field in schema.structs.iter().flat_map(|entry| &entry.fields).chain(&schema.variables) {
        if let (Type::Link(link), Some(limits)) = (field.ty.leaf(), &field.limits)
            && (limits.pattern.is_some() || limits.constant.is_some())
            && !matches!(schema[*link].key[..], [] | [Type::String | Type::Invalid])
        {
            let message = "`pattern` and `const` apply to a reference only if its key is one string";
            found.push(invalid(&field.name, message.to_owned()));
        }
    }
}
