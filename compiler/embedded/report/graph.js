// Draws the pictures that the command has laid out.
"use strict";

const LINE_HEIGHT = 16;
const MEANINGS = {
  start: "start",
  gated: "not always open",
  dead: "no play gets here",
  played: "the play that goes wrong",
  stuck: "where it goes wrong",
  elsewhere: "drawn in full elsewhere",
};

/** @type {(text?: string) => boolean} */
function isMatch(text) {
  return Boolean(state.q) && (text ?? "").toLowerCase().includes(state.q.toLowerCase());
}

/** @type {(shape: Shape) => Content} */
function drawBox({at: [x, y], size: [width, height], lines}) {
  return lines.length > 0 && [
    svg("rect", {x, y, width, height, rx: 5}),
    lines.map(
        ([kind, text], line) => svg("text", {x: x + 8, y: y + LINE_HEIGHT * (line + 1), class: kind}, text)),
  ];
}

/** @type {(picture: Picture, isFound: (shape: Shape) => boolean) => Content} */
function drawPicture({size: [width, height], nodes, edges}, isFound) {
  /** @type {(kind: string, shape: Shape) => string} */
  const classes = (kind, shape) => [kind, shape.class, isFound(shape) && "match"].filter(Boolean).join(" ");
  const edge = (/** @type {Shape} */ it) =>
      svg("g", {class: classes("edge", it)}, svg("path", {d: it.path}), drawBox(it));
  const node = (/** @type {Shape} */ it) =>
      svg(it.link ? "a" : "g", {class: classes("node", it), href: it.link && address(rowState(it.link))},
          drawBox(it));
  return svg("svg", {class: "graph", width, height}, edges.map(edge), nodes.map(node));
}

/** @type {(pictures: Picture[], isFound: (shape: Shape) => boolean) => Content} */
function drawPictures(pictures, isFound) {
  const shapes = pictures.flatMap((picture) => [...picture.nodes, ...picture.edges]);
  const used = new Set(shapes.flatMap((shape) => shape.class.split(" ")));
  const legend = Object.entries(MEANINGS).filter(([mark]) => used.has(mark));
  return [
    html("p", {class: "legend"}, legend.map(([mark,
                                              meaning]) => html("span", {class: `key ${mark}`}, meaning))),
    html("div", {class: "pictures"}, pictures.map((picture) => pane(drawPicture(picture, isFound)))),
  ];
}

/**
 * The graphs inside a row. Their search looks at all the words.
 * @type {(drawings: Drawing[]) => Promise<Content>}
 */
async function drawGraphs(drawings) {
  const isFound = (/** @type {Shape} */ shape) =>
      isMatch(shape.lines.map((line) => line[1].trim()).join(" "));
  const draw = async () => drawings.map(
      ({name, pictures, isUnproved}) =>
          [html("h2", {}, name),
           isUnproved &&
               html(
                   "p", {class: "note warning"},
                   "The stories have errors, so nothing is proved, and parts may be missing."),
           drawPictures(pictures, isFound),
  ]);
  return drawings.length > 0 && searched("Find in the drawing", draw);
}

/** Scrolls the first match into view, or failing that each picture to its start. */
function revealMatch() {
  for (const start of document.querySelectorAll(".node.start")) {
    const [outer, own] = [start.closest(".scroll"), start.getBoundingClientRect()];
    outer.scrollLeft += own.left + own.width / 2 - outer.getBoundingClientRect().left - outer.clientWidth / 2;
  }
  document.querySelector(".match:not(.elsewhere)")?.scrollIntoView({block: "nearest", inline: "center"});
}

/** @type {() => Promise<Content>} */
async function graphPage() {
  const graph = project.graphs.findIndex((graph) => graph.name === state.graph);
  if (graph < 0) throw new Error(`There is no graph ${state.graph}.`);
  /** @type {string[][]} */
  const names = await load(`graph-${graph}`);
  const draw = async () => {
    // A whole name finds that node alone.
    const isWhole = names.some((page) => page.includes(state.q));
    const isWanted = (/** @type {string} */ name) => isWhole ? name === state.q : isMatch(name);
    const pages = range(0, names.length).filter((page) => !state.q || names[page].some(isWanted));
    const count = names.flat().filter((name) => !state.q || isWanted(name)).length;
    const {page, controls} = pager(pages.length, counted(count, "node") + (state.q ? " found" : ""));
    /** @type {Picture[]} */
    const pictures = pages.length > 0 ? await load(`graph-${graph}-${pages[page]}`) : [];
    const isFound = (/** @type {Shape} */ shape) => shape.link != null && isWanted(shape.title);
    return [controls, drawPictures(pictures.filter((it) => !state.q || it.nodes.some(isFound)), isFound)];
  };
  return [
    html("h1", {}, state.graph),
    project.errors > 0 &&
        html("p", {class: "note warning"}, "The project has errors, so parts may be missing."),
    state.view && html("p", {}, dim("This graph is drawn from the sources.")),
    await searched("Find a node", draw)
  ];
}

/** @type {(table: number, q?: string) => Content} */
function graphLinks(table, q = undefined) {
  const graphs = project.graphs.filter((graph) => graph.tables.includes(table));
  return graphs.map(({name}) => link({graph: name, q}, `Graph: ${name}`));
}
