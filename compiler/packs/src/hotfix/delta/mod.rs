//! Finds the operations that turn one file of a build into its next form.
//!
//! Each operation runs on the device's own interpreter as it is written, and whatever still differs at
//! the end is written out. So the guesses made here decide a patch's size, and never its result.

mod anatomy;
mod bytes;
mod columns;
mod pairing;
mod records;
mod script;
mod shapes;
mod table;

use anatomy::Anatomy;
use columns::Column;
use datac_loader::format::DIGEST_SIZE;
pub(super) use script::Program;
use script::{Move, Script};
pub(super) use shapes::Shapes;
use table::TableDelta;

/// A pack, and the shapes of its build's records.
#[derive(Clone, Copy)]
pub(super) struct ShapedPack<'a> {
    pub(super) pack: &'a [u8],
    pub(super) shapes: &'a Shapes,
}

/// For a file whose structure is not worth knowing.
pub(super) fn between_files(old: &[u8], new: &[u8]) -> Program {
    let mut script = Script::new(old, new);
    script.copy_all(bytes::moves(old, 0..body_size(old), new, 0..body_size(new)));
    script.finish()
}

/// `old.pack` is empty for a new pack.
pub(super) fn between_packs(old: ShapedPack<'_>, new: ShapedPack<'_>) -> Program {
    let (old_pack, new_pack) = (Anatomy::of(old), Anatomy::of(new));
    let tables: Vec<TableDelta<'_>> = new_pack
        .parts
        .iter()
        .map(|part| {
            TableDelta::new(old, old_pack.parts.iter().find(|old| old.table.id == part.table.id), new, part)
        })
        .collect();

    let mut moves: Vec<Move> = tables.iter().flat_map(TableDelta::moves).collect();
    moves.extend(bytes::moves(old.pack, old_pack.head, new.pack, new_pack.head));
    moves.extend(bytes::moves(old.pack, old_pack.tail, new.pack, new_pack.tail));
    let (from, to) = (old_pack.entries, new_pack.entries);
    moves.push(Move { to: to.start, from: from.start, len: to.len().min(from.len()) });

    let mut script = Script::new(old.pack, new.pack);
    script.copy_all(moves);
    tables.iter().for_each(|table| table.mend(&mut script));
    // A table that grows moves away from the entries of all those before it.
    for field in (0..anatomy::ENTRY_SIZE).step_by(4) {
        let (count, stride) = (to.len() / anatomy::ENTRY_SIZE, anatomy::ENTRY_SIZE);
        columns::mend(&mut script, Column { at: to.start + field, count, stride, width: 4 }, |_| true);
    }
    script.finish()
}

/// The device works out a file's digest itself.
fn body_size(file: &[u8]) -> usize {
    file.len().saturating_sub(DIGEST_SIZE)
}
