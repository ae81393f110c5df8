// The first page and the list of tables, and which page an address names.
"use strict";

function bytes(size) {
  const step = Math.min(3, Math.floor(Math.log2(Math.max(size, 1)) / 10));
  return `${Number((size / 1024 ** step).toFixed(1))} ${["B", "KiB", "MiB", "GiB"][step]}`;
}

function percent(part, whole) {
  return `${whole > 0 ? Math.floor((100 * part) / whole) : 100}%`;
}

function targetRow({name, budget, packs}) {
  const size = packs.reduce((sum, pack) => sum + pack[1], 0);
  const list = grid(["pack", "size"], packs.map((pack) => [pack[0], bytes(pack[1])]));
  const used = budget == null ? html("span", {class: "dim"}, "none") :
                                bar(size, budget, `${percent(size, budget)} of ${bytes(budget)}`);
  return [
    name, bytes(size), used, html("details", {}, html("summary", {}, counted(packs.length, "pack")), list)
  ];
}

function localeRow([name, translated, total]) {
  return [
    name, bar(translated, total, `${percent(translated, total)}, ${translated} of ${total}`),
    total - translated
  ];
}

function overviewPage() {
  const section = (title, headings, rows) => rows.length > 0 && [html("h2", {}, title), grid(headings, rows)];
  const rows = project.tables.reduce((sum, table) => sum + table.count, 0);
  const tableRow =
      (table) => [link({table: table.name}, table.name), table.count.toLocaleString("en"), table.doc];
  return [
    html("h1", {}, project.name),
    html("p", {}, `${counted(rows, "row")} in ${counted(project.tables.length, "table")}`),
    section("Sizes", ["target", "size", "budget", "packs"], project.targets.map(targetRow)),
    section("Translations", ["language", "translated", "to translate"], project.locales.map(localeRow)),
    section("Tables", ["table", "rows", "about"], project.tables.map(tableRow)),
    section("Warnings", ["place", "message"], project.warnings),
  ];
}

function drawNavigation() {
  const graphName = (graph) =>
      `${graph.name} (${graph.tables.map((table) => project.tables[table].name).join(", ")})`;
  const graphs = project.graphs.map((graph, at) => link({graph: at}, graphName(graph)));
  const tables = project.tables.map((table) => link({table: table.name}, table.name));
  const box = html("input", {type: "search", placeholder: "Find a table", "aria-label": "Find a table"});
  box.oninput = () => {
    for (const entry of [...graphs, ...tables])
      entry.hidden = !entry.textContent.toLowerCase().includes(box.value.toLowerCase());
  };
  const parts = [
    link({}, html("strong", {}, project.name)), box, graphs.length > 0 && html("h2", {}, "Graphs"), graphs,
    html("h2", {}, "Tables"), tables
  ];
  fill(document.querySelector("nav"), {}, parts);
}

async function pageFor(state) {
  if (state.graph != null) return graphPage(state);
  if (state.table == null) return overviewPage();
  const position = project.tables.findIndex((table) => table.name === state.table);
  if (position < 0) throw new Error(`There is no table ${state.table}.`);
  const isOneRow = project.tables[position].count === 1 && state.row == null;
  return isOneRow || state.row != null ? rowPage(position, Number(state.row ?? 0)) :
                                         tablePage(position, state);
}

function showPage(content) {
  document.querySelector("main").replaceChildren(html("article", {}, content));
  window.scrollTo(0, 0);
}

function failure(error) {
  return html("p", {class: "failure"}, error.message);
}

async function route() {
  const hash = location.hash;
  const state = Object.fromEntries(new URLSearchParams(hash.slice(1)));
  const content = await pageFor(state).catch(failure);
  // A large table may arrive after the reader has moved on.
  if (hash !== location.hash) return;
  document.title = [state.table, project.name].filter(Boolean).join(" · ");
  showPage(content);
}

load("project")
    .then((loaded) => {
      project = loaded;
      drawNavigation();
      window.onhashchange = route;
      return route();
    })
    .catch((error) => showPage(failure(error)));
