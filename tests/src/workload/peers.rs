//! The workload as other tools take it, with as many of datac's checks as each can make.

use super::formats::join;
use super::rows::RARITIES;
use super::{Format, Workload};
use crate::Project;

impl Workload {
    /// Writes `items.fbs` and `all.json`. `flatc --binary` checks their types, and sorts each table by key.
    pub fn write_for_flatc(self, project: &Project) {
        let rarities = RARITIES.join(", ");
        let vectors = join(self.item_tables(), " ", |table| format!("{}: [Item];", table.name()));
        let schema = format!(
            "enum Rarity: byte {{ {rarities} }}
            table Faction {{ id: string (key); name: string; }}
            table Item {{
                id: string (key); name: string; rarity: Rarity; level: int; price: int; stack: int;
                weight: float; crit: float; tradable: bool; icon: string; effects: [int]; faction: string;
            }}
            table Db {{ factions: [Faction]; {vectors} }}
            root_type Db;"
        );
        project.write("items.fbs", schema);
        let members = join(self.all_tables(), ",", |table| {
            format!("\"{}\":{}", table.name(), Format::Json.text(table.rows()))
        });
        project.write("all.json", format!("{{{members}}}\n"));
    }

    /// Writes `import.sql`, with which `sqlite3` reads the CSV files and checks keys, ranges and references.
    pub fn write_for_sqlite(self, project: &Project) {
        // datac does not sync its output to the disk either.
        let mut script = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;\n".to_owned();
        script += "CREATE TABLE factions (id TEXT PRIMARY KEY, name TEXT) STRICT;\n";
        let rarities = join(RARITIES, ", ", |rarity| format!("'{rarity}'"));
        for table in self.item_tables() {
            script += &format!(
                "CREATE TABLE {} (
                    id TEXT PRIMARY KEY, name TEXT, rarity TEXT CHECK (rarity IN ({rarities})),
                    level INT CHECK (level BETWEEN 1 AND 100), price INT, stack INT, weight REAL, crit REAL,
                    tradable TEXT, icon TEXT, effects TEXT, faction TEXT REFERENCES factions (id)
                ) STRICT;\n",
                table.name()
            );
        }
        for table in self.all_tables() {
            script += &format!(".import --csv --skip 1 data/{0}.csv {0}\n", table.name());
        }
        project.write("import.sql", script + "PRAGMA foreign_key_check;\n");
    }
}
