//! Places a sketch's boxes and labels with dagre, and routes its edges clear of them.
//!
//! Text is drawn in a fixed-width font, so that its size is known here. The layout always runs down, and one
//! that is to run across is turned over its diagonal.

use std::collections::BTreeMap;
use std::fmt::Write;

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};
use serde_json::{Value as Json, json};
use textwrap::core::display_width;

use super::{Shape, Sketch};

/// In characters, and then in pixels as the style sheet has them.
const WIDEST_LINE: usize = 30;
const CHARACTER: f64 = 7.3;
const LINE: f64 = 16.0;
const PADDING: f64 = 8.0;
const MARGIN: f64 = 6.0;
const TIP: f64 = 7.0;

/// Where an edge crosses a row of boxes or labels: how far across, and that row's middle.
type Point = (f64, f64);

struct Laid<'s> {
    shape: &'s Shape,
    lines: Vec<(&'static str, String)>,
    size: (f64, f64),
    middle: Point,
}

struct Route<'s> {
    ends: [usize; 2],
    label: Laid<'s>,
    points: Vec<Point>,
}

pub(super) fn picture(sketch: &Sketch) -> Json {
    let laid = |shape| Laid::new(shape, sketch.is_across);
    let mut nodes = Vec::from_iter(sketch.nodes.iter().map(laid));
    let mut routes = Vec::from_iter(sketch.edges.iter().map(|(from, to, label)| Route {
        ends: [*from, *to],
        label: laid(label),
        points: Vec::new(),
    }));
    place(&mut nodes, &mut routes);
    // Dagre's margin leaves out the edges that go round the outside.
    let least = routes.iter().flat_map(|route| &route.points).fold(MARGIN, |least, point| point.0.min(least));
    let middles =
        routes.iter_mut().flat_map(|route| route.points.iter_mut().chain([&mut route.label.middle]));
    middles.chain(nodes.iter_mut().map(|node| &mut node.middle)).for_each(|point| point.0 += MARGIN - least);
    let boxes = || nodes.iter().chain(routes.iter().map(|route| &route.label));
    let mut depths = BTreeMap::new();
    for laid in boxes() {
        let depth = depths.entry(laid.middle.1 as i64).or_insert(0.0);
        *depth = laid.size.1.max(*depth);
    }
    let corners = boxes().map(|laid| (laid.middle.0 + laid.size.0 / 2.0, laid.middle.1 + laid.size.1 / 2.0));
    let corners = corners.chain(routes.iter().flat_map(|route| route.points.iter().copied()));
    let size = corners.fold((0.0, 0.0), |most: Point, next| (most.0.max(next.0), most.1.max(next.1)));
    let pen = Pen { is_across: sketch.is_across, depths, ports: ports(&nodes, &routes) };
    let edges = routes.iter().enumerate().map(|(position, route)| {
        let mut edge = pen.shape(&route.label);
        edge["path"] = pen.path(position, route, &nodes).into();
        edge
    });
    json!({
        "size": pen.turned((size.0 + MARGIN, size.1 + MARGIN)),
        "nodes": Json::from_iter(nodes.iter().map(|node| pen.shape(node))),
        "edges": Json::from_iter(edges),
    })
}

impl<'s> Laid<'s> {
    fn new(shape: &'s Shape, is_across: bool) -> Self {
        let wrapped = |(class, text): &(&'static str, String)| {
            let options = textwrap::Options::new(WIDEST_LINE).subsequent_indent(if *class == "fact" {
                "  "
            } else {
                ""
            });
            let text = text.replace(['\t', '\r'], " ");
            Vec::from_iter(textwrap::wrap(&text, options).into_iter().map(|line| (*class, line.into_owned())))
        };
        let lines = Vec::from_iter(shape.lines.iter().flat_map(wrapped));
        let widest = lines.iter().map(|line| display_width(&line.1)).max();
        // Even sizes keep a row's middle on a whole pixel.
        let size = widest.map_or((0.0, 0.0), |widest| {
            ((widest as f64 * CHARACTER / 2.0 + PADDING).ceil() * 2.0, lines.len() as f64 * LINE + PADDING)
        });
        Self { shape, lines, size: if is_across { (size.1, size.0) } else { size }, middle: Point::default() }
    }
}

fn place(nodes: &mut [Laid<'_>], routes: &mut [Route<'_>]) {
    let mut graph = Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: false });
    let sized =
        |laid: &Laid<'_>| Some(NodeLabel { width: laid.size.0, height: laid.size.1, ..NodeLabel::default() });
    // Loops are broken where a search from the first node meets them.
    let mut order = Vec::from_iter(0..nodes.len());
    order.sort_by_key(|&node| !nodes[node].shape.classes.contains(&"start"));
    order.into_iter().for_each(|node| _ = graph.set_node(node.to_string(), sized(&nodes[node])));
    // An edge from a node to itself goes out to its label, as to a node, and back.
    let legs = |position: usize, route: &Route<'_>| match route.ends.map(|end| end.to_string()) {
        [from, to] if from == to => Vec::from_iter(
            ["out", "back"].map(|leg| (from.clone(), format!("loop {position}"), leg.to_owned())),
        ),
        [from, to] => vec![(from, to, position.to_string())],
    };
    for (position, route) in routes.iter().enumerate() {
        let is_loop = route.ends[0] == route.ends[1];
        for (from, to, name) in legs(position, route) {
            let (width, height) = if is_loop { (0.0, 0.0) } else { route.label.size };
            if is_loop {
                graph.set_node(to.clone(), sized(&route.label));
            }
            let label = EdgeLabel { width, height, labelpos: LabelPos::Center, ..EdgeLabel::default() };
            graph.set_edge(from, to, Some(label), Some(&name));
        }
    }
    let options = LayoutOptions {
        nodesep: 16.0,
        edgesep: 14.0,
        ranksep: 68.0,
        // Options stay in the order that they are written in, unless that makes edges cross.
        tie_keep_first: true,
        marginx: MARGIN,
        marginy: MARGIN,
        ..LayoutOptions::default()
    };
    dagre::layout(&mut graph, Some(options));
    let middle = |name: &str| graph.node(name).and_then(|node| node.x.zip(node.y)).unwrap_or_default();
    nodes.iter_mut().enumerate().for_each(|(position, node)| node.middle = middle(&position.to_string()));
    for (position, route) in routes.iter_mut().enumerate() {
        for (from, to, name) in legs(position, route) {
            let Some(edge) = graph.edge(&from, &to, Some(&name)) else { continue };
            // Its first and last points are on the boxes' sides, where a straight line would meet them.
            let inner = edge.points.iter().skip(1).rev().skip(1).map(|point| (point.x, point.y));
            let inner = Vec::from_iter(inner);
            route.label.middle = edge.x.zip(edge.y).or(inner.first().copied()).unwrap_or_default();
            if name == "back" {
                route.label.middle = middle(&to);
                route.points.extend([route.label.middle].into_iter().chain(inner));
            } else {
                route.points.extend(inner.into_iter().rev());
            }
        }
    }
}

/// Where each end of each edge meets its box. Those on one side are spread in the order that they leave in.
fn ports(nodes: &[Laid<'_>], routes: &[Route<'_>]) -> Vec<[f64; 2]> {
    let mut sides = BTreeMap::<_, Vec<_>>::new();
    for (position, route) in routes.iter().enumerate() {
        for (end, next) in [route.points.first(), route.points.last()].into_iter().flatten().enumerate() {
            let node = route.ends[end];
            sides.entry((node, next.1 > nodes[node].middle.1)).or_default().push((next.0, position, end));
        }
    }
    let mut ports = vec![[0.0; 2]; routes.len()];
    for ((node, _), mut side) in sides {
        side.sort_by(|one, other| one.0.total_cmp(&other.0));
        let (Laid { middle, size, .. }, count) = (&nodes[node], side.len() as f64);
        for (place, (_, position, end)) in side.into_iter().enumerate() {
            ports[position][end] = middle.0 + size.0 * ((place as f64 + 1.0) / (count + 1.0) - 0.5);
        }
    }
    ports
}

struct Pen {
    is_across: bool,
    /// The depth of each row, by its middle.
    depths: BTreeMap<i64, f64>,
    ports: Vec<[f64; 2]>,
}

impl Pen {
    fn turned(&self, (x, y): Point) -> [i64; 2] {
        (if self.is_across { [y, x] } else { [x, y] }).map(|length| length.round() as i64)
    }

    fn shape(&self, Laid { shape, lines, size, middle }: &Laid<'_>) -> Json {
        let corner = self.turned((middle.0 - size.0 / 2.0, middle.1 - size.1 / 2.0));
        let title = shape.lines.first().map(|line| &line.1);
        let classes = shape.classes.join(" ");
        json!({"at": corner, "size": self.turned(*size), "title": title, "lines": lines, "class": classes, "link": shape.link})
    }

    /// An SVG path. It goes straight through each row, and bends only between rows, where there is no box.
    fn path(&self, position: usize, route: &Route<'_>, nodes: &[Laid<'_>]) -> String {
        let ([from, to], ports) = (route.ends.map(|end| &nodes[end]), self.ports[position]);
        let mut points = vec![(ports[0], from.middle.1)];
        points.extend(route.points.iter().chain(&[(ports[1], to.middle.1)]));
        let half = |point: Point| self.depths.get(&(point.1 as i64)).map_or(0.0, |depth| depth / 2.0);
        let mut path = String::new();
        let mut draw = |command: char, points: &[Point]| {
            path.push(command);
            points.iter().map(|&point| self.turned(point)).for_each(|[x, y]| _ = write!(path, "{x} {y} "));
        };
        let (first, last) = (points[0], points[points.len() - 1]);
        draw('M', &[(first.0, first.1 + (points[1].1 - first.1).signum() * from.size.1 / 2.0)]);
        let mut sign = 1.0;
        for (&one, &next) in points.iter().zip(&points[1..]) {
            sign = (next.1 - one.1).signum();
            let tip = if next == last { TIP } else { 0.0 };
            let (leaves, arrives) = (one.1 + sign * half(one), next.1 - sign * (half(next) + tip));
            let between = (leaves + arrives) / 2.0;
            draw('L', &[(one.0, leaves)]);
            draw('C', &[(one.0, between), (next.0, between), (next.0, arrives)]);
        }
        let point = (last.0, last.1 - sign * to.size.1 / 2.0);
        draw('L', &[point]);
        draw(
            'M',
            &[
                (point.0 - TIP / 2.0, point.1 - sign * TIP),
                point,
                (point.0 + TIP / 2.0, point.1 - sign * TIP),
            ],
        );
        path
    }
}
