//! Decides which of a project's own rules and graphs run on the sources, and which again for a target.

use datac_schema::diagnostic::Diagnostic;
use datac_schema::model::{Graph, GraphNodes, Rule, Schema, StructId, TableId, TargetId};
use foldhash::HashSet;

use super::rules::Subject;
use super::{Report, graphs, orphans, rules};
use crate::db::timings::{Stage, timed};
use crate::db::{Db, apply, kept_query};
use crate::eval::View;
use crate::project::schema;
use crate::rows::Edition;
use crate::select::for_target;

/// A struct's rule runs in each table that holds the struct. One that does not read `self` runs once,
/// with the project's.
fn rules_of(schema: &Schema, table: Option<TableId>) -> Vec<(&Rule, Subject)> {
    let Some(table) = table else {
        let of_structs =
            StructId::all(schema).flat_map(|id| &schema[id].rules).filter(|rule| !rule.needs.uses_self);
        return schema.rules.iter().chain(of_structs).map(|rule| (rule, Subject::Project)).collect();
    };
    let of_struct = |id: StructId| {
        schema[id]
            .rules
            .iter()
            .filter(|rule| rule.needs.uses_self)
            .map(move |rule| (rule, Subject::Struct(table, id)))
    };
    let of_structs = schema.nested_structs(schema[table].row, |_| true).into_iter().flat_map(of_struct);
    schema[table].rules.iter().map(|rule| (rule, Subject::Rows(table))).chain(of_structs).collect()
}

fn graphs_of(schema: &Schema, table: Option<TableId>) -> &[Graph] {
    table.map_or(&schema.graphs, |table| &schema[table].graphs)
}

fn graph_tables(graph: &Graph) -> impl Iterator<Item = TableId> {
    let nodes = if let GraphNodes::Rows { tables, .. } = &graph.nodes { tables.as_slice() } else { &[] };
    nodes.iter().chain(graph.expressions().flat_map(|expression| &expression.needs.tables)).copied()
}

/// Whether [`check_policy`] has anything to check.
pub(crate) fn has_policy(schema: &Schema, table: Option<TableId>) -> bool {
    let must_be_referenced = table.is_some_and(|table| schema[table].referenced.is_some());
    must_be_referenced || !rules_of(schema, table).is_empty() || !graphs_of(schema, table).is_empty()
}

/// The rules, graphs and `referenced` of a table, or with none those of the project. For a target, only
/// what does not fail on the sources already.
#[apply(kept_query)]
pub(crate) fn check_policy(db: &dyn Db, table: Option<TableId>, target: Option<TargetId>) -> Vec<Diagnostic> {
    let schema = schema(db);
    timed(db, Stage::Rules, table.map_or("", |table| &schema[table].name.text), || {
        let mut report = Report::new(db);
        let Some(target) = target else {
            rules_of(schema, table)
                .into_iter()
                .filter(|(rule, _)| !rule.per_target)
                .for_each(|(rule, subject)| rules::check(&mut report, rule, subject, View::Sources));
            graphs_of(schema, table)
                .iter()
                .for_each(|graph| graphs::check(&mut report, graph, table, View::Sources));
            table.into_iter().for_each(|table| orphans::check(&mut report, table));
            return report.diagnostics;
        };
        let is_overridden = |table| Edition::for_target(schema, table, target).overrides.is_some();
        for (rule, subject) in rules_of(schema, table) {
            if rule.per_target {
                rules::check(&mut report, rule, subject, View::Shipped(target));
            } else if rule.needs.uses_self
                && rule.needs.tables.iter().copied().chain(table).any(is_overridden)
            {
                rules::check(&mut report, rule, subject, View::Overridden(target));
            }
        }
        for graph in graphs_of(schema, table)
            .iter()
            .filter(|graph| graph_tables(graph).chain(table).any(is_overridden))
        {
            graphs::check(&mut report, graph, table, View::Overridden(target));
        }
        // Rows that inherit a value share its place, so the row counts too.
        let identity = |found: &Diagnostic| {
            (found.rule.clone(), found.span.clone(), found.table.clone(), found.row.clone())
        };
        let known: HashSet<_> = check_policy(db, table, None).iter().map(identity).collect();
        report.diagnostics.retain(|found| !known.contains(&identity(found)));
        report.diagnostics.into_iter().map(|found| for_target(schema, found, [target])).collect()
    })
}
