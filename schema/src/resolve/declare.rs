//! Gives every table and type its id before any is resolved, so that they may name each other in any order.

use datac_loader::format::name_id;
use heck::ToUpperCamelCase;

use super::reading::Entry;
use super::{Origin, Resolver, Space};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{
    ChunkId, Name, Struct, StructId, Table, TableChunk, TableId, Type, Union, UnionId, Unknown,
};
use crate::node::NodeId;
use crate::syntax::{self, Many, Setting};

#[derive(Default)]
pub(super) struct StructDraft {
    pub origin: Origin,
    pub fields: Vec<FieldDraft>,
    pub rules: Vec<Layered>,
}

#[derive(Clone)]
pub(super) struct FieldDraft {
    pub name: String,
    pub key: NodeId,
    pub syntax: syntax::Field,
    /// Where its type is written.
    pub origin: Origin,
    /// No mistake was found in its settings.
    pub is_clean: bool,
}

/// A rule or a graph: the template's, then the project's changes to it.
#[derive(Clone)]
pub(super) struct Layered {
    pub template: Option<Entry>,
    pub own: Option<Entry>,
}

#[derive(Clone, Copy)]
pub(super) struct UnionDraft {
    pub origin: Origin,
    pub key: NodeId,
    pub syntax: syntax::Union,
}

#[derive(Clone, Copy)]
pub(super) struct TableDraft {
    pub key: NodeId,
    pub own: syntax::Table,
    pub template: syntax::Table,
}

impl TableDraft {
    pub fn merged(&self) -> syntax::Table {
        self.own.or(self.template)
    }
}

impl Resolver<'_> {
    pub(super) fn declare(&mut self, parts: &[syntax::Project]) {
        for part in parts {
            let types = syntax::Table {
                enums: part.enums,
                structs: part.structs,
                unions: part.unions,
                ..Default::default()
            };
            self.declare_types(&types, Origin::default());
        }
        for part in parts {
            for entry in self.entries(part.tables) {
                self.declare_table(&entry);
            }
        }
    }

    fn declare_table(&mut self, entry: &Entry) {
        if let Some(first) = self.schema.table_named(&entry.name) {
            return self.declared_twice(entry, self.schema[first].name.span.clone());
        }
        let (own, is_clean) =
            self.cleanly(|resolver| resolver.mapping::<syntax::Table>(entry.value, "a table"));
        let (is_clean, own) = (is_clean && own.is_some(), own.unwrap_or_default());
        let (id, name) = (TableId::from_index(self.tables.len()), self.name(entry, own.doc, own.was));
        let row = self.add_struct(
            Name { id: name_id(&format!("table:{}", name.first())), ..name.clone() },
            Origin { table: Some(id), in_template: false },
        );
        self.schema[row].row_of = Some(id);
        self.schema.tables_by_name.insert(entry.name.clone(), id);
        self.schema.tables.push(Table {
            name,
            row,
            sources: Vec::new(),
            layers: Vec::new(),
            params: Vec::new(),
            settings: Vec::new(),
            moddable: Default::default(),
            key: Vec::new(),
            key_parts: Vec::new(),
            aliases: None,
            constants: false,
            single: false,
            min_rows: 1,
            max_rows: None,
            unknown: Unknown::Warn,
            inherit: None,
            formula_group: None,
            referenced: None,
            story: None,
            rules: Vec::new(),
            graphs: Vec::new(),
            chunk: TableChunk::Fixed(ChunkId::BASE),
            only: Vec::new(),
            broken: !is_clean,
        });
        self.spaces.push(Space::default());
        let template = self.template(id, &own);
        self.schema[id].broken |= template.is_none();
        let template = template.unwrap_or_default();
        self.schema[id].settings = own.or(template).given().collect();
        self.tables.push(TableDraft { key: entry.key, own, template });
        self.declare_types(&own, Origin { table: Some(id), in_template: false });
        self.declare_types(&template, Origin { table: Some(id), in_template: true });
    }

    fn declare_types(&mut self, types: &syntax::Table, origin: Origin) {
        for entry in self.entries(types.enums) {
            let replacement = self.type_named(&entry.name, Origin { in_template: false, ..origin });
            let ty = match replacement {
                Some(ty @ Type::Enum(_)) if origin.in_template => ty,
                _ => Type::Enum(self.add_enum(self.scoped(self.plain_name(&entry), origin), &entry)),
            };
            self.add_type(&entry, ty, origin);
        }
        for entry in self.entries(types.structs) {
            let id = self.declare_struct(&entry, origin, |resolver, name| resolver.scoped(name, origin));
            self.add_type(&entry, id.map_or(Type::Invalid, Type::Struct), origin);
        }
        for entry in self.entries(types.unions) {
            let Some(syntax) = self.mapping::<syntax::Union>(entry.value, "a union") else {
                self.add_type(&entry, Type::Invalid, origin);
                continue;
            };
            let name = self.name(&entry, syntax.doc, syntax.was);
            let tag = self.text(syntax.tag).unwrap_or_else(|| "type".to_owned());
            self.schema.unions.push(Union {
                name: self.scoped(name, origin),
                tag,
                variants: Vec::new(),
                broken: false,
                choices: Default::default(),
            });
            self.unions.push(UnionDraft { origin, key: entry.key, syntax });
            self.add_type(&entry, Type::Union(UnionId::from_index(self.unions.len() - 1)), origin);
        }
    }

    pub(super) fn declare_struct(
        &mut self,
        entry: &Entry,
        origin: Origin,
        rename: impl FnOnce(&Self, Name) -> Name,
    ) -> Option<StructId> {
        let syntax: syntax::Struct = self.mapping(entry.value, "a struct")?;
        if syntax.fields.is_none()
            && !self.entries_of(entry.value).is_empty()
            && syntax.doc.is_none()
            && syntax.was.is_none()
        {
            return None;
        }
        let name = self.name(entry, syntax.doc, syntax.was);
        let id = self.add_struct(rename(self, name), origin);
        self.schema[id].unknown = self.unknown_policy(syntax.unknown);
        let fields = self.entries(syntax.fields);
        for field in &fields {
            let draft = self.field_draft(field, origin);
            self.structs[id.index()].fields.push(draft);
        }
        let names = Vec::from_iter(fields.into_iter().map(|field| field.name));
        self.schema[id].short = syntax.short.and_then(|setting| self.lookup(setting.0, "field", &names));
        self.schema[id].separator = syntax.separator.and_then(|setting| self.mark(setting.0));
        self.schema[id].positional =
            self.flag(syntax.positional) == Some(true) || self.schema[id].separator.is_some();
        let layered = |entry| match origin.in_template {
            true => Layered { template: Some(entry), own: None },
            false => Layered { template: None, own: Some(entry) },
        };
        self.structs[id.index()].rules = self.entries(syntax.rules).into_iter().map(layered).collect();
        Some(id)
    }

    fn add_struct(&mut self, name: Name, origin: Origin) -> StructId {
        self.schema.structs.push(Struct {
            name,
            fields: Vec::new(),
            unknown: None,
            positional: false,
            separator: None,
            short: None,
            rules: Vec::new(),
            row_of: None,
            readers: Default::default(),
        });
        self.structs.push(StructDraft { origin, ..StructDraft::default() });
        StructId::from_index(self.structs.len() - 1)
    }

    pub(super) fn field_draft(&mut self, entry: &Entry, origin: Origin) -> FieldDraft {
        let short = |node| syntax::Field { r#type: Some(Setting::new(node)), ..Default::default() };
        let (syntax, is_clean) =
            self.cleanly(|resolver| resolver.short_or_long(entry.value, "a field", short));
        FieldDraft {
            name: entry.name.clone(),
            key: entry.key,
            syntax: syntax.unwrap_or_default(),
            origin,
            is_clean,
        }
    }

    pub(super) fn unknown_policy(&mut self, setting: Option<Setting<String>>) -> Option<Unknown> {
        self.word(
            setting?.0,
            &[(Unknown::Warn, "warn"), (Unknown::Error, "error"), (Unknown::Ignore, "ignore")],
        )
    }

    fn add_type(&mut self, entry: &Entry, ty: Type, origin: Origin) {
        if super::types::is_reserved(&entry.name) {
            return self.refuse(entry.key, format!("`{}` is the name of a built-in type", entry.name));
        }
        self.schema.declared_types.push((ty.clone(), origin.table, entry.name.clone()));
        let names = match origin.table {
            None => &mut self.types,
            Some(table) if origin.in_template => &mut self.spaces[table.index()].template,
            Some(table) => &mut self.spaces[table.index()].own,
        };
        let first = match names.entry(entry.name.clone()).or_insert(ty.clone()).clone() {
            first if first == ty => return,
            Type::Enum(id) => &self.schema[id].name,
            Type::Struct(id) => &self.schema[id].name,
            Type::Union(id) => &self.schema[id].name,
            _ => return,
        };
        self.declared_twice(entry, first.span.clone());
    }

    pub(super) fn declared_twice(&mut self, entry: &Entry, first: crate::diagnostic::Span) {
        let error = Diagnostic::error(
            Code::DuplicateField,
            self.span(entry.key),
            format!("`{}` is declared twice", entry.name),
        );
        self.report(error.related(first, "first declared here"));
    }

    pub(super) fn plain_name(&self, entry: &Entry) -> Name {
        Name {
            text: entry.name.clone(),
            was: Vec::new(),
            id: name_id(&entry.name),
            span: self.span(entry.key),
            doc: None,
        }
    }

    pub(super) fn name(
        &mut self,
        entry: &Entry,
        doc: Option<Setting<String>>,
        was: Option<Setting<Many<String>>>,
    ) -> Name {
        if entry.name.is_empty() {
            self.refuse(entry.key, "a name cannot be empty");
        }
        let name = Name { was: self.strings(was), doc: self.text(doc), ..self.plain_name(entry) };
        Name { id: name_id(name.first()), ..name }
    }

    /// A type that belongs to a table is named after it, since two tables may extend one template.
    fn scoped(&self, name: Name, origin: Origin) -> Name {
        match origin.table {
            Some(table) => nested_name(&self.schema[table].name, name),
            None => name,
        }
    }
}

pub(super) fn nested_name(owner: &Name, name: Name) -> Name {
    let text = format!("{}{}", owner.text.to_upper_camel_case(), name.text.to_upper_camel_case());
    Name { text, id: name_id(&format!("{:x}.{}", owner.id, name.first())), was: Vec::new(), ..name }
}
