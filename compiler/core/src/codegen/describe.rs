//! Describes what one layout's generated code holds, and gives each thing that it binds a slot.

use std::collections::HashMap;

use datac_schema::layout::Layout;
use datac_schema::model::{
    ChunkId, EnumId, Int, Name, Plain, Schema, StructId, TableChunk, TableId, TargetId, Type, UnionId,
};

use super::constants::constants;
use super::description::{
    Case, Choice, Enum, Expectation, Field, Index, Member, Module, Parameter, Record, RowOf, Table, Variable,
};
use super::fallback::fallback;
use super::languages::{Dialect, Role};
use super::names::{Identifier, Scope};
use super::types::{Declared, Ty, Types};
use crate::db::Db;
use crate::project::schema;
use crate::select::layout;

pub(super) fn describe(db: &dyn Db, target: TargetId, readers: &[TargetId], dialect: &dyn Dialect) -> Module {
    let (schema, layout) = (schema(db), layout(db, target));
    let mut describer = Describer {
        db,
        schema,
        target,
        layout,
        dialect,
        types: Types::new(schema, layout, dialect),
        expectations: Vec::new(),
        table_slots: Vec::new(),
        size_slots: HashMap::new(),
    };
    let tables = layout.tables.iter().map(|&id| describer.table(id)).collect();
    layout.structs.iter().for_each(|&id| describer.expect_record(id));
    Module {
        project: doc_text(&schema.name).replace('\n', " "),
        namespace: dialect.spell(Role::Namespace, &Identifier::of(&schema.name)),
        tables,
        records: layout.structs.iter().map(|&id| describer.record(id)).collect(),
        enums: layout.enums.iter().map(|&id| describer.enumeration(id)).collect(),
        unions: layout.unions.iter().map(|&id| describer.union(id)).collect(),
        row_choices: describer.types.row_choices.iter().map(|tables| describer.row_choice(tables)).collect(),
        variables: describer.variables(),
        constants: constants(db, readers, &describer.types, dialect),
        expectations: describer.expectations,
    }
}

struct Describer<'a> {
    db: &'a dyn Db,
    schema: &'a Schema,
    target: TargetId,
    layout: &'a Layout,
    dialect: &'a dyn Dialect,
    types: Types<'a>,
    expectations: Vec<Expectation>,
    table_slots: Vec<usize>,
    /// A struct's fields have the slots after its own.
    size_slots: HashMap<StructId, usize>,
}

impl<'a> Describer<'a> {
    fn expect(&mut self, what: &'static str, name: String, id: u64, check: u64) -> usize {
        self.expectations.push(Expectation {
            what,
            name,
            id: format!("{id:#018x}"),
            check: format!("{check:#x}"),
        });
        self.expectations.len() - 1
    }

    fn table(&mut self, id: TableId) -> Table {
        let (table, fields) = (&self.schema[id], self.schema.row_fields(id));
        let (name, ordinal) = (self.types.name(Declared::Table(id)), self.types.ordinal(id));
        let path = |position: usize| format!("{}.{}", table.name, fields[position].name);
        let slot = self.expect("Table", table.name.text.clone(), table.name.id, table.key.len() as u64);
        self.table_slots.push(slot);
        let always_mounted = table.single && is_in_base(self.schema, id);
        if always_mounted {
            self.expect("SingleRow", table.name.text.clone(), table.name.id, 1);
        }
        for (place, &position) in table.key.iter().enumerate() {
            self.expect("KeyField", path(position), fields[position].name.id, place as u64);
        }
        let indexed = if table.single { Vec::new() } else { self.layout.indexed_fields(self.schema, id) };
        let mut methods = Scope::default();
        let identifiers =
            methods.claim_all(indexed.iter().map(|&position| fields[position].name.text.as_str()));
        let mut indexes = Vec::new();
        for (&position, identifier) in indexed.iter().zip(identifiers) {
            let method = |identifier: &Identifier| {
                self.dialect.member(Role::Method, &identifier.between("by", ""), &name)
            };
            let range = has_order(self.schema, &fields[position].ty)
                .then(|| method(&methods.claim(&identifier.between("", "range"))));
            indexes.push(Index {
                field: doc_text(&fields[position].name.text),
                equal: method(&identifier),
                range,
                parts: self.parameters(id, &[position]),
                slot: self.expect("Index", path(position), fields[position].name.id, 0),
            });
        }
        Table {
            doc: doc(&table.name, "The table"),
            accessor: self.dialect.member(Role::Table, &self.types.tables[ordinal], "Data"),
            name,
            row: self.types.name(Declared::Record(table.row)),
            id: self.types.find(Declared::Id(id)),
            number: format!("{:#018x}", table.name.id),
            first_text: table.name.first().to_owned(),
            ordinal,
            single: table.single,
            always_mounted,
            key: self.parameters(id, &table.key),
            indexes,
        }
    }

    /// One parameter for each part of these fields. A reference has the parts of the key that it holds.
    fn parameters(&self, table: TableId, positions: &[usize]) -> Vec<Parameter> {
        let mut scope = Scope::default();
        let mut parameters = Vec::new();
        for &position in positions {
            let parts = self.schema.key_parts(&self.schema.row_fields(table)[position].ty);
            for (part, name) in parts.iter().zip(self.part_names(table, position)) {
                // The enum of a table that does not ship is known only by its numbers.
                let ty = self.types.of(part, &self.size_slots).unwrap_or(Ty::Plain(Plain::Int(Int::I32)));
                parameters.push(Parameter {
                    name: self.dialect.spell(Role::Parameter, &scope.claim(&Identifier::of(&name))),
                    ty: self.dialect.parameter_type(&ty),
                    is_enum: matches!(ty, Ty::Enum(_)),
                    is_date: matches!(ty, Ty::Plain(Plain::Date)),
                    stored: ty,
                });
            }
        }
        parameters
    }

    fn part_names(&self, table: TableId, position: usize) -> Vec<String> {
        let field = &self.schema.row_fields(table)[position];
        let count = self.schema.key_parts(&field.ty).len();
        if let Type::Link(link) = field.ty.present()
            && let Some(&target) = self.layout.link_tables(*link).first().filter(|_| count > 1)
        {
            let names =
                self.schema[target].key.iter().flat_map(|&position| self.part_names(target, position));
            return names.map(|name| format!("{} {name}", field.name)).collect();
        }
        vec![field.name.text.clone(); count]
    }

    fn shipped_fields(&self, id: StructId) -> Vec<&'a datac_schema::model::Field> {
        self.layout.of(id).fields.iter().map(|field| &self.schema[id].fields[field.position]).collect()
    }

    fn fallback(&self, id: StructId, field: &datac_schema::model::Field) -> Option<Vec<u8>> {
        fallback(self.db, self.target, id, self.schema[id].fields.element_offset(field)?)
    }

    fn expect_record(&mut self, id: StructId) {
        let name = &self.schema[id].name;
        let slot = self.expect("Struct", name.text.clone(), name.id, 0);
        self.size_slots.insert(id, slot);
        for field in self.shipped_fields(id) {
            let what = if self.fallback(id, field).is_some() { "OptionalField" } else { "Field" };
            let type_id = self.layout.type_id(self.schema, &field.ty);
            self.expect(what, format!("{name}.{}", field.name), field.name.id, type_id);
        }
    }

    fn record(&self, id: StructId) -> Record {
        let (record, slot, shipped) = (&self.schema[id], self.size_slots[&id], self.shipped_fields(id));
        let name = self.types.name(Declared::Record(id));
        let mut scope = Scope::default();
        let identifiers = scope.claim_all(shipped.iter().map(|field| field.name.text.as_str()));
        let role = if record.row_of.is_some() { Role::RowField } else { Role::Method };
        let fields =
            shipped.iter().zip(identifiers).zip(slot + 1..).filter_map(|((field, identifier), slot)| {
                let ty = self.types.of(&field.ty, &self.size_slots)?;
                Some(Field {
                    doc: doc(&field.name, "The field"),
                    name: self.dialect.member(role, &identifier, &name),
                    slot,
                    ty: self.dialect.value_type(&ty),
                    reader: self.dialect.reader(&ty),
                    fallback: self.fallback(id, field).map(|bytes| self.dialect.bytes_literal(&bytes)),
                    is_flat: ty.is_flat(),
                    leads_to_a_record: ty
                        .has_leaf(&|leaf| matches!(leaf, Ty::Reference { .. }) || !leaf.is_flat()),
                    stored: ty,
                })
            });
        Record {
            doc: match record.row_of {
                Some(_) => doc_text(&format!("A row of `{}`.", record.name)),
                None => doc(&record.name, "The struct"),
            },
            fields: fields.collect(),
            is_empty: self.dialect.spell(Role::Method, &scope.claim(&Identifier::of("is_empty"))),
            name,
            slot,
            table: record.row_of.map(|table| self.row_of(table)),
        }
    }

    fn row_of(&self, table: TableId) -> RowOf {
        let ordinal = self.types.ordinal(table);
        RowOf { slot: self.table_slots[ordinal], ordinal, has_key: !self.schema[table].key.is_empty() }
    }

    fn enumeration(&mut self, id: EnumId) -> Enum {
        let (declared, members) = (&self.schema[id], self.layout.members(self.schema, id));
        // Other members are stored as a hash of their name, which cannot change.
        if declared.numbered {
            self.expect("Choice", declared.name.text.clone(), declared.name.id, 0);
            for member in &members {
                let name = format!("{}.{}", declared.name, member.name);
                self.expect("Member", name, member.name.id, (member.value as u32).into());
            }
        }
        let identifiers = Scope::default().claim_all(members.iter().map(|member| member.name.text.as_str()));
        let members = members.iter().zip(identifiers).map(|(member, identifier)| Member {
            doc: doc(&member.name, "The member"),
            name: self.dialect.spell(Role::Case, &identifier),
            text: member.name.text.clone(),
            first_text: member.name.first().to_owned(),
            number: member.value,
        });
        Enum {
            doc: doc(&declared.name, "The enum"),
            name: self.types.name(Declared::Enum(id)),
            flags: self.types.find(Declared::Flags(id)),
            members: members.collect(),
        }
    }

    fn union(&mut self, id: UnionId) -> Choice {
        let (union, name) = (&self.schema[id], self.types.name(Declared::Union(id)));
        self.expect("Choice", union.name.text.clone(), union.name.id, 0);
        let (mut cases, variants) = (Vec::new(), self.layout.variants(self.schema, id));
        let identifiers =
            Scope::default().claim_all(variants.iter().map(|variant| variant.name.text.as_str()));
        for (variant, identifier) in variants.into_iter().zip(identifiers) {
            let path = format!("{}.{}", union.name, variant.name);
            self.expect("Member", path, variant.name.id, self.schema[variant.fields].name.id);
            let doc = doc(&variant.name, "The variant");
            cases.push(self.case(&name, &identifier, variant.fields, variant.value(), doc));
        }
        Choice {
            doc: doc(&union.name, "The union"),
            name,
            kind: self.types.name(Declared::UnionKind(id)),
            cases,
        }
    }

    fn row_choice(&self, tables: &[TableId]) -> Choice {
        let name = self.types.name(Declared::RowChoice(tables.to_vec()));
        let mut scope = Scope::default();
        let cases = tables.iter().zip(0..).map(|(&table, number)| {
            let identifier = scope.claim(&self.types.tables[self.types.ordinal(table)]);
            let doc = doc_text(&format!("A row of `{}`.", self.schema[table].name));
            self.case(&name, &identifier, self.schema[table].row, number, doc)
        });
        Choice {
            doc: "A row of one of several tables.".to_owned(),
            cases: cases.collect(),
            kind: self.types.name(Declared::RowChoiceKind(tables.to_vec())),
            name,
        }
    }

    fn case(&self, owner: &str, identifier: &Identifier, record: StructId, number: i32, doc: String) -> Case {
        Case {
            doc,
            name: self.dialect.spell(Role::Case, identifier),
            accessor: self.dialect.member(Role::Method, &identifier.between("as", ""), owner),
            record: self.types.name(Declared::Record(record)),
            number,
            table: self.schema[record].row_of.map(|table| self.row_of(table)),
        }
    }

    fn variables(&self) -> Vec<Variable> {
        let names = self.layout.variables.iter().map(|&position| &self.schema.variables[position].name);
        let identifiers = Scope::default().claim_all(names.clone().map(|name| name.text.as_str()));
        let variable = |(name, identifier): (&Name, Identifier)| Variable {
            doc: doc(name, "The variable"),
            name: self.dialect.member(Role::Constant, &identifier, "Variables"),
            first_text: name.first().to_owned(),
        };
        names.zip(identifiers).map(variable).collect()
    }
}

fn is_in_base(schema: &Schema, table: TableId) -> bool {
    let TableChunk::Fixed(chunk) = schema[table].chunk else { return false };
    schema[table].sources.iter().all(|&source| schema[source].chunk.unwrap_or(chunk) == ChunkId::BASE)
}

/// Enums and references are stored in an order that means nothing.
fn has_order(schema: &Schema, ty: &Type) -> bool {
    match ty.present() {
        Type::Enum(_) | Type::Plain(Plain::Bool) => false,
        Type::Link(link) => schema[*link].tables().is_empty(),
        _ => true,
    }
}

fn doc(name: &Name, what: &str) -> String {
    let own = name.doc.as_deref().map(doc_text).filter(|text| !text.is_empty());
    own.unwrap_or_else(|| doc_text(&format!("{what} `{name}`.")))
}

/// Trimmed lines, without the characters that end a comment or that compilers refuse in one.
pub(super) fn doc_text(text: &str) -> String {
    let is_unsafe = |character: char| {
        character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let lines: Vec<_> =
        text.trim().lines().map(|line| line.replace(is_unsafe, " ").trim().to_owned()).collect();
    lines.join("\n")
}
