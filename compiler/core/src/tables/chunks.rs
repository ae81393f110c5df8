//! Which chunk each row of a table ships in.

use datac_schema::model::{ChunkId, Schema, TableChunk, TableId};
use datac_schema::names::are_alike;

use crate::db::{Db, apply, boundary_query};
use crate::project::schema;
use crate::rows::{Edition, Segment, Slot, State, show};
use crate::tables::rows;

#[derive(PartialEq, Eq, Hash)]
pub enum Placement {
    /// Every row is in this chunk.
    Whole(ChunkId),
    /// Each row's chunk, and its number among that chunk's rows. A row that names no known chunk has none.
    Spread(Vec<(Option<ChunkId>, u32)>),
}

#[apply(boundary_query)]
pub(crate) fn placement(db: &dyn Db, table: TableId) -> Placement {
    let schema = schema(db);
    if let Some(chunk) = schema.only_chunk(table) {
        return Placement::Whole(chunk);
    }
    let mut counts = vec![0; schema.chunks.len()];
    let place = |row| {
        let chunk = chunk_of(schema, table, row);
        let number = chunk.map_or(0, |chunk| {
            counts[chunk.index()] += 1;
            counts[chunk.index()] - 1
        });
        (chunk, number)
    };
    Placement::Spread(rows(db, Edition::plain(table)).iter().map(place).collect())
}

pub fn chunk_of(schema: &Schema, table: TableId, row: Slot<'_, Segment>) -> Option<ChunkId> {
    row.owner.chunk(schema).or_else(|| match schema[table].chunk {
        TableChunk::Fixed(chunk) => Some(chunk),
        TableChunk::FromField(position) if row.field(position).state() == State::Null => Some(ChunkId::BASE),
        TableChunk::FromField(position) => {
            let name = show(schema, row.field(position), &schema.row_fields(table)[position].ty);
            schema.chunk_named(&name).or_else(|| {
                let mut alike = ChunkId::all(schema).filter(|&chunk| are_alike(&schema[chunk].name, &name));
                alike.next().filter(|_| alike.next().is_none())
            })
        }
    })
}

impl Placement {
    #[inline]
    pub fn chunk(&self, row: u32) -> Option<ChunkId> {
        match self {
            Self::Whole(chunk) => Some(*chunk),
            Self::Spread(rows) => rows[row as usize].0,
        }
    }

    /// The row's number in its chunk's pack.
    #[inline]
    pub fn number(&self, row: u32) -> u32 {
        match self {
            Self::Whole(_) => row,
            Self::Spread(rows) => rows[row as usize].1,
        }
    }
}

/// Those of the tables that one table's rows can name.
pub(crate) struct Placements<'db>(Vec<&'db Placement>);

impl<'db> Placements<'db> {
    pub(crate) fn named_by(db: &'db dyn Db, table: TableId) -> Self {
        let schema = schema(db);
        let mut all = vec![&Placement::Whole(ChunkId::BASE); schema.tables.len()];
        for &other in schema.links_of(table).into_iter().flat_map(|link| schema[link].tables()) {
            all[other.index()] = placement(db, other);
        }
        Self(all)
    }
}

impl std::ops::Index<TableId> for Placements<'_> {
    type Output = Placement;

    #[inline]
    fn index(&self, table: TableId) -> &Placement {
        self.0[table.index()]
    }
}
