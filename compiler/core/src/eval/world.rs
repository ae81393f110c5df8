//! The tables that an expression sees: as the sources have them, or as one target does.

use std::cell::OnceCell;

use datac_schema::model::{Schema, TableId, TargetId, ships_to};

use crate::db::Db;
use crate::link::{Linked, LinkedSlot};
use crate::project::schema;
use crate::rows::Edition;
use crate::tables::placement;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum View {
    Sources,
    /// Every row, with the target's overrides.
    Overridden(TargetId),
    /// Only the rows that the target ships.
    Shipped(TargetId),
}

impl View {
    /// The sources, with a target's overrides if one is given.
    pub fn with(overrides: Option<TargetId>) -> Self {
        overrides.map_or(Self::Sources, Self::Overridden)
    }

    pub(crate) fn target(self) -> Option<TargetId> {
        if let Self::Overridden(target) | Self::Shipped(target) = self { Some(target) } else { None }
    }

    pub fn edition(self, schema: &Schema, table: TableId) -> Edition {
        match self {
            Self::Sources => Edition::plain(table),
            Self::Overridden(target) | Self::Shipped(target) => Edition::for_target(schema, table, target),
        }
    }
}

/// Gives a table's rows: finished, or as far as they have been worked out.
pub(crate) type Source<'db> = Box<dyn Fn(TableId) -> &'db Linked + 'db>;

pub struct World<'db> {
    db: &'db dyn Db,
    schema: &'db Schema,
    view: View,
    source: Source<'db>,
    /// Filled as they are used, so that a rule depends on no table that it does not read.
    tables: Vec<OnceCell<&'db Linked>>,
    shipped: Vec<OnceCell<Vec<u32>>>,
}

impl<'db> World<'db> {
    pub(super) fn new(db: &'db dyn Db, view: View, source: Source<'db>) -> Self {
        let schema = schema(db);
        Self {
            db,
            schema,
            view,
            source,
            tables: vec![OnceCell::new(); schema.tables.len()],
            shipped: vec![OnceCell::new(); schema.tables.len()],
        }
    }

    #[inline]
    pub fn table(&self, table: TableId) -> &'db Linked {
        self.tables[table.index()].get_or_init(|| (self.source)(table))
    }

    /// Whether the view's target, if it has one, ships the row.
    #[inline]
    pub fn ships(&self, table: TableId, row: u32) -> bool {
        let (View::Overridden(target) | View::Shipped(target)) = self.view else { return true };
        let (target, chunk) = (&self.schema[target], placement(self.db, table).chunk(row));
        ships_to(&self.schema[table].only, &target.groups)
            && chunk.is_some_and(|chunk| target.chunks.contains(&chunk))
    }

    #[inline]
    pub(super) fn has_row(&self, table: TableId, row: u32) -> bool {
        !matches!(self.view, View::Shipped(_)) || self.ships(table, row)
    }

    fn visible_rows(&self, table: TableId) -> Option<&[u32]> {
        let filter = || (0..self.table(table).len as u32).filter(|&row| self.ships(table, row)).collect();
        matches!(self.view, View::Shipped(_))
            .then(|| self.shipped[table.index()].get_or_init(filter).as_slice())
    }

    /// `None` if some of the table could not be read.
    pub(super) fn len(&self, table: TableId) -> Option<usize> {
        (!self.table(table).incomplete)
            .then(|| self.visible_rows(table).map_or(self.table(table).len, <[u32]>::len))
    }

    #[inline]
    pub(super) fn row_at(&self, table: TableId, position: usize) -> LinkedSlot<'db> {
        self.table(table).row(self.visible_rows(table).map_or(position as u32, |rows| rows[position]))
    }
}
