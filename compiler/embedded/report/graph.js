// Lays a graph out in columns, from left to right, and draws it.
"use strict";

const BOX = {
  width: 190,
  height: 46,
  across: 70,
  down: 16
};
const MOST_NODES = 1500;

// The groups of nodes that edges join, the largest first.
function islands(graph) {
  const neighbours = graph.nodes.map(() => []);
  for (const [from, to] of graph.edges) {
    neighbours[from].push(to);
    neighbours[to].push(from);
  }
  const seen = new Set();
  const grow = (_, first) => {
    const island = new Set(seen.has(first) ? [] : [first]);
    for (const node of island) {
      seen.add(node);
      for (const next of neighbours[node]) island.add(next);
    }
    return [...island];
  };
  return graph.nodes.map(grow).filter((island) => island.length > 0).sort((a, b) => b.length - a.length);
}

// Each node goes one column past all that lead to it, leaving aside the edges that close a loop.
function columnsOf(nodes, edges, start) {
  const [next, earlier] =
      [new Map(nodes.map((node) => [node, []])), new Map(nodes.map((node) => [node, []]))];
  for (const [from, to] of edges) {
    next.get(from).push(to);
    earlier.get(to).push(from);
  }
  const [order, seen, depth, columns] = [[], new Set(), new Map(), []];
  const visit = (node) => {
    if (seen.has(node) || !next.has(node)) return;
    seen.add(node);
    [...next.get(node)].reverse().forEach(visit);
    order.unshift(node);
  };
  [start, ...nodes.filter((node) => earlier.get(node).length === 0), ...nodes].forEach(visit);
  for (const node of order) {
    depth.set(node, earlier.get(node).reduce((most, from) => Math.max(most, (depth.get(from) ?? -1) + 1), 0));
    (columns[depth.get(node)] ??= []).push(node);
  }
  return {columns, earlier};
}

// A node sits level with those that lead to it, as far as there is room.
function placesOf(nodes, edges, start, across) {
  const {columns, earlier} = columnsOf(nodes, edges, start);
  const places = new Map();
  columns.forEach((column, depth) => {
    const wanted = (node) => {
      const ys = earlier.get(node).filter((from) => places.has(from)).map((from) => places.get(from).y);
      return ys.reduce((sum, y) => sum + y, 0) / Math.max(ys.length, 1);
    };
    let free = 4;
    for (const [node, y] of column.map((node) => [node, wanted(node)]).sort((a, b) => a[1] - b[1])) {
      places.set(node, {x: 30 + depth * (BOX.width + across), y: Math.max(y, free)});
      free = places.get(node).y + BOX.height + BOX.down;
    }
  });
  return places;
}

// An edge to the next column runs straight to it. Any other goes around, through the gap below a box.
function drawEdge(from, to, label, across) {
  const [x1, y1, x2, y2] = [from.x + BOX.width, from.y + BOX.height / 2, to.x - 7, to.y + BOX.height / 2];
  const isBack = to.x <= from.x;
  const lane = Math.max(from.y, to.y) + BOX.height + (isBack ? 11 : 5);
  const route = isBack || to.x - x1 > across ?
      `C${x1 + 20} ${y1} ${x1 + 20} ${lane} ${x1 + (isBack ? 0 : 40)} ${lane}H${x2 - (isBack ? 0 : 40)}C${
          x2 - 20} ${lane} ${x2 - 20} ${y2} ${x2} ${y2}` :
      `C${x1 + 30} ${y1} ${x1 + 10} ${y2} ${x1 + 50} ${y2}H${x2}`;
  const isNext = !isBack && to.x - x1 <= across;
  const place = isNext ? {x: x2 - 2, y: y2 - 6, "text-anchor": "end"} :
                         {x: x1 + (isBack ? -BOX.width : 44), y: lane + 4};
  return svg(
      "g", {class: isBack ? "edge back" : "edge"}, svg("title", {}, label),
      svg("path", {d: `M${x1} ${y1}${route}`}),
      svg("polygon", {points: `${x2},${y2 - 4} ${x2 + 7},${y2} ${x2},${y2 + 4}`}),
      svg("text", place, shortened(label, 19)));
}

function drawNode(node, {x, y}, isStart) {
  return svg(
      node.row ? "a" : "g",
      {class: isStart ? "node start" : "node", href: node.row && address(rowState(node.row[0], node.row[1]))},
      svg("title", {}, `${node.label}\n${node.detail}`),
      svg("rect", {x, y, width: BOX.width, height: BOX.height, rx: 6}),
      svg("text", {x: x + 9, y: y + 19, class: "label"}, shortened(node.label, 22)),
      svg("text", {x: x + 9, y: y + 36}, shortened(node.detail, 29)));
}

// Edges between the same two nodes would hide each other's labels.
function merged(edges) {
  const byEnds = new Map();
  for (const [from, to, label] of edges) {
    const ends = `${from} ${to}`;
    byEnds.set(ends, [from, to, [byEnds.get(ends)?.[2], label].filter(Boolean).join(" / ")]);
  }
  return [...byEnds.values()];
}

function drawing(graph, island) {
  const nodes = new Set(island.slice(0, MOST_NODES));
  const edges = merged(graph.edges.filter(([from, to]) => nodes.has(from) && nodes.has(to)));
  const across = edges.some((edge) => edge[2]) ? 170 : BOX.across;
  const places = placesOf([...nodes], edges, graph.start, across);
  const [width, height] =
      ["x", "y"].map((axis) => extent([...places.values()].map((place) => place[axis]))[1]);
  const picture =
      svg("svg", {class: "graph", width: width + BOX.width + 30, height: height + BOX.height + 22},
          edges.map(([from, to, label]) => drawEdge(places.get(from), places.get(to), label, across)),
          [...places].map(([node, place]) => drawNode(graph.nodes[node], place, node === graph.start)));
  const cut = island.length > MOST_NODES &&
      html("p", {}, `Only ${MOST_NODES} of ${counted(island.length, "node")} are drawn.`);
  return html("div", {class: "scroll"}, cut, picture);
}

async function graphPage(state) {
  if (!project.graphs[state.graph]) throw new Error("There is no such graph.");
  const graph = await load(`graph-${Number(state.graph)}`);
  const [all, body] = [islands(graph), html("div", {})];
  const redraw = () => {
    const wanted = (state.q ?? "").toLowerCase();
    const isWanted = (node) => graph.nodes[node].label.toLowerCase().includes(wanted);
    // What is searched for goes first, so that it is drawn however large its group is.
    const found = all.filter((island) => island.some(isWanted))
                      .map((island) => [...new Set([...island.filter(isWanted), ...island])]);
    const {shown, controls} = paged(state, found, 40, "group");
    body.replaceChildren(controls, ...shown.map((island) => drawing(graph, island)));
  };
  redraw();
  return [html("h1", {}, graph.name), searchBox(state, "Find a node", redraw), body];
}
