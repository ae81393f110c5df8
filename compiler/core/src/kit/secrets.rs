//! The names that a target's files do not hold, and that a rule or a doc might give away.

use std::cell::RefCell;

use datac_schema::layout::Declared;
use datac_schema::model::{ChunkId, StructId, TableId, TargetId, Type};
use foldhash::{HashMap, HashSet};

use crate::db::Db;
use crate::link::{assets, tags};
use crate::project::schema;
use crate::rows::{Edition, KeyBytes};
use crate::select::layout;
use crate::tables::{keys, placement, rows};

pub(crate) struct Secrets<'a> {
    /// By their first word, each with whether it is a value's name, and not a part of the schema's.
    candidates: HashMap<String, Vec<(String, bool)>>,
    packs: &'a [Vec<u8>],
    is_shipped: RefCell<HashMap<String, bool>>,
    /// The tables that the target has only some rows of, or has in another order.
    pub(super) partial: HashSet<TableId>,
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_in_word(letter)).filter(|word| !word.is_empty())
}

impl<'a> Secrets<'a> {
    /// `packs` are the bytes that the target ships.
    pub(crate) fn new(db: &dyn Db, id: TargetId, packs: &'a [Vec<u8>]) -> Self {
        let (schema, layout, target) = (schema(db), layout(db, id), &schema(db)[id]);
        let mut secrets = Self {
            candidates: HashMap::default(),
            packs,
            is_shipped: RefCell::default(),
            partial: HashSet::default(),
        };
        for table in TableId::all(schema) {
            let (keys, placement, has_table) =
                (keys(db, table), placement(db, table), layout.tables.contains(&table));
            let rows = 0..rows(db, Edition::plain(table)).len() as u32;
            let lacks =
                |&row: &u32| !has_table || placement.chunk(row).is_none_or(|it| !target.chunks.contains(&it));
            if rows.clone().any(|row| lacks(&row))
                || !rows.clone().map(|row| placement.chunk(row)).is_sorted()
            {
                secrets.partial.insert(table);
            }
            for row in rows.filter(lacks).take_while(|_| schema[table].key_parts.contains(&Type::String)) {
                let parts = KeyBytes::parts(keys.key(row), &schema[table].key_parts);
                parts.filter_map(|part| part.as_str()).for_each(|part| secrets.add(part, true));
            }
        }
        let (tags, assets) = (tags(db).tags.iter(), assets(db).assets.iter());
        tags.filter(|tag| !tag.is_known_to(schema, target)).for_each(|tag| secrets.add(&tag.name, true));
        assets.for_each(|asset| secrets.add(&asset.path, true));
        ChunkId::all(schema)
            .filter(|it| !target.chunks.contains(it))
            .for_each(|it| secrets.add(&schema[it].name, true));
        for &name in &layout.withheld.names {
            let name = match name {
                Declared::Member(id, at) => &schema[id].members[at].name.text,
                Declared::Variant(id, at) => &schema[id].variants[at].name.text,
                Declared::Tag(at) => &crate::link::tags(db).tags[at as usize].name,
                Declared::Table(_) | Declared::Variable(_) => continue,
            };
            secrets.add(name, true);
        }
        let fields = StructId::all(schema).flat_map(|id| &schema[id].fields).chain(&schema.variables);
        let names =
            (fields.map(|field| &field.name.text)).chain(schema.declared_types.iter().map(|it| &it.2));
        names
            .chain(schema.tables.iter().map(|table| &table.name.text))
            .for_each(|name| secrets.add(name, false));
        secrets
    }

    fn add(&mut self, name: &str, is_value: bool) {
        if let Some(first) = words(name).next().filter(|_| name.contains(char::is_alphabetic)) {
            self.candidates.entry(first.to_lowercase()).or_default().push((name.to_owned(), is_value));
        }
    }

    /// Whether the packs hold these very words.
    pub(super) fn ships(&self, name: &str) -> bool {
        let holds = |pack: &Vec<u8>| memchr::memmem::find(pack, name.as_bytes()).is_some();
        *self.is_shipped.borrow_mut().entry(name.to_owned()).or_insert_with(|| self.packs.iter().any(holds))
    }

    /// Whether an expression or a value names a row, a tag or a member that the target does not get. A field or
    /// a table that the kit lacks needs no search, as what names it does not compile.
    pub(super) fn are_in_value(&self, text: &str) -> bool {
        self.named_in(text, |is_value| is_value)
    }

    /// The same for prose, with fields, tables and types too.
    pub(super) fn are_in_prose(&self, text: &str) -> bool {
        self.named_in(text, |_| true)
    }

    fn named_in(&self, text: &str, counts: impl Fn(bool) -> bool) -> bool {
        let lower = text.to_lowercase();
        let mut candidates = words(&lower).filter_map(|word| self.candidates.get(word)).flatten();
        candidates.any(|(name, is_value)| {
            counts(*is_value) && lower.contains(&name.to_lowercase()) && !self.ships(name)
        })
    }
}
