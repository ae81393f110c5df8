//! Turns checked rows into the bytes of packs.

mod data;
mod describe;
mod fragments;
mod gameplay;
mod indexes;
mod layers;
mod maps;
mod pack;
mod pool;
mod repeats;
mod runs;
mod stories;
mod tag_files;
mod texts;

pub(crate) use data::{Encoding, stored_number};
use datac_host::parallel;
use datac_schema::archive::Part;
pub(crate) use fragments::Fragment;
pub(crate) use gameplay::{RowsHash, modded_hash, rows_hash, shared_tables, whole_hash};
pub(crate) use indexes::joined;
pub(crate) use layers::{formulas_section, kit_id, origins_section};
pub use pack::PackFile;
pub(crate) use pack::{described, part_size};
pub use pool::Pool;
pub(crate) use repeats::{bucketed, find_repeats};
pub(crate) use stories::plural_section;
pub(crate) use tag_files::{TAG_FILE_MARK, tag_file};
pub use texts::escaped;
pub(crate) use texts::{earlier_text_key, for_each_text, text_id};

use crate::db::timings::{Stage, timed};
use crate::db::{Db, apply, kept_query};
use crate::project::schema;
use crate::select::Slice;

/// About how many bytes of typed rows one core encodes at a time.
const FRAGMENT_SIZE: usize = 2 << 20;

/// From a table that is in memory whole. `None` if the rows would not fit in a pack.
#[apply(kept_query)]
pub(crate) fn whole_part(db: &dyn Db, slice: Slice) -> Option<Part> {
    let table = crate::compute::finished(db, slice.edition);
    timed(db, Stage::Encode, &schema(db)[slice.edition.table].name.text, || {
        let (placement, encoding) =
            (crate::tables::placement(db, slice.edition.table), Encoding::new(db, slice));
        let rows: Vec<u32> =
            (0..table.len as u32).filter(|&row| placement.chunk(row) == Some(slice.chunk)).collect();
        let shares = rows.chunks(table.len / (table.size() / FRAGMENT_SIZE + 1) + 1);
        let fragments = parallel::map(db.jobs(), shares, |rows| encoding.fragment(table, rows));
        let fragments: Vec<&Fragment> = fragments.iter().map(Option::as_ref).collect::<Option<_>>()?;
        let mut part = joined(db, slice, rows.len(), &fragments)?;
        part.sections.extend(indexes::alias_section(db, slice, &rows));
        part.sections.extend(stories::sections(db, slice, table, &rows));
        part.sections.extend(layers::given_section(db, slice, &rows));
        Some(part)
    })
}
