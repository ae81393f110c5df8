//! Turns checked rows into the bytes of packs.

mod data;
mod describe;
mod gameplay;
mod indexes;
mod layers;
mod pack;
mod pool;
mod runs;
mod stories;
mod strings;
mod tag_files;
mod texts;

pub(crate) use data::stored_number;
use datac_schema::archive::Part;
pub(crate) use gameplay::{gameplay_hash, shared_tables, table_hash};
pub(crate) use layers::{formulas_section, kit_id};
pub use pack::PackFile;
pub(crate) use pack::{data_pack, described, part_size, set_file};
pub use pool::Pool;
pub(crate) use stories::plural_section;
pub(crate) use tag_files::{TAG_FILE_MARK, tag_file};
pub use texts::escaped;
pub(crate) use texts::{earlier_text_key, for_each_text, has_text, text_id};

use crate::db::timings::{Stage, timed};
use crate::db::{Db, apply, kept_query};
use crate::project::schema;
use crate::select::{Slice, layout};

/// `None` if the rows would not fit in a pack.
#[apply(kept_query)]
pub(crate) fn encode_slice(db: &dyn Db, slice: Slice) -> Option<Part> {
    let (schema, layout) = (schema(db), layout(db, slice.audience));
    let table = crate::compute::finished(db, slice.edition);
    timed(db, Stage::Encode, &schema[slice.edition.table].name.text, || {
        let placement = crate::tables::placement(db, slice.edition.table);
        let rows: Vec<u32> =
            (0..table.len as u32).filter(|&row| placement.chunk(row) == Some(slice.chunk)).collect();
        let data = data::encode(db, slice, layout, table, &rows)?;
        let mut part = indexes::with_indexes(db, slice, layout, table, &rows, data);
        part.sections.extend(stories::sections(db, slice, table, &rows));
        part.sections.extend(layers::given_section(db, slice, &rows));
        Some(part)
    })
}
