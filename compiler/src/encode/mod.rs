//! Turns checked rows into the bytes of packs.

mod data;
mod describe;
mod indexes;
mod pack;
mod pool;
mod texts;

use datac_schema::archive::Part;
pub(crate) use pack::{PackFile, data_pack, set_file};

use crate::db::{Db, Root};
use crate::project::schema;
use crate::select::{Slice, layout};
use crate::timings::{Stage, timed};

/// `None` if the rows would not fit in a pack.
#[salsa::tracked]
pub(crate) fn encode_slice(db: &dyn Db, root: Root, slice: Slice) -> Option<Part> {
    let (schema, layout) = (schema(db), layout(db, root, slice.audience));
    let table = crate::link::linked(db, root, slice.edition);
    timed(db, Stage::Encode, &schema[slice.edition.table].name.text, || {
        let placement = crate::link::placement(db, root, slice.edition.table);
        let rows: Vec<u32> =
            (0..table.len as u32).filter(|&row| placement.chunk(row) == Some(slice.chunk)).collect();
        let data = data::encode(db, slice, layout, table, &rows)?;
        Some(indexes::with_indexes(db, slice.edition.table, layout, table, &rows, data))
    })
}
