//! Calls every accessor on all that a database holds, and hashes what comes back.

use std::fmt::Write;
use std::hash::{Hash, Hasher};

use datac_loader::schema::{FieldInfo, TypeInfo};
use datac_loader::{Database, PackSet, Row, Table, Value, Variable, Variables};

/// Offsets in a damaged pack can loop, so a caller that recurses caps its depth and its work.
const DEEPEST: usize = 8;
const MOST_STEPS: usize = 1000;

#[derive(Default)]
pub struct Walk {
    hasher: Rolling,
    pub steps: usize,
}

/// Cheap, as the tests walk tens of thousands of packs.
#[derive(Default)]
struct Rolling(u64);

impl Hasher for Rolling {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = datac_loader::format::murmur64a(bytes, self.0);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

impl Write for Walk {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.hasher.write(text.as_bytes());
        Ok(())
    }
}

struct Ones;

impl Variables for Ones {
    fn get(&self, name: &str, _: Option<Variable<'_>>) -> Option<Variable<'_>> {
        Some(if name == "met" { Variable::Bool(true) } else { Variable::Int(1) })
    }
}

impl Walk {
    pub fn hash(&self) -> u64 {
        self.hasher.finish()
    }

    fn see(&mut self, seen: impl Hash) {
        seen.hash(&mut self.hasher);
    }

    fn show(&mut self, seen: impl std::fmt::Display) {
        write!(self, "{seen}").unwrap();
    }

    fn may_step(&mut self, depth: usize) -> bool {
        self.steps += 1;
        depth < DEEPEST && self.steps < MOST_STEPS
    }

    pub fn set(&mut self, set: PackSet<'_>) {
        self.see((set.project(), set.target(), set.source_locale(), set.digest()));
        for entry in set.packs() {
            self.see((entry.size(), entry.is_streamed(), entry.digest()));
            self.see(set.find(entry.chunk(), entry.locale()).is_some());
            self.show(entry);
        }
    }

    pub fn database(&mut self, database: &Database<'_>) {
        for pack in database.packs() {
            self.see((pack.project(), pack.chunk(), pack.locale(), pack.digest(), pack.needs().count()));
        }
        let schema = database.schema();
        for field in
            schema.structs().flat_map(|info| info.fields()).chain(schema.variables()).take(MOST_STEPS)
        {
            self.field(field);
        }
        for choice in schema.choices() {
            self.see((choice.name(), choice.tag(), choice.is_numbered(), choice.member("rare").is_some()));
            choice
                .members()
                .for_each(|member| self.see((member.name(), member.value(), member.structure().size())));
        }
        for table in database.tables() {
            self.see(database.table(table.info().name()).is_some());
            self.table(table);
        }
    }

    fn field(&mut self, field: FieldInfo<'_>) {
        self.see((field.name(), field.id(), field.type_id(), field.offset()));
        for ty in std::iter::successors(Some(field.ty()), |ty| ty.element()).take(DEEPEST) {
            self.see((ty.kind(), ty.size(), ty.key().map(TypeInfo::kind), ty.tables().count()));
            self.see((ty.structure().map(|info| info.id()), ty.choice().map(|info| info.id())));
        }
    }

    fn table(&mut self, table: Table<'_>) {
        let info = table.info();
        self.see((table.len(), info.is_single(), info.key_fields().map(FieldInfo::id).last()));
        info.key_columns().for_each(|column| self.see((column.offset(), column.parse("1").is_some())));
        self.see(
            [table.get("ore"), table.get(1), table.get(("ore", 1, 2)), table.row(1)].map(|row| row.is_some()),
        );
        for index in info.indexes().filter_map(|(field, _)| table.index(field.name())) {
            let found =
                [index.range::<i32>(..), index.equal("ore"), index.range(0.5..50.0), index.equal(100)];
            found.into_iter().flatten().for_each(|row| self.show(row.key()));
        }
        table.rows().take(MOST_STEPS).for_each(|row| self.row(row));
    }

    fn row(&mut self, row: Row<'_>) {
        let by_handle = row.handle().and_then(|handle| row.table().resolve(handle));
        self.see((by_handle.is_some(), row.table().get(row.key()).is_some(), row.field("id").is_some()));
        self.see((row.key().as_str(), row.key().as_int(), row.pack().chunk()));
        self.value(Value::Struct(row.record()), 0);
    }

    fn value(&mut self, value: Value<'_>, depth: usize) {
        if !self.may_step(depth) {
            return;
        }
        self.see((
            value.as_bool(),
            value.as_i64(),
            value.as_u64(),
            value.as_f64().map(f64::to_bits),
            value.as_str(),
        ));
        self.see(value.field("id").is_some());
        match value {
            Value::Fixed(value) => self.show(value),
            Value::Time(value) => self.show(format_args!("{value} {}", value.on_the_clock())),
            Value::Duration(value) => self.show(value),
            Value::Date(value) => self.show(value),
            Value::DateTime(value) => self.show(value),
            Value::Text(text) => self.see((text.source(), text.id(), text.engine_key())),
            Value::Tag(tag) => self.see((tag.parent(), tag.is_under("Stealth"))),
            Value::Flags(flags) => self.see((flags.bits(), flags.iter().count())),
            Value::Curve(curve) => self.see([-1.0, 0.5, 2.0, 3.5, f64::NAN].map(|x| curve.at(x).to_bits())),
            Value::Condition(condition) => self.see((condition.source(), condition.holds(&Ones).ok())),
            Value::List(list) => list.iter().for_each(|element| self.value(element, depth + 1)),
            Value::Map(map) => {
                map.iter().flat_map(<[_; 2]>::from).for_each(|part| self.value(part, depth + 1))
            }
            Value::Struct(record) | Value::Union(_, _, record) => {
                record.fields().for_each(|(_, value)| self.value(value, depth + 1));
            }
            Value::Local(local) => {
                [local.key(), local.element()].into_iter().for_each(|to| self.value(to, depth + 1))
            }
            Value::Ref(link) => self.show(format_args!("{} {}", link.key(), link.row().is_some())),
            _ => {}
        }
    }
}
