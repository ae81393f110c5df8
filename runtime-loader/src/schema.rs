//! The schema that `base.pack` carries, for reading without generated code.

use crate::bytes::{Archived, ArchivedVec, u16_at};
use crate::format::archive::{choice, column, field, index, member, named, root, structure, table, ty};
use crate::format::{ENUM_IS_NUMBERED, FIELD_HAS_DEFAULT, TABLE_IS_SINGLE, name_id};
use crate::{KeyPart, Pack};

/// What kind of value a type describes. The numbers are part of the pack format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Kind {
    /// A kind that a newer datac wrote.
    Unrecognized = 0,
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
    Fixed,
    String,
    Text,
    Time,
    Duration,
    Date,
    DateTime,
    Enum,
    Flags,
    Optional,
    List,
    Map,
    Struct,
    /// A struct that lies elsewhere in its table's data, as an optional one does.
    Boxed,
    Union,
    Ref,
    Soft,
    Local,
    Tag,
    Asset,
    Curve,
    Condition,
    Variable,
    Json,
}

impl Kind {
    /// Whether a key's part of this kind is a span of bytes.
    #[doc(hidden)]
    #[inline]
    pub fn is_string(self) -> bool {
        matches!(self, Self::String | Self::Tag | Self::Asset | Self::Variable)
    }

    #[inline]
    pub(crate) fn from_number(number: usize) -> Self {
        use Kind::*;
        const ALL: [Kind; 36] = [
            Unrecognized,
            Bool,
            I8,
            I16,
            I32,
            I64,
            U8,
            U16,
            U32,
            U64,
            F32,
            F64,
            Fixed,
            String,
            Text,
            Time,
            Duration,
            Date,
            DateTime,
            Enum,
            Flags,
            Optional,
            List,
            Map,
            Struct,
            Boxed,
            Union,
            Ref,
            Soft,
            Local,
            Tag,
            Asset,
            Curve,
            Condition,
            Variable,
            Json,
        ];
        ALL.get(number).copied().unwrap_or(Unrecognized)
    }
}

/// A build's tables and types.
#[derive(Clone, Copy)]
pub struct Schema<'a> {
    root: Archived<'a>,
}

impl<'a> Schema<'a> {
    #[inline]
    pub(crate) fn of(base: Pack<'a>) -> Self {
        Self { root: base.root() }
    }

    /// Every table.
    pub fn tables(self) -> impl ExactSizeIterator<Item = TableInfo<'a>> + Clone {
        self.table_entries().iter().map(move |entry| TableInfo { schema: self, entry })
    }

    /// Every struct, the tables' rows included.
    pub fn structs(self) -> impl ExactSizeIterator<Item = StructInfo<'a>> + Clone {
        self.struct_entries().iter().map(move |entry| StructInfo { schema: self, entry })
    }

    /// Every enum and union.
    pub fn choices(self) -> impl ExactSizeIterator<Item = ChoiceInfo<'a>> + Clone {
        self.choice_entries().iter().map(move |entry| ChoiceInfo { schema: self, entry })
    }

    /// The variables that conditions may read.
    pub fn variables(self) -> impl ExactSizeIterator<Item = FieldInfo<'a>> + Clone {
        self.root.vec(root::VARIABLES, field::SIZE).iter().map(move |entry| FieldInfo { schema: self, entry })
    }

    #[inline]
    fn table_entries(self) -> ArchivedVec<'a> {
        self.root.vec(root::TABLES, table::SIZE)
    }

    fn struct_entries(self) -> ArchivedVec<'a> {
        self.root.vec(root::STRUCTS, structure::SIZE)
    }

    fn choice_entries(self) -> ArchivedVec<'a> {
        self.root.vec(root::CHOICES, choice::SIZE)
    }

    #[inline]
    pub(crate) fn table(self, index: usize) -> TableInfo<'a> {
        TableInfo { schema: self, entry: self.table_entries().get_or_blank(index) }
    }

    fn structure(self, index: usize) -> StructInfo<'a> {
        StructInfo { schema: self, entry: self.struct_entries().get_or_blank(index) }
    }

    pub(crate) fn ty(self, index: usize) -> TypeInfo<'a> {
        TypeInfo { schema: self, entry: self.root.vec(root::TYPES, ty::SIZE).get_or_blank(index) }
    }
}

macro_rules! named_info {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<'a> {
            schema: Schema<'a>,
            pub(crate) entry: Archived<'a>,
        }

        impl<'a> $name<'a> {
            /// Its name in the project.
            pub fn name(self) -> &'a str {
                self.entry.str(named::NAME)
            }

            /// A hash of its first name, which stays the same over a rename.
            pub fn id(self) -> u64 {
                self.entry.u64(named::ID)
            }
        }
    )*};
}

named_info! {
    /// A table's description.
    TableInfo;
    /// A struct's description, or that of a table's row.
    StructInfo;
    /// A field's description.
    FieldInfo;
    /// An enum's or a union's description.
    ChoiceInfo;
    /// An enum's member or a union's variant.
    MemberInfo;
}

/// The entry with this name, or else with this first name.
fn find_named<'a>(entries: ArchivedVec<'a>, name: &str) -> Option<Archived<'a>> {
    entries.iter().find(|entry| entry.bytes(named::NAME) == name.as_bytes()).or_else(|| {
        let id = name_id(name);
        entries.iter().find(|entry| entry.u64(named::ID) == id)
    })
}

impl<'a> TableInfo<'a> {
    /// The fields of a row.
    pub fn row(self) -> StructInfo<'a> {
        self.schema.structure(self.entry.usize(table::ROW_STRUCT))
    }

    /// Whether the table is `single`.
    pub fn is_single(self) -> bool {
        self.entry.u32(table::FLAGS) & TABLE_IS_SINGLE != 0
    }

    /// The fields of the key.
    pub fn key_fields(self) -> impl ExactSizeIterator<Item = FieldInfo<'a>> + Clone {
        self.entry.vec(table::KEY_FIELDS, 4).iter().map(move |number| self.row().field_at(number.usize(0)))
    }

    /// The parts of a key. A key field that is a reference has the parts of the key that it holds.
    pub fn key_columns(self) -> impl ExactSizeIterator<Item = ColumnInfo<'a>> + Clone {
        self.columns(self.entry.vec(table::KEY_COLUMNS, column::SIZE))
    }

    /// Each indexed field, with the columns that its index is sorted by.
    pub fn indexes(
        self,
    ) -> impl ExactSizeIterator<Item = (FieldInfo<'a>, impl ExactSizeIterator<Item = ColumnInfo<'a>> + Clone)>
    {
        self.index_entries().iter().map(move |entry| {
            let field = self.row().field_at(entry.usize(index::FIELD));
            (field, self.columns(entry.vec(index::COLUMNS, column::SIZE)))
        })
    }

    pub(crate) fn index_entries(self) -> ArchivedVec<'a> {
        self.entry.vec(table::INDEXES, index::SIZE)
    }

    fn columns(self, entries: ArchivedVec<'a>) -> impl ExactSizeIterator<Item = ColumnInfo<'a>> + Clone {
        entries.iter().map(move |entry| ColumnInfo { schema: self.schema, entry })
    }
}

/// One part of a key or of an indexed value.
#[derive(Clone, Copy)]
pub struct ColumnInfo<'a> {
    schema: Schema<'a>,
    entry: Archived<'a>,
}

impl<'a> ColumnInfo<'a> {
    /// Where the part lies in a row, in bytes.
    #[doc(hidden)]
    pub fn offset(self) -> usize {
        u16_at(self.entry.archive, self.entry.at + column::OFFSET).into()
    }

    /// The part's type.
    pub fn ty(self) -> TypeInfo<'a> {
        self.schema.ty(self.entry.usize(column::TYPE))
    }

    /// Reads a key's part from text: a string, a decimal integer, `true`, `false` or the name of an enum's member.
    pub fn parse(self, text: &str) -> Option<KeyPart<'_>> {
        let ty = self.ty();
        match ty.kind() {
            Kind::String | Kind::Tag | Kind::Asset | Kind::Variable => Some(text.into()),
            Kind::Enum => Some(ty.choice()?.member(text)?.value().into()),
            Kind::Bool => match text {
                "true" | "1" => Some(true.into()),
                "false" | "0" => Some(false.into()),
                _ => None,
            },
            Kind::U64 => text.parse::<u64>().ok().map(Into::into),
            _ => text.parse::<i64>().ok().map(Into::into),
        }
    }
}

impl<'a> StructInfo<'a> {
    /// The bytes that one value takes.
    #[doc(hidden)]
    pub fn size(self) -> usize {
        self.entry.usize(structure::VALUE_SIZE)
    }

    /// Every field, as declared.
    pub fn fields(self) -> impl ExactSizeIterator<Item = FieldInfo<'a>> + Clone {
        self.field_entries().iter().map(move |entry| FieldInfo { schema: self.schema, entry })
    }

    /// The field with this name, or with this first name if it has been renamed.
    pub fn field(self, name: &str) -> Option<FieldInfo<'a>> {
        find_named(self.field_entries(), name).map(|entry| FieldInfo { schema: self.schema, entry })
    }

    pub(crate) fn field_at(self, index: usize) -> FieldInfo<'a> {
        FieldInfo { schema: self.schema, entry: self.field_entries().get_or_blank(index) }
    }

    fn field_entries(self) -> ArchivedVec<'a> {
        self.entry.vec(structure::FIELDS, field::SIZE)
    }
}

impl<'a> FieldInfo<'a> {
    /// The field's type.
    pub fn ty(self) -> TypeInfo<'a> {
        self.schema.ty(self.entry.usize(field::TYPE))
    }

    /// A hash of the type. Code generated for one type id cannot read a field with another.
    pub fn type_id(self) -> u64 {
        self.entry.u64(field::TYPE_ID)
    }

    /// Whether the project gives it a default other than null.
    pub fn has_default(self) -> bool {
        self.entry.u32(field::FLAGS) & FIELD_HAS_DEFAULT != 0
    }

    /// Where the field lies in its struct, in bytes.
    #[doc(hidden)]
    pub fn offset(self) -> usize {
        self.entry.usize(field::OFFSET)
    }
}

impl<'a> ChoiceInfo<'a> {
    /// For a union, the member that names the variant.
    pub fn tag(self) -> Option<&'a str> {
        Some(self.entry.str(choice::TAG)).filter(|tag| !tag.is_empty())
    }

    /// Whether the project fixes the members' numbers.
    pub fn is_numbered(self) -> bool {
        self.entry.u32(choice::FLAGS) & ENUM_IS_NUMBERED != 0
    }

    /// Every member, as declared.
    pub fn members(self) -> impl ExactSizeIterator<Item = MemberInfo<'a>> + Clone {
        self.member_entries().iter().map(move |entry| MemberInfo { schema: self.schema, entry })
    }

    /// The member with this name, or with this first name if it has been renamed.
    pub fn member(self, name: &str) -> Option<MemberInfo<'a>> {
        find_named(self.member_entries(), name).map(|entry| MemberInfo { schema: self.schema, entry })
    }

    /// The member that is stored as this number.
    pub fn member_with_value(self, value: i32) -> Option<MemberInfo<'a>> {
        self.members().find(|member| member.value() == value)
    }

    fn member_entries(self) -> ArchivedVec<'a> {
        self.entry.vec(choice::MEMBERS, member::SIZE)
    }
}

impl<'a> MemberInfo<'a> {
    /// The number that it is stored as.
    pub fn value(self) -> i32 {
        self.entry.u32(member::VALUE) as i32
    }

    /// The name that conditions know it by, which stays the same over a rename.
    pub fn first_name(self) -> &'a str {
        Some(self.entry.str(member::FIRST_NAME)).filter(|name| !name.is_empty()).unwrap_or(self.name())
    }

    /// A variant's fields. An enum's member has none.
    pub fn structure(self) -> StructInfo<'a> {
        self.schema.structure(self.entry.usize(member::STRUCT))
    }
}

/// A type's description.
#[derive(Clone, Copy)]
pub struct TypeInfo<'a> {
    schema: Schema<'a>,
    entry: Archived<'a>,
}

impl<'a> TypeInfo<'a> {
    /// What kind of value it is.
    pub fn kind(self) -> Kind {
        Kind::from_number(self.entry.usize(ty::KIND))
    }

    /// The bytes that one value takes where it lies.
    #[doc(hidden)]
    pub fn size(self) -> usize {
        self.entry.usize(ty::VALUE_SIZE).max(1)
    }

    /// What an optional, a list, a box or a `local` holds, or a map's values.
    pub fn element(self) -> Option<Self> {
        match self.kind() {
            Kind::Optional | Kind::List | Kind::Boxed | Kind::Local => Some(self.type_argument(0)),
            Kind::Map => Some(self.type_argument(1)),
            _ => None,
        }
    }

    /// A map's keys.
    pub fn key(self) -> Option<Self> {
        (self.kind() == Kind::Map).then(|| self.type_argument(0))
    }

    /// A struct's fields.
    pub fn structure(self) -> Option<StructInfo<'a>> {
        (self.kind() == Kind::Struct).then(|| self.schema.structure(self.argument(0)))
    }

    /// The members of an enum, of flags or of a union.
    pub fn choice(self) -> Option<ChoiceInfo<'a>> {
        let entry = self.schema.choice_entries().get(self.argument(0))?;
        matches!(self.kind(), Kind::Enum | Kind::Flags | Kind::Union)
            .then_some(ChoiceInfo { schema: self.schema, entry })
    }

    /// The tables that a reference may point into.
    pub fn tables(self) -> impl Iterator<Item = TableInfo<'a>> + Clone {
        let count = if matches!(self.kind(), Kind::Ref | Kind::Soft) { self.argument_count() } else { 0 };
        (0..count).map(move |position| self.schema.table(self.argument(position)))
    }

    pub(crate) fn argument_count(self) -> usize {
        self.entry.vec(ty::ARGUMENTS, 4).len
    }

    pub(crate) fn argument(self, position: usize) -> usize {
        self.entry.vec(ty::ARGUMENTS, 4).get(position).map_or(usize::MAX, |number| number.usize(0))
    }

    pub(crate) fn type_argument(self, position: usize) -> Self {
        self.schema.ty(self.argument(position))
    }
}
