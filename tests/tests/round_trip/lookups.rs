//! Holds key lookups, references and index searches against a plain scan of the rows.

use std::ops::{Bound, RangeBounds};

use datac_loader::{Database, KeyPart, Row, Table, Value};
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use serde_json::Value as Json;

use super::rows::plain;
use super::schema::Schema;

pub fn agree_with_a_scan(
    database: &Database<'_>,
    schema: &Schema,
    tables: &[Vec<Json>],
    random: &mut SmallRng,
) {
    for ((table, declared), rows) in database.tables().zip(&schema.tables).zip(tables) {
        let key_of = |row: &Json| {
            declared.fields[..declared.key_len].iter().map(|field| plain(&row[&field.name])).collect()
        };
        if declared.key_len > 0 {
            keys(table, &rows.iter().map(key_of).collect::<Vec<_>>(), random);
        }
        for field in declared.fields.iter().filter(|field| field.is_indexed) {
            index(table, &field.name, random);
        }
        for (_, value) in table.rows().flat_map(|row| row.record().fields()) {
            if let Value::Ref(reference) = value {
                assert_eq!(reference.row().map(Row::key), Some(reference.key()));
            }
        }
    }
}

fn position(row: Row<'_>) -> usize {
    row.field("n").and_then(Value::as_u64).unwrap() as usize
}

fn keys(table: Table<'_>, keys: &[Vec<String>], random: &mut SmallRng) {
    for (number, key) in keys.iter().enumerate() {
        let row = table.row(number).unwrap();
        assert_eq!(table.resolve(row.handle().unwrap()).map(position), Some(number));

        // Near misses: a part from another row, and a part that is a little longer.
        let (part, mut mixed, mut longer) = (random.random_range(0..key.len()), key.clone(), key.clone());
        mixed[part] = keys.choose(random).unwrap()[part].clone();
        longer[part].push(if key[part] == "0" { 'x' } else { '1' });
        for wanted in [key, &mixed, &longer] {
            let parts = table.info().key_columns().zip(wanted).map(|(column, text)| column.parse(text));
            let found = parts.collect::<Option<Vec<_>>>().and_then(|parts| table.get(&parts[..]));
            assert_eq!(found.map(position), keys.iter().position(|key| key == wanted), "{wanted:?}");
        }
    }
}

fn parts(value: Value<'_>) -> Option<Vec<KeyPart<'_>>> {
    Some(vec![match value {
        Value::Null => return None,
        Value::Ref(reference) => return Some(reference.key().parts().collect()),
        Value::Bool(value) => value.into(),
        Value::Int(value) => value.into(),
        Value::UInt(value) => value.into(),
        Value::F32(value) => value.into(),
        Value::F64(value) => value.into(),
        Value::Fixed(value) => value.into(),
        Value::Time(value) => value.into(),
        Value::Duration(value) => value.into(),
        Value::Date(value) => value.into(),
        Value::DateTime(value) => value.into(),
        Value::Enum(member) => member.value().into(),
        other => other.as_str().unwrap().into(),
    }])
}

fn index(table: Table<'_>, field: &str, random: &mut SmallRng) {
    let index = table.index(field).unwrap();
    let values = table.rows().filter_map(|row| Some((parts(row.field(field).unwrap())?, position(row))));
    let mut sorted: Vec<_> = values.collect();
    sorted.sort_by(|left, right| left.0.partial_cmp(&right.0).unwrap());
    let mut ranges = vec![(Bound::Unbounded, Bound::Unbounded)];
    for (value, _) in &sorted {
        let [low, high] = [value, &sorted.choose(random).unwrap().0].map(|end| {
            *[Bound::Included(&end[..]), Bound::Excluded(&end[..]), Bound::Unbounded].choose(random).unwrap()
        });
        ranges.extend([(Bound::Included(&value[..]), Bound::Included(&value[..])), (low, high)]);
    }
    for range in ranges {
        let scanned = sorted.iter().filter(|(value, _)| RangeBounds::<&[_]>::contains(&range, &&value[..]));
        let found: Vec<usize> = index.range::<&[_]>(range).map(position).collect();
        assert_eq!(found, scanned.map(|entry| entry.1).collect::<Vec<_>>(), "{field} in {range:?}");
    }
}
