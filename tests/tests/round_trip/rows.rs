//! Random rows for a schema, in the form that `datac dump` must give back.

use datac_loader::{Date, DateTime, Duration, Fixed, Time};
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use serde_json::{Map, Value as Json, json};

use super::schema::{ASSETS, FLAGS, Field, MEMBERS, Schema, TAGS, Table, Type, VARIABLES};

/// Strings that some format would take for something else.
const AWKWARD: [&str; 29] = [
    "no",
    "None",
    "~",
    "1.10",
    "007",
    "1e3",
    "0x1F",
    "-",
    "a,b",
    "a|b",
    "a;b",
    "a: b",
    "# a",
    "a #b",
    "5\" nail",
    "'",
    " lead",
    "trail ",
    "two\nlines",
    "tab\there",
    "[1]",
    "{a}",
    "(X=1)",
    "!tag",
    "*star",
    "back\\slash",
    "é世界",
    "😀",
    "\u{1}\u{7f}\u{2028}",
];
const CONDITIONS: [&str; 3] = ["met", "!met && level > 3", "level in [1, 2] || (met ? level < 0 : false)"];
const DAY: i64 = 86_400_000_000;

pub fn random_tables(schema: &Schema, random: &mut SmallRng) -> Vec<Vec<Json>> {
    let mut maker = Maker { schema, random, keys: Vec::new() };
    for table in &schema.tables {
        let keys = maker.distinct_keys(table);
        maker.keys.push(keys);
    }
    let tables = schema.tables.iter().zip(maker.keys.clone());
    let rows = |(table, keys): (&Table, Vec<Vec<Json>>)| {
        let row = |(position, key): (usize, Vec<Json>)| {
            let names = table.fields.iter().map(|field| field.name.clone());
            let own: Map<_, _> = names.zip(key.into_iter().chain([position.into()])).collect();
            maker.record(own, &table.fields[table.key_len + 1..], 0)
        };
        keys.into_iter().enumerate().map(row).collect()
    };
    tables.map(rows).collect()
}

/// A key's part or a map's key, as text.
pub fn plain(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn number(text: impl ToString) -> Json {
    Json::Number(text.to_string().parse().unwrap())
}

struct Maker<'a> {
    schema: &'a Schema,
    random: &'a mut SmallRng,
    /// The key of each row of each table.
    keys: Vec<Vec<Vec<Json>>>,
}

impl Maker<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(self.random).unwrap()
    }

    fn distinct_keys(&mut self, table: &Table) -> Vec<Vec<Json>> {
        let count = self.pick(&[3, 8, 30, 100]);
        let fields = &table.fields[..table.key_len];
        // Integers that count up are stored with no index.
        if let [Field { ty: Type::Word(word), .. }] = fields
            && word.starts_with(['i', 'u'])
            && self.random.random_bool(0.5)
        {
            let first = if word.starts_with('i') { self.random.random_range(-20..20) } else { 1 };
            return (first..first + count).map(|key| vec![key.into()]).collect();
        }
        let mut keys = Vec::new();
        while keys.len() < 3 {
            for _ in 0..count {
                let key: Vec<Json> = fields.iter().map(|field| self.value(&field.ty, 0)).collect();
                if key.is_empty() || !keys.contains(&key) {
                    keys.push(key);
                }
            }
        }
        keys
    }

    fn record(&mut self, mut object: Map<String, Json>, fields: &[Field], depth: usize) -> Json {
        for field in fields {
            object.insert(field.name.clone(), self.value(&field.ty, depth));
        }
        Json::Object(object)
    }

    /// Lists, maps and optionals thin out with depth, so that recursive types end.
    fn value(&mut self, ty: &Type, depth: usize) -> Json {
        let len = self.random.random_range(0..=3usize.saturating_sub(depth / 2));
        match ty {
            Type::Word(word) => self.word(word, depth),
            Type::Optional(_) if len == 0 => Json::Null,
            Type::Optional(inner) => {
                self.value(inner, if matches!(**inner, Type::Word(_)) { depth } else { depth + 1 })
            }
            Type::List(inner) => (0..len).map(|_| self.value(inner, depth + 1)).collect(),
            Type::Map(key, value) => Json::Object(
                (0..len).map(|_| (plain(&self.value(key, 0)), self.value(value, depth + 1))).collect(),
            ),
            Type::Struct(number) => self.record(Map::new(), &self.schema.structs[*number], depth + 1),
            Type::Union => {
                let number = self.random.random_range(0..self.schema.structs.len());
                let tag = Map::from_iter([("type".to_owned(), format!("v{number}").into())]);
                self.record(tag, &self.schema.structs[number], depth + 1)
            }
            Type::Ref { table, .. } => match &self.keys[*table].choose(self.random).unwrap()[..] {
                [part] => part.clone(),
                parts => parts.into(),
            },
        }
    }

    /// Small values repeat, which indexes need; the ends of the range are where mistakes lie.
    fn within(&mut self, least: i128, greatest: i128) -> i128 {
        match self.random.random_range(0..6) {
            0 => self.pick(&[least, greatest]),
            1..=3 => self.random.random_range(least.max(-3)..=3),
            _ => self.random.random_range(least..=greatest),
        }
    }

    fn float(&mut self) -> f64 {
        match self.random.random_range(0..3) {
            0 => self.pick(&[0.0, -0.0, 0.1, 1.0, -1.5, 1e21, 1e-7]),
            1 => f64::from(self.random.random_range(-99_999..99_999)) / 100.0,
            _ => Some(f64::from_bits(self.random.random()))
                .filter(|value| value.is_finite())
                .unwrap_or(f64::MAX),
        }
    }

    /// A cell that is blank or says `null` is absent, so only a nested string may be either.
    fn string(&mut self, depth: usize) -> String {
        match self.random.random_range(0..8) {
            0 if depth > 0 => String::new(),
            1 if depth > 0 && self.random.random_bool(0.2) => "null".to_owned(),
            0..=2 => self.pick(&AWKWARD).to_owned(),
            3 => [self.pick(&AWKWARD), self.pick(&AWKWARD)].concat(),
            _ => (0..self.random.random_range(1..20)).map(|_| self.random.random_range('a'..='e')).collect(),
        }
    }

    fn word(&mut self, word: &str, depth: usize) -> Json {
        let (first_day, last_day) = (-719_528, 2_932_896);
        match word {
            "bool" => self.random.random_bool(0.5).into(),
            "f32" => {
                let any = f32::from_bits(self.random.random());
                let choices = [self.float() as f32, any, f32::MAX];
                number(format!("{:?}", choices.into_iter().find(|value| value.is_finite()).unwrap()))
            }
            "f64" => number(format!("{:?}", self.float())),
            "fixed" => number(Fixed::from_bits(self.within(i64::MIN.into(), i64::MAX.into()) as i64)),
            "string" | "text" => self.string(depth).into(),
            "time" => Time::from_micros(self.within(0, (2 * DAY - 1).into()) as i64).to_string().into(),
            "duration" => {
                Duration::from_micros(self.within(i64::MIN.into(), i64::MAX.into()) as i64).to_string().into()
            }
            "date" => Date::from_unix_days(self.within(first_day, last_day) as i32).to_string().into(),
            "datetime" => {
                let micros = self.within(first_day * i128::from(DAY), (last_day + 1) * i128::from(DAY) - 1);
                DateTime::from_unix_micros(micros as i64).to_string().into()
            }
            "Named" => self.pick(&MEMBERS).into(),
            "Bits" => self.pick(&FLAGS).0.into(),
            "flags<Bits>" => {
                FLAGS.iter().filter(|_| self.random.random_bool(0.5)).map(|flag| flag.0).collect()
            }
            "tag" => self.pick(&TAGS).into(),
            "asset" => self.pick(&ASSETS).into(),
            "variable" => self.pick(&VARIABLES).into(),
            "condition" => self.pick(&CONDITIONS).into(),
            "curve" => (0..self.random.random_range(1..4))
                .map(|x| json!([f64::from(x) - 0.5, self.float()]))
                .collect(),
            "json" => {
                json!({"s": self.string(1), "list": [1, null, true, {}], "n": self.within(0, u64::MAX.into()) as u64})
            }
            integer => {
                let bits: u32 = integer[1..].parse().unwrap();
                let least = if integer.starts_with('i') { -(1 << (bits - 1)) } else { 0 };
                number(self.within(least, least + (1 << bits) - 1))
            }
        }
    }
}
