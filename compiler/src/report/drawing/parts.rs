//! Cuts a graph into parts that are quick to lay out, and small enough to read.

use std::collections::{BTreeMap, BTreeSet};

use datac_schema::diagnostic::count_of;

use super::{Shape, Sketch};

/// A part takes no more nodes once it has this many, or this many edges.
const MOST_NODES: usize = 150;
const MOST_EDGES: usize = 250;
/// In rows of boxes: for all of a part's edges together, and for one.
const MOST_CROSSED: usize = 600;
const LONGEST_EDGE: usize = 5;

pub(super) struct Splitter<'s> {
    sketch: &'s Sketch,
    /// By node: its edges out, and the nodes that lead to it.
    leaving: Vec<Vec<usize>>,
    arriving: Vec<Vec<usize>>,
}

impl<'s> Splitter<'s> {
    pub(super) fn new(sketch: &'s Sketch) -> Self {
        let (mut leaving, mut arriving) =
            (vec![Vec::new(); sketch.nodes.len()], vec![Vec::new(); sketch.nodes.len()]);
        for (position, &(from, to, _)) in sketch.edges.iter().enumerate() {
            leaving[from].push(position);
            arriving[to].push(from);
        }
        Self { sketch, leaving, arriving }
    }

    /// The groups of nodes that edges join, the largest first. In each, neighbours are near one another.
    pub(super) fn islands(&self) -> Vec<Vec<usize>> {
        let (mut is_seen, mut islands) = (vec![false; self.sketch.nodes.len()], Vec::new());
        for first in 0..is_seen.len() {
            let (mut island, mut waiting) = (Vec::new(), vec![first]);
            while let Some(node) = waiting.pop() {
                if !std::mem::replace(&mut is_seen[node], true) {
                    island.push(node);
                    let next = self.leaving[node].iter().rev().map(|&edge| self.sketch.edges[edge].1);
                    waiting.extend(self.arriving[node].iter().copied().chain(next));
                }
            }
            islands.extend((!island.is_empty()).then_some(island));
        }
        islands.sort_by_key(|island| std::cmp::Reverse(island.len()));
        islands
    }

    pub(super) fn cut(&self, nodes: &[usize]) -> Vec<Vec<usize>> {
        let (mut parts, mut edges) = (Vec::<Vec<usize>>::new(), 0);
        for &node in nodes {
            edges += self.leaving[node].len();
            match parts.last_mut() {
                Some(part) if part.len() < MOST_NODES && edges <= MOST_EDGES => part.push(node),
                _ => {
                    edges = self.leaving[node].len();
                    parts.push(vec![node]);
                }
            }
        }
        parts
    }

    /// An edge to another part ends at a stand-in for its node.
    pub(super) fn part(&self, nodes: &[usize]) -> Sketch {
        let (whole, own) = (self.sketch, BTreeSet::from_iter(nodes));
        let mut part = Sketch { is_across: whole.is_across, ..Sketch::default() };
        let mut positions = BTreeMap::new();
        for &&node in &own {
            let mut shape = whole.nodes[node].clone();
            let unseen = self.arriving[node].iter().filter(|from| !own.contains(from)).count();
            if unseen > 0 {
                shape = shape.with("fact", format!("{} from other pictures", count_of(unseen, "arrow")));
            }
            if let Some(more) = self.leaving[node].len().checked_sub(MOST_EDGES).filter(|&more| more > 0) {
                shape = shape.with("fact", format!("{} not drawn", count_of(more, "more arrow")));
            }
            positions.insert(node, part.add(shape));
        }
        for &edge in own.iter().flat_map(|&&node| self.leaving[node].iter().take(MOST_EDGES)) {
            let (from, to, label) = &whole.edges[edge];
            let to = *positions.entry(*to).or_insert_with(|| part.add(stand_in(&whole.nodes[*to])));
            part.edges.push((positions[from], to, label.clone()));
        }
        shorten_edges(&mut part);
        part
    }
}

fn stand_in(Shape { lines, link, .. }: &Shape) -> Shape {
    Shape { lines: lines.iter().take(1).cloned().collect(), link: link.clone(), classes: vec!["elsewhere"] }
}

/// A layout takes time for each row that each edge crosses. Where that adds up, the long edges end at stand-ins.
fn shorten_edges(part: &mut Sketch) {
    /// The longest way on from a node, leaving aside the edges that close a loop.
    fn height(part: &Sketch, node: usize, heights: &mut [Option<usize>]) -> usize {
        if heights[node].is_none() {
            heights[node] = Some(0);
            let next = part.edges.iter().filter(|edge| edge.0 == node);
            heights[node] = next.map(|edge| height(part, edge.1, heights) + 1).max().or(Some(0));
        }
        heights[node].unwrap_or(0)
    }
    let mut known = vec![None; part.nodes.len()];
    let heights = Vec::from_iter((0..part.nodes.len()).map(|node| height(part, node, &mut known)));
    let spans = Vec::from_iter(part.edges.iter().map(|edge| heights[edge.0].abs_diff(heights[edge.1])));
    if spans.iter().sum::<usize>() > MOST_CROSSED {
        for edge in (0..spans.len()).filter(|&edge| spans[edge] > LONGEST_EDGE) {
            part.edges[edge].1 = part.add(stand_in(&part.nodes[part.edges[edge].1]));
        }
    }
}
