//! Finds the settings and the prose that would tell of what a target does not ship.

use std::cell::RefCell;

use datac_schema::expr::{Expr, ExprKind, Expression, Function, Operator, Ty};
use datac_schema::layout::Declared;
use datac_schema::model::{
    ChunkId, Field, Graph, LinkTarget, Rule, Schema, Settings, StructId, TableId, TargetId, Type,
};
use datac_schema::node::{NodeId, NodeValue};
use foldhash::{HashMap, HashSet};

use crate::db::Db;
use crate::link::{assets, tags};
use crate::project::schema;
use crate::rows::{Edition, row_key_text};
use crate::select::{layout, ships_row};
use crate::tables::{Edit, edits, keys, placement, rows};

pub(crate) struct Secrets<'a> {
    schema: &'a Schema,
    packs: &'a [Vec<u8>],
    /// By table, the keys of the rows that the target lacks. Those that a layer adds are among them.
    keys: Vec<HashSet<String>>,
    /// The same for the parts of keys that no row of the target has.
    parts: Vec<HashSet<String>>,
    /// The enum members and variants that are withheld.
    members: HashSet<&'a str>,
    /// Tags and assets in lower case, each with its own spelling.
    entries: HashMap<String, &'a str>,
    /// All names that may be secret, by their first word in lower case.
    names: HashMap<String, Vec<String>>,
    is_shipped: RefCell<HashMap<String, bool>>,
    /// The tables that the target has only some rows of, or has in another order.
    partial: HashSet<TableId>,
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_in_word(letter)).filter(|word| !word.is_empty())
}

/// Whether a name stands in a text, and not only as a part of a longer one.
fn has_whole(text: &[u8], name: &str) -> bool {
    let is_edge = |byte: Option<&u8>| byte.is_none_or(|&byte| !byte.is_ascii() || !is_in_word(byte.into()));
    memchr::memmem::find_iter(text, name)
        .any(|at| is_edge(text[..at].last()) && is_edge(text.get(at + name.len())))
}

impl<'a> Secrets<'a> {
    /// `packs` are the bytes that the target ships.
    pub(crate) fn new(db: &'a dyn Db, target: TargetId, packs: &'a [Vec<u8>]) -> Self {
        let (schema, (keys_by_table, parts, members, entries, names, is_shipped, partial)) =
            (schema(db), Default::default());
        let mut secrets =
            Self { schema, packs, keys: keys_by_table, parts, members, entries, names, is_shipped, partial };
        for table in TableId::all(schema) {
            let (all, has_table) =
                (rows(db, Edition::plain(table)), layout(db, target).tables.contains(&table));
            let lacking =
                all.iter().zip(0..).filter(|&(_, row)| !has_table || !ships_row(db, target, table, row));
            let is_in_order = (0..all.len() as u32).map(|row| placement(db, table).chunk(row)).is_sorted();
            secrets.partial.extend((lacking.clone().next().is_some() || !is_in_order).then_some(table));
            let layered = schema[table].layers.iter().flat_map(|&layer| edits(db, layer, table));
            let is_new = |edit: &Edit<'_>| {
                edit.key(schema, table).is_some_and(|key| keys(db, table).find(&key, true).is_none())
            };
            let added = layered
                .filter(is_new)
                .filter_map(|edit| if let Edit::Row(row) = edit { Some(row) } else { None });
            secrets.keys.push(
                lacking
                    .map(|it| it.0)
                    .chain(added)
                    .filter_map(|row| row_key_text(schema, table, row))
                    .collect(),
            );
            let parts_of = |key: &String| Vec::from_iter(key.split('|').map(str::to_owned));
            let mut parts: HashSet<String> = secrets.keys[table.index()].iter().flat_map(parts_of).collect();
            let shipped = all
                .iter()
                .filter(|_| schema[table].key_parts.len() > 1)
                .filter_map(|row| row_key_text(schema, table, row));
            for key in shipped.filter(|key| !secrets.keys[table.index()].contains(key)) {
                key.split('|').for_each(|part| _ = parts.remove(part));
            }
            secrets.parts.push(parts);
        }
        secrets.members.extend(layout(db, target).withheld.names.iter().filter_map(|name| match *name {
            Declared::Member(id, at) => Some(schema[id].members[at].name.text.as_str()),
            Declared::Variant(id, at) => Some(schema[id].variants[at].name.text.as_str()),
            _ => None,
        }));
        let tags = tags(db).tags.iter().zip(0..).filter(|&(tag, at)| {
            !tag.is_known_to(schema, &schema[target]) || layout(db, target).withheld.has(Declared::Tag(at))
        });
        let entries = tags
            .map(|(tag, _)| tag.name.as_str())
            .chain(assets(db).assets.iter().map(|asset| asset.path.as_str()));
        secrets.entries = entries.map(|name| (name.to_lowercase(), name)).collect();
        let names = secrets
            .keys
            .iter()
            .flatten()
            .flat_map(|key| key.split('|'))
            .chain(secrets.entries.values().copied());
        for name in names.chain(unshipped_names(db, target)).filter(|name| name.contains(char::is_alphabetic))
        {
            let first = words(name).next().unwrap_or_default().to_lowercase();
            secrets.names.entry(first).or_default().push(name.to_owned());
        }
        secrets
    }

    /// Whether the packs hold these letters anywhere.
    pub(super) fn are_in_packs(&self, name: &str) -> bool {
        self.packs.iter().any(|pack| memchr::memmem::find(pack, name.as_bytes()).is_some())
    }

    fn ships(&self, name: &str) -> bool {
        *self
            .is_shipped
            .borrow_mut()
            .entry(name.to_owned())
            .or_insert_with(|| self.packs.iter().any(|pack| has_whole(pack, name)))
    }

    /// Prose is cheap to lose, so any word counts that is a name and does not ship.
    pub(super) fn are_in_prose(&self, text: &str) -> bool {
        let lower = text.to_lowercase();
        let mut names = words(&lower).filter_map(|word| self.names.get(word)).flatten();
        names.any(|name| has_whole(lower.as_bytes(), &name.to_lowercase()) && !self.ships(name))
    }

    /// Whether a value is the key of a row that the target lacks in one of these tables, or such a tag or asset.
    pub(super) fn is_secret(&self, value: &str, tables: &[TableId]) -> bool {
        tables.iter().any(|table| self.keys[table.index()].contains(value))
            || self.entries.get(&value.to_lowercase()).is_some_and(|name| !self.ships(name))
    }

    fn are_in_node(&self, node: NodeId, tables: &[TableId]) -> bool {
        match &self.schema.nodes[node].value {
            NodeValue::Scalar { text, .. } => {
                self.is_secret(text, tables) || text.split('|').any(|it| self.is_secret(it, tables))
            }
            NodeValue::List(items) => items.iter().any(|&item| self.are_in_node(item, tables)),
            NodeValue::Map(entries) => entries
                .iter()
                .any(|&(key, value)| self.are_in_node(key, tables) || self.are_in_node(value, tables)),
            NodeValue::Invalid => false,
        }
    }

    /// Only literals count, and keys only where keys are handled. What names a field, a table or a member that the
    /// kit lacks needs no search, as it does not compile there.
    fn are_in_expressions<'e>(&self, expressions: impl Iterator<Item = &'e Expression>) -> bool {
        let all = Vec::from_iter(expressions.flat_map(|expression| expression.root.descendants()));
        let tables = Vec::from_iter(all.iter().flat_map(|expr| self.keyed(expr)));
        let in_text = |text: &str| {
            let is_part = |word: &str| self.members.contains(word) || self.is_part(word, &tables);
            self.is_secret(text, &tables)
                || words(text).chain([text]).any(|word| is_part(word) && !self.ships(word))
        };
        let is_number = |expr: &Expr, tables: &[TableId]| matches!(expr.kind, ExprKind::Int(key) if self.is_part(&key.to_string(), tables));
        all.iter().any(|expr| match &expr.kind {
            ExprKind::String(text) => in_text(text),
            ExprKind::Call(Function::Matches(pattern)) => in_text(pattern.as_str()),
            // Most numbers are not keys, so only those count that a key is compared with.
            ExprKind::Index
            | ExprKind::Call(Function::Contains)
            | ExprKind::Binary(Operator::Equal | Operator::NotEqual | Operator::In) => {
                let tables = Vec::from_iter(expr.operands.iter().flat_map(|operand| self.keyed(operand)));
                let lists =
                    all.iter().filter(|it| matches!(it.kind, ExprKind::List)).flat_map(|list| &list.operands);
                expr.descendants().chain(lists).any(|it| is_number(it, &tables))
            }
            _ => false,
        })
    }

    /// The tables whose keys an expression gives, or is looked up by.
    fn keyed(&self, expr: &Expr) -> Vec<TableId> {
        let schema = self.schema;
        let own =
            |&(id, at): &(StructId, usize)| schema[id].row_of.filter(|&it| schema[it].key.contains(&at));
        let mut tables =
            if let Ty::Link(link) = expr.ty { schema[link].tables().to_vec() } else { Vec::new() };
        match (&expr.kind, &expr.operands[..]) {
            (ExprKind::Table(table), _) => tables.push(*table),
            (ExprKind::Field(fields), _) => tables.extend(fields.iter().filter_map(own)),
            (
                ExprKind::Call(Function::KeyOf | Function::ToInt | Function::ToString) | ExprKind::Cached(_),
                [inner],
            ) => tables.extend(self.keyed(inner)),
            _ => {}
        }
        tables
    }

    fn is_part(&self, value: &str, tables: &[TableId]) -> bool {
        tables.iter().any(|table| self.parts[table.index()].contains(value))
    }

    /// Such an expression may give another value when it runs on what the target ships.
    pub(crate) fn reads_absent_rows(&self, expression: &Expression) -> bool {
        let is_partial = |table: &TableId| self.partial.contains(table);
        let may_dangle = |&(id, at): &(StructId, usize)| {
            let mut links = self.schema[id].fields[at].ty.links().into_iter().map(|link| &self.schema[link]);
            links.any(|link| link.may_dangle() && link.tables().iter().any(is_partial))
        };
        expression.root.descendants().any(|expr| match &expr.kind {
            ExprKind::Table(table) => is_partial(table),
            ExprKind::Field(fields) => fields.iter().any(may_dangle),
            _ => false,
        })
    }

    /// The settings that a kit must be without.
    pub(crate) fn settings(&self) -> HashSet<NodeId> {
        let (schema, mut found) = (self.schema, HashSet::default());
        for (owner, field) in
            schema.structs.iter().flat_map(|it| it.fields.iter().map(move |field| (it.row_of, field)))
        {
            self.field_settings(field, owner, &mut found);
        }
        schema.variables.iter().for_each(|variable| self.field_settings(variable, None, &mut found));
        let is_secret = |expression| self.are_in_expressions([expression].into_iter());
        found.extend(
            all_rules(schema)
                .filter(|rule| self.are_in_expressions(expressions(rule)))
                .flat_map(|rule| setting(&rule.settings, "check")),
        );
        let graphs = schema.tables.iter().flat_map(|table| &table.graphs).chain(&schema.graphs);
        found.extend(
            graphs
                .filter(|graph: &&Graph| graph.expressions().any(is_secret))
                .flat_map(|it| setting(&it.settings, "edges")),
        );
        for table in &schema.tables {
            for (name, expression) in [
                ("referenced", table.referenced.as_ref()),
                ("entry", table.story.as_ref().and_then(|it| it.entry.as_ref())),
            ] {
                found.extend(setting(&table.settings, name).filter(|_| expression.is_some_and(is_secret)));
            }
        }
        found
    }

    fn field_settings(&self, field: &Field, owner: Option<TableId>, found: &mut HashSet<NodeId>) {
        let schema = self.schema;
        let nested =
            schema.structs_of(field.ty.leaf()).into_iter().flat_map(|id| schema.nested_structs(id, |_| true));
        let types =
            Vec::from_iter(nested.flat_map(|id| &schema[id].fields).chain([field]).map(|field| &field.ty));
        let links = Vec::from_iter(
            types
                .iter()
                .flat_map(|ty| ty.links())
                .filter(|&it| !matches!(schema[it].to, LinkTarget::Local { .. })),
        );
        let own = owner
            .filter(|&it| schema[it].key.iter().any(|&at| std::ptr::eq(&schema.row_fields(it)[at], field)));
        let tables = Vec::from_iter(links.iter().flat_map(|&link| schema[link].tables()).copied().chain(own));
        let is_code =
            types.iter().any(|ty| matches!(ty.leaf(), Type::Condition | Type::Variable | Type::Path));
        let in_prose = |node| self.are_in_prose(&super::writer::flow(&schema.nodes, node));
        found.extend(
            field
                .settings
                .iter()
                .filter(|&&(name, node)| match name {
                    "compute" => field.expression().is_some_and(|it| {
                        self.are_in_expressions([it].into_iter()) || self.reads_absent_rows(it)
                    }),
                    "default" | "const" | "start" if is_code => in_prose(node),
                    _ if links.is_empty() && own.is_none() => false,
                    "default" | "const" | "start" => self.are_in_node(node, &tables),
                    "pattern" | "external" => in_prose(node),
                    _ => false,
                })
                .map(|setting| setting.1),
        );
    }
}

pub(crate) fn setting(settings: &Settings, name: &str) -> Option<NodeId> {
    settings.iter().find(|setting| setting.0 == name).map(|setting| setting.1)
}

pub(crate) fn all_rules(schema: &Schema) -> impl Iterator<Item = &Rule> {
    let of_structs = schema.structs.iter().flat_map(|entry| &entry.rules);
    schema.tables.iter().flat_map(|table| &table.rules).chain(of_structs).chain(&schema.rules)
}

pub(crate) fn expressions(rule: &Rule) -> impl Iterator<Item = &Expression> {
    rule.loops.iter().map(|list| &list.1).chain([&rule.check])
}

/// Those of the schema that nothing in the target's schema has too.
fn unshipped_names(db: &dyn Db, target: TargetId) -> impl Iterator<Item = &str> {
    let (schema, layout) = (schema(db), layout(db, target));
    let fields =
        schema.structs.iter().flat_map(|it| &it.fields).chain(&schema.variables).map(|field| &field.name);
    let members =
        schema.enums.iter().flat_map(|it| it.members.iter().map(|member| &member.name).chain([&it.name]));
    let variants =
        schema.unions.iter().flat_map(|it| it.variants.iter().map(|variant| &variant.name).chain([&it.name]));
    let all = fields
        .chain(members)
        .chain(variants)
        .chain(schema.structs.iter().map(|it| &it.name))
        .map(|name| name.text.as_str());
    let chunks = ChunkId::all(schema)
        .filter(move |it| !schema[target].chunks.contains(it))
        .map(|it| schema[it].name.as_str());
    let (described, variables) = (&crate::encode::described(db, target).0, layout.variables.iter());
    let fields =
        described.structs.iter().flat_map(|it| it.fields.iter().map(|field| &field.name).chain([&it.name]));
    let members = described
        .choices
        .iter()
        .flat_map(|it| it.members.iter().map(|member| &member.name).chain([&it.name]));
    let shipped: HashSet<&[u8]> = fields
        .chain(members)
        .map(Vec::as_slice)
        .chain(variables.map(|&at| schema.variables[at].name.text.as_bytes()))
        .collect();
    all.chain(chunks)
        .chain(schema.layers.iter().map(|layer| layer.name.as_str()))
        .filter(move |name| !shipped.contains(name.as_bytes()))
}
