//! Seeded scripts of edits to a project with every kind of record. Each patch must give a clean build.

use datac_tests::Project;
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, SliceRandom};
use serde_json::{Value, json};

use super::studio::Studio;

const SCHEMA: &str = "\
chunks: { far: { needs: [base], install: streamed } }
locales: { source: en, all: [en, fr, ja], files: 'loc/{locale}.po' }
variables: { karma: i32 }
enums: { Rarity: [common, rare, epic] }
structs:
  Tree: { fields: { label: string, children: list<Tree> } }
  Heal: { fields: { amount: fixed } }
  Gift: { fields: { zone: soft<zones>, note: string? } }
  Node: { fields: { id: string, next: local<nodes>? } }
unions: { Effect: { tag: type, variants: { heal: Heal, gift: Gift } } }
tables:
  zones: { source: zones.json, key: id, chunk: { from: chunk }, fields: { id: i32, chunk: string } }
  factions: { source: factions.json, key: id, fields: { id: string, motto: text } }
  items:
    source: items.json
    key: id
    fields:
      id: string
      name: { type: string, index: true }
      rarity: { type: Rarity, index: true }
      price: { type: i64?, index: true }
      weight: { type: f32, index: true }
      faction: { type: ref<factions>?, index: true }
      owner: soft<factions|items>
      tree: Tree?
      effects: list<Effect>
      stats: map<string, u16>
      falloff: curve
      when: condition
      nodes: { type: list<Node>, key: id }
  ranks: { source: ranks.json, key: [faction, level], fields: { faction: ref<factions>, level: u16, pay: u32 } }
  hints: { source: hints.json, fields: { line: string, order: list<i32> } }
";
const TABLES: [&str; 5] = ["zones", "factions", "items", "ranks", "hints"];
/// Rows refer to this many zones and factions, which are never removed.
const LASTING: u32 = 8;

struct Designer {
    rng: SmallRng,
    rows_made: u32,
}

impl Designer {
    fn word(&mut self) -> String {
        let word = ["", "ash", "iron sword", "épée", "剣", "a rather longer line that several rows share"];
        let word = *word.choose(&mut self.rng).unwrap();
        if self.rng.random() { word.to_owned() } else { format!("{word}{}", self.rng.random_range(0..500)) }
    }

    fn some(&mut self, most: usize, mut make: impl FnMut(&mut Self, usize) -> Value) -> Value {
        (0..self.rng.random_range(0..=most)).map(|position| make(self, position)).collect()
    }

    fn maybe(&mut self, value: Value) -> Value {
        if self.rng.random_bool(0.7) { value } else { Value::Null }
    }

    fn tree(&mut self, depth: usize) -> Value {
        json!({ "label": self.word(), "children": self.some(depth, |designer, _| designer.tree(depth - 1)) })
    }

    fn row(&mut self, table: &str, id: u32) -> Value {
        let (lasting, number) = (self.rng.random_range(0..LASTING), self.rng.random_range(-40..40));
        let (faction, tree) = (json!(format!("f{lasting}")), self.tree(2));
        match table {
            "zones" => json!({ "id": id, "chunk": if number < 0 { "far" } else { "base" } }),
            "factions" => json!({ "id": format!("f{id}"), "motto": format!("For {}!", self.word()) }),
            "ranks" => json!({ "faction": faction, "level": id, "pay": number + 40 }),
            "hints" => {
                json!({ "line": self.word(), "order": self.some(5, |_, at| json!(at as i32 * number)) })
            }
            _ => json!({
                "id": format!("i{id}"),
                "name": self.word(),
                "rarity": (["common", "rare", "epic"][lasting as usize % 3]),
                "price": self.maybe(json!(number * 1000)),
                "weight": f64::from(number) / -4.0,
                "faction": self.maybe(faction.clone()),
                "owner": if number < 0 { faction } else { json!("i0") },
                "tree": self.maybe(tree),
                "effects": self.some(3, |designer, _| match designer.rng.random() {
                    true => json!({ "type": "heal", "amount": f64::from(number) / 8.0 }),
                    false => json!({ "type": "gift", "zone": lasting, "note": designer.word() }),
                }),
                "stats": (0..lasting % 3).map(|stat| (format!("s{stat}"), json!(number + 40))).collect::<Value>(),
                "falloff": [[0, number], [lasting + 1, 0]],
                "when": format!("karma > {number}"),
                "nodes": self.some(3, |designer, at| json!({ "id": format!("n{at}"), "next": designer.maybe(json!("n0")) })),
            }),
        }
    }

    fn edit(&mut self, table: &str, rows: &mut Vec<Value>) {
        self.rows_made += 1;
        let (at, fresh) = (self.rng.random_range(0..rows.len()), self.row(table, self.rows_made));
        let is_key = |field: &&String| *field == "id" || table == "ranks" && *field != "pay";
        let fields: Vec<&String> = fresh.as_object().unwrap().keys().filter(|field| !is_key(field)).collect();
        let field = *fields.choose(&mut self.rng).unwrap();
        let id = rows[at]["id"].to_string().replace(|letter: char| !letter.is_ascii_digit(), "");
        match self.rng.random_range(0..20) {
            0..8 => rows[at][field] = fresh[field].clone(),
            8..12 => rows.insert(at, fresh),
            12..16 if id.parse().is_ok_and(|id: u32| id < LASTING) => {}
            12..16 => drop(rows.remove(at)),
            16..18 => rows[at..].rotate_left(1),
            18 => rows.iter_mut().for_each(|row| row[field] = self.row(table, 0)[field].take()),
            _ => rows.shuffle(&mut self.rng),
        }
    }
}

fn follow_script(random: &mut SmallRng) {
    let studio = Studio::of(Project::new(SCHEMA));
    let mut designer = Designer { rng: random.clone(), rows_made: 1000 };
    let mut tables =
        TABLES.map(|table| (table, (0..60).map(|id| designer.row(table, id)).collect::<Vec<_>>()));
    for version in 0..6 {
        for (table, rows) in &tables {
            studio.write(format!("{table}.json"), serde_json::to_string_pretty(rows).unwrap());
        }
        let motto = |row: &Value| {
            Some((format!("factions/{}/motto", row["id"].as_str()?), row["motto"].as_str()?.into()))
        };
        studio.translate_texts(&tables[1].1.iter().filter_map(motto).collect::<Vec<_>>());
        studio.snapshot(&format!("v{version}"));
        if version > 0 {
            println!("version {version}");
            studio.round_trip(&format!("v{}", version - 1), &format!("v{version}"));
        }
        if designer.rng.random_bool(0.3) {
            for before in ["children: list", "pay: u32"] {
                let added = format!("added{version}: {{ type: string, default: x{version} }}, {before}");
                studio.edit("datac.yaml", before, &added);
            }
        }
        for _ in 0..designer.rng.random_range(1..12) {
            let (table, rows) = &mut tables[designer.rng.random_range(0..8usize).checked_sub(3).unwrap_or(2)];
            designer.edit(table, rows);
        }
    }
    studio.round_trip("v0", "v5");
}

#[test]
fn random_edits_always_apply_to_the_bytes_of_a_clean_build() {
    datac_tests::for_each_seed(0..6, follow_script);
}
