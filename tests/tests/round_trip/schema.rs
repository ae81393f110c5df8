//! Random schemas, and the project files that declare them.

use std::fmt::{self, Write};

use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

/// Names that YAML would read as something else.
pub const MEMBERS: [&str; 5] = ["no", "On", "x1", "true", "plain"];
pub const FLAGS: [(&str, u8); 3] = [("low", 0), ("mid", 31), ("top", 63)];
pub const TAGS: [&str; 3] = ["Ability", "Ability.Dash", "State.Hit Stun"];
pub const ASSETS: [&str; 2] = ["/Game/A", "/Game/UI/T_B"];
pub const VARIABLES: [&str; 2] = ["level", "met"];

const INTEGERS: [&str; 8] = ["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"];
const ORDERED: [&str; 9] = ["bool", "f32", "f64", "fixed", "string", "time", "duration", "date", "datetime"];
const OTHERS: [&str; 8] = ["text", "json", "flags<Bits>", "tag", "asset", "curve", "condition", "variable"];
const STRUCT_COUNT: usize = 3;

#[derive(Clone)]
pub enum Type {
    /// A type that is one word in a project.
    Word(&'static str),
    Optional(Box<Type>),
    List(Box<Type>),
    Map(Box<Type>, Box<Type>),
    Struct(usize),
    /// Its variant `vN` is the struct `SN`.
    Union,
    Ref {
        table: usize,
        soft: bool,
    },
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(word) => f.write_str(word),
            Self::Optional(inner) => write!(f, "{inner}?"),
            Self::List(inner) => write!(f, "list<{inner}>"),
            Self::Map(key, value) => write!(f, "map<{key}, {value}>"),
            Self::Struct(number) => write!(f, "S{number}"),
            Self::Union => f.write_str("Choice"),
            Self::Ref { table, soft } => write!(f, "{}<t{table}>", if *soft { "soft" } else { "ref" }),
        }
    }
}

pub struct Field {
    pub name: String,
    pub ty: Type,
    pub is_indexed: bool,
}

pub struct Table {
    /// The key's fields, then `n`, which is the row's position, then the rest.
    pub fields: Vec<Field>,
    pub key_len: usize,
    /// Its rows spread over three chunks.
    pub is_split: bool,
}

const CHUNKS: [&str; 3] = ["base", "east", "west"];

impl Table {
    pub fn files(&self, number: usize, extension: &str) -> Vec<String> {
        let chunks = if self.is_split { &CHUNKS[..] } else { &CHUNKS[..1] };
        chunks.iter().map(|chunk| format!("t{number}_{chunk}.{extension}")).collect()
    }

    /// The rows of each file.
    pub fn shares<'a, T>(&self, rows: &'a [T]) -> Vec<&'a [T]> {
        let count = if self.is_split { CHUNKS.len() } else { 1 };
        (0..count).map(|share| &rows[rows.len() * share / count..rows.len() * (share + 1) / count]).collect()
    }
}

pub struct Schema {
    pub structs: Vec<Vec<Field>>,
    /// The last is never referred to, and may have no key.
    pub tables: Vec<Table>,
}

impl Schema {
    pub fn random(random: &mut SmallRng) -> Self {
        let count = random.random_range(2..=4);
        let mut maker = Maker { random, key_parts: Vec::new() };
        let keys: Vec<Vec<Type>> = (0..count).map(|number| maker.key(number + 1 == count)).collect();
        maker.key_parts.pop();
        let structs = (0..STRUCT_COUNT).map(|number| maker.fields(4, number, false)).collect();
        let tables = keys.into_iter().enumerate().map(|(number, key)| {
            let key_len = key.len();
            let named = key.into_iter().enumerate().map(|(position, ty)| (format!("k{position}"), ty));
            let own = named.chain([("n".to_owned(), Type::Word("u32"))]);
            let own = own.map(|(name, ty)| Field { name, ty, is_indexed: false });
            let fields = own.chain(maker.fields(10, STRUCT_COUNT + 1, true)).collect();
            Table { fields, key_len, is_split: number + 1 == count && maker.random.random_bool(0.4) }
        });
        Self { structs, tables: tables.collect() }
    }

    pub fn has_chunks(&self) -> bool {
        self.tables.iter().any(|table| table.is_split)
    }

    pub fn to_yaml(&self, extension: &str) -> String {
        let fields = |fields: &[Field]| {
            let field = |field: &Field| {
                format!("{}: {{type: '{}', index: {}}}", field.name, field.ty, field.is_indexed)
            };
            format!("fields: {{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
        };
        let bits = FLAGS.map(|(name, bit)| format!("{name}: {bit}")).join(", ");
        let mut yaml = format!("enums: {{Named: [{}], Bits: {{{bits}}}}}\n", MEMBERS.join(", "));
        writeln!(yaml, "tags: {TAGS:?}\nassets: {{list: assets.txt}}\nvariables: {{level: i32, met: bool}}")
            .unwrap();
        yaml += if self.has_chunks() { "chunks: {east: {}, west: {}}\n" } else { "" };
        yaml += "unions: {Choice: {variants: {v0: S0, v1: S1, v2: S2}}}\nstructs:\n";
        for (number, members) in self.structs.iter().enumerate() {
            writeln!(yaml, "  S{number}: {{{}}}", fields(members)).unwrap();
        }
        yaml += "tables:\n";
        for (number, table) in self.tables.iter().enumerate() {
            let files = table.files(number, extension).into_iter().zip(CHUNKS);
            let sources: Vec<_> =
                files.map(|(file, chunk)| format!("{{path: {file}, chunk: {chunk}}}")).collect();
            writeln!(
                yaml,
                "  t{number}:\n    source: [{}]\n    {}",
                sources.join(", "),
                fields(&table.fields)
            )
            .unwrap();
            let key: Vec<&str> =
                table.fields[..table.key_len].iter().map(|field| field.name.as_str()).collect();
            if !key.is_empty() {
                writeln!(yaml, "    key: [{}]", key.join(", ")).unwrap();
            }
        }
        yaml
    }
}

struct Maker<'r> {
    random: &'r mut SmallRng,
    /// For each table that may be referred to, how many parts its key has.
    key_parts: Vec<usize>,
}

impl Maker<'_> {
    fn word(&mut self, words: &[&'static str]) -> Type {
        Type::Word(words.choose(self.random).unwrap())
    }

    fn reference(&mut self) -> Type {
        Type::Ref {
            table: self.random.random_range(0..self.key_parts.len()),
            soft: self.random.random_bool(0.3),
        }
    }

    /// A type that can be a whole key, or a map's.
    fn key_part(&mut self) -> Type {
        let simple: Vec<usize> =
            (0..self.key_parts.len()).filter(|&table| self.key_parts[table] == 1).collect();
        match (self.random.random_range(0..8), simple.choose(self.random)) {
            (0 | 1, Some(&table)) => Type::Ref { table, soft: false },
            (2, _) => Type::Word("Named"),
            (3..=5, _) => self.word(&INTEGERS),
            _ => Type::Word("string"),
        }
    }

    fn key(&mut self, is_last: bool) -> Vec<Type> {
        let count = *[1, 1, 2, 3, usize::from(!is_last)].choose(self.random).unwrap();
        let part = |position| match position == 2 && self.random.random_bool(0.3) {
            true => Type::Word("bool"),
            false => self.key_part(),
        };
        let key = (0..count).map(part).collect();
        self.key_parts.push(count);
        key
    }

    fn indexable(&mut self) -> Type {
        match self.random.random_range(0..10) {
            0 | 1 => self.reference(),
            2 => self.word(&["Named", "Bits"]),
            3 | 4 => self.word(&INTEGERS),
            _ => self.word(&ORDERED),
        }
    }

    /// Only the first `inline` structs may lie directly in it, where the union counts as one more. Any may
    /// lie behind a list, a map or `?`.
    fn any(&mut self, depth: usize, inline: usize) -> Type {
        let inner = |maker: &mut Self| maker.any(depth + 1, STRUCT_COUNT + 1);
        match self.random.random_range(if depth < 3 { 0..14 } else { 5..14 }) {
            0 | 1 => Type::List(inner(self).into()),
            2 => Type::Map(self.key_part().into(), inner(self).into()),
            3 | 4 => match inner(self) {
                optional @ Type::Optional(_) => optional,
                other => Type::Optional(other.into()),
            },
            5 | 6 if inline > 0 => match self.random.random_range(0..inline) {
                STRUCT_COUNT => Type::Union,
                number => Type::Struct(number),
            },
            7 | 8 => self.word(&OTHERS),
            _ => self.indexable(),
        }
    }

    fn fields(&mut self, most: usize, inline: usize, is_row: bool) -> Vec<Field> {
        let field = |position| {
            let is_indexed = is_row && self.random.random_bool(0.3);
            let ty = match is_indexed {
                true if self.random.random_bool(0.3) => Type::Optional(self.indexable().into()),
                true => self.indexable(),
                false => self.any(0, inline),
            };
            Field { name: format!("f{position}"), ty, is_indexed }
        };
        (0..most)
            .map(field)
            .collect::<Vec<_>>()
            .into_iter()
            .take(self.random.random_range(1..=most))
            .collect()
    }
}
