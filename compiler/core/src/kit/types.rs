//! A kit's enums, structs, unions and fields.

use datac_schema::layout::Layout;
use datac_schema::model::{
    EnumId, Field, LinkTarget, Name, Schema, Settings, Signature, StructId, TableId, Target, Type, Unknown,
    ships_to,
};
use datac_schema::node::NodeId;
use foldhash::HashMap;

use super::writer::{flow, list, scalar};
use super::{Describer, Secrets};

/// What the kit calls each type that it has, and the table that it declares it in.
pub(super) struct Names(Vec<(Type, Option<TableId>, String)>, HashMap<Type, usize>);

/// Those of a story's commands or functions that the target's packs use.
pub(super) fn used<'a>(
    all: &'a [Signature],
    secrets: &'a Secrets<'_>,
) -> impl Iterator<Item = &'a Signature> {
    all.iter().filter(|signature| secrets.are_in_packs(&signature.name.text))
}

impl Names {
    pub(super) fn new(schema: &Schema, layout: &Layout, target: &Target, secrets: &Secrets<'_>) -> Self {
        let mut enums = layout.enums.clone();
        let stories = layout.tables.iter().filter_map(|&table| schema[table].story.as_ref());
        let signatures =
            stories.flat_map(|it| it.commands.iter().chain(&it.functions)).flat_map(|all| used(all, secrets));
        let parameters = signatures.flat_map(|it| it.parameters.iter().chain(&it.result));
        let shipped = layout
            .structs
            .iter()
            .flat_map(|&id| &schema[id].fields)
            .filter(|it| ships_to(&it.only, &target.groups));
        let keys =
            shipped.flat_map(|field| field.ty.links()).filter(|&it| !layout.link_tables(it).is_empty());
        for ty in parameters.map(|field| field.ty.leaf()).chain(keys.flat_map(|link| &schema[link].key)) {
            enums.extend(if let Type::Enum(id) = ty { Some(id) } else { None });
        }
        let mut names = Self(Vec::new(), HashMap::default());
        for (ty, table, name) in &schema.declared_types {
            let is_wanted = match ty {
                Type::Enum(id) => enums.contains(id),
                Type::Struct(id) => layout.structs.contains(id),
                Type::Union(id) => layout.unions.contains(id),
                _ => false,
            };
            if is_wanted && !names.1.contains_key(ty) {
                // A template's type and a table's may share a name, and a kit has no templates.
                let (table, mut name) = (table.filter(|table| layout.tables.contains(table)), name.clone());
                while names
                    .0
                    .iter()
                    .any(|it| it.2 == name && (it.1.is_none() || table.is_none() || it.1 == table))
                {
                    name.push('_');
                }
                names.1.insert(ty.clone(), names.0.len());
                names.0.push((ty.clone(), table, name));
            }
        }
        names
    }

    fn of(&self, ty: &Type) -> Option<&str> {
        self.1.get(ty).map(|&position| self.0[position].2.as_str())
    }
}

pub(super) fn reads_param(text: &str, name: &str) -> bool {
    let whole = format!("params.{name}");
    text.match_indices(&whole)
        .any(|(at, _)| !text[at + whole.len()..].starts_with(|it: char| it.is_alphanumeric() || it == '_'))
}

impl<'a> Describer<'a> {
    /// The types that are declared in a table, or in the project itself.
    pub(super) fn types(&mut self, table: Option<TableId>) {
        let mut own = Vec::from_iter(self.types.0.iter().filter(|it| it.1 == table).cloned());
        let kind_of = |ty: &Type| match ty {
            Type::Enum(_) => "enums",
            Type::Struct(_) => "structs",
            _ => "unions",
        };
        own.sort_by_key(|it| kind_of(&it.0));
        for alike in own.chunk_by(|one, next| kind_of(&one.0) == kind_of(&next.0)) {
            self.within(kind_of(&alike[0].0), |kit| {
                alike.iter().for_each(|(ty, _, name)| kit.within(name, |kit| kit.declaration(ty, table)))
            });
        }
    }

    fn declaration(&mut self, ty: &Type, table: Option<TableId>) {
        let (schema, layout) = (self.schema, self.layout);
        match *ty {
            Type::Enum(id) => self.members(id),
            Type::Struct(id) => self.structure(id, table),
            Type::Union(id) => {
                self.out.set("tag", scalar(&schema[id].tag));
                self.within("variants", |kit| {
                    for variant in layout.variants(schema, id) {
                        match kit.types.of(&Type::Struct(variant.fields)).map(scalar) {
                            Some(name) => kit.out.set(&variant.name.text, name),
                            None => kit.within(&variant.name.text, |kit| {
                                kit.history(&variant.name);
                                kit.structure(variant.fields, table)
                            }),
                        }
                    }
                });
            }
            _ => {}
        }
    }

    fn members(&mut self, id: EnumId) {
        for member in self.layout.members(self.schema, id) {
            self.within(&member.name.text, |kit| {
                if kit.schema[id].numbered {
                    kit.out.set("value", member.value.to_string());
                }
                kit.history(&member.name);
            });
        }
    }

    /// A name's doc, and the earlier names that its id comes from.
    pub(super) fn history(&mut self, name: &Name) {
        if !name.was.is_empty() {
            self.out.set("was", list(&name.was));
        }
        name.doc
            .iter()
            .filter(|doc| !self.secrets.are_in_prose(doc))
            .for_each(|doc| self.out.set("doc", scalar(doc)));
    }

    fn structure(&mut self, id: StructId, table: Option<TableId>) {
        let declared = &self.schema[id];
        let shipped = &self.layout.of(id).fields;
        self.fields(id);
        if let Some(short) = declared.short.filter(|&at| shipped.iter().any(|field| field.position == at)) {
            self.out.set("short", scalar(&declared.fields[short].name.text));
        }
        declared.separator.iter().for_each(|mark| self.out.set("separator", scalar(&mark.to_string())));
        if declared.positional {
            self.out.set("positional", "true");
        }
        if let Some(unknown) = declared.unknown {
            self.out.set(
                "unknown",
                match unknown {
                    Unknown::Warn => "warn",
                    Unknown::Error => "error",
                    Unknown::Ignore => "ignore",
                },
            );
        }
        self.checks(&declared.rules, &[], table);
    }

    pub(super) fn fields(&mut self, id: StructId) {
        let fields = self.layout.of(id).fields.iter().map(|placed| &self.schema[id].fields[placed.position]);
        let fields = Vec::from_iter(fields);
        self.within("fields", |kit| fields.into_iter().for_each(|field| kit.field(&field.name.text, field)));
    }

    pub(super) fn variables(&mut self) {
        let (schema, layout) = (self.schema, self.layout);
        let variables = layout.variables.iter().map(|&at| &schema.variables[at]);
        self.within("variables", |kit| {
            variables.for_each(|variable| kit.field(&variable.name.text, variable))
        });
    }

    pub(super) fn field(&mut self, name: &str, field: &'a Field) {
        const SETTINGS: &str = "units separator min max const pattern min_len max_len unique index key unique_by from via \
                                external interpolation start game clamp allow";
        let ty = scalar(&self.type_text(&field.ty));
        self.within(name, |kit| {
            kit.out.set("type", ty);
            kit.history(&field.name);
            kit.settings(&field.settings, SETTINGS);
            if !kit.settings(&field.settings, "default") {
                kit.left_out.push(format!("the default of `{}`", field.name));
            }
            match kit.settings(&field.settings, "compute") {
                true => _ = kit.settings(&field.settings, "overridable reveals"),
                false => kit.left_out.push(format!("the formula of `{}`", field.name)),
            }
        });
    }

    /// Copies the settings with these names, which have spaces between them. False if it has to leave one out.
    pub(super) fn settings(&mut self, settings: &Settings, names: &str) -> bool {
        let wanted = settings.iter().filter(|setting| names.split_whitespace().any(|name| name == setting.0));
        let (dropped, kept): (Vec<_>, Vec<_>) = wanted.partition(|setting| self.dropped.contains(&setting.1));
        kept.into_iter().for_each(|&(name, node)| self.setting(name, node));
        dropped.is_empty()
    }

    pub(super) fn setting(&mut self, name: &str, node: NodeId) {
        let outer = self.out.owner;
        self.out.owner = outer.filter(|_| name != "message").or(Some(node));
        self.out.set(name, flow(&self.schema.nodes, node));
        self.out.owner = outer;
    }

    /// Whether a text can be kept, with the `params` that it reads.
    pub(super) fn is_open_prose(&self, node: NodeId, table: Option<TableId>) -> bool {
        let (nodes, params) =
            (&self.schema.nodes, table.into_iter().flat_map(|table| &self.schema[table].params));
        let text = flow(nodes, node);
        let mut read = params.filter(|param| reads_param(&text, &param.0)).map(|param| flow(nodes, param.1));
        !self.dropped.contains(&node)
            && !self.secrets.are_in_prose(&text)
            && !read.any(|it| self.secrets.are_in_prose(&it))
    }

    pub(super) fn type_text(&mut self, ty: &Type) -> String {
        let schema = self.schema;
        match ty {
            Type::Optional(inner) => format!("{}?", self.type_text(inner)),
            Type::List(inner) => format!("list<{}>", self.type_text(inner)),
            Type::Map(key, value) => format!("map<{}, {}>", self.type_text(key), self.type_text(value)),
            Type::Flags(id) => format!("flags<{}>", self.type_text(&Type::Enum(*id))),
            // An enum that the kit lacks is a part of a key that the target never sees.
            Type::Enum(_) | Type::Struct(_) | Type::Union(_) => self.types.of(ty).unwrap_or("i32").to_owned(),
            Type::Link(link) if let LinkTarget::Rows { tables, soft } = &schema[*link].to => {
                let names = Vec::from_iter(tables.iter().map(|&table| self.table_name(table)));
                format!("{}<{}>", if *soft { "soft" } else { "ref" }, names.join("|"))
            }
            _ => schema.type_name(ty),
        }
    }
}
