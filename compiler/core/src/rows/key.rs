//! A value as bytes that are equal just when the values are: what keys and `unique` are compared by.

use datac_loader::KeyPart;
use datac_schema::model::{Int, Plain, Schema, TableId, Type};

use super::{Block, Slot};

/// Ends a string. It is never part of UTF-8.
const END: u8 = 0xFF;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct KeyBytes(pub Vec<u8>);

impl KeyBytes {
    /// Appends a value that is not a collection. False if it is null or has failed.
    #[inline(always)]
    pub fn push<Owner: AsRef<Block>>(&mut self, schema: &Schema, value: Slot<'_, Owner>, ty: &Type) -> bool {
        if !value.has_value() {
            return false;
        }
        match ty.present() {
            Type::Link(link) => return self.push_parts(schema, value, &schema[*link].key),
            Type::Enum(id) => {
                self.push_bits(i64::from(schema[*id].members[value.bits() as usize].value) as u64)
            }
            // Adding zero makes -0 equal to 0.
            Type::Plain(Plain::F32 | Plain::F64) => {
                self.push_bits((f64::from_bits(value.bits()) + 0.0).to_bits())
            }
            Type::Plain(_) | Type::Flags(_) => self.push_bits(value.bits()),
            textual if textual.is_textual() => self.push_str(value.str()),
            _ => return false,
        }
        true
    }

    fn push_parts<Owner: AsRef<Block>>(
        &mut self,
        schema: &Schema,
        link: Slot<'_, Owner>,
        parts: &[Type],
    ) -> bool {
        parts.iter().enumerate().all(|(position, part)| self.push(schema, link.key_part(position), part))
    }

    /// Replaces the bytes with a row's key. False if a part of it has failed.
    #[inline]
    pub fn set_row<Owner: AsRef<Block>>(
        &mut self,
        schema: &Schema,
        table: TableId,
        row: Slot<'_, Owner>,
    ) -> bool {
        self.0.clear();
        let fields = schema.row_fields(table);
        schema[table].key.iter().all(|&position| self.push(schema, row.field(position), &fields[position].ty))
    }

    /// A key with these parts from its text, with `|` between the parts.
    pub fn parse(schema: &Schema, parts: &[Type], text: &str) -> Option<Self> {
        let mut key = Self::default();
        let mut texts = text.splitn(parts.len(), '|');
        for (part, text) in parts.iter().zip(texts.by_ref()) {
            match part {
                Type::Plain(plain) => key.push_bits(datac_schema::literal::parse(*plain, text).ok()?),
                Type::Enum(id) => {
                    key.push_bits(i64::from(schema[*id].members[schema[*id].find(text)?].value) as u64)
                }
                _ => key.push_str(text),
            }
        }
        (text.splitn(parts.len(), '|').count() == parts.len()).then_some(key)
    }

    #[inline]
    pub(crate) fn push_bits(&mut self, bits: u64) {
        self.0.extend_from_slice(&bits.to_le_bytes());
    }

    #[inline]
    pub fn push_str(&mut self, text: &str) {
        self.0.extend_from_slice(datac_schema::names::normal_form(text).as_bytes());
        self.0.push(END);
    }

    /// Reads a key's parts back.
    #[inline]
    pub fn parts<'a>(mut bytes: &'a [u8], types: &'a [Type]) -> impl Iterator<Item = KeyPart<'a>> {
        types.iter().map_while(move |ty| {
            if *ty == Type::String {
                let end = memchr::memchr(END, bytes)?;
                let text = simdutf8::basic::from_utf8(&bytes[..end]).ok()?;
                bytes = &bytes[end + 1..];
                return Some(text.into());
            }
            let bits = u64::from_le_bytes(*bytes.split_off(..8)?.first_chunk()?);
            Some(if *ty == Type::Plain(Plain::Int(Int::U64)) { bits.into() } else { (bits as i64).into() })
        })
    }

    /// A key as a cell would hold it.
    pub fn text(schema: &Schema, bytes: &[u8], types: &[Type]) -> String {
        let text = |(part, ty): (KeyPart<'_>, &Type)| match ty {
            Type::Enum(id) => schema[*id].members[slot_bits(schema, part, ty) as usize].name.text.clone(),
            Type::Plain(plain) => datac_schema::literal::display(*plain, slot_bits(schema, part, ty)),
            _ => part.to_string(),
        };
        Self::parts(bytes, types).zip(types).map(text).collect::<Vec<_>>().join("|")
    }

    /// The key with its strings in lower case.
    pub fn folded(bytes: &[u8], types: &[Type]) -> Self {
        let mut folded = Self::default();
        for part in Self::parts(bytes, types) {
            match part.as_str() {
                Some(text) => folded.push_str(&text.to_lowercase()),
                None => folded.push_bits(part.as_int().unwrap_or(0) as u64),
            }
        }
        folded
    }
}

/// What a slot holds for a part of a key that is not a string.
pub(super) fn slot_bits(schema: &Schema, part: KeyPart<'_>, ty: &Type) -> u64 {
    let number = part.as_int().unwrap_or(0);
    let Type::Enum(id) = ty else { return number as u64 };
    schema[*id].members.iter().position(|member| number == i128::from(member.value)).unwrap_or(0) as u64
}
