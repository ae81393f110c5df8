//! Hashes values so that they compare across builds: by ids rather than names or offsets, and without
//! the fields that only one build has.

use datac_host::failure::Failure;
use datac_loader::format::murmur64a;
use datac_loader::schema::{FieldInfo, Kind, StructInfo, TableInfo};
use datac_loader::value::Record;
use datac_loader::{Database, Key, Row, Value};

use super::{Pair, by_id, renames};
use crate::budget::Budget;

pub(super) struct Hashing {
    /// The ids of a struct and of a field that it has in one build only.
    unshared: foldhash::HashSet<(u64, u64)>,
    /// By a table's id and a row's old [`key`], its new one.
    renamed: foldhash::HashMap<(u64, u64), u64>,
}

impl Hashing {
    pub(super) fn new(old: &Database<'_>, new: &Database<'_>) -> Self {
        let mut unshared = foldhash::HashSet::default();
        for pair in by_id(old.schema().structs(), new.schema().structs(), StructInfo::id) {
            let Pair::Both(old, new) = pair else { continue };
            for pair in by_id(old.fields(), new.fields(), FieldInfo::id) {
                if let Pair::Added(field) | Pair::Removed(field) = pair {
                    unshared.insert((new.id(), field.id()));
                }
            }
        }
        let key_of = |row: Row<'_>| key(row.key(), row.table().info());
        let renamed =
            renames(old, new).map(|(old, new)| ((old.table().info().id(), key_of(old)), key_of(new)));
        Self { unshared, renamed: renamed.collect() }
    }

    pub(super) fn is_renamed(&self, old: Row<'_>) -> bool {
        let table = old.table().info();
        !self.renamed.is_empty() && self.renamed.contains_key(&(table.id(), key(old.key(), table)))
    }

    /// The hash of a key as the new build has it.
    pub(super) fn current_key(&self, written: Key<'_>, table: TableInfo<'_>) -> u64 {
        let written = key(written, table);
        self.renamed.get(&(table.id(), written)).copied().unwrap_or(written)
    }

    pub(super) fn row(&self, row: Row<'_>) -> Result<u64, Failure> {
        self.record(row.record(), &mut Budget::of(row), 0)
    }

    /// For a value of a row that [`row`](Self::row) has accepted.
    pub(super) fn of(&self, value: Value<'_>) -> u64 {
        self.value(value, &mut Budget::unlimited(), 0).unwrap_or_default()
    }

    /// A sum, so that the order of the fields does not matter.
    fn record(&self, record: Record<'_>, budget: &mut Budget, depth: usize) -> Result<u64, Failure> {
        let (id, mut sum) = (record.info().id(), 0u64);
        for (field, value) in record.fields() {
            if !self.unshared.contains(&(id, field.id())) {
                sum = sum.wrapping_add(mix(field.id(), self.value(value, budget, depth + 1)?));
            }
        }
        Ok(sum)
    }

    fn value(&self, value: Value<'_>, budget: &mut Budget, depth: usize) -> Result<u64, Failure> {
        budget.spend(depth)?;
        let mut chain = |hash, value| Ok::<_, Failure>(mix(hash, self.value(value, budget, depth + 1)?));
        // The small numbers keep kinds apart, for a field whose type has changed.
        Ok(match value {
            Value::Null => 0,
            Value::Bool(value) => mix(1, value.into()),
            Value::Int(value) => integer(value.into()),
            Value::UInt(value) => integer(value.into()),
            Value::F32(value) => mix(2, f64::from(value).to_bits()),
            Value::F64(value) => mix(2, value.to_bits()),
            Value::Fixed(value) => mix(3, value.to_bits() as u64),
            Value::Time(value) => mix(4, value.as_micros() as u64),
            Value::Duration(value) => mix(5, value.as_micros() as u64),
            Value::Date(value) => mix(6, value.unix_days() as u64),
            Value::DateTime(value) => mix(7, value.unix_micros() as u64),
            Value::Text(text) => mix(string(text.source()), text.engine_key().map_or(0, string)),
            Value::Condition(condition) => string(condition.source()),
            Value::Json(text) => mix(8, string(text)),
            Value::Enum(member) => mix(9, member.id()),
            Value::Flags(flags) => mix(10, flags.iter().fold(0, |sum, member| member.id().wrapping_add(sum))),
            Value::Curve(curve) => {
                curve.points().fold(mix(11, curve.interpolation() as u64), |hash, (x, y)| {
                    mix(mix(hash, x.to_bits()), y.to_bits())
                })
            }
            Value::List(list) => list.iter().try_fold(12, chain)?,
            Value::Map(map) => map.iter().flat_map(<[_; 2]>::from).try_fold(13, chain)?,
            Value::Local(local) => chain(14, local.key())?,
            Value::Struct(record) => mix(15, self.record(record, budget, depth)?),
            Value::Union(_, variant, record) => mix(variant.id(), self.record(record, budget, depth)?),
            Value::Ref(reference) => {
                let table = reference.table().info();
                mix(table.id(), self.current_key(reference.key(), table))
            }
            other => other.as_str().map_or(u64::MAX, string),
        })
    }
}

/// An enum's member counts by its id, so a key survives a rename or a renumbering.
pub(super) fn key(key: Key<'_>, table: TableInfo<'_>) -> u64 {
    key.parts().zip(table.key_columns()).fold(0, |hash, (part, column)| {
        let member = |value| column.ty().choice()?.member_with_value(value as i32);
        let part = match part.as_int() {
            Some(value) if column.ty().kind() == Kind::Enum => member(value).map_or(0, |member| member.id()),
            Some(value) => integer(value),
            None => part.as_str().map_or(0, string),
        };
        mix(hash, part)
    })
}

fn mix(hash: u64, word: u64) -> u64 {
    murmur64a(&(u128::from(hash) << 64 | u128::from(word)).to_le_bytes(), 0)
}

fn integer(value: i128) -> u64 {
    murmur64a(&value.to_le_bytes(), 1)
}

fn string(text: &str) -> u64 {
    murmur64a(text.as_bytes(), 2)
}
