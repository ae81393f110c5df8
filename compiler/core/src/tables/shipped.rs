//! Reads a shipped pack's rows back into blocks, for mods to lie on. It mirrors `encode/data.rs`.

use std::ops::Range;
use std::sync::Arc;

use datac_host::parallel;
use datac_loader::format::{ALIAS_SIZE, BY_KEY, KEY_PART_SIZE, NO_KEY, SECTION_ALIASES, SECTION_GIVEN};
use datac_read::MAX_DEPTH;
use datac_schema::archive::Part;
use datac_schema::layout::{Layout, Withheld};
use datac_schema::model::{
    ChunkId, Field, Int, LinkId, LinkTarget, Plain, Schema, SourceId, StructId, TableId, Type,
};
use foldhash::{HashMap, HashSet};

use super::keys;
use super::pieces::ROWS_IN_A_PIECE;
use crate::db::timings::{Stage, timed};
use crate::db::{Db, apply, query};
use crate::project::schema;
use crate::rows::{BlockBuilder, KeyBytes, Segment, State, pair};

#[derive(Default, PartialEq, Eq)]
pub(crate) struct ShippedRows {
    pub(crate) segments: Vec<Segment>,
    /// Each translated text's id, and where its words lie in the part.
    pub(crate) texts: Vec<(u64, Range<usize>)>,
    pub(crate) is_damaged: bool,
}

/// Names the values of a row's overridable fields, as a walk through the row meets them.
#[derive(Default)]
pub(crate) struct Overridables {
    row: u32,
    met: HashMap<u32, u32>,
}

impl Overridables {
    pub(crate) fn in_row(row: u32) -> Self {
        Self { row, ..Self::default() }
    }

    /// The row, the field's id, and how many of the field's values came before.
    pub(crate) fn next(&mut self, field: &Field) -> [u32; 3] {
        let count = self.met.entry(field.name.id as u32).or_default();
        *count += 1;
        [self.row, field.name.id as u32, *count - 1]
    }
}

/// A kit describes one target, and withholds nothing from it.
#[apply(query)]
fn kit_layout(db: &dyn Db) -> Layout {
    Layout::new(schema(db), &[], Withheld::default())
}

pub(crate) fn shipped_part(db: &dyn Db, table: TableId, chunk: ChunkId) -> Option<&Part> {
    db.shipped()?.part(&schema(db)[chunk].name, kit_layout(db).tables.binary_search(&table).ok()?)
}

/// The hashes of earlier keys that a kit has no field for, each with the number that its row has now.
pub(crate) fn shipped_aliases(db: &dyn Db, table: TableId, chunk: ChunkId) -> Vec<(u64, u32)> {
    let (schema, part) =
        (schema(db), shipped_part(db, table, chunk).filter(|_| schema(db)[table].aliases.is_none()));
    let Some(section) = part.and_then(|part| part.sections.iter().find(|it| it.tag == SECTION_ALIASES))
    else {
        return Vec::new();
    };
    let sources = schema[table].sources.iter().filter(|&&source| schema[source].chunk == Some(chunk));
    let rows = Vec::from_iter(
        sources.flat_map(|&source| &shipped_rows(db, source).segments).flat_map(Segment::rows),
    );
    let (keys, mut key) = (keys(db, table), KeyBytes::default());
    let moved = section.bytes.as_chunks::<ALIAS_SIZE>().0.iter().filter_map(|entry| {
        let (hash, row) =
            (u64::from_le_bytes(*entry.first_chunk()?), u32::from_le_bytes(*entry.last_chunk()?));
        key.set_row(schema, table, *rows.get(row as usize)?);
        Some((hash, keys.find(&key, false).filter(|_| keys.with_hash(hash).is_none())?))
    });
    moved.collect()
}

/// `source` stands for one table's rows in one chunk.
#[apply(query)]
pub(crate) fn shipped_rows(db: &dyn Db, source: SourceId) -> ShippedRows {
    let (schema, layout) = (schema(db), kit_layout(db));
    let (table, chunk) = (schema[source].table, schema[source].chunk.unwrap_or(ChunkId::BASE));
    let Some(part) = shipped_part(db, table, chunk).filter(|part| part.row_count > 0) else {
        return ShippedRows::default();
    };
    let tables = Vec::from_iter(TableId::all(schema).map(|table| {
        let data = shipped_part(db, table, chunk).map_or(&[][..], |part| &part.data);
        (data, layout.key_columns(schema, table).iter().map(|column| column.0).collect())
    }));
    let (count, stride) = (part.row_count as usize, layout.of(schema[table].row).size);
    let given =
        part.sections.iter().find(|section| section.tag == SECTION_GIVEN).map_or(&[][..], |it| &it.bytes);
    let given = Vec::from_iter(given.as_chunks().0.iter().map(|bytes| u32::from_le_bytes(*bytes)));
    let given: HashSet<&[u32; 3]> = given.as_chunks().0.iter().collect();
    let decode = |&first: &usize| {
        let (mut out, bytes) =
            (BlockBuilder::new(false), part.data.len() / count * ROWS_IN_A_PIECE.min(count));
        out.expect_text(bytes);
        let mut decoder = Decoder {
            schema,
            layout,
            tables: &tables,
            data: &part.data,
            out,
            text: Vec::with_capacity(bytes),
            texts: Vec::new(),
            given: &given,
            next: Overridables::default(),
            room: 0,
        };
        for row in first..count.min(first + ROWS_IN_A_PIECE) {
            (decoder.next, decoder.room) = (Overridables::in_row(row as u32), part.data.len());
            let slot = decoder.out.start_row(schema.row_fields(table).len(), ());
            decoder.fields(slot, row * stride, schema[table].row, 0)?;
        }
        let block = decoder.out.with_text(String::from_utf8(decoder.text).ok()?);
        let (block, file) = (Arc::new(block), schema[source].span.file.clone());
        Some((
            Segment {
                block,
                source,
                file,
                position: first,
                ignores_case: false,
                is_stretch: false,
                merged: None,
            },
            decoder.texts,
        ))
    };
    let firsts = Vec::from_iter((0..count.min(part.data.len())).step_by(ROWS_IN_A_PIECE));
    // Small tables are spread over the cores as wholes.
    let jobs = if firsts.len() > 128 { db.jobs() } else { 1 };
    let decoded = timed(db, Stage::Read, &schema[table].name.text, || parallel::map(jobs, &firsts, decode));
    match decoded.into_iter().collect::<Option<(Vec<_>, Vec<_>)>>() {
        Some((segments, texts)) => ShippedRows { segments, texts: texts.concat(), is_damaged: false },
        None => ShippedRows { is_damaged: true, ..ShippedRows::default() },
    }
}

/// Each method gives `None` if the bytes are not what the schema says.
struct Decoder<'a> {
    schema: &'a Schema,
    layout: &'a Layout,
    /// For each table, its data in this pack and the offsets of its key's parts in a row.
    tables: &'a [(&'a [u8], Vec<usize>)],
    data: &'a [u8],
    out: BlockBuilder<()>,
    text: Vec<u8>,
    texts: Vec<(u64, Range<usize>)>,
    /// The overridable values that a source gave.
    given: &'a HashSet<&'a [u32; 3]>,
    next: Overridables,
    /// How many more elements the row may have. Offsets that form a loop would give no end of them.
    room: usize,
}

impl<'a> Decoder<'a> {
    #[inline]
    fn number(&self, at: usize, size: usize) -> Option<u64> {
        let bytes = self.data.get(at..)?.first_chunk().copied().or_else(|| {
            let stored = self.data.get(at..at + size)?;
            Some(std::array::from_fn(|position| stored.get(position).copied().unwrap_or(0)))
        });
        Some(u64::from_le_bytes(bytes?) & u64::MAX >> (64 - 8 * size))
    }

    #[inline]
    fn offset(&self, at: usize) -> Option<usize> {
        self.number(at, 4).map(|offset| offset as usize)
    }

    #[inline]
    fn span(&self, at: usize) -> Option<Range<usize>> {
        let both = self.number(at, 8)?;
        Some(both as u32 as usize..both as u32 as usize + (both >> 32) as usize)
    }

    #[inline]
    fn string(&mut self, slot: u32, at: usize) -> Option<()> {
        let bytes = self.data.get(self.span(at)?)?;
        self.set_text(slot, bytes);
        // All the text is validated at once, so each string need only start at a character.
        bytes.first().is_none_or(|first| first & 0xC0 != 0x80).then_some(())
    }

    #[inline]
    fn set_text(&mut self, slot: u32, bytes: &[u8]) {
        self.out.set(slot, pair(self.text.len() as u32, bytes.len()));
        self.text.extend_from_slice(bytes);
    }

    fn fields(&mut self, first: u32, at: usize, id: StructId, depth: usize) -> Option<()> {
        for placed in &self.layout.of(id).fields {
            let (field, slot) = (&self.schema[id].fields[placed.position], first + placed.position as u32);
            if field.formula.is_none() || self.is_given(field) {
                self.value(slot, at + placed.offset, &field.ty, depth)?;
            } else if *field.ty.leaf() == Type::Text {
                // Its formula runs again, and keeps the translation if it gives the same words.
                self.value(slot, at + placed.offset, &field.ty, depth)?;
                self.out.mark(slot, State::Absent);
            }
        }
        Some(())
    }

    fn is_given(&mut self, field: &Field) -> bool {
        !field.is_always_computed() && self.given.contains(&self.next.next(field))
    }

    fn record(&mut self, slot: u32, at: usize, (id, variant): (StructId, usize), depth: usize) -> Option<()> {
        self.room = self.room.checked_sub(1).filter(|_| depth < 4 * MAX_DEPTH)?;
        let first = self.out.reserve(self.schema[id].fields.len(), ());
        self.out.set(slot, pair(first, variant));
        self.fields(first, at, id, depth + 1)
    }

    #[inline(always)]
    fn value(&mut self, slot: u32, at: usize, ty: &Type, depth: usize) -> Option<()> {
        let bits = match ty {
            Type::Plain(Plain::F32) => f64::from(f32::from_bits(self.number(at, 4)? as u32)).to_bits(),
            Type::Plain(plain @ (Plain::Date | Plain::Int(Int::I8 | Int::I16 | Int::I32))) => {
                let unused = 64 - 8 * plain.size();
                (((self.number(at, plain.size())? << unused) as i64) >> unused) as u64
            }
            Type::Plain(plain) => self.number(at, plain.size())?,
            Type::Flags(_) => self.number(at, 8)?,
            Type::Enum(id) => {
                let value = self.number(at, 4)? as i32;
                self.schema[*id].members.iter().position(|member| member.value == value)? as u64
            }
            Type::String | Type::Json | Type::Path | Type::Condition => return self.string(slot, at),
            _ => return self.compound(slot, at, ty, depth),
        };
        self.out.set(slot, bits);
        Some(())
    }

    fn compound(&mut self, slot: u32, at: usize, ty: &Type, depth: usize) -> Option<()> {
        match ty {
            Type::Optional(_) if self.number(at, 1)? == 0 => self.out.mark(slot, State::Null),
            Type::Optional(inner) => match **inner {
                Type::Struct(id) => self.record(slot, self.offset(at + 1)?, (id, 0), depth)?,
                _ => self.value(slot, at + 1, inner, depth)?,
            },
            Type::Struct(id) => self.record(slot, at, (*id, 0), depth)?,
            Type::Union(_) => {
                let (at, variant) = self.record_at(at, ty)?;
                self.record(slot, at, variant, depth)?
            }
            Type::List(element) => self.collection(slot, at, &[element], depth)?,
            Type::Map(key, item) => self.collection(slot, at, &[key, item], depth)?,
            Type::Curve(_) => self.collection(slot, at, &[&Type::Plain(Plain::F64); 2], depth)?,
            Type::Text => {
                let (first, id) = (self.out.reserve(3, ()), self.number(at + 8, 8)?);
                self.string(first, at)?;
                self.string(first + 1, at + 16)?;
                self.out.set(first + 2, id);
                self.out.set(slot, pair(first, 0));
                self.out.mark(slot, State::EngineText);
                self.texts.push((id, self.span(at)?));
            }
            Type::Variable => {
                let stored = std::str::from_utf8(self.data.get(self.span(at)?)?).ok()?;
                let renamed = self.schema.variables.iter().find_map(|variable| {
                    let key = stored.strip_prefix(variable.name.first())?;
                    (key.is_empty() || key.starts_with('.')).then(|| format!("{}{key}", variable.name))
                });
                self.set_text(slot, renamed.as_deref().unwrap_or(stored).as_bytes());
            }
            Type::Link(link) => self.link(slot, at, *link, depth)?,
            _ => self.out.mark(slot, State::Failed),
        }
        Some(())
    }

    /// Where the fields of a struct or a union lie, with their struct and the variant's position.
    fn record_at(&self, at: usize, ty: &Type) -> Option<(usize, (StructId, usize))> {
        let Type::Union(id) = ty else { return Some((at, (*self.schema.structs_of(ty).first()?, 0))) };
        let (variants, value) = (&self.schema[*id].variants, self.number(at, 4)? as i32);
        let position = variants.iter().position(|variant| variant.value() == value)?;
        Some((self.offset(at + 4)?, (variants[position].fields, position)))
    }

    fn collection(&mut self, slot: u32, at: usize, parts: &[&Type], depth: usize) -> Option<()> {
        let (mut at, len) = (self.offset(at)?, self.offset(at + 4)?);
        self.room = self.room.checked_sub(len)?;
        let first = self.out.reserve(len * parts.len(), ());
        self.out.set(slot, pair(first, len));
        for (part, slot) in parts.iter().cycle().take(len * parts.len()).zip(first..) {
            self.value(slot, at, part, depth)?;
            at += self.layout.size_of(self.schema, part);
        }
        Some(())
    }

    fn link(&mut self, slot: u32, at: usize, link: LinkId, depth: usize) -> Option<()> {
        let (schema, parts) = (self.schema, &self.schema[link].key);
        let key = self.out.reserve(parts.len(), ());
        self.out.set_link(slot, link, key);
        match &schema[link].to {
            LinkTarget::Rows { .. } => self.reference(key, at, link),
            LinkTarget::Local { element, key_member, .. } => {
                let (at, (id, _)) = self.record_at(self.offset(at)?, element)?;
                let position = schema[id].field_named(key_member)?;
                let at = at + self.layout.of(id).fields.get(position)?.offset;
                match schema[id].fields[position].ty {
                    Type::Link(inner) if !schema[inner].tables().is_empty() => self.reference(key, at, inner),
                    _ => self.value(key, at, parts.first()?, depth),
                }
            }
            LinkTarget::Tag { .. } | LinkTarget::Asset { .. } => self.string(key, at),
        }
    }

    /// Fills the slots of a reference's key. They stay absent if the key was withheld.
    fn reference(&mut self, key: u32, at: usize, link: LinkId) -> Option<()> {
        let (schema, layout, stored) = (self.schema, self.layout, self.number(at, 4)? as u32);
        let (parts, tables) = (schema[link].key.iter().zip(key..), layout.link_tables(link));
        if stored == NO_KEY {
            return Some(());
        }
        if stored & BY_KEY != 0 {
            let offsets = ((stored & !BY_KEY) as usize..).step_by(KEY_PART_SIZE);
            return parts.zip(offsets).try_for_each(|((ty, slot), at)| self.value(slot, at, ty, 0));
        }
        let table = *tables.get(if tables.len() > 1 { self.number(at + 4, 1)? as usize } else { 0 })?;
        let (data, columns) = &self.tables[table.index()];
        let (own, row) =
            (std::mem::replace(&mut self.data, data), stored as usize * layout.of(schema[table].row).size);
        let filled =
            parts.zip(columns).try_for_each(|((ty, slot), column)| self.value(slot, row + column, ty, 0));
        self.data = own;
        filled
    }
}
