//! Describes what one target ships as a project of its own, for mods to be checked against. It writes only
//! what it is told to, so a setting that is added to the language stays out of kits until it is named here.

mod registries;
mod secrets;
mod tables;
mod templates;
mod types;
mod writer;

use std::collections::BTreeMap;

use datac_schema::layout::Layout;
use datac_schema::model::{ChunkId, Moddable, Schema, TableId, Target, TargetId};
use datac_schema::node::NodeId;
use foldhash::{HashMap, HashSet};
pub(crate) use secrets::{Secrets, all_rules, expressions, setting};
use writer::{Writer, list, scalar};

use crate::db::Db;
use crate::encode::{described, formulas_section, kit_id};
use crate::project::schema;
use crate::select::layout;

pub const KIT_FILE: &str = "kit.yaml";

pub(crate) struct Description {
    /// By name. [`KIT_FILE`] is one.
    pub(crate) files: BTreeMap<&'static str, String>,
    /// For each line of that file, the setting that it comes from, if the kit can do without it.
    pub(crate) owners: Vec<Option<NodeId>>,
    /// The rules, graphs, formulas and defaults that it lacks, in words.
    pub(crate) left_out: Vec<String>,
}

struct Describer<'a> {
    db: &'a dyn Db,
    schema: &'a Schema,
    id: TargetId,
    target: &'a Target,
    layout: &'a Layout,
    secrets: &'a Secrets<'a>,
    /// The settings that name something that the kit does not have.
    dropped: &'a HashSet<NodeId>,
    types: types::Names,
    /// For each table that the target lacks and refers to, the number of the nameless one in its place.
    stand_ins: HashMap<TableId, usize>,
    out: Writer,
    left_out: Vec<String>,
}

pub(crate) fn describe(
    db: &dyn Db,
    target: TargetId,
    secrets: &Secrets<'_>,
    dropped: &HashSet<NodeId>,
) -> Description {
    let (schema, layout, (stand_ins, out, left_out)) = (schema(db), layout(db, target), Default::default());
    let types = types::Names::new(schema, layout, &schema[target], secrets);
    let mut kit = Describer {
        db,
        schema,
        id: target,
        target: &schema[target],
        layout,
        secrets,
        dropped,
        types,
        stand_ins,
        out,
        left_out,
    };
    kit.out.comment(&format!(
        "What `{}` ships, for mods to be checked against. `datac mod kit` wrote it.",
        schema.name
    ));
    kit.out.set("datac", "1");
    kit.out.set("name", scalar(&schema.name));
    kit.out.set(
        "kit",
        format!("\"{:016x}\"", kit_id(described(db, target).1, formulas_section(db, target).as_slice())),
    );
    kit.shipping();
    let mut files = BTreeMap::from_iter(kit.registries());
    let templates = templates::of_target(db, target, secrets);
    kit.types(None);
    kit.variables();
    kit.tables(&templates);
    kit.checks(&schema.rules, &schema.graphs, None);
    kit.moddable();
    files.extend([
        (templates::FILE, format!("{:#}\n", serde_json::Value::from(templates))),
        (KIT_FILE, kit.out.text),
    ]);
    Description { files, owners: kit.out.owners, left_out: kit.left_out }
}

impl Describer<'_> {
    fn within(&mut self, name: &str, write: impl FnOnce(&mut Self)) {
        self.out.open(name);
        write(self);
        self.out.close();
    }

    fn shipping(&mut self) {
        let (schema, target) = (self.schema, self.target);
        self.within("chunks", |kit| {
            for chunk in
                target.chunks.iter().filter(|&&chunk| chunk != ChunkId::BASE).map(|&chunk| &schema[chunk])
            {
                let (needs, install) = (
                    chunk.needs.iter().map(|&it| &schema[it].name),
                    if chunk.streamed { "streamed" } else { "first" },
                );
                kit.out.set(&chunk.name, format!("{{ needs: {}, install: {install} }}", list(needs)));
            }
        });
        if let Some(locales) = &schema.locales {
            let has = |locale: &&String| target.locales.contains(locale);
            self.within("locales", |kit| {
                kit.out.set("source", scalar(&locales.source));
                kit.out.set("all", list(&target.locales));
                locales.syntax_name.iter().for_each(|name| kit.out.set("syntax", scalar(name)));
                kit.within("fallback", |kit| {
                    for (locale, others) in locales.fallbacks.iter().filter(|entry| has(&&entry.0)) {
                        kit.out.set(locale, list(others.iter().filter(has)));
                    }
                });
            });
        }
        let locales = list(&target.locales);
        self.within("targets", |kit| {
            kit.out.set(&target.name, format!("{{ groups: [], locales: {locales} }}"))
        });
    }

    fn moddable(&mut self) {
        let (schema, layout) = (self.schema, self.layout);
        self.out.open("mods");
        self.within("tables", |kit| {
            for table in layout.tables.iter().map(|&table| &schema[table]) {
                let shipped = layout.of(table.row).fields.iter().map(|field| field.position);
                let names = |fields: &[usize]| {
                    list(
                        shipped
                            .filter(|at| fields.contains(at))
                            .map(|at| &schema[table.row].fields[at].name.text),
                    )
                };
                let allowed = match &table.moddable {
                    Moddable::Fields(fields) => names(fields),
                    other => (*other == Moddable::Wholly).to_string(),
                };
                kit.out.set(&table.name.text, allowed);
            }
        });
        self.out.close();
    }
}
