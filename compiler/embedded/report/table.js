// The pages of a table and of one row.
"use strict";

const PAGE_ROWS = 100;
const collator = new Intl.Collator("en", {numeric: true});

// Row numbers in the order of one field, with nulls last.
function sortedRows(info, data, state) {
  const column = info.fields.findIndex((field) => field.name === state.sort);
  const numbers = data.rows.map((_, row) => row);
  if (column < 0) return numbers;
  const isNumber = info.fields[column].isNumber;
  const keyOf = (value) => (value == null ? null : isNumber ? Number(value) : textOf(value, data.labels));
  const keys = data.rows.map((row) => keyOf(row[column]));
  const compare = isNumber ? (a, b) => a - b : collator.compare;
  const sign = state.down ? -1 : 1;
  return numbers.sort(
      (a, b) => keys[a] == null || keys[b] == null ? Number(keys[a] == null) - Number(keys[b] == null) :
                                                     sign * compare(keys[a], keys[b]));
}

// A table with a key of two fields is a grid for each of its numbers.
function keyHeatMaps(info, data) {
  const draw = (field, column) => {
    if (!field.isNumber || info.key.includes(column)) return null;
    const heat = entriesAsHeatMap(
        data.rows.map((row) => [row[info.key[0]], row[info.key[1]], row[column]]), data.labels);
    const [down, across] = info.key.map((position) => info.fields[position].name);
    return heat &&
        html("details", {open: ""}, html("summary", {}, `${field.name}, by ${down} (down) and ${across}`),
             html("div", {class: "scroll"}, heat));
  };
  return info.key.length === 2 && data.rows.length <= 1600 && info.fields.map(draw);
}

function rowsTable(position, data, rows, state) {
  const info = project.tables[position];
  const heading = (field) => {
    const isSorted = state.sort === field.name;
    const next = {...state, sort: field.name, down: isSorted && !state.down ? 1 : null, page: null};
    return html(
        "th", {title: field.doc, class: field.isNumber ? "number" : null},
        link(next, field.name, isSorted && (state.down ? " ↓" : " ↑")), html("small", {}, field.type));
  };
  const cell = (value, column) =>
      html("td", {class: info.fields[column].isNumber ? "number" : null}, brief(value, data.labels));
  const line = (row) =>
      html("tr", {}, html("td", {}, link(rowState(position, row), `#${row + 1}`)), data.rows[row].map(cell));
  return html(
      "table", {class: "rows"}, html("tr", {}, html("th", {}, "row"), info.fields.map(heading)),
      rows.map(line));
}

async function tablePage(position, state) {
  const [info, data] = [project.tables[position], await load(`table-${position}`)];
  const target = project.tables.findIndex((table) => table.name === state.to);
  const isLinked = (row) =>
      target < 0 || data.rows[row].some((value) => refersTo(value, target, Number(state.toRow)));
  const [ordered, body] = [sortedRows(info, data, state).filter(isLinked), html("div", {})];
  const redraw = () => {
    const wanted = (state.q ?? "").toLowerCase().split(/\s+/).filter(Boolean);
    if (wanted.length > 0)
      data.texts ??= data.rows.map((row) => textOf(["list", row], data.labels).toLowerCase());
    const found = ordered.filter((row) => wanted.every((word) => data.texts[row].includes(word)));
    const {shown, controls} = paged(state, found, PAGE_ROWS, "row");
    body.replaceChildren(controls, html("div", {class: "scroll"}, rowsTable(position, data, shown, state)));
  };
  redraw();
  const to =
      target >= 0 && link(rowState(target, state.toRow), data.labels[target]?.[state.toRow] ?? state.to);
  return [
    html("h1", {}, info.name),
    info.doc && html("p", {}, info.doc),
    info.hasDrawings && html("p", {class: "dim"}, "Each row's page has a drawing."),
    graphLinks(position, null),
    to ? html("p", {}, "Only the rows that refer to ", to, ". ", link({table: info.name}, "Show all")) :
         keyHeatMaps(info, data),
    searchBox(state, "Search the rows", redraw),
    body,
  ];
}

function graphLinks(table, q) {
  return project.graphs.map(
      (graph, at) =>
          graph.tables.includes(table) && html("p", {}, "Drawn in ", link({graph: at, q}, graph.name)));
}

async function rowPage(position, row) {
  const info = project.tables[position];
  const [data, backlinks] = await Promise.all([load(`table-${position}`), load(`backlinks-${position}`)]);
  if (!data.rows[row]) throw new Error(`${info.name} has no such row.`);
  const referrers = ([source, count, named]) =>
      [link(
           {table: project.tables[source].name, to: info.name, toRow: row},
           `${project.tables[source].name} (${count})`),
       [
         named.map(([other, label], at) => [at > 0 && ", ", link(rowState(source, other), label)]),
         count > named.length && ", …"
       ],
  ];
  const draw = (graph) => graph.nodes.length > 0 &&
      [html("h2", {}, graph.name), drawing(graph, graph.nodes.map((_, node) => node))];
  return [
    html("h1", {}, link({table: info.name}, info.name), " / ", data.names[row]),
    graphLinks(position, data.names[row]),
    data.drawings[row]?.map(draw),
    members(info.fields.map((field, column) => [field.name, data.rows[row][column]]), data.labels),
    html("h2", {}, "Referred to by"),
    backlinks[row] ? grid(["table", "rows"], backlinks[row].map(referrers)) :
                     html("p", {class: "dim"}, "No row refers to this one."),
  ];
}
