//! The benchmarks' data: tables of items with 12 fields, which refer to 100 factions.
//!
//! The same size always gives the same rows, whichever format they are written in.

mod formats;
mod peers;
mod rows;
mod story;

pub use formats::Format;
pub use story::story;

use crate::Project;
use rows::{RARITIES, Table};

const ITEM_FIELDS: [&str; 12] = [
    "id: string",
    "name: string",
    "rarity: Rarity",
    "level: { type: i32, min: 1, max: 100 }",
    "price: i32",
    "stack: i32",
    "weight: f32",
    "crit: f32",
    "tradable: bool",
    "icon: string",
    "effects: list<i32>",
    "faction: ref<factions>",
];

#[derive(Clone, Copy)]
pub struct Workload {
    /// The items in all tables together.
    pub rows: usize,
    /// A single table is named `items`. Several are `items_000`, `items_001` and so on.
    pub tables: usize,
}

impl Workload {
    /// A scratch project with the rows in one format.
    pub fn project(self, format: Format) -> Project {
        let project = Project::empty();
        self.write(&project, format);
        project
    }

    /// Writes each table under `data/`, and a project file that is named for the format, such as `csv.yaml`.
    /// That file ends inside the last table, so a caller can append settings to it.
    pub fn write(self, project: &Project, format: Format) {
        let extension = format.extension();
        let mut schema =
            format!("datac: 1\nname: bench\nenums:\n  Rarity: [{}]\ntables:\n", RARITIES.join(", "));
        for table in self.all_tables() {
            let (name, source) = (table.name(), format!("data/{}.{extension}", table.name()));
            let fields: &[&str] = match table {
                Table::Factions => &["id: string", "name: string"],
                Table::Items { .. } => &ITEM_FIELDS,
            };
            schema += &format!("  {name}:\n    source: {source}\n    key: id\n    fields:\n");
            schema.extend(fields.iter().map(|field| format!("      {field}\n")));
            project.write(source, format.text(table.rows()));
        }
        project.write(format!("{extension}.yaml"), schema);
    }

    fn all_tables(self) -> impl Iterator<Item = Table> {
        std::iter::once(Table::Factions).chain(self.item_tables())
    }

    fn item_tables(self) -> impl Iterator<Item = Table> {
        assert!((1..=self.rows).contains(&self.tables), "each table needs a row");
        let start = move |table| table * self.rows / self.tables;
        (0..self.tables).map(move |table| Table::Items {
            name: if self.tables == 1 { "items".to_owned() } else { format!("items_{table:03}") },
            numbers: start(table)..start(table + 1),
        })
    }
}
