//! Where rkyv puts each member of the archive's structs. The compiler asserts these at compile time.

/// An archived `Vec`.
pub const VEC_SIZE: usize = 8;

pub mod root {
    pub const SCHEMA_ID: usize = 0;
    pub const PROJECT: usize = 8;
    pub const CHUNK: usize = 16;
    pub const LOCALE: usize = 24;
    pub const NEEDS: usize = 32;
    pub const PARTS: usize = 40;
    pub const TABLES: usize = 48;
    pub const STRUCTS: usize = 56;
    pub const CHOICES: usize = 64;
    pub const TYPES: usize = 72;
    pub const VARIABLES: usize = 80;
    pub const SECTIONS: usize = 88;
    pub const CHUNK_ORDER: usize = 96;
    pub const SIZE: usize = 104;
}

/// One table's rows in one pack.
pub mod part {
    pub const KEY_SEED: usize = 0;
    pub const ROW_COUNT: usize = 8;
    pub const LOOKUP: usize = 12;
    pub const DATA: usize = 16;
    pub const KEY_SLOTS: usize = 24;
    pub const INDEXES: usize = 32;
    pub const SECTIONS: usize = 40;
    pub const SIZE: usize = 48;
}

pub mod section {
    pub const TAG: usize = 0;
    pub const BYTES: usize = 4;
    pub const SIZE: usize = 12;
}

/// Tables, structs, choices, fields and members all start with an id and a name.
pub mod named {
    pub const ID: usize = 0;
    pub const NAME: usize = 8;
}

pub mod table {
    pub const ROW_STRUCT: usize = 16;
    pub const ROW_SIZE: usize = 20;
    pub const KEY_COLUMNS: usize = 24;
    pub const KEY_FIELDS: usize = 32;
    pub const INDEXES: usize = 40;
    pub const FLAGS: usize = 48;
    pub const SIZE: usize = 56;
}

pub mod index {
    pub const FIELD: usize = 0;
    pub const COLUMNS: usize = 4;
    pub const SIZE: usize = 12;
}

pub mod column {
    pub const OFFSET: usize = 0;
    pub const KIND: usize = 2;
    pub const TYPE: usize = 4;
    pub const SIZE: usize = 8;
}

pub mod structure {
    pub const FIELDS: usize = 16;
    pub const VALUE_SIZE: usize = 24;
    pub const SIZE: usize = 32;
}

pub mod field {
    pub const TYPE_ID: usize = 16;
    pub const OFFSET: usize = 24;
    pub const TYPE: usize = 28;
    pub const FLAGS: usize = 32;
    pub const SIZE: usize = 40;
}

/// An enum or a union.
pub mod choice {
    pub const MEMBERS: usize = 16;
    pub const TAG: usize = 24;
    pub const FLAGS: usize = 32;
    pub const SIZE: usize = 40;
}

pub mod member {
    pub const VALUE: usize = 16;
    pub const STRUCT: usize = 20;
    pub const FIRST_NAME: usize = 24;
    pub const SIZE: usize = 32;
}

pub mod ty {
    pub const KIND: usize = 0;
    pub const VALUE_SIZE: usize = 4;
    pub const ARGUMENTS: usize = 8;
    pub const SIZE: usize = 16;
}

pub mod set {
    pub const PROJECT: usize = 0;
    pub const TARGET: usize = 8;
    pub const SOURCE_LOCALE: usize = 16;
    pub const PACKS: usize = 24;
    pub const SECTIONS: usize = 32;
    pub const SIZE: usize = 40;
}

pub mod set_entry {
    pub const CHUNK: usize = 0;
    pub const LOCALE: usize = 8;
    pub const PACK_SIZE: usize = 16;
    pub const FLAGS: usize = 20;
    pub const DIGEST: usize = 24;
    pub const SIZE: usize = 56;
}
