//! A table's own rows in small segments. A layer then copies, and links again, only the pieces that it touches.

use std::sync::Arc;

use datac_host::parallel;
use datac_schema::model::{Schema, TableId};

use super::merger::Layer;
use super::own_rows;
use crate::db::{Db, apply, query};
use crate::project::schema;
use crate::rows::{BlockBuilder, LayerSlot, Segment};

pub(super) const ROWS_IN_A_PIECE: usize = 64;

#[apply(query)]
pub(crate) fn pieces(db: &dyn Db, table: TableId) -> Vec<Segment> {
    let (schema, whole) = (schema(db), Arc::new(own_rows(db, table).segments.clone()));
    let runs = whole
        .iter()
        .enumerate()
        .flat_map(|(home, it)| it.block.rows.chunks(ROWS_IN_A_PIECE).map(move |rows| (home, rows)));
    let cut = |&(home, rows): &(usize, &[u32])| match rows.len() == whole[home].rows().len() {
        true => whole[home].clone(),
        false => {
            copied(schema, &whole, home, rows.iter().map(|&slot| LayerSlot { layer: home as u32, slot }))
        }
    };
    let is_cut = whole.iter().any(|segment| segment.rows().len() > ROWS_IN_A_PIECE);
    parallel::map(if is_cut { db.jobs() } else { 1 }, &Vec::from_iter(runs), cut)
}

/// A segment like the one at `home`, with the rows at these places.
pub(super) fn copied(
    schema: &Schema,
    all: &Arc<Vec<Segment>>,
    home: usize,
    rows: impl Iterator<Item = LayerSlot>,
) -> Segment {
    let (fields, mut out) = (schema.row_fields(schema[all[home].source].table), BlockBuilder::new(true));
    out.expect_like(&all[home].block, ROWS_IN_A_PIECE);
    for place in rows {
        let (row, origin) = (Layer::at(all, place).slot, |slot| LayerSlot { slot, ..place });
        for ((position, field), slot) in fields.iter().enumerate().zip(out.start_row(fields.len(), place)..) {
            out.copy(schema, slot, (row.field(position), &field.ty), &origin);
        }
    }
    all[home].remade(out, all)
}
