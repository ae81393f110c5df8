//! The structs that rkyv archives as a pack and as `packs.set`.
//!
//! The loader does not link rkyv: it reads these at the offsets in `datac_loader::format::archive`, which
//! the asserts at the end tie to the real layout.

use std::mem::offset_of;
use std::sync::Arc;

use datac_loader::format::{DIGEST_SIZE, HEADER_SIZE, archive as at};
use rkyv::api::high::HighValidator;
use rkyv::bytecheck::CheckBytes;
use rkyv::rancor::{Error, Fallible, Strategy};
use rkyv::ser::allocator::{Arena, ArenaHandle};
use rkyv::ser::{Positional, Serializer, Writer};
use rkyv::util::AlignedVec;
use rkyv::vec::{ArchivedVec, VecResolver};
use rkyv::{Archive, Deserialize, Place, Serialize};

#[derive(Archive, Serialize, Deserialize, Default)]
pub struct Root {
    /// A hash of the schema, the same in all the data packs of a build. 0 in a language pack.
    pub schema_id: u64,
    pub project: Vec<u8>,
    pub chunk: Vec<u8>,
    pub locale: Vec<u8>,
    pub needs: Vec<Vec<u8>>,
    /// One for each table. A language pack has one, of translations.
    pub parts: Vec<Part>,
    /// Empty but in `base.pack`.
    pub schema: SchemaTables,
    pub sections: Vec<Section>,
    pub chunk_order: u32,
}

#[derive(Archive, Serialize, Deserialize, Clone, Default, PartialEq, Eq)]
pub struct SchemaTables {
    pub tables: Vec<Table>,
    pub structs: Vec<Struct>,
    pub choices: Vec<Choice>,
    pub types: Vec<Type>,
    pub variables: Vec<Field>,
}

/// An addition to the first format. A reader passes over a tag that it does not know.
#[derive(Archive, Serialize, Deserialize, Clone, PartialEq, Eq)]
pub struct Section {
    pub tag: u32,
    pub bytes: Vec<u8>,
}

#[derive(Archive, Serialize, Deserialize, Clone, Default, PartialEq, Eq)]
pub struct Part {
    /// The hash index's seed, or the first key of a dense table.
    pub key_seed: u64,
    pub row_count: u32,
    pub lookup: u32,
    /// The rows, then one run of records for each type that they point at, then the strings.
    pub data: SharedBytes,
    pub key_slots: SharedBytes,
    pub indexes: Vec<SharedBytes>,
    pub sections: Vec<Section>,
}

#[derive(Archive, Serialize, Deserialize, Clone, PartialEq, Eq)]
pub struct Table {
    pub id: u64,
    pub name: Vec<u8>,
    pub row_struct: u32,
    pub row_size: u32,
    pub key_columns: Vec<Column>,
    pub key_fields: Vec<u32>,
    pub indexes: Vec<Index>,
    pub flags: u32,
}

#[derive(Archive, Serialize, Deserialize, Clone, PartialEq, Eq)]
pub struct Index {
    pub field: u32,
    pub columns: Vec<Column>,
}

#[derive(Archive, Serialize, Deserialize, Clone, PartialEq, Eq)]
pub struct Column {
    pub offset: u16,
    pub kind: u16,
    pub ty: u32,
}

#[derive(Archive, Serialize, Deserialize, Clone, PartialEq, Eq)]
pub struct Struct {
    pub id: u64,
    pub name: Vec<u8>,
    pub fields: Vec<Field>,
    pub size: u32,
}

#[derive(Archive, Serialize, Deserialize, Clone, PartialEq, Eq)]
pub struct Field {
    pub id: u64,
    pub name: Vec<u8>,
    pub type_id: u64,
    pub offset: u32,
    pub ty: u32,
    pub flags: u32,
}

/// An enum, or with a `tag` a union.
#[derive(Archive, Serialize, Deserialize, Clone, PartialEq, Eq)]
pub struct Choice {
    pub id: u64,
    pub name: Vec<u8>,
    pub members: Vec<Member>,
    pub tag: Vec<u8>,
    pub flags: u32,
}

#[derive(Archive, Serialize, Deserialize, Clone, PartialEq, Eq)]
pub struct Member {
    pub id: u64,
    pub name: Vec<u8>,
    pub value: i32,
    /// A variant's struct. `u32::MAX` for an enum's member.
    pub structure: u32,
    /// Empty unless it has been renamed.
    pub first_name: Vec<u8>,
}

#[derive(Archive, Serialize, Deserialize, Clone, PartialEq, Eq, Hash)]
pub struct Type {
    pub kind: u32,
    pub size: u32,
    /// Numbers of types, tables, a struct or a choice, as the kind says.
    pub arguments: Vec<u32>,
}

#[derive(Archive, Serialize, Deserialize)]
pub struct Set {
    pub project: Vec<u8>,
    pub target: Vec<u8>,
    pub source_locale: Vec<u8>,
    pub packs: Vec<SetEntry>,
    pub sections: Vec<Section>,
}

#[derive(Archive, Serialize, Deserialize)]
pub struct SetEntry {
    pub chunk: Vec<u8>,
    pub locale: Vec<u8>,
    pub size: u32,
    pub flags: u32,
    pub digest: [u8; 32],
}

/// Archives as a `Vec<u8>`, without being copied: packs and targets share a table's bytes.
#[derive(Clone)]
pub struct SharedBytes {
    owner: Arc<dyn AsRef<[u8]> + Send + Sync>,
    range: std::ops::Range<usize>,
}

impl SharedBytes {
    pub fn new(owner: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self { range: 0..owner.as_ref().len(), owner: Arc::new(owner) }
    }

    pub fn slice(&self, range: std::ops::Range<usize>) -> Option<Self> {
        self.get(range.clone())?;
        Some(Self {
            owner: self.owner.clone(),
            range: self.range.start + range.start..self.range.start + range.end,
        })
    }
}

impl From<Vec<u8>> for SharedBytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self::new(bytes)
    }
}

impl Default for SharedBytes {
    fn default() -> Self {
        Self::new([])
    }
}

impl PartialEq for SharedBytes {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for SharedBytes {}

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl std::ops::Deref for SharedBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &(*self.owner).as_ref()[self.range.clone()]
    }
}

impl Archive for SharedBytes {
    type Archived = ArchivedVec<u8>;
    type Resolver = VecResolver;

    fn resolve(&self, resolver: VecResolver, out: Place<ArchivedVec<u8>>) {
        ArchivedVec::resolve_from_len(self.len(), resolver, out);
    }
}

/// What deserialized parts share their bytes with.
pub struct Source(SharedBytes);

impl Deserialize<SharedBytes, Strategy<Source, Error>> for ArchivedVec<u8> {
    fn deserialize(&self, source: &mut Strategy<Source, Error>) -> Result<SharedBytes, Error> {
        let start = self.first().and_then(|first| source.0.element_offset(first)).unwrap_or(0);
        Ok(source.0.slice(start..start + self.len()).unwrap_or_default())
    }
}

/// Reads the whole of a pack or a set. `None` if it is damaged.
pub fn deserialize<T: Archive>(file: SharedBytes) -> Option<T>
where
    T::Archived: for<'a> CheckBytes<HighValidator<'a, Error>> + Deserialize<T, Strategy<Source, Error>>,
{
    let mut bytes = file.slice(HEADER_SIZE..file.len().checked_sub(DIGEST_SIZE)?)?;
    // rkyv wants its structs aligned, which no allocator promises for bytes.
    if !bytes.as_ptr().cast::<u64>().is_aligned() {
        let mut aligned = AlignedVec::<8>::new();
        aligned.extend_from_slice(&bytes);
        bytes = SharedBytes::new(aligned);
    }
    let archived = rkyv::access::<T::Archived, Error>(&bytes).ok()?;
    archived.deserialize(Strategy::wrap(&mut Source(bytes.clone()))).ok()
}

pub type PieceSerializer<'a> = Strategy<Serializer<Pieces, ArenaHandle<'a>, ()>, Error>;

impl Serialize<PieceSerializer<'_>> for SharedBytes {
    fn serialize(
        &self,
        serializer: &mut PieceSerializer<'_>,
    ) -> Result<VecResolver, <PieceSerializer<'_> as Fallible>::Error> {
        let position = serializer.pos();
        serializer.writer.share(self);
        Ok(VecResolver::from_pos(position))
    }
}

/// An archive as the pieces that make it up, in order.
#[derive(Default)]
pub struct Pieces {
    done: Vec<SharedBytes>,
    open: Vec<u8>,
    len: usize,
}

impl Pieces {
    fn share(&mut self, bytes: &SharedBytes) {
        if !bytes.is_empty() {
            self.done.extend([std::mem::take(&mut self.open).into(), bytes.clone()]);
            self.len += bytes.len();
        }
    }
}

impl Positional for Pieces {
    fn pos(&self) -> usize {
        self.len
    }
}

impl<E> Writer<E> for Pieces {
    fn write(&mut self, bytes: &[u8]) -> Result<(), E> {
        self.open.extend_from_slice(bytes);
        self.len += bytes.len();
        Ok(())
    }
}

/// rkyv panics on an offset past 2 GiB, so the caller checks the size first.
pub fn serialize(value: &impl for<'a> Serialize<PieceSerializer<'a>>) -> Result<Vec<SharedBytes>, Error> {
    let mut arena = Arena::new();
    let mut serializer = Serializer::new(Pieces::default(), arena.acquire(), ());
    rkyv::api::serialize_using(value, &mut serializer)?;
    let Pieces { mut done, open, .. } = serializer.into_writer();
    done.push(open.into());
    done.retain(|piece| !piece.is_empty());
    Ok(done)
}

macro_rules! assert_layout {
    ($($archived:ty: $size:expr, { $($($member:ident).+: $offset:expr),* })*) => {$(
        const _: () = {
            assert!(size_of::<$archived>() == $size);
            $(assert!(offset_of!($archived, $($member).+) == $offset);)*
        };
    )*};
}

assert_layout! {
    ArchivedVec<u8>: at::VEC_SIZE, {}
    ArchivedRoot: at::root::SIZE, {
        schema_id: at::root::SCHEMA_ID, project: at::root::PROJECT, chunk: at::root::CHUNK, locale: at::root::LOCALE,
        needs: at::root::NEEDS, parts: at::root::PARTS, schema.tables: at::root::TABLES,
        schema.structs: at::root::STRUCTS, schema.choices: at::root::CHOICES, schema.types: at::root::TYPES,
        schema.variables: at::root::VARIABLES, sections: at::root::SECTIONS, chunk_order: at::root::CHUNK_ORDER
    }
    ArchivedPart: at::part::SIZE, {
        key_seed: at::part::KEY_SEED, row_count: at::part::ROW_COUNT, lookup: at::part::LOOKUP, data: at::part::DATA,
        key_slots: at::part::KEY_SLOTS, indexes: at::part::INDEXES, sections: at::part::SECTIONS
    }
    ArchivedTable: at::table::SIZE, {
        id: at::named::ID, name: at::named::NAME, row_struct: at::table::ROW_STRUCT, row_size: at::table::ROW_SIZE,
        key_columns: at::table::KEY_COLUMNS, key_fields: at::table::KEY_FIELDS, indexes: at::table::INDEXES,
        flags: at::table::FLAGS
    }
    ArchivedSection: at::section::SIZE, { tag: at::section::TAG, bytes: at::section::BYTES }
    ArchivedIndex: at::index::SIZE, { field: at::index::FIELD, columns: at::index::COLUMNS }
    ArchivedColumn: at::column::SIZE, { offset: at::column::OFFSET, kind: at::column::KIND, ty: at::column::TYPE }
    ArchivedStruct: at::structure::SIZE, {
        id: at::named::ID, name: at::named::NAME, fields: at::structure::FIELDS, size: at::structure::VALUE_SIZE
    }
    ArchivedField: at::field::SIZE, {
        id: at::named::ID, name: at::named::NAME, type_id: at::field::TYPE_ID, offset: at::field::OFFSET,
        ty: at::field::TYPE, flags: at::field::FLAGS
    }
    ArchivedChoice: at::choice::SIZE, {
        id: at::named::ID, name: at::named::NAME, members: at::choice::MEMBERS, tag: at::choice::TAG,
        flags: at::choice::FLAGS
    }
    ArchivedMember: at::member::SIZE, {
        id: at::named::ID, name: at::named::NAME, value: at::member::VALUE, structure: at::member::STRUCT,
        first_name: at::member::FIRST_NAME
    }
    ArchivedType: at::ty::SIZE, { kind: at::ty::KIND, size: at::ty::VALUE_SIZE, arguments: at::ty::ARGUMENTS }
    ArchivedSet: at::set::SIZE, {
        project: at::set::PROJECT, target: at::set::TARGET, source_locale: at::set::SOURCE_LOCALE,
        packs: at::set::PACKS, sections: at::set::SECTIONS
    }
    ArchivedSetEntry: at::set_entry::SIZE, {
        chunk: at::set_entry::CHUNK, locale: at::set_entry::LOCALE, size: at::set_entry::PACK_SIZE,
        flags: at::set_entry::FLAGS, digest: at::set_entry::DIGEST
    }
}

/// Another crate in the same build can turn on rkyv's `big_endian` feature.
const _: fn(rkyv::rend::u32_le) -> rkyv::Archived<u32> = |number| number;
