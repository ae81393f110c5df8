//! Graphs: what their nodes and edges are.

use super::declare::Layered;
use super::reading::owned;
use super::{Origin, Resolver};
use crate::diagnostic::{Code, Diagnostic};
use crate::expr::{Expression, Ty, compile};
use crate::model::{Edge, Graph, GraphNodes, Invariant, LinkId, LinkTarget, StructId, TableId, Type};
use crate::node::NodeId;
use crate::syntax::{self, Setting};

const INVARIANTS: [(Invariant, &str); 5] = [
    (Invariant::Acyclic, "acyclic"),
    (Invariant::Forest, "forest"),
    (Invariant::Reachable, "reachable"),
    (Invariant::Closed, "closed"),
    (Invariant::Terminates, "terminates"),
];

impl Resolver<'_> {
    /// `table` is `None` for the project's graphs. Adds every graph's name to `names`.
    pub(super) fn graphs(
        &mut self,
        layers: &[Layered],
        table: Option<TableId>,
        names: &mut Vec<String>,
    ) -> Vec<Graph> {
        let known =
            owned(layers.iter().filter_map(|layer| layer.template.as_ref()).map(|entry| entry.name.as_str()));
        names.extend(layers.iter().filter_map(Layered::top).map(|entry| entry.name.clone()));
        let graph = |layer| {
            let (graph, is_clean) = self.cleanly(|resolver| {
                if resolver.is_off(layer, &known) { None } else { resolver.graph(layer, table) }
            });
            graph.filter(|_| is_clean)
        };
        layers.iter().filter_map(graph).collect()
    }

    fn graph(&mut self, layer: &Layered, table: Option<TableId>) -> Option<Graph> {
        let [own, template] = [&layer.own, &layer.template].map(|entry| {
            entry
                .as_ref()
                .and_then(|entry| self.mapping::<syntax::Graph>(entry.value, "a graph"))
                .unwrap_or_default()
        });
        let (syntax, entry) = (own.or(template), layer.top()?);
        for (is_empty, setting) in [
            (self.items(syntax.edges).is_empty(), "edges"),
            (self.items(syntax.require).is_empty(), "require"),
        ] {
            if is_empty && self.node(entry.value).is_map() {
                self.missing(entry.key, "the graph", setting);
            }
        }
        let require: Vec<Invariant> =
            self.items(syntax.require).into_iter().filter_map(|node| self.word(node, &INVARIANTS)).collect();
        let (nodes, edges, ends) = match (syntax.nodes, table) {
            (Some(list), Some(table)) => self.graph_in_rows(&syntax, table, list.0)?,
            (Some(list), None) => {
                self.refuse(list.0, "a graph inside each row belongs under its table's `graphs`");
                return None;
            }
            (None, _) => self.graph_of_rows(&syntax, table)?,
        };
        let needs_start =
            require.iter().any(|invariant| matches!(invariant, Invariant::Reachable | Invariant::Closed));
        if needs_start && syntax.start.is_none() && syntax.nodes.is_none() {
            let error =
                Diagnostic::error(Code::MissingField, self.span(entry.key), "the graph has no `start`");
            self.report(error.help("`reachable` and `closed` need an expression that picks the first rows"));
        }
        Some(Graph {
            name: entry.name.clone(),
            span: self.span(entry.key),
            nodes,
            edges,
            ends,
            require,
            settings: syntax.given().collect(),
            severity: self.severity(syntax.level),
        })
    }

    fn graph_in_rows(
        &mut self,
        syntax: &syntax::Graph,
        table: TableId,
        list_name: NodeId,
    ) -> Option<GraphParts> {
        let list = self.row_field(table, list_name)?;
        let field = self.schema.row_fields(table)[list].clone();
        if field.key.is_none() && field.ty != Type::Invalid {
            self.refuse(list_name, format!("`{}` is not a keyed list", field.name));
        }
        let element = Some(field.ty.leaf()).filter(|_| field.key.is_some() && field.ty != Type::Invalid)?;
        let is_edge = |resolver: &Self, link: LinkId| matches!(&resolver.schema[link].to, LinkTarget::Local { list, .. } if *list == field.name.text);
        let wanted = format!("a `local<{}>`", field.name);
        let edges: Vec<_> = self
            .items(syntax.edges)
            .into_iter()
            .map(|node| self.edge(node, Some((table, element)), &is_edge, &wanted))
            .collect();
        let start = match syntax.start {
            Some(Setting(node, ..)) => {
                let position = self.row_field(table, node)?;
                match self.schema.row_fields(table)[position].ty.leaf() {
                    Type::Link(link) if is_edge(self, *link) => {}
                    Type::Invalid => return None,
                    _ => self.refuse(node, format!("the start must be {wanted}")),
                }
                Some(position)
            }
            None => None,
        };
        let scope = self
            .scope(Origin { table: Some(table), in_template: false }, Some(Ty::of(&self.schema, element)));
        let ends = match syntax.end {
            Some(setting) => vec![(table, self.predicate(setting.0, &scope)?)],
            None => Vec::new(),
        };
        let edges = edges.into_iter().map(|edge| edge.map(|edge| edge.0)).collect::<Option<_>>()?;
        Some((GraphNodes::Elements { list, start }, edges, ends))
    }

    fn graph_of_rows(&mut self, syntax: &syntax::Graph, table: Option<TableId>) -> Option<GraphParts> {
        let row = table.map(|table| (table, Type::Struct(self.schema[table].row)));
        let is_edge = |resolver: &Self, link: LinkId| {
            resolver.schema[link].tables().iter().any(|&to| table.is_none_or(|table| table == to))
        };
        let wanted = table.map_or("a reference".to_owned(), |table| {
            format!("a reference to `{}`", self.schema[table].name)
        });
        let from = row.as_ref().map(|(table, row)| (*table, row));
        let edges: Vec<_> = self
            .items(syntax.edges)
            .into_iter()
            .map(|node| self.edge(node, from, &is_edge, &wanted))
            .collect();
        let (edges, targets): (Vec<Edge>, Vec<Vec<TableId>>) = edges.into_iter().collect::<Option<_>>()?;
        let mut tables: Vec<TableId> = edges
            .iter()
            .map(|edge| edge.table)
            .chain(targets.concat().into_iter().filter(|_| table.is_none()))
            .collect();
        tables.sort();
        tables.dedup();
        if tables.iter().any(|&table| self.schema[table].broken) {
            return None;
        }
        let [starts, ends] = [syntax.start, syntax.end]
            .map(|setting| setting.map_or(Some(Vec::new()), |setting| self.picks(setting.0, &tables)));
        Some((GraphNodes::Rows { tables, starts: starts? }, edges, ends?))
    }

    /// Expressions that pick rows: one for each table by name, or one for the tables that it fits.
    fn picks(&mut self, node: NodeId, tables: &[TableId]) -> Option<Vec<(TableId, Expression)>> {
        let wanted: Vec<(TableId, NodeId)> = if self.node(node).is_map() {
            let names = owned(tables.iter().map(|&table| self.schema[table].name.text.as_str()));
            let entries = self.entries_of(node).into_iter();
            entries
                .filter_map(|entry| {
                    Some((tables[self.lookup(entry.key, "table in this graph named", &names)?], entry.value))
                })
                .collect()
        } else {
            let text = self.string(node)?;
            let fits = |table: &TableId| {
                compile(
                    &self.schema,
                    &self.row_scope(*table),
                    (&text, &self.span(node)),
                    0..text.len(),
                    crate::expr::Wanted::Anything,
                )
                .is_ok()
            };
            let fitting: Vec<TableId> = tables.iter().copied().filter(fits).collect();
            let fitting = if fitting.is_empty() { tables.get(..1)?.to_vec() } else { fitting };
            fitting.into_iter().map(|table| (table, node)).collect()
        };
        wanted
            .into_iter()
            .map(|(table, node)| Some((table, self.predicate(node, &self.row_scope(table))?)))
            .collect()
    }

    /// An edge, with the tables that it leads into. With no `from`, its path starts with a table's name.
    fn edge(
        &mut self,
        node: NodeId,
        from: Option<(TableId, &Type)>,
        is_edge: &dyn Fn(&Self, LinkId) -> bool,
        wanted: &str,
    ) -> Option<(Edge, Vec<TableId>)> {
        let short = |node| syntax::Edge { path: Some(Setting::new(node)), optional: None };
        let syntax: syntax::Edge = self.short_or_long(node, "an edge", short)?;
        let Some(Setting(path_node, ..)) = syntax.path else {
            self.missing(node, "the edge", "path");
            return None;
        };
        let (text, span) = (self.string(path_node)?, self.span(path_node));
        let mut start = 0;
        let mut steps = text.split('.').map(|step| {
            start += step.len() + 1;
            (step, span.part(&text, start - step.len() - 1..start - 1))
        });
        let (table, mut types) = match from {
            Some((table, node_type)) => (table, vec![node_type.clone()]),
            None => {
                let (name, span) = steps.next()?;
                let table = TableId::from_index(self.lookup_at(
                    name,
                    span,
                    "table",
                    &owned(self.schema.table_names()),
                )?);
                (
                    Some(table).filter(|&table| !self.schema[table].broken)?,
                    vec![Type::Struct(self.schema[table].row)],
                )
            }
        };
        let (mut path, mut holders): (Vec<String>, Vec<StructId>) = (Vec::new(), Vec::new());
        for (step, span) in steps {
            holders = types.iter().flat_map(|ty| self.schema.structs_of(ty.leaf())).collect();
            self.lookup_at(
                step,
                span,
                "field",
                &owned(holders.iter().flat_map(|&id| self.schema[id].field_names())),
            )?;
            holders.retain(|&id| self.schema[id].field_named(step).is_some());
            let fields = holders
                .iter()
                .flat_map(|&id| &self.schema[id].fields)
                .filter(|field| field.name.text == step);
            types = Some(fields.map(|field| field.ty.clone()).collect())
                .filter(|types: &Vec<Type>| !types.contains(&Type::Invalid))?;
            path.push(step.to_owned());
        }
        let mut links: Vec<_> = types.iter().flat_map(|ty| ty.links()).collect();
        links.retain(|&link| is_edge(self, link));
        if links.is_empty() {
            self.refuse(path_node, format!("`{text}` does not lead to {wanted}"));
            return None;
        }
        let optional = syntax.optional.and_then(|setting| {
            holders.dedup();
            let this = Some(Ty::Struct(holders[0])).filter(|_| holders.len() == 1);
            self.predicate(setting.0, &self.scope(Origin { table: Some(table), in_template: false }, this))
        });
        let targets = links.iter().flat_map(|&link| self.schema[link].tables()).copied().collect();
        Some((Edge { table, path, optional }, targets))
    }
}

type GraphParts = (GraphNodes, Vec<Edge>, Vec<(TableId, Expression)>);
