//! The tags and assets that a target's rows may name, as plain lists.

use std::collections::BTreeSet;

use datac_schema::layout::Declared;
use datac_schema::model::{LinkTarget, TableId, Type, ships_to};

use super::Describer;
use super::writer::scalar;
use crate::compute::finished;
use crate::link::{Referent, assets, tags};
use crate::rows::{Edition, for_each_value};
use crate::select::ships_row;

const TAGS_FILE: &str = "tags.yaml";
const ASSETS_FILE: &str = "assets.txt";

impl Describer<'_> {
    /// Those that shipped values name. The others may be art for what is still to come.
    fn named_assets(&self) -> BTreeSet<u32> {
        let (db, schema, target, mut named) = (self.db, self.schema, self.target, BTreeSet::new());
        for &table in &self.layout.tables {
            let ships = |row| ships_row(db, self.id, table, row);
            for (row, _) in finished(db, Edition::for_target(schema, table, self.id))
                .rows()
                .zip(0..)
                .filter(|it| ships(it.1))
            {
                for_each_value(schema, row, schema[table].row, &mut |value, ty, field| {
                    let is_asset = matches!(ty, Type::Link(link) if matches!(schema[*link].to, LinkTarget::Asset { .. }));
                    let is_shipped = ships_to(&field.only, &target.groups);
                    if is_asset
                        && is_shipped
                        && let Referent::Entry(entry) = value.target()
                    {
                        named.insert(entry);
                    }
                    is_shipped
                });
            }
        }
        named
    }

    /// Gives the lists' files.
    pub(super) fn registries(&mut self) -> [(&'static str, String); 2] {
        let (schema, target, layout) = (self.schema, self.target, self.layout);
        let ships = |table: TableId, position: usize| {
            layout.tables.contains(&table)
                && layout.of(schema[table].row).fields.iter().any(|it| it.position == position)
        };
        let name = |table: TableId, position: usize| scalar(&schema.row_fields(table)[position].name.text);
        let declaring = schema.tags.fields.iter().filter(|&&(table, position)| ships(table, position));
        let declaring = declaring.map(|&(table, at)| {
            format!(", {{ table: {}, field: {} }}", scalar(&schema[table].name.text), name(table, at))
        });
        self.out.set("tags", format!("[{TAGS_FILE}{}]", String::from_iter(declaring)));
        self.within("assets", |kit| {
            kit.out.set("list", ASSETS_FILE);
            if let Some((table, kind)) = schema.assets.table.filter(|it| layout.tables.contains(&it.0)) {
                let kind = kind
                    .filter(|&at| ships(table, at))
                    .map_or(String::new(), |at| format!(", kind: {}", name(table, at)));
                kit.out.set("table", format!("{{ name: {}{kind} }}", scalar(&schema[table].name.text)));
            }
        });
        let assets = self.named_assets().into_iter().map(|entry| &assets(self.db).assets[entry as usize]);
        let assets = assets.map(|it| {
            it.stated_kind().map_or(format!("{}\n", it.path), |kind| format!("{kind}'{}'\n", it.path))
        });
        let tags = tags(self.db).tags.iter().zip(0..);
        let tags = tags
            .filter(|&(tag, at)| tag.is_known_to(schema, target) && !layout.withheld.has(Declared::Tag(at)));
        [
            (TAGS_FILE, tags.map(|(tag, _)| format!("- {}\n", scalar(&tag.name))).collect()),
            (ASSETS_FILE, assets.collect()),
        ]
    }
}
