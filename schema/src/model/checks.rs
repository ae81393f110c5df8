//! Rules, graphs and waivers.

use super::expressions::{Expression, Needs};
use super::{Settings, TableId};
use crate::diagnostic::{Severity, Span};
use crate::node::NodeId;

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: String,
    pub span: Span,
    /// Each binds the next variable after `self`, and may use those before it.
    pub loops: Vec<(String, Expression)>,
    pub check: Expression,
    pub message: Vec<MessagePart>,
    pub help: Option<String>,
    pub severity: Severity,
    /// It runs on what each target ships, and not on all the sources.
    pub per_target: bool,
    /// What its expressions need, all together.
    pub needs: Needs,
    pub settings: Settings,
}

#[derive(Clone, Debug)]
pub enum MessagePart {
    Text(String),
    Value(Box<Expression>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invariant {
    Acyclic,
    Forest,
    Reachable,
    Closed,
    Terminates,
}

#[derive(Clone, Debug)]
pub struct Graph {
    pub name: String,
    pub span: Span,
    pub nodes: GraphNodes,
    pub edges: Vec<Edge>,
    /// Picks the ends: of a table's rows, or of the elements of its list.
    pub ends: Vec<(TableId, Expression)>,
    pub require: Vec<Invariant>,
    pub settings: Settings,
    pub severity: Severity,
}

#[derive(Clone, Debug)]
pub enum GraphNodes {
    Rows {
        tables: Vec<TableId>,
        starts: Vec<(TableId, Expression)>,
    },
    /// The elements of a keyed list in each row. Both numbers are positions of the row's fields; with no
    /// `start`, the first element is the start.
    Elements {
        list: usize,
        start: Option<usize>,
    },
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub table: TableId,
    /// Field names, from a node to the references.
    pub path: Vec<String>,
    /// Over the record that holds the reference: whether a player may be unable to take the edge.
    pub optional: Option<Expression>,
}

impl Graph {
    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        let starts = if let GraphNodes::Rows { starts, .. } = &self.nodes { starts.as_slice() } else { &[] };
        let picks = starts.iter().chain(&self.ends).map(|(_, pick)| pick);
        picks.chain(self.edges.iter().filter_map(|edge| edge.optional.as_ref()))
    }
}

#[derive(Clone, Debug)]
pub struct Waiver {
    pub rule: String,
    pub table: Option<String>,
    pub row: Option<String>,
    /// The row as it is written.
    pub row_node: Option<NodeId>,
    pub span: Span,
}
