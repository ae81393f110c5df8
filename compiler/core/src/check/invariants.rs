//! The graph invariants, on a plain graph. Nothing here recurses, so a chain may be of any length.

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::unionfind::UnionFind;
use petgraph::visit::EdgeRef;

/// An edge's weight says whether a player may be unable to take it.
pub(super) type Skeleton = DiGraph<(), bool>;

/// One shortest cycle for each knot of nodes that lead to one another, from the knot's first node.
pub(super) fn cycles(graph: &Skeleton) -> Vec<Vec<EdgeIndex>> {
    let (knots, knot_of) = knots(graph);
    let mut reached_by: Vec<Option<EdgeIndex>> = vec![None; graph.node_count()];
    let mut cycle_from = |first: NodeIndex| {
        let mut queue = std::collections::VecDeque::from([first]);
        while let Some(node) = queue.pop_front().filter(|_| reached_by[first.index()].is_none()) {
            for edge in
                graph.edges(node).filter(|edge| knot_of[edge.target().index()] == knot_of[first.index()])
            {
                if reached_by[edge.target().index()].is_none() {
                    reached_by[edge.target().index()] = Some(edge.id());
                    queue.push_back(edge.target());
                }
            }
        }
        let before = |edge: &EdgeIndex| {
            graph
                .edge_endpoints(*edge)
                .filter(|ends| ends.0 != first)
                .and_then(|ends| reached_by[ends.0.index()])
        };
        let mut cycle: Vec<EdgeIndex> = std::iter::successors(reached_by[first.index()], before).collect();
        cycle.reverse();
        cycle
    };
    let knotted = knots.iter().filter(|knot| knot.len() > 1 || graph.contains_edge(knot[0], knot[0]));
    knotted.map(|knot| cycle_from(knot[0])).collect()
}

/// Each node's first edge to a second neighbour, with its edge to the first.
pub(super) fn forks(graph: &Skeleton) -> Vec<(EdgeIndex, EdgeIndex)> {
    let fork = |node| {
        let first = graph.edges(node).min_by_key(EdgeRef::id)?;
        Some((
            graph.edges(node).filter(|edge| edge.target() != first.target()).map(|edge| edge.id()).min()?,
            first.id(),
        ))
    };
    graph.node_indices().filter_map(fork).collect()
}

/// The nodes that no start leads to, in groups that hang together. Each starts with a node that the rest
/// of its group does not lead to, since an edge to that one mends the most.
pub(super) fn stranded(graph: &Skeleton, starts: &[NodeIndex]) -> Vec<Vec<NodeIndex>> {
    let is_reached = spread(graph, starts, Outgoing, true);
    if is_reached.iter().all(|&is_reached| is_reached) {
        return Vec::new();
    }
    let (knot_of, mut groups) = (knots(graph).1, UnionFind::new(graph.node_count()));
    let mut is_entered = vec![false; graph.node_count()];
    for edge in graph
        .edge_references()
        .filter(|edge| !is_reached[edge.source().index()] && !is_reached[edge.target().index()])
    {
        groups.union(edge.source().index(), edge.target().index());
        is_entered[knot_of[edge.target().index()]] |=
            knot_of[edge.source().index()] != knot_of[edge.target().index()];
    }
    let mut nodes: Vec<NodeIndex> = graph.node_indices().filter(|node| !is_reached[node.index()]).collect();
    nodes.sort_by_cached_key(|node| (groups.find_mut(node.index()), is_entered[knot_of[node.index()]]));
    nodes.chunk_by(|a, b| groups.equiv(a.index(), b.index())).map(<[NodeIndex]>::to_vec).collect()
}

/// Where a player gets stuck: each knot that has no sure way on and holds no goal. Every node that cannot
/// reach a goal leads into one of them. With `needs_a_step`, a goal must be come back to.
pub(super) fn traps(graph: &Skeleton, goals: &[NodeIndex], needs_a_step: bool) -> Vec<Vec<NodeIndex>> {
    let before_goals = || {
        goals
            .iter()
            .flat_map(|&goal| graph.edges_directed(goal, Incoming))
            .filter(|edge| !edge.weight())
            .map(|edge| edge.source())
            .collect()
    };
    let is_safe = spread(graph, &if needs_a_step { before_goals() } else { goals.to_vec() }, Incoming, false);
    if is_safe.iter().all(|&is_safe| is_safe) {
        return Vec::new();
    }
    let sure = graph.filter_map(|_, ()| Some(()), |_, &is_optional| (!is_optional).then_some(false));
    let (mut knots, knot_of) = knots(&sure);
    let has_way_on =
        |node: &NodeIndex| sure.neighbors(*node).any(|next| knot_of[next.index()] != knot_of[node.index()]);
    knots.retain(|knot| !is_safe[knot[0].index()] && !knot.iter().any(has_way_on));
    knots
}

/// The strongly connected components, each in order, and the number of each node's.
fn knots(graph: &Skeleton) -> (Vec<Vec<NodeIndex>>, Vec<usize>) {
    let (mut knots, mut knot_of) = (kosaraju_scc(graph), vec![0; graph.node_count()]);
    for (number, knot) in knots.iter_mut().enumerate() {
        knot.sort_unstable();
        knot.iter().for_each(|node| knot_of[node.index()] = number);
    }
    (knots, knot_of)
}

fn spread(
    graph: &Skeleton,
    from: &[NodeIndex],
    direction: petgraph::Direction,
    takes_optional: bool,
) -> Vec<bool> {
    let (mut is_reached, mut pending) = (vec![false; graph.node_count()], from.to_vec());
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut is_reached[node.index()], true) {
            let edges = graph.edges_directed(node, direction).filter(|edge| takes_optional || !edge.weight());
            pending
                .extend(edges.map(|edge| if direction == Outgoing { edge.target() } else { edge.source() }));
        }
    }
    is_reached
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Which nodes lead to which, in one step or more.
    fn closure(size: usize, edges: &[(usize, usize, bool)], takes_optional: bool) -> Vec<Vec<bool>> {
        let mut leads = vec![vec![false; size]; size];
        edges.iter().filter(|edge| takes_optional || !edge.2).for_each(|edge| leads[edge.0][edge.1] = true);
        for (via, from, to) in (0..size.pow(3)).map(|n| (n / size / size, n / size % size, n % size)) {
            leads[from][to] |= leads[from][via] && leads[via][to];
        }
        leads
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: proptest::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_a_brute_force_reading(size in 1..8_usize, raw in prop::collection::vec((0..8_usize, 0..8_usize, prop::bool::weighted(0.2)), 0..14), marked in 0..256_usize) {
            let edges: Vec<_> = raw.into_iter().map(|(from, to, is_optional)| (from % size, to % size, is_optional)).collect();
            let mut graph = Skeleton::new();
            (0..size).for_each(|_| _ = graph.add_node(()));
            graph.extend_with_edges(edges.iter().map(|&(from, to, is_optional)| (from as u32, to as u32, is_optional)));
            let (any, sure) = (closure(size, &edges, true), closure(size, &edges, false));
            let goals: Vec<NodeIndex> = (0..size).filter(|node| marked >> node & 1 != 0).map(NodeIndex::new).collect();
            let listed = |groups: &[Vec<NodeIndex>], node: usize| groups.iter().flatten().any(|listed| listed.index() == node);

            let found = cycles(&graph);
            for cycle in &found {
                let ends: Vec<_> = cycle.iter().map(|&edge| graph.edge_endpoints(edge).unwrap()).collect();
                prop_assert!((0..ends.len()).all(|at| ends[at].1 == ends[(at + 1) % ends.len()].0));
            }
            let (groups, fork_sources) = (stranded(&graph, &goals), forks(&graph).iter().map(|fork| edges[fork.0.index()].0).collect::<Vec<_>>());
            for node in 0..size {
                let shares_a_knot = |cycle: &&Vec<EdgeIndex>| any[node][edges[cycle[0].index()].0] && any[edges[cycle[0].index()].0][node];
                prop_assert_eq!(found.iter().filter(shares_a_knot).count(), usize::from(any[node][node]));
                prop_assert_eq!(fork_sources.contains(&node), edges.iter().any(|a| edges.iter().any(|b| (a.0, b.0) == (node, node) && a.1 != b.1)));
                prop_assert_eq!(listed(&groups, node), !goals.iter().any(|goal| goal.index() == node || any[goal.index()][node]));
                for needs_a_step in [false, true] {
                    let traps = traps(&graph, &goals, needs_a_step);
                    let is_safe = goals.iter().any(|goal| sure[node][goal.index()] || !needs_a_step && goal.index() == node);
                    prop_assert!(!(is_safe && listed(&traps, node)));
                    prop_assert!(is_safe || (0..size).any(|other| listed(&traps, other) && (other == node || sure[node][other])));
                }
            }
        }
    }
}
