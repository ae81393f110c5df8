//! A kit's tables, with their rules, graphs and stories.

use datac_schema::model::{ChunkId, Graph, Rule, Settings, Signature, Story, TableChunk, TableId};
use serde_json::{Map, Value};

use super::secrets::setting;
use super::types::{reads_param, used};
use super::writer::{flow, list, scalar};
use super::{Describer, templates};

impl<'a> Describer<'a> {
    pub(super) fn tables(&mut self, templates: &Map<String, Value>) {
        let (schema, layout) = (self.schema, self.layout);
        self.within("tables", |kit| {
            for (position, &table) in layout.tables.iter().enumerate() {
                let templates =
                    Some(templates::member(position)).filter(|member| templates.contains_key(member));
                kit.within(&schema[table].name.text, |kit| kit.table(table, templates));
            }
            let mut stand_ins = Vec::from_iter(kit.stand_ins.iter().map(|(&table, &number)| (number, table)));
            stand_ins.sort_unstable();
            stand_ins.into_iter().for_each(|(_, table)| kit.stand_in(table));
        });
    }

    pub(super) fn table_name(&mut self, table: TableId) -> String {
        if self.layout.tables.contains(&table) {
            return self.schema[table].name.text.clone();
        }
        let next = self.stand_ins.len() + 1;
        format!("unshipped_{}", self.stand_ins.entry(table).or_insert(next))
    }

    /// A reference into a table that does not ship still takes room in a row.
    fn stand_in(&mut self, table: TableId) {
        let (name, parts) = (self.table_name(table), &self.schema[table].key_parts);
        let keys = Vec::from_iter((1..=parts.len()).map(|number| format!("key_{number}")));
        self.within(&name, |kit| {
            kit.out.set("only", "unshipped");
            kit.out.set("min_rows", "0");
            kit.out.set("key", list(&keys));
            kit.within("fields", |kit| {
                for (key, ty) in keys.iter().zip(parts) {
                    let ty = kit.type_text(ty);
                    kit.out.set(key, scalar(&ty));
                }
            });
        });
    }

    fn table(&mut self, id: TableId, templates: Option<String>) {
        let (schema, table, start) = (self.schema, &self.schema[id], self.out.text.len());
        self.history(&table.name);
        if let Some(member) = templates {
            self.out.set("source", format!("{{ path: {}, at: {member}, keyed: true }}", templates::FILE));
        }
        if !table.key.is_empty() {
            self.out.set("key", list(table.key.iter().map(|&at| &schema[table.row].fields[at].name.text)));
        }
        match schema.only_chunk(id).map_or(table.chunk, TableChunk::Fixed) {
            TableChunk::Fixed(chunk) if chunk == ChunkId::BASE || !self.target.chunks.contains(&chunk) => {}
            TableChunk::Fixed(chunk) => self.out.set("chunk", scalar(&schema[chunk].name)),
            TableChunk::FromField(_) => _ = self.settings(&table.settings, "chunk"),
        }
        let is_played = table.story.is_some()
            && crate::story::script(self.db, None, None).ships_code(self.schema, id, self.target);
        self.settings(&table.settings, "aliases single min_rows max_rows unknown inherit referenced");
        self.types(Some(id));
        self.fields(table.row);
        self.checks(&table.rules, &table.graphs, Some(id));
        table.story.iter().filter(|_| is_played).for_each(|story| self.story(id, story));
        let read =
            Vec::from_iter(table.params.iter().filter(|it| reads_param(&self.out.text[start..], &it.0)));
        if !read.is_empty() {
            self.within("params", |kit| {
                read.iter().for_each(|(name, node)| kit.out.set(name, flow(&schema.nodes, *node)))
            });
        }
    }

    fn story(&mut self, table: TableId, story: &'a Story) {
        self.out.set("plays", if story.is_dialogue { "std/dialogue" } else { "std/story" });
        self.settings(&self.schema[table].settings, "entry");
        let (secrets, nodes) = (self.secrets, &self.schema.nodes);
        if let Some(all) = &story.commands {
            self.within("commands", |kit| {
                used(all, secrets).for_each(|it| kit.parameters(&it.name.text, it))
            });
        }
        if let Some(all) = &story.functions {
            self.within("functions", |kit| {
                for function in used(all, secrets) {
                    kit.within(&function.name.text, |kit| {
                        kit.parameters("args", function);
                        function.result.iter().for_each(|result| kit.field("returns", result));
                    });
                }
            });
        }
        self.within("goals", |kit| {
            for (name, node) in &story.goals {
                let text = nodes[*node].text().unwrap_or_default();
                let variables = text
                    .split('$')
                    .skip(1)
                    .filter_map(|it| it.split(|it: char| !it.is_alphanumeric() && it != '_').next());
                match kit.is_open_prose(*node, Some(table)) && { variables }
                    .all(|name| secrets.are_in_packs(name))
                {
                    true => kit.setting(&name.text, *node),
                    false => kit.left_out.push(format!("the goal `{name}`")),
                }
            }
        });
    }

    fn parameters(&mut self, name: &str, signature: &'a Signature) {
        self.within(name, |kit| {
            signature.parameters.iter().for_each(|field| kit.field(&field.name.text, field))
        });
    }

    pub(super) fn checks(&mut self, rules: &[Rule], graphs: &[Graph], table: Option<TableId>) {
        self.checks_of_kind("rule", rules.iter().map(|rule| (&rule.name, &rule.settings)).collect(), table);
        self.checks_of_kind(
            "graph",
            graphs.iter().map(|graph| (&graph.name, &graph.settings)).collect(),
            table,
        );
    }

    /// One goes whole or not at all, but for its wording.
    fn checks_of_kind(&mut self, kind: &str, mut checks: Vec<(&String, &Settings)>, table: Option<TableId>) {
        const LOGIC: &str = "check for level scope nodes edges start end require";
        let owner = |settings: &Settings| setting(settings, "check").or(setting(settings, "edges"));
        let lacking =
            checks.extract_if(.., |check| owner(check.1).is_none_or(|node| self.dropped.contains(&node)));
        let lacking = Vec::from_iter(lacking.map(|(name, _)| format!("the {kind} `{name}`")));
        self.left_out.extend(lacking);
        if checks.is_empty() {
            return;
        }
        self.within(&format!("{kind}s"), |kit| {
            for ((name, settings), number) in checks.into_iter().zip(1..) {
                let name = if kit.secrets.are_in_prose(name) { &format!("{kind} {number}") } else { name };
                kit.out.owner = owner(settings);
                kit.within(name, |kit| {
                    kit.settings(settings, LOGIC);
                    for &(name, node) in
                        settings.iter().filter(|it| matches!(it.0, "message" | "help" | "doc"))
                    {
                        if kit.is_open_prose(node, table) {
                            kit.setting(name, node);
                        }
                    }
                });
                kit.out.owner = None;
            }
        });
    }
}
