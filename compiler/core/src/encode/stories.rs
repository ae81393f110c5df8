//! The sections that let a runner play a table's rows.

use std::collections::BTreeSet;

use datac_loader::format::{SECTION_PLURALS, SECTION_STORY, SECTION_STORY_VARIABLES};
use datac_schema::archive::Section;
use datac_story::code::{self, Source};

use super::texts::text_ids;
use crate::db::Db;
use crate::languages::plural_table;
use crate::link::Linked;
use crate::project::schema;
use crate::select::{Slice, layout};
use crate::story::{is_layered, script};
use crate::tables::shipped_part;

/// A language's categories, if any of these lines needs them.
pub(crate) fn plural_section<'a>(locale: &str, mut lines: impl Iterator<Item = &'a str>) -> Option<Section> {
    let has_plurals =
        lines.any(|text| text.contains('[') && (text.contains("plural") || text.contains("ordinal")));
    has_plurals.then(|| Section { tag: SECTION_PLURALS, bytes: plural_table(locale) })
}

/// A target that lacks one of the fields that the code is made from gets none, as the code would give it away.
pub(super) fn sections(db: &dyn Db, slice: Slice, table: &Linked, rows: &[u32]) -> Vec<Section> {
    let (schema, id) = (schema(db), slice.edition.table);
    if schema[id].story.is_none() || rows.is_empty() {
        return Vec::new();
    }
    // A build may lack some of the nodes that its code was made with.
    if let Some(shipped) = shipped_part(db, id, slice.chunk).filter(|_| !is_layered(db)) {
        let is_story = |tag| matches!(tag, SECTION_STORY | SECTION_PLURALS | SECTION_STORY_VARIABLES);
        return shipped.sections.iter().filter(|section| is_story(section.tag)).cloned().collect();
    }
    let audience = Some(slice.audience).filter(|&target| !layout(db, target).withheld.names.is_empty());
    let script = script(db, slice.edition.overrides, audience);
    if !script.ships_code(schema, id, &schema[slice.audience]) {
        return Vec::new();
    }
    let first = script.rows.partition_point(|row| row.table < id);
    let (own, [seen, visits]) = (
        rows.iter().map(|&row| first + row as usize),
        ["seen", "visits"].map(|what| format!("{}.{what}", schema[id].name.first())),
    );
    let node = |node: usize| {
        let (number, words) = (script.rows[node].row, |step, arm| &script.detail(step, arm).words);
        let ids = text_ids(schema, slice, table.row(number), number);
        let text_id = |step, arm| {
            let slot = table.row(number).index + script.detail(step, arm).at.slot;
            ids.binary_search_by_key(&slot, |text| text.0).map_or(0, |found| ids[found].1)
        };
        let source = Source {
            story: &script.story,
            names: &script.names,
            words: &words,
            text_id: &text_id,
            seen: &seen,
        };
        let visits = if script.rows[node].counts_visits { &visits[..] } else { "" };
        (
            script.story.texts[script.story.nodes[node].title as usize].as_str(),
            code::node(&source, node, visits),
        )
    };
    let variables = BTreeSet::from_iter(own.clone().flat_map(|node| &script.rows[node].variables));
    let listed = serde_json::Map::from_iter(variables.into_iter().map(|&variable| script.listing(variable)));
    let lines = own.clone().flat_map(|node| script.details_of(node)).map(|detail| detail.words.text.as_str());
    let plurals = plural_section(schema.locales.as_ref().map_or("en", |locales| &locales.source), lines);
    let code = Section { tag: SECTION_STORY, bytes: code::section(own.map(node).collect()) };
    let listed = Section {
        tag: SECTION_STORY_VARIABLES,
        bytes: serde_json::Value::from(listed).to_string().into_bytes(),
    };
    [code].into_iter().chain(plurals).chain([listed]).collect()
}
