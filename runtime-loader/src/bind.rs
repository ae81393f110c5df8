//! Matches what generated code expects against a pack's schema, once, so that reads are plain offsets.

use crate::bytes::{Archived, ArchivedVec};
use crate::format::archive::{choice, field, index, member, named, part, root, structure, table};
use crate::{Error, Pack};

/// The slot of something that the pack lacks.
pub(crate) const ABSENT: u16 = u16::MAX;

/// One thing that generated code expects of a pack. Each fills one slot, and a member applies to the
/// table, struct or enum before it.
#[derive(Clone, Copy)]
pub struct Expect {
    pub(crate) what: What,
    id: u64,
    check: u64,
    name: &'static str,
}

/// What is expected, which decides what its slot holds and what its check must equal.
#[derive(Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum What {
    /// The slot is the table's number. The check is how many fields its key has.
    Table,
    /// The check is how many of the table's rows are in `base`.
    SingleRow,
    /// The check is the field's position in the table's key.
    KeyField,
    /// An index on the field with this id. The slot is the index's number.
    Index,
    /// A struct or a row. The slot is its size. It may be absent, along with the fields that hold it.
    Struct,
    /// The slot is the field's offset. The check is its type's id.
    Field,
    /// A field that the pack may lack.
    OptionalField,
    /// An enum with fixed numbers, or a union.
    Choice,
    /// The check is a member's fixed number, or the id of a variant's struct.
    Member,
}

impl Expect {
    /// `name` is for the error, if the pack falls short.
    pub const fn new(what: What, name: &'static str, id: u64, check: u64) -> Self {
        Self { what, id, check, name }
    }
}

/// Finds entries by id. It looks first just after its last find, as both sides mostly share an order.
#[derive(Default)]
struct Finder<'a> {
    entries: ArchivedVec<'a>,
    next: usize,
}

impl<'a> Finder<'a> {
    fn new(entries: ArchivedVec<'a>) -> Self {
        Self { entries, next: 0 }
    }

    #[inline(never)]
    fn find(&mut self, id: u64) -> Option<(usize, Archived<'a>)> {
        let mut positions = (self.next..self.entries.len).chain(0..self.next);
        let position =
            positions.find(|&position| self.entries.get_or_blank(position).u64(named::ID) == id)?;
        self.next = position + 1;
        Some((position, self.entries.get_or_blank(position)))
    }
}

pub(crate) fn bind(base: Pack<'_>, expected: &[Expect], slots: &mut [u16]) -> Result<(), Error> {
    let mut tables = Finder::new(base.root().list(root::TABLES, table::SIZE));
    let mut structs = Finder::new(base.root().list(root::STRUCTS, structure::SIZE));
    let mut choices = Finder::new(base.root().list(root::CHOICES, choice::SIZE));
    let mut members = Finder::default();
    let mut owner = None;
    for (expect, slot) in expected.iter().zip(slots) {
        let within = owner.unwrap_or_else(Archived::default);
        let field_id = |number: usize| members.entries.get_or_blank(number).u64(named::ID);
        // The slot's value, and what must equal the expectation's check.
        let found = match expect.what {
            What::Table => {
                let found = tables.find(expect.id);
                owner = found.map(|(_, entry)| entry);
                let row = structs.entries.get_or_blank(owner.unwrap_or_default().usize(table::ROW_STRUCT));
                members = Finder::new(row.list(structure::FIELDS, field::SIZE));
                found.map(|(number, entry)| (number, entry.list(table::KEY_FIELDS, 4).len as u64))
            }
            What::SingleRow => {
                let rows =
                    base.root().list(root::PARTS, part::SIZE).get_or_blank(tables.next.wrapping_sub(1));
                Some((0, rows.u32(part::ROW_COUNT).into()))
            }
            What::KeyField => {
                let mut key_fields = within.list(table::KEY_FIELDS, 4).iter();
                let position = key_fields.position(|number| field_id(number.usize(0)) == expect.id);
                Some((0, position.map_or(u64::MAX, |position| position as u64)))
            }
            What::Index => {
                let mut indexes = within.list(table::INDEXES, index::SIZE).iter();
                indexes
                    .position(|entry| field_id(entry.usize(index::FIELD)) == expect.id)
                    .map(|number| (number, 0))
            }
            What::Struct => {
                owner = structs.find(expect.id).map(|(_, entry)| entry);
                members = Finder::new(owner.unwrap_or_default().list(structure::FIELDS, field::SIZE));
                owner.map(|entry| (entry.usize(structure::VALUE_SIZE), 0))
            }
            What::Choice => {
                owner = choices.find(expect.id).map(|(_, entry)| entry);
                members = Finder::new(owner.unwrap_or_default().list(choice::MEMBERS, member::SIZE));
                None
            }
            What::Field | What::OptionalField => members
                .find(expect.id)
                .map(|(_, entry)| (entry.usize(field::OFFSET), entry.u64(field::TYPE_ID))),
            What::Member => members.find(expect.id).map(|(_, entry)| {
                match structs.entries.get(entry.usize(member::STRUCT)) {
                    Some(variant) => (0, variant.u64(named::ID)),
                    None => (0, entry.u32(member::VALUE).into()),
                }
            }),
        };
        let is_required = match expect.what {
            What::Table | What::Index => true,
            What::Field => owner.is_some(),
            _ => false,
        };
        *slot = match found {
            Some((value, check)) if check == expect.check && value < usize::from(ABSENT) => value as u16,
            Some(_) => return Err(Error::Changed { name: expect.name }),
            None if is_required => return Err(Error::Missing { name: expect.name }),
            None => ABSENT,
        };
    }
    Ok(())
}
