//! Finds where keys and tags are written, and what each names. It walks rows as their files have them, so
//! abstract rows, overrides and values that an override hides are all seen.

mod finder;
pub(crate) mod literals;
mod project;
mod scripts;
pub(crate) mod translations;

use datac_core::link::member;
use datac_core::project::readers;
use datac_core::rows::{Segment, Slot, State, for_each_value};
use datac_core::typing::{Locator, changes_in};
use datac_schema::diagnostic::Span;
use datac_schema::model::{Field, LinkId, LinkTarget, Schema, TableId, Type};
pub(crate) use finder::Finder;

use crate::view::{Point, View};

pub(crate) type Written<'db> = Slot<'db, Segment>;

#[derive(Clone, Copy)]
pub(crate) enum Symbol<'db> {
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
    pub(crate) fn key(self, schema: &'db Schema) -> Option<(Written<'db>, &'db Type)> {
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
pub(crate) struct Mention<'db> {
    pub(crate) symbol: Symbol<'db>,
    pub(crate) span: Span,
    pub(crate) role: Role,
    pub(crate) form: Form,
}

/// How a key is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Value,
    /// It comes from the file's own name, and the span is only that of its row.
    FileName,
    /// Inside a longer text, such as a condition.
    Part,
    /// After a dot in an expression, where it has to be an identifier.
    Name,
    /// After a dot in a `path`, where it cannot hold another.
    Step,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Definition,
    Use,
}

/// What is written at the cursor. Where a key is itself a reference, the row that it leads to comes later.
pub(crate) fn at<'db>(view: &mut View<'db>, point: &Point) -> Vec<Mention<'db>> {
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
            in_row(&finder, &mut view.locator, row, &|_| true, &|_| true, &mut found);
        }
    }
    if view.sources(&point.file).iter().any(|&source| view.schema[view.schema[source].table].is_script()) {
        found.extend(finder.in_scripts(&mut view.locator, &|_| true));
    }
    if view.is_project_file(&point.file) {
        found.extend(finder.in_project());
    }
    found.retain(|mention| mention.form != Form::FileName && point.is_in(&mention.span));
    // One text may hold several keys.
    found.retain(|mention| {
        let bytes = view.places.of(&mention.span).bytes;
        (bytes.start..=bytes.end).contains(&point.offset)
    });
    found
}

fn in_row<'db>(
    finder: &Finder<'db>,
    locator: &mut Locator<'db>,
    row: Written<'db>,
    follows: &dyn Fn(LinkId) -> bool,
    is_wanted: &dyn Fn(Symbol<'db>) -> bool,
    found: &mut Vec<Mention<'db>>,
) {
    finder.in_row(row, follows, &mut |symbol, value, role, form| {
        found.extend(is_wanted(symbol).then(|| Mention { symbol, span: locator.span(value), role, form }));
    });
    let schema = finder.schema;
    let table = schema[row.owner.source].table;
    if !variables_hold(schema, follows) && !finder.has_paths[table.index()] {
        return;
    }
    for_each_written(schema, row, &mut |value, ty, _| {
        if let (Type::Condition | Type::Variable | Type::Path, State::Given) = (ty, value.state()) {
            finder.in_text(ty, value.str(), &mut |symbol, part, form| {
                let mut span = || locator.span(value).part(value.str(), part.clone());
                found.extend(is_wanted(symbol).then(|| Mention {
                    symbol,
                    span: span(),
                    role: Role::Use,
                    form,
                }));
            });
        }
        value.state() != State::Default
    });
}

/// Visits a row's own values, and those that it appends to or removes from what it inherits.
pub(crate) fn for_each_written<'db>(
    schema: &'db Schema,
    row: Written<'db>,
    visit: &mut impl FnMut(Written<'db>, &'db Type, &'db Field) -> bool,
) {
    let changes = changes_in(schema, row).filter(|change| !change.0.is_for_numbers()).map(|change| change.1);
    for record in [row].into_iter().chain(changes) {
        for_each_value(schema, record, schema[schema[row.owner.source].table].row, visit);
    }
}

/// Only through a variable can a condition name a row.
fn variables_hold(schema: &Schema, follows: &dyn Fn(LinkId) -> bool) -> bool {
    schema.variables.iter().flat_map(|variable| variable.ty.links()).any(follows)
}

/// Every mention of a symbol, in order of file and place.
pub(crate) fn of<'db>(view: &mut View<'db>, wanted: Symbol<'db>) -> Vec<Mention<'db>> {
    let (finder, schema) = (Finder::new(view.db), view.schema);
    let is_candidate = |link: LinkId| match (wanted, &schema[link].to) {
        (Symbol::Row(table, _), _) => may_spell(schema, link, table),
        (Symbol::Element { .. }, LinkTarget::Local { .. }) | (Symbol::Tag(_), LinkTarget::Tag { .. }) => true,
        _ => false,
    };
    let links: Vec<bool> = LinkId::all(schema).map(is_candidate).collect();
    let home = wanted.key(schema).map(|(key, _)| schema[key.owner.source].table);
    let follows = |link: LinkId| links[link.index()];
    let may_mention = |table| {
        Some(table) == home
            || finder.has_paths[TableId::index(table)]
            || variables_hold(schema, &follows)
            || schema.links_of(table).into_iter().any(follows)
    };
    let tables: Vec<bool> = TableId::all(schema).map(may_mention).collect();
    let mut found = finder.in_project();
    found.retain(|mention| mention.symbol.is(wanted));
    found.extend(finder.in_scripts(&mut view.locator, &|symbol| symbol.is(wanted)));
    for (file, sources) in readers(view.db) {
        let is_searched = sources.iter().any(|&source| tables[schema[source].table.index()]);
        for row in is_searched.then(|| finder.segments(file)).into_iter().flatten().flat_map(Segment::rows) {
            in_row(&finder, &mut view.locator, row, &follows, &|symbol| symbol.is(wanted), &mut found);
        }
    }
    found.sort_by(|a, b| a.span.cmp(&b.span));
    // A YAML alias gives one place to several values.
    found.dedup_by(|a, b| a.span == b.span && a.form == b.form);
    found
}

/// Whether a link's text may hold a key of the table: its own target's, or one inside that key.
pub(crate) fn may_spell(schema: &Schema, link: LinkId, wanted: TableId) -> bool {
    !schema[link].key.is_empty()
        && schema[link].tables().iter().any(|&table| {
            let mut key = schema[table].key.iter().map(|&position| &schema.row_fields(table)[position].ty);
            table == wanted
                || key.any(|ty| matches!(ty, Type::Link(inner) if may_spell(schema, *inner, wanted)))
        })
}
