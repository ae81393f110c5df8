//! The tags and assets that a target's rows may name, as plain lists.

use datac_schema::layout::Declared;
use datac_schema::model::{LinkTarget, TableId};

use super::Describer;
use super::writer::scalar;
use crate::link::{assets, tags};

const TAGS_FILE: &str = "tags.yaml";
const ASSETS_FILE: &str = "assets.txt";

impl Describer<'_> {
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
        // A game whose rows name no asset ships no list of them.
        let links = layout.tables.iter().flat_map(|&table| schema.links_of(table));
        let names_assets = { links }.any(|link| matches!(schema[link].to, LinkTarget::Asset { .. }));
        let assets = assets(self.db).assets.iter().filter(|asset| names_assets && asset.is_known_to(target));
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
