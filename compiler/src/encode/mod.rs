//! Turns checked rows into the bytes of packs.

mod data;
mod describe;
mod indexes;
mod pack;
mod pool;
mod runs;
mod strings;
mod tag_files;
mod texts;

use datac_schema::archive::Part;
pub(crate) use pack::{PackFile, data_pack, part_size, set_file};
pub(crate) use pool::Pool;
pub(crate) use tag_files::tag_file;
pub(crate) use texts::{escaped, for_each_text, has_text, text_id};

use crate::db::{Db, Root};
use crate::project::schema;
use crate::select::{Slice, layout};
use crate::timings::{Stage, timed};

/// `None` if the rows would not fit in a pack.
#[salsa::tracked]
pub(crate) fn encode_slice(db: &dyn Db, root: Root, slice: Slice) -> Option<Part> {
    crate::cache::part(
        db,
        || (crate::cache::data_print(db, root, slice.edition), slice),
        || encode(db, root, slice),
    )
}

fn encode(db: &dyn Db, root: Root, slice: Slice) -> Option<Part> {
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
