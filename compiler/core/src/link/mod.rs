//! Finds what every reference, `local`, tag and asset names.

mod asset_registry;
mod spelling;
mod tag_registry;

use std::sync::Arc;

pub use asset_registry::{Assets, assets};
use datac_read::unreal::asset_path;
use datac_schema::model::{LinkId, LinkTarget, Schema, TableId, Type};
use datac_schema::path::Path;
use foldhash::HashMap;
pub(crate) use spelling::registered_name;
pub use tag_registry::{Home, Tags, is_under, tags};

use crate::db::timings::{Stage, timed};
use crate::db::{Db, apply, query};
use crate::project::schema;
use crate::rows::{Block, Edition, KeyBytes, LinkUse, Rows, Segment, Slot, State, show};
use crate::tables::{Keys, find_renamed, is_layered, keys, pieces, rows};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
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
pub struct Linked {
    pub parts: Vec<LinkedSegment>,
    pub len: usize,
    pub incomplete: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub struct LinkedSegment {
    /// With each tag, asset and key as it is registered, in conditions too.
    pub segment: Segment,
    /// The same slots, spelled as the sources have them.
    pub as_typed: Arc<Block>,
    pub table: TableId,
    /// Among the table's segments.
    pub position: usize,
    pub first_row: u32,
    /// One for each of the block's links.
    pub targets: Arc<Vec<Referent>>,
}

pub type LinkedSlot<'a> = Slot<'a, LinkedSegment>;

impl AsRef<Block> for LinkedSegment {
    #[inline]
    fn as_ref(&self) -> &Block {
        &self.segment.block
    }
}

impl<'a> LinkedSlot<'a> {
    /// What the link here names.
    #[inline]
    pub fn target(self) -> Referent {
        self.owner.targets[self.bits() as usize]
    }

    /// The same value, for a [`Locator`](crate::typing::Locator).
    pub fn written(self) -> Slot<'a, Segment> {
        Slot { owner: &self.owner.segment, index: self.index }
    }

    pub fn as_typed(self) -> Slot<'a> {
        Slot { owner: &self.owner.as_typed, index: self.index }
    }

    /// The number of the row that it is in.
    pub fn row_number(self) -> u32 {
        self.owner.first_row + self.owner.segment.block.row_of(self.index) as u32
    }
}

impl LinkedSegment {
    /// By its number in the table.
    #[inline]
    pub(crate) fn row(&self, number: u32) -> LinkedSlot<'_> {
        Slot { owner: self, index: self.segment.block.rows[(number - self.first_row) as usize] }
    }

    pub fn links(&self) -> impl Iterator<Item = (LinkedSlot<'_>, LinkId, Referent)> {
        let links = self.segment.block.links.iter().zip(&*self.targets);
        links.map(|(link, &target)| (Slot { owner: self, index: link.slot }, link.link, target))
    }
}

impl Linked {
    pub fn rows(&self) -> impl Iterator<Item = LinkedSlot<'_>> + Clone {
        self.parts
            .iter()
            .flat_map(|part| part.segment.block.rows.iter().map(move |&index| Slot { owner: part, index }))
    }

    /// About how many bytes a copy of all its values takes.
    pub(crate) fn size(&self) -> usize {
        self.parts.iter().map(|part| part.segment.block.size()).sum()
    }

    #[inline]
    pub fn row(&self, number: u32) -> LinkedSlot<'_> {
        self.parts[self.parts.partition_point(|part| part.first_row <= number) - 1].row(number)
    }

    pub fn links(&self) -> impl Iterator<Item = (LinkedSlot<'_>, LinkId, Referent)> {
        self.parts.iter().flat_map(LinkedSegment::links)
    }
}

/// Computed fields have no values yet.
#[apply(query)]
pub(crate) fn linked(db: &dyn Db, edition: Edition) -> Linked {
    // Each layer is checked in turn, and most of a large table is the same under all of them.
    let shared = if is_layered(db, edition) { &linked_pieces(db, edition.table)[..] } else { &[] };
    link_rows(db, edition.table, rows(db, edition), shared)
}

/// Those of the segments that are among `shared` are not linked again.
pub(crate) fn link_rows(db: &dyn Db, table: TableId, rows: &Rows, shared: &[LinkedSegment]) -> Linked {
    let shared: HashMap<_, _> = shared.iter().map(|piece| (Arc::as_ptr(&piece.as_typed), piece)).collect();
    timed(db, Stage::Link, &schema(db)[table].name.text, || {
        let (mut linker, mut parts, mut len) = (Linker::new(db), Vec::new(), 0);
        for segment in &rows.segments {
            let (position, first_row) = (parts.len(), len as u32);
            parts.push(match shared.get(&Arc::as_ptr(&segment.block)) {
                Some(&piece) => LinkedSegment { position, first_row, ..piece.clone() },
                None => linker.segment(segment, position, first_row),
            });
            len += segment.rows().len();
        }
        Linked { parts, len, incomplete: rows.incomplete }
    })
}

#[apply(query)]
fn linked_pieces(db: &dyn Db, table: TableId) -> Vec<LinkedSegment> {
    let (mut linker, pieces) = (Linker::new(db), pieces(db, table));
    timed(db, Stage::Link, &schema(db)[table].name.text, || {
        pieces.iter().map(|piece| linker.segment(piece, 0, 0)).collect()
    })
}

/// Looks keys up. It asks for a table's keys only once something refers to that table.
pub struct Linker<'db> {
    db: &'db dyn Db,
    schema: &'db Schema,
    keys: HashMap<TableId, &'db Keys>,
    tags: Option<&'db Tags>,
    assets: Option<&'db Assets>,
    key: KeyBytes,
    has_met_renamed: bool,
    /// The keyed list that was last looked in.
    list: Option<KeyedList<'db>>,
}

struct KeyedList<'db> {
    list: Slot<'db, Segment>,
    elements: HashMap<KeyBytes, u32>,
    folded: HashMap<KeyBytes, u32>,
    is_whole: bool,
}

impl<'db> Linker<'db> {
    pub fn new(db: &'db dyn Db) -> Self {
        let schema = schema(db);
        let keys = HashMap::default();
        Self {
            db,
            schema,
            keys,
            tags: None,
            assets: None,
            key: KeyBytes::default(),
            has_met_renamed: false,
            list: None,
        }
    }

    pub(crate) fn segment(
        &mut self,
        segment: &'db Segment,
        position: usize,
        first_row: u32,
    ) -> LinkedSegment {
        let table = self.schema[segment.source].table;
        let targets = Vec::from_iter(segment.block.links.iter().map(|link| self.link(table, segment, link)));
        let (as_typed, segment) = (segment.block.clone(), self.settled(table, segment, &targets));
        LinkedSegment { segment, as_typed, table, position, first_row, targets: Arc::new(targets) }
    }

    /// The row that a path leads into.
    pub fn row_of(&mut self, path: &Path) -> Referent {
        let Some(key) = &path.key else { return Referent::Row(path.table, 0) };
        let Some(key) = KeyBytes::parse(self.schema, &self.schema[path.table].key_parts, &key.text) else {
            return if self.schema[path.table].broken { Referent::Unknown } else { Referent::Missing };
        };
        self.key = key;
        self.row(&[path.table], false)
    }

    #[inline]
    pub fn keys(&mut self, table: TableId) -> &'db Keys {
        self.keys.entry(table).or_insert_with(|| keys(self.db, table))
    }

    #[inline]
    fn link(&mut self, table: TableId, segment: &'db Segment, link: &LinkUse) -> Referent {
        let (value, ty) = (Slot { owner: segment, index: link.slot }, Type::Link(link.link));
        let (model, key) = (&self.schema[link.link], value.at(link.key));
        // Most references are one string that is spelled just as its row's key is.
        if let ([Type::String], &[first, ..]) = (&model.key[..], model.tables())
            && value.has_value()
            && key.has_value()
            && let Some(row) = self.keys(first).find_exact(key.bytes())
        {
            return Referent::Row(first, row);
        }
        self.key.0.clear();
        if !self.key.push(self.schema, value, &ty) {
            return Referent::Unknown;
        }
        let target = match &self.schema[link.link].to {
            LinkTarget::Rows { tables, .. } => self.row(tables, segment.ignores_case),
            LinkTarget::Local { list, element, key_member } => {
                self.element(table, value, list, element, key_member)
            }
            LinkTarget::Tag { .. } => {
                self.tags.get_or_insert_with(|| tags(self.db)).find(value.key_part(0).str())
            }
            LinkTarget::Asset { .. } => {
                self.assets.get_or_insert_with(|| assets(self.db)).find(value.key_part(0).str())
            }
        };
        let external = &self.schema[link.link].external;
        let is_external = || external.iter().any(|pattern| pattern.is_match(&show(self.schema, value, &ty)));
        if target == Referent::Missing && is_external() { Referent::External } else { target }
    }

    /// What a key names, given as text.
    pub fn find(&mut self, link: LinkId, text: &str) -> Referent {
        match &self.schema[link].to {
            LinkTarget::Rows { tables, .. } => {
                let Some(key) = KeyBytes::parse(self.schema, &self.schema[link].key, text) else {
                    return Referent::Missing;
                };
                self.key = key;
                self.row(tables, false)
            }
            LinkTarget::Tag { .. } => tags(self.db).find(text),
            LinkTarget::Asset { .. } => assets(self.db).find(&asset_path(text)),
            LinkTarget::Local { .. } => Referent::Unknown,
        }
    }

    #[inline]
    fn row(&mut self, tables: &[TableId], ignores_case: bool) -> Referent {
        let mut otherwise = Referent::Missing;
        for &table in tables {
            let keys = self.keys(table);
            if let Some(row) = keys.find(&self.key, ignores_case) {
                return Referent::Row(table, row);
            }
            otherwise = if keys.incomplete { Referent::Unknown } else { otherwise };
        }
        let renamed = find_renamed(self.db, tables, &self.key, ignores_case);
        self.has_met_renamed |= renamed.is_some();
        renamed.map_or(otherwise, |(table, row)| Referent::Row(table, row))
    }

    fn element(
        &mut self,
        table: TableId,
        value: Slot<'db, Segment>,
        list: &str,
        element: &Type,
        key_member: &str,
    ) -> Referent {
        let (schema, block) = (self.schema, &value.owner.block);
        let Some(position) = schema[schema[table].row].field_named(list) else { return Referent::Unknown };
        let list = value.at(block.rows[block.row_of(value.index)]).field(position);
        self.list
            .take_if(|known| !std::ptr::eq(known.list.owner, list.owner) || known.list.index != list.index);
        let known = self.list.get_or_insert_with(|| {
            let mut known = KeyedList {
                list,
                elements: HashMap::default(),
                folded: HashMap::default(),
                is_whole: list.state() != State::Failed,
            };
            for (position, item) in list.elements().enumerate().filter(|_| list.has_value()) {
                let mut key = KeyBytes::default();
                match member(schema, item, element, key_member)
                    .filter(|&(value, ty)| key.push(schema, value, ty))
                {
                    Some((_, ty)) => {
                        // A tag, an asset or one of Unreal's keys is the same in any case.
                        let folded = matches!(ty.present(), Type::Link(_))
                            .then(|| KeyBytes::folded(&key.0, schema.key_parts(ty)));
                        known.folded.extend(folded.map(|key| (key, position as u32)));
                        known.elements.entry(key).or_insert(position as u32);
                    }
                    None => known.is_whole = false,
                }
            }
            known
        });
        let folded = || known.folded.get(&KeyBytes::folded(&self.key.0, &[Type::String]));
        match known.elements.get(&self.key).or_else(folded) {
            Some(&position) => Referent::Element(position, list.field(position as usize).index),
            None if known.is_whole => Referent::Missing,
            None => Referent::Unknown,
        }
    }
}

/// A struct's or a union's field by name, with its type.
pub fn member<'a, 's, Owner: AsRef<Block>>(
    schema: &'s Schema,
    record: Slot<'a, Owner>,
    ty: &Type,
    name: &str,
) -> Option<(Slot<'a, Owner>, &'s Type)> {
    let fields = &schema[record.record(schema, ty)?];
    fields.field_named(name).map(|position| (record.field(position), &fields.fields[position].ty))
}

/// The row that a reference names, or the stand-in of an asset.
pub fn named_row(db: &dyn Db, link: LinkId, target: Referent) -> Option<(TableId, u32)> {
    match target {
        Referent::Row(table, row) => Some((table, row)),
        Referent::Entry(entry) if matches!(schema(db)[link].to, LinkTarget::Asset { .. }) => {
            Some((schema(db).assets.table?.0, assets(db).assets[entry as usize].row?))
        }
        _ => None,
    }
}
