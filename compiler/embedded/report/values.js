// Shows a value: in full on its row's page, and in brief in a table. `labels` name the rows referred to.
"use strict";

const BRIEF_ITEMS = 4;

function itemsOf(value, kind) {
  return Array.isArray(value) && value[0] === kind ? value[1] : null;
}

// The values directly inside a value, a map's keys included.
function partsOf(value) {
  return itemsOf(value, "list") ?? itemsOf(value, "map")?.flat() ?? [];
}

function textOf(value, labels) {
  if (!Array.isArray(value)) return value ?? "";
  if (value[0] === "ref") return labels[value[1]][value[2]];
  return partsOf(value).map((part) => textOf(part, labels)).join(" ");
}

function refersTo(value, table, row) {
  if (!Array.isArray(value)) return false;
  return value[0] === "ref" ? value[1] === table && value[2] === row :
                              partsOf(value).some((part) => refersTo(part, table, row));
}

function brief(value, labels, depth = 0) {
  if (!Array.isArray(value)) return shortened(value ?? "", 120);
  if (value[0] === "ref") return link(rowState(value[1], value[2]), textOf(value, labels));
  if (value[0] === "curve") return plot(value[1], value[2], false);
  const isList = value[0] === "list";
  const items = isList ? value[1] : value[1].filter((pair) => pair[1] != null);
  if (depth > 1 || (isList && items.length > 1 && items.some((item) => partsOf(item).length > 4))) {
    return html("span", {class: "dim"}, counted(items.length, isList ? "item" : "member"));
  }
  const show = (item) => brief(item, labels, depth + 1);
  const part = (item) =>
      (isList ? show(item) : [html("span", {class: "dim"}, show(item[0]), " "), show(item[1])]);
  const shown = items.slice(0, BRIEF_ITEMS).map((item, at) => [at > 0 && ", ", part(item)]);
  return [
    shown,
    items.length > BRIEF_ITEMS && html("span", {class: "dim"}, ` and ${items.length - BRIEF_ITEMS} more`)
  ];
}

function isNumeral(value) {
  return typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value);
}

// A list of lists of numbers. The first lists beside it of the right lengths name its rows and columns.
function listsAsHeatMap(value, beside, labels) {
  const cells = itemsOf(value, "list")?.map((row) => itemsOf(row, "list"));
  if (!cells?.length || !cells.every((row) => row?.length > 0 && row.every(isNumeral))) return null;
  const isName = (item) => !isNumeral(item) && partsOf(item).length === 0;
  const lists = beside.map((other) => itemsOf(other, "list")).filter((list) => list?.every(isName));
  const rows = lists.find((list) => list.length === cells.length);
  const fitting = lists.filter((list) => list.length === cells[0].length);
  const names = (list) => list?.map((name) => brief(name, labels));
  return heatMap(cells, names(rows), names(fitting.find((list) => list !== rows) ?? fitting[0]));
}

// `entries` are `[row, column, number]`.
function entriesAsHeatMap(entries, labels) {
  const [rows, columns] =
      [0, 1].map((axis) => new Map(entries.map((entry) => [textOf(entry[axis], labels), entry[axis]])));
  const fits = [rows, columns].every((names) => names.size > 1 && names.size <= 40);
  if (!fits || entries.length * 2 < rows.size * columns.size) return null;
  const place = (row, column) => JSON.stringify([row, column]);
  const numbers = new Map(
      entries.map(([row, column, number]) => [place(textOf(row, labels), textOf(column, labels)), number]));
  const cells =
      [...rows.keys()].map((row) => [...columns.keys()].map((column) => numbers.get(place(row, column))));
  const names = (axis) => [...axis.values()].map((name) => brief(name, labels));
  return heatMap(cells, names(rows), names(columns));
}

function mapsAsHeatMap(value, labels) {
  const pairs = itemsOf(value, "map");
  if (!pairs?.every((pair) => itemsOf(pair[1], "map")?.every((inner) => isNumeral(inner[1])))) return null;
  return entriesAsHeatMap(pairs.flatMap(([row, inner]) => inner[1].map((pair) => [row, ...pair])), labels);
}

function members(pairs, labels) {
  const beside = pairs.map((pair) => pair[1]);
  const member =
      ([name, value]) => [html("dt", {}, brief(name, labels)), html("dd", {}, full(value, labels, beside))];
  return html("dl", {}, pairs.map(member));
}

function full(value, labels, beside = []) {
  if (value == null) return html("span", {class: "dim"}, "null");
  if (!Array.isArray(value)) return value;
  if (value[0] === "ref") return brief(value, labels);
  if (value[0] === "curve") return plot(value[1], value[2], true);
  const heat = listsAsHeatMap(value, beside, labels) ?? mapsAsHeatMap(value, labels);
  if (heat || value[0] === "map") return heat ?? members(value[1], labels);
  const items = value[1];
  if (items.length === 0) return html("span", {class: "dim"}, "empty");
  // Flat records with the same members read best as a table.
  const names = (item) => itemsOf(item, "map")?.map((pair) => textOf(pair[0], labels));
  const isFlat = (item) =>
      item[1].every((pair) => partsOf(pair[1]).every((part) => partsOf(part).length === 0));
  if (items.every((item) => names(item) && String(names(item)) === String(names(items[0])) && isFlat(item))) {
    return grid(names(items[0]), items.map((item) => item[1].map((pair) => full(pair[1], labels))));
  }
  return html("ul", {}, items.map((item) => html("li", {}, full(item, labels))));
}
