//! Matches what generated code expects against a pack's schema, once, so that reads are plain offsets.

use crate::Error;
use crate::bytes::{Archived, ArchivedVec};
use crate::format::archive::{choice, field, index, member, named, structure, table};
use crate::schema::Schema;

/// The slot of something that the pack lacks.
pub(crate) const ABSENT: u16 = u16::MAX;

/// One thing that generated code expects of a pack. Each fills one slot, and a member applies to the
/// table, struct or enum before it.
#[derive(Clone, Copy)]
pub struct Expect {
    what: What,
    required: bool,
    id: u64,
    check: u64,
    name: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
enum What {
    Table,
    KeyField,
    Index,
    Struct,
    Field,
    Enum,
    Member,
}

impl Expect {
    const fn new(what: What, name: &'static str, id: u64, check: u64, required: bool) -> Self {
        Self { what, required, id, check, name }
    }

    /// A table whose key has this many fields. Its slot is the table's number.
    pub const fn table(name: &'static str, id: u64, key_fields: u64) -> Self {
        Self::new(What::Table, name, id, key_fields, true)
    }

    /// The field at this position in the table's key.
    pub const fn key_field(name: &'static str, id: u64, position: u64) -> Self {
        Self::new(What::KeyField, name, id, position, true)
    }

    /// An index on the field with this id. Its slot is the index's number.
    pub const fn index(name: &'static str, id: u64) -> Self {
        Self::new(What::Index, name, id, 0, true)
    }

    /// A struct or a table's row. Its slot is the struct's size. It may be absent, along with the
    /// fields that hold it.
    pub const fn structure(name: &'static str, id: u64) -> Self {
        Self::new(What::Struct, name, id, 0, false)
    }

    /// A field, which the pack may lack unless it is required. Its slot is the field's offset.
    pub const fn field(name: &'static str, id: u64, type_id: u64, required: bool) -> Self {
        Self::new(What::Field, name, id, type_id, required)
    }

    /// An enum with fixed numbers, or a union.
    pub const fn choice(name: &'static str, id: u64) -> Self {
        Self::new(What::Enum, name, id, 0, false)
    }

    /// An enum's member with its fixed number.
    pub const fn member(name: &'static str, id: u64, number: i32) -> Self {
        Self::new(What::Member, name, id, number as u32 as u64, false)
    }

    /// A union's variant with the id of its struct.
    pub const fn variant(name: &'static str, id: u64, structure: u64) -> Self {
        Self::new(What::Member, name, id, structure, false)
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

    fn find(&mut self, id: u64) -> Option<(usize, Archived<'a>)> {
        let mut positions = (self.next..self.entries.len).chain(0..self.next);
        let position =
            positions.find(|&position| self.entries.get_or_blank(position).u64(named::ID) == id)?;
        self.next = position + 1;
        Some((position, self.entries.get_or_blank(position)))
    }
}

pub(crate) fn bind(schema: Schema<'_>, expected: &[Expect], slots: &mut [u16]) -> Result<(), Error> {
    let mut tables = Finder::new(schema.table_entries());
    let mut structs = Finder::new(schema.struct_entries());
    let mut choices = Finder::new(schema.choice_entries());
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
                members = Finder::new(row.vec(structure::FIELDS, field::SIZE));
                found.map(|(number, entry)| (number, entry.vec(table::KEY_FIELDS, 4).len as u64))
            }
            What::KeyField => {
                let mut key_fields = within.vec(table::KEY_FIELDS, 4).iter();
                let position = key_fields.position(|number| field_id(number.usize(0)) == expect.id);
                Some((0, position.map_or(u64::MAX, |position| position as u64)))
            }
            What::Index => {
                let mut indexes = within.vec(table::INDEXES, index::SIZE).iter();
                indexes
                    .position(|entry| field_id(entry.usize(index::FIELD)) == expect.id)
                    .map(|number| (number, 0))
            }
            What::Struct => {
                owner = structs.find(expect.id).map(|(_, entry)| entry);
                members = Finder::new(owner.unwrap_or_default().vec(structure::FIELDS, field::SIZE));
                owner.map(|entry| (entry.usize(structure::VALUE_SIZE), 0))
            }
            What::Enum => {
                owner = choices.find(expect.id).map(|(_, entry)| entry);
                members = Finder::new(owner.unwrap_or_default().vec(choice::MEMBERS, member::SIZE));
                None
            }
            What::Field => members
                .find(expect.id)
                .map(|(_, entry)| (entry.usize(field::OFFSET), entry.u64(field::TYPE_ID))),
            What::Member => members.find(expect.id).map(|(_, entry)| {
                match structs.entries.get(entry.usize(member::STRUCT)) {
                    Some(variant) => (0, variant.u64(named::ID)),
                    None => (0, entry.u32(member::VALUE).into()),
                }
            }),
        };
        *slot = match found {
            Some((value, check)) if check == expect.check && value < usize::from(ABSENT) => value as u16,
            Some(_) => return Err(Error::Changed { name: expect.name }),
            None if expect.required && (owner.is_some() || expect.what == What::Table) => {
                return Err(Error::Missing { name: expect.name });
            }
            None => ABSENT,
        };
    }
    Ok(())
}
