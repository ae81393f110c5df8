//! Builds a declared graph from the rows, and reports where its invariants fail.

use datac_schema::diagnostic::{Code, Diagnostic, arrows, count_of, quote};
use datac_schema::expr::Expression;
use datac_schema::model::{Edge, Graph, GraphNodes, Invariant, LinkTarget, TableId, Type};
use petgraph::graph::{EdgeIndex, NodeIndex};

use super::Report;
use super::invariants::{Skeleton, cycles, forks, stranded, traps};
use super::rules::picks;
use crate::eval::{Evaluator, Val, View};
use crate::link::{LinkedSlot, Referent, member};
use crate::rows::{KeyBytes, State, children, row_key_text, show};
use crate::tables::keys;

/// How many further nodes or edges an error points at.
const SHOWN: usize = 24;

/// `table` is the one that declares the graph, if any does.
pub(super) fn check<'db>(report: &mut Report<'db>, graph: &'db Graph, table: Option<TableId>, view: View) {
    let evaluators = graph
        .expressions()
        .map(|expression| (expression, crate::compute::evaluator(report.db, view)))
        .collect();
    let reader = crate::compute::evaluator(report.db, view);
    let mut builder = Builder {
        report,
        graph,
        reader,
        evaluators,
        plain: Skeleton::new(),
        nodes: Vec::new(),
        edges: Vec::new(),
        first_nodes: Vec::new(),
        is_whole: true,
        has_answers: true,
    };
    match (&graph.nodes, table) {
        (GraphNodes::Rows { tables, starts }, _) => builder.of_rows(tables, starts),
        (GraphNodes::Elements { list, start }, Some(table)) => {
            builder.reader.world.table(table).rows().for_each(|row| builder.in_row(table, row, *list, *start))
        }
        (GraphNodes::Elements { .. }, None) => {}
    }
}

struct Builder<'r, 'db> {
    report: &'r mut Report<'db>,
    graph: &'db Graph,
    reader: Evaluator<'db>,
    /// Each expression keeps its own caches.
    evaluators: Vec<(&'db Expression, Evaluator<'db>)>,
    plain: Skeleton,
    /// Each node's value, and where each edge is written.
    nodes: Vec<LinkedSlot<'db>>,
    edges: Vec<LinkedSlot<'db>>,
    /// In a graph of rows, each table's first node.
    first_nodes: Vec<(TableId, usize)>,
    /// No node or edge is lost to a mistake. If one is, only the edges that are there can be judged.
    is_whole: bool,
    /// Every `start`, `end` and `optional` expression had an answer.
    has_answers: bool,
}

impl<'db> Builder<'_, 'db> {
    fn of_rows(&mut self, tables: &[TableId], starts: &'db [(TableId, Expression)]) {
        let (db, schema) = (self.report.db, self.report.schema);
        for &table in tables {
            let rows = self.reader.world.table(table);
            self.first_nodes.push((table, self.nodes.len()));
            self.nodes.extend(rows.rows());
            self.is_whole &= !rows.incomplete && keys(db, table).duplicates().is_empty();
        }
        self.nodes.iter().for_each(|_| _ = self.plain.add_node(()));
        for number in 0..self.nodes.len() {
            let (row, table) = (self.nodes[number], self.nodes[number].owner.table);
            self.is_whole &= schema[table].key.iter().all(|&position| row.field(position).has_value());
            for edge in self.graph.edges.iter().filter(|edge| edge.table == table) {
                self.through_record(number, edge, &edge.path, row, schema[table].row);
            }
        }
        let as_row = |_: &Self, row: LinkedSlot<'db>| Some(Val::Record(row, schema[row.owner.table].row));
        let (starts, ends) = (self.picked(starts, as_row), self.picked(&self.graph.ends, as_row));
        self.judge(&starts, ends);
    }

    fn in_row(&mut self, table: TableId, row: LinkedSlot<'db>, list: usize, start: Option<usize>) {
        let (schema, element) = (self.report.schema, self.report.schema.row_fields(table)[list].ty.leaf());
        let elements =
            Some(row.field(list)).filter(|list| list.has_value()).into_iter().flat_map(LinkedSlot::elements);
        (self.nodes, self.is_whole, self.has_answers) = (elements.collect(), true, true);
        self.plain.clear();
        self.edges.clear();
        self.nodes.iter().for_each(|_| _ = self.plain.add_node(()));
        let mut names = foldhash::HashSet::default();
        for number in 0..self.nodes.len() {
            let (node, mut name) = (self.nodes[number], KeyBytes::default());
            self.is_whole &=
                self.key_of(node).is_some_and(|(key, ty)| name.push(schema, key, ty)) && names.insert(name);
            for (edge, id) in
                self.graph.edges.iter().filter_map(|edge| Some((edge, node.record(schema, element)?)))
            {
                self.through_record(number, edge, &edge.path, node, id);
            }
        }
        let mut starts = Vec::new();
        match start.map(|position| (row.field(position), &schema.row_fields(table)[position].ty)) {
            Some((value, ty)) if value.state() != State::Null => {
                self.targets(value, ty, &mut |_, _, node| starts.push(NodeIndex::new(node)))
            }
            _ => starts.extend(self.plain.node_indices().next()),
        }
        let ends = self.picked(&self.graph.ends, |builder, node| builder.reader.read(node, element).ok());
        self.judge(&starts, ends);
    }

    fn through_record(
        &mut self,
        from: usize,
        edge: &'db Edge,
        path: &[String],
        record: LinkedSlot<'db>,
        id: datac_schema::model::StructId,
    ) {
        let fields = &self.report.schema[id];
        let Some((position, rest)) =
            path.split_first().and_then(|(name, rest)| Some((fields.field_named(name)?, rest)))
        else {
            return;
        };
        let (value, ty) = (record.field(position), &fields.fields[position].ty);
        if !rest.is_empty() {
            return self.through_value(from, edge, rest, value, ty);
        }
        let mut is_optional = None;
        self.targets(value, ty, &mut |builder, place, to| {
            let optional = *is_optional.get_or_insert_with(|| {
                edge.optional
                    .as_ref()
                    .is_some_and(|test| builder.holds(test, Val::Record(record, id), record))
            });
            builder.plain.add_edge(NodeIndex::new(from), NodeIndex::new(to), optional);
            builder.edges.push(place);
        });
    }

    fn through_value(
        &mut self,
        from: usize,
        edge: &'db Edge,
        path: &[String],
        value: LinkedSlot<'db>,
        ty: &'db Type,
    ) {
        self.is_whole &= value.state() != State::Failed;
        match value.record(self.report.schema, ty) {
            Some(id) => self.through_record(from, edge, path, value, id),
            None => children(self.report.schema, value, ty, |_, child, ty| {
                self.through_value(from, edge, path, child, ty)
            }),
        }
    }

    /// Calls `visit` with each node that a value names.
    fn targets(
        &mut self,
        value: LinkedSlot<'db>,
        ty: &'db Type,
        visit: &mut dyn FnMut(&mut Self, LinkedSlot<'db>, usize),
    ) {
        let schema = self.report.schema;
        self.is_whole &= value.state() != State::Failed;
        let Type::Link(link) = ty.present() else {
            let is_collection = matches!(ty.present(), Type::List(_) | Type::Map(..));
            return children(schema, value, ty, |_, child, ty| {
                if is_collection {
                    self.targets(child, ty, visit)
                }
            });
        };
        match (value.has_value().then(|| value.target()), &self.graph.nodes, &schema[*link].to) {
            (Some(Referent::Missing | Referent::Unknown), ..) => self.is_whole = false,
            (Some(Referent::Row(table, row)), GraphNodes::Rows { .. }, _)
                if let Some(first) = self.first_nodes.iter().find(|first| first.0 == table) =>
            {
                visit(self, value, first.1 + row as usize);
            }
            (
                Some(Referent::Element(position, _)),
                GraphNodes::Elements { list, .. },
                LinkTarget::Local { list: name, .. },
            ) if schema.row_fields(value.owner.table)[*list].name.text == *name => {
                visit(self, value, position as usize);
            }
            _ => {}
        }
    }

    fn holds(&mut self, test: &'db Expression, this: Val<'db>, at: LinkedSlot<'db>) -> bool {
        let evaluator = self.evaluators.iter_mut().find(|entry| std::ptr::eq(entry.0, test));
        let answer = evaluator.and_then(|(_, evaluator)| picks(self.report, evaluator, test, this, at));
        self.has_answers &= answer.is_some();
        answer == Some(true)
    }

    fn picked(
        &mut self,
        tests: &'db [(TableId, Expression)],
        value_of: impl Fn(&Self, LinkedSlot<'db>) -> Option<Val<'db>>,
    ) -> Vec<NodeIndex> {
        let mut picked = Vec::new();
        for (number, (table, test)) in
            (0..self.nodes.len()).flat_map(|number| tests.iter().map(move |test| (number, test)))
        {
            let node = self.nodes[number];
            if node.owner.table == *table
                && value_of(self, node).is_some_and(|this| self.holds(test, this, node))
            {
                picked.push(NodeIndex::new(number));
            }
        }
        picked
    }

    fn judge(&mut self, starts: &[NodeIndex], mut ends: Vec<NodeIndex>) {
        let graph = self.graph;
        let requires = |invariant| graph.require.contains(&invariant);
        let (is_forest, is_whole) = (requires(Invariant::Forest), self.is_whole && self.has_answers);
        let knows_starts = is_whole || self.is_whole && matches!(graph.nodes, GraphNodes::Elements { .. });
        if is_forest || requires(Invariant::Acyclic) {
            cycles(&self.plain).into_iter().for_each(|cycle| self.report_cycle(&cycle));
        }
        for (second, first) in if is_forest { forks(&self.plain) } else { Vec::new() } {
            let (from, first) =
                (self.ends_of(second).0, self.report.locator.span(self.edges[first.index()].written()));
            let error = self.report.error(
                Code::GraphNotForest,
                self.edges[second.index()],
                format!("{} has more than one edge out", quote(&from)),
            );
            self.add(error.related(first, "the first is here"));
        }
        let groups = if knows_starts && requires(Invariant::Reachable) {
            stranded(&self.plain, starts)
        } else {
            Vec::new()
        };
        let is_stranded: foldhash::HashSet<NodeIndex> = groups.iter().flatten().copied().collect();
        groups.iter().for_each(|group| {
            self.report_nodes(
                Code::GraphUnreachable,
                group,
                "cannot be reached from the start",
                "add an edge to it, or remove it",
            )
        });
        if self.graph.ends.is_empty() {
            ends.extend(self.plain.externals(petgraph::Direction::Outgoing));
        }
        let checks = [
            (
                Invariant::Closed,
                starts,
                Code::GraphNotClosed,
                "cannot get back to the start",
                "add an edge that leads back",
            ),
            (
                Invariant::Terminates,
                &ends[..],
                Code::GraphDeadEnd,
                "cannot reach an end",
                "make it an end, or add an edge to one that a player can always take",
            ),
        ];
        for (invariant, goals, code, what, help) in
            checks.into_iter().filter(|check| is_whole && requires(check.0))
        {
            let traps = traps(&self.plain, goals, invariant == Invariant::Closed);
            traps
                .iter()
                .filter(|trap| !is_stranded.contains(&trap[0]))
                .for_each(|trap| self.report_nodes(code, trap, what, help));
        }
    }

    fn report_cycle(&mut self, cycle: &[EdgeIndex]) {
        let names = cycle.iter().chain(&cycle[..1]).map(|&edge| self.ends_of(edge).0);
        let message = format!("`{}` has a cycle: {}", self.graph.name, arrows(names));
        let label = |builder: &Self, edge| <[String; 2]>::from(builder.ends_of(edge)).join(" → ");
        let mut error = self
            .report
            .error(Code::GraphCycle, self.edges[cycle[0].index()], message)
            .label(label(self, cycle[0]));
        for &edge in cycle.iter().skip(1).take(SHOWN) {
            error = error
                .related(self.report.locator.span(self.edges[edge.index()].written()), label(self, edge));
        }
        self.add(error.help("remove one of these edges"));
    }

    fn report_nodes(&mut self, code: Code, nodes: &[NodeIndex], what: &str, help: &str) {
        let others = if nodes.len() > 1 {
            format!(" and {}", count_of(nodes.len() - 1, "more node"))
        } else {
            String::new()
        };
        let message = format!("in `{}`, {}{others} {what}", self.graph.name, quote(&self.name(nodes[0])));
        let mut error = self.report.error(code, self.mark(nodes[0]), message).help(help);
        for &node in nodes.iter().skip(1).take(SHOWN) {
            error = error.related(
                self.report.locator.span(self.mark(node).written()),
                format!("{} {what} either", quote(&self.name(node))),
            );
        }
        self.add(error);
    }

    fn add(&mut self, error: Diagnostic) {
        self.report.add(Diagnostic {
            severity: self.graph.severity,
            rule: Some(self.graph.name.clone()),
            ..error
        });
    }

    /// The member that names an element of a keyed list.
    fn key_of(&self, node: LinkedSlot<'db>) -> Option<(LinkedSlot<'db>, &'db Type)> {
        let GraphNodes::Elements { list, .. } = self.graph.nodes else { return None };
        let list = &self.report.schema.row_fields(node.owner.table)[list];
        member(self.report.schema, node, list.ty.leaf(), list.key.as_deref()?)
    }

    fn mark(&self, node: NodeIndex) -> LinkedSlot<'db> {
        let node = self.nodes[node.index()];
        match self.graph.nodes {
            GraphNodes::Rows { .. } => node.at(self.report.locator.row_mark(node.written()).index),
            GraphNodes::Elements { .. } => self.key_of(node).map_or(node, |key| key.0),
        }
    }

    fn name(&self, node: NodeIndex) -> String {
        let (schema, node) = (self.report.schema, self.nodes[node.index()]);
        let row_key = || {
            row_key_text(schema, node.owner.table, node)
                .unwrap_or_else(|| format!("row {}", node.row_number() + 1))
        };
        match &self.graph.nodes {
            GraphNodes::Rows { tables, .. } if tables.len() > 1 => {
                format!("{}.{}", schema[node.owner.table].name, row_key())
            }
            GraphNodes::Rows { .. } => row_key(),
            GraphNodes::Elements { .. } => {
                self.key_of(node).map(|(key, ty)| show(schema, key, ty)).unwrap_or_default()
            }
        }
    }

    fn ends_of(&self, edge: EdgeIndex) -> (String, String) {
        self.plain.edge_endpoints(edge).map(|(from, to)| (self.name(from), self.name(to))).unwrap_or_default()
    }
}
