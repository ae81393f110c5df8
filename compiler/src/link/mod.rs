//! Finds what every reference, `local`, tag and asset names.

mod asset_registry;
mod chunks;
mod key_set;
mod tag_registry;

pub(crate) use asset_registry::{asset_path, assets};
pub(crate) use chunks::{Placement, placement};
use datac_schema::model::{LinkId, LinkTarget, Schema, TableId, Type};
use foldhash::HashMap;
pub(crate) use key_set::{Keys, keys};
pub(crate) use tag_registry::{Tags, is_under, tags};

use crate::db::{Db, Root};
use crate::project::schema;
use crate::rows::{Block, Edition, KeyBytes, LinkUse, Segment, Slot, State, show};
use crate::timings::{Stage, timed};
use crate::typing::rows;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    Row(TableId, u32),
    /// A `local`'s element: its position in the list, and its slot.
    Element(u32, u32),
    /// A position in the registry of tags or of assets.
    Entry(u32),
    /// It matches one of the field's `external` patterns.
    External,
    Missing,
    /// It cannot be judged, because of a mistake elsewhere that has been reported.
    Unknown,
}

/// A table's rows with their links resolved.
#[derive(PartialEq, Eq)]
pub(crate) struct Linked {
    pub(crate) parts: Vec<Part>,
    pub(crate) len: usize,
    pub(crate) incomplete: bool,
}

#[derive(PartialEq, Eq)]
pub(crate) struct Part {
    pub(crate) segment: Segment,
    pub(crate) table: TableId,
    pub(crate) first_row: u32,
    /// One for each of the block's links.
    pub(crate) targets: Vec<Target>,
}

pub(crate) type Place<'a> = Slot<'a, Part>;

impl AsRef<Block> for Part {
    #[inline]
    fn as_ref(&self) -> &Block {
        &self.segment.block
    }
}

impl<'a> Place<'a> {
    /// What the link here names.
    #[inline]
    pub(crate) fn target(self) -> Target {
        self.owner.targets[self.bits() as usize]
    }

    /// The same value, for a [`Locator`](crate::rows::Locator).
    pub(crate) fn written(self) -> Slot<'a, Segment> {
        Slot { owner: &self.owner.segment, index: self.index }
    }

    /// The number of the row that it is in.
    pub(crate) fn row_number(self) -> u32 {
        self.owner.first_row + self.owner.segment.block.row_of(self.index) as u32
    }
}

impl Part {
    pub(crate) fn links(&self) -> impl Iterator<Item = (Place<'_>, LinkId, Target)> {
        let links = self.segment.block.links.iter().zip(&self.targets);
        links.map(|(link, &target)| (Slot { owner: self, index: link.slot }, link.link, target))
    }
}

impl Linked {
    pub(crate) fn rows(&self) -> impl Iterator<Item = Place<'_>> + Clone {
        self.parts
            .iter()
            .flat_map(|part| part.segment.block.rows.iter().map(move |&index| Slot { owner: part, index }))
    }

    #[inline]
    pub(crate) fn row(&self, number: u32) -> Place<'_> {
        let part = &self.parts[self.parts.partition_point(|part| part.first_row <= number) - 1];
        Slot { owner: part, index: part.segment.block.rows[(number - part.first_row) as usize] }
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = (Place<'_>, LinkId, Target)> {
        self.parts.iter().flat_map(Part::links)
    }
}

#[salsa::tracked]
pub(crate) fn linked(db: &dyn Db, root: Root, edition: Edition) -> Linked {
    let (schema, rows) = (schema(db), rows(db, root, edition));
    timed(db, Stage::Link, &schema[edition.table].name.text, || {
        let mut linker = Linker::new(db);
        let (mut parts, mut len) = (Vec::new(), 0);
        for segment in &rows.segments {
            let targets =
                segment.block.links.iter().map(|link| linker.link(edition.table, segment, link)).collect();
            parts.push(Part {
                segment: segment.clone(),
                table: edition.table,
                first_row: len as u32,
                targets,
            });
            len += segment.rows().len();
        }
        Linked { parts, len, incomplete: rows.incomplete }
    })
}

/// Looks keys up. It asks for a table's keys only once something refers to that table.
pub(crate) struct Linker<'db> {
    db: &'db dyn Db,
    schema: &'db Schema,
    keys: Vec<Option<&'db Keys>>,
    key: KeyBytes,
    /// The keyed list that was last looked in.
    list: Option<KeyedList<'db>>,
}

struct KeyedList<'db> {
    list: Slot<'db, Segment>,
    elements: HashMap<KeyBytes, u32>,
    is_whole: bool,
}

impl<'db> Linker<'db> {
    pub(crate) fn new(db: &'db dyn Db) -> Self {
        let schema = schema(db);
        Self { db, schema, keys: vec![None; schema.tables.len()], key: KeyBytes::default(), list: None }
    }

    #[inline]
    pub(crate) fn keys(&mut self, table: TableId) -> &'db Keys {
        self.keys[table.index()].get_or_insert_with(|| keys(self.db, self.db.root(), table))
    }

    #[inline]
    fn link(&mut self, table: TableId, segment: &'db Segment, link: &LinkUse) -> Target {
        let (value, ty) = (Slot { owner: segment, index: link.slot }, Type::Link(link.link));
        self.key.0.clear();
        if !self.key.push(self.schema, value, &ty) {
            return Target::Unknown;
        }
        let target = match &self.schema[link.link].to {
            LinkTarget::Rows { tables, .. } => self.row(tables, segment.ignores_case),
            LinkTarget::Local { list, element, key_member } => {
                self.element(table, value, list, element, key_member)
            }
            LinkTarget::Tag { .. } => tags(self.db, self.db.root()).find(value.key_part(0).str()),
            LinkTarget::Asset { .. } => assets(self.db, self.db.root()).find(value.key_part(0).str()),
        };
        let external = &self.schema[link.link].external;
        let is_external = || external.iter().any(|pattern| pattern.is_match(&show(self.schema, value, &ty)));
        if target == Target::Missing && is_external() { Target::External } else { target }
    }

    /// What a key names, given as text.
    pub(crate) fn find(&mut self, link: LinkId, text: &str) -> Target {
        match &self.schema[link].to {
            LinkTarget::Rows { tables, .. } => {
                let Some(key) = KeyBytes::parse(self.schema, &self.schema[link].key, text) else {
                    return Target::Missing;
                };
                self.key = key;
                self.row(tables, false)
            }
            LinkTarget::Tag { .. } => tags(self.db, self.db.root()).find(text),
            LinkTarget::Asset { .. } => assets(self.db, self.db.root()).find(&asset_path(text)),
            LinkTarget::Local { .. } => Target::Unknown,
        }
    }

    #[inline]
    fn row(&mut self, tables: &[TableId], ignores_case: bool) -> Target {
        let mut otherwise = Target::Missing;
        for &table in tables {
            let keys = self.keys(table);
            if let Some(row) = keys.find(&self.key, ignores_case) {
                return Target::Row(table, row);
            }
            otherwise = if keys.incomplete { Target::Unknown } else { otherwise };
        }
        otherwise
    }

    fn element(
        &mut self,
        table: TableId,
        value: Slot<'db, Segment>,
        list: &str,
        element: &Type,
        key_member: &str,
    ) -> Target {
        let (schema, block) = (self.schema, &value.owner.block);
        let Some(position) = schema[schema[table].row].field_named(list) else { return Target::Unknown };
        let list = value.at(block.rows[block.row_of(value.index)]).field(position);
        self.list
            .take_if(|known| !std::ptr::eq(known.list.owner, list.owner) || known.list.index != list.index);
        let known = self.list.get_or_insert_with(|| {
            let mut known =
                KeyedList { list, elements: HashMap::default(), is_whole: list.state() != State::Failed };
            for (position, item) in list.elements().enumerate().filter(|_| list.has_value()) {
                let mut key = KeyBytes::default();
                match member(schema, item, element, key_member)
                    .filter(|&(value, ty)| key.push(schema, value, ty))
                {
                    Some(_) => _ = known.elements.entry(key).or_insert(position as u32),
                    None => known.is_whole = false,
                }
            }
            known
        });
        match known.elements.get(&self.key) {
            Some(&position) => Target::Element(position, list.field(position as usize).index),
            None if known.is_whole => Target::Missing,
            None => Target::Unknown,
        }
    }
}

/// A struct's or a union's field by name, with its type.
pub(crate) fn member<'a, 's, Owner: AsRef<Block>>(
    schema: &'s Schema,
    record: Slot<'a, Owner>,
    ty: &Type,
    name: &str,
) -> Option<(Slot<'a, Owner>, &'s Type)> {
    let fields = &schema[record.record(schema, ty)?];
    fields.field_named(name).map(|position| (record.field(position), &fields.fields[position].ty))
}
