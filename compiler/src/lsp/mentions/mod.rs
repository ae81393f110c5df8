//! Finds where keys and tags are written, and what each names. It walks rows as their files have them, so
//! abstract rows, overrides and values that an override hides are all seen.

mod defaults;
mod finder;

use datac_schema::diagnostic::Span;
use datac_schema::model::{LinkId, LinkTarget, Schema, TableId, Type};
pub(super) use finder::Finder;

use super::view::{Point, View};
use crate::link::member;
use crate::project::readers;
use crate::rows::{Segment, Slot};

pub(super) type Written<'db> = Slot<'db, Segment>;

#[derive(Clone, Copy)]
pub(super) enum Symbol<'db> {
    /// With all that it inherits, unless it is abstract.
    Row(TableId, Written<'db>),
    /// An element of a row's keyed list.
    Element {
        list: Written<'db>,
        element: Written<'db>,
        ty: &'db Type,
        key_member: &'db str,
    },
    Tag(u32),
}

impl<'db> Symbol<'db> {
    /// The value that gives it its name, or the first part of that.
    pub(super) fn key(self, schema: &'db Schema) -> Option<(Written<'db>, &'db Type)> {
        match self {
            Self::Row(table, row) => schema[table]
                .key
                .first()
                .map(|&position| (row.field(position), &schema.row_fields(table)[position].ty)),
            Self::Element { element, ty, key_member, .. } => member(schema, element, ty, key_member),
            Self::Tag(_) => None,
        }
    }

    fn is(self, other: Self) -> bool {
        let identity = |value: Written<'db>| {
            let (segment, slot) = value.owner.origin(value.index);
            (slot, segment.source, segment.position, &segment.file)
        };
        match (self, other) {
            (Self::Row(_, a), Self::Row(_, b))
            | (Self::Element { element: a, .. }, Self::Element { element: b, .. }) => {
                identity(a) == identity(b)
            }
            (Self::Tag(a), Self::Tag(b)) => a == b,
            _ => false,
        }
    }
}

#[derive(Clone)]
pub(super) struct Mention<'db> {
    pub(super) symbol: Symbol<'db>,
    pub(super) span: Span,
    pub(super) role: Role,
    /// The value comes from the file's own name, and the span is only that of its row.
    pub(super) is_file_name: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Definition,
    Use,
}

/// What is written at the cursor. Where a key is itself a reference, the row that it leads to comes later.
pub(super) fn at<'db>(view: &mut View<'db>, point: &Point) -> Vec<Mention<'db>> {
    let (finder, mut found) = (Finder::new(view.db), Vec::new());
    for segment in finder.segments(&point.file) {
        // Unless rows run across, they lie one after another, and only those by the cursor need be searched.
        let starts = &segment.block.rows;
        let next = starts
            .partition_point(|&row| view.locator.written_at(segment, row).start as usize <= point.offset);
        let near = if view.schema[segment.source].options.transpose {
            0..starts.len()
        } else {
            next.saturating_sub(2)..next + 1
        };
        for row in segment.rows().take(near.end).skip(near.start) {
            finder.in_row(row, &|_| true, &mut |symbol, value, role, is_file_name| {
                found.push(Mention { symbol, span: view.locator.span(value), role, is_file_name });
            });
        }
    }
    found.extend(finder.in_defaults());
    found.retain(|mention| !mention.is_file_name && point.is_in(&mention.span));
    found
}

/// Every mention of a symbol, in order of file and place.
pub(super) fn of<'db>(view: &mut View<'db>, wanted: Symbol<'db>) -> Vec<Mention<'db>> {
    let (finder, schema) = (Finder::new(view.db), view.schema);
    let is_candidate = |link: LinkId| match (wanted, &schema[link].to) {
        (Symbol::Row(table, _), _) => may_spell(schema, link, table),
        (Symbol::Element { .. }, LinkTarget::Local { .. }) | (Symbol::Tag(_), LinkTarget::Tag { .. }) => true,
        _ => false,
    };
    let links: Vec<bool> = LinkId::all(schema).map(is_candidate).collect();
    let home = wanted.key(schema).map(|(key, _)| schema[key.owner.source].table);
    let may_mention =
        |table| Some(table) == home || schema.links_of(table).iter().any(|link| links[link.index()]);
    let tables: Vec<bool> = TableId::all(schema).map(may_mention).collect();
    let mut found = finder.in_defaults();
    found.retain(|mention| mention.symbol.is(wanted));
    for (file, sources) in readers(view.db, view.db.root()) {
        let is_searched = sources.iter().any(|&source| tables[schema[source].table.index()]);
        for row in is_searched.then(|| finder.segments(file)).into_iter().flatten().flat_map(Segment::rows) {
            finder.in_row(row, &|link| links[link.index()], &mut |symbol, value, role, is_file_name| {
                if symbol.is(wanted) {
                    found.push(Mention { symbol, span: view.locator.span(value), role, is_file_name });
                }
            });
        }
    }
    found.sort_by(|a, b| a.span.cmp(&b.span));
    // A YAML alias gives one place to several values.
    found.dedup_by(|a, b| a.span == b.span && a.is_file_name == b.is_file_name);
    found
}

/// Whether a link's text may hold a key of the table: its own target's, or one inside that key.
pub(super) fn may_spell(schema: &Schema, link: LinkId, wanted: TableId) -> bool {
    !schema[link].key.is_empty()
        && schema[link].tables().iter().any(|&table| {
            let mut key = schema[table].key.iter().map(|&position| &schema.row_fields(table)[position].ty);
            table == wanted
                || key.any(|ty| matches!(ty, Type::Link(inner) if may_spell(schema, *inner, wanted)))
        })
}
