// Heat maps. They are coloured once the page has all of them, so that they can share a scale.
"use strict";

const MOST_HEAT_LINES = 40;
const LEGEND_STEPS = 9;

/** @type {(cells: Value[][], names: Value[][], scope: {name: string, heat: Heat}) => Content} */
function heatMap(cells, [rowNames, columnNames], {name, heat}) {
  /** @type {[HTMLElement, number][]} */
  const painted = [];
  const cell = (/** @type {Value} */ value) => {
    const element = html("td", {}, textOf(value ?? null));
    if (orderOf(value) != null) painted.push([element, orderOf(value)]);
    return element;
  };
  const heading = (/** @type {Value} */ name) => html("th", {}, brief(name));
  const lines = cells.map((row, at) => html("tr", {}, rowNames && heading(rowNames[at]), row.map(cell)));
  const header = columnNames && html("tr", {}, rowNames && heading(null), columnNames.map(heading));
  const legend = html("p", {class: "legend"});
  if (painted.length > 0)
    heat.push({name, range: extent(painted.map((it) => it[1])), cells: painted, legend});
  return [pane(html("table", {class: "heat"}, header, lines)), legend];
}

/**
 * The maps of one field share a scale, and so do any whose values overlap. So one value has one colour.
 * @type {(heat: Heat) => void}
 */
function paintHeat(heat) {
  const fields = [...grouped(heat, (map) => map.name).values()];
  const ranges = fields.map((maps) => extent(maps.flatMap((map) => map.range))).sort((a, b) => a[0] - b[0]);
  /** @type {Point[]} */
  const scales = [];
  for (const [low, high] of ranges) {
    const last = scales[scales.length - 1];
    if (last && low <= last[1]) {
      last[1] = Math.max(last[1], high);
    } else {
      scales.push([low, high]);
    }
  }
  for (const {range: [least], cells, legend} of heat) {
    const [low, high] = scales.find((scale) => least <= scale[1]);
    /** @type {(element: HTMLElement, share: number) => HTMLElement} */
    const paint = (element, share) => {
      element.style.background = `hsl(${share < 0.5 ? 212 : 18} 85% ${97 - 64 * Math.abs(share - 0.5)}%)`;
      return element;
    };
    for (const [element, value] of cells) paint(element, high > low ? (value - low) / (high - low) : 0.5);
    const steps = range(0, LEGEND_STEPS).map((step) => paint(html("i", {}), step / (LEGEND_STEPS - 1)));
    fill(legend, {}, high > low ? [low, " ", steps, " ", high] : []);
  }
}

/**
 * A list of lists of numbers. Lists beside it name its rows and columns: those that are called so, or else
 * the first of the right lengths that are not of numbers.
 * @type {(list: Value[], scope: Scope) => Content}
 */
function listsAsHeatMap(list, scope) {
  const cells = list.map((row) => inside(row).list);
  if (cells.length === 0 || !cells.every((row) => row?.length > 0 && row.every(isNumber))) return null;
  const lists = scope.beside.filter((entry) => inside(entry[1]).list?.every(isScalar));
  /** @type {(called: string, length: number) => Value[][]} */
  const candidates = (called, length) => {
    const named = lists.filter((entry) => entry[0] === called);
    const others = lists.filter(
        ([name, value]) => name !== "rows" && name !== "columns" && !partsOf(value).some(isNumber));
    return (named.length > 0 ? named : others)
        .map((it) => partsOf(it[1]))
        .filter((it) => it.length === length);
  };
  const [rows] = candidates("rows", cells.length);
  const columns = candidates("columns", cells[0].length);
  const axes = [rows, columns.find((list) => list !== rows) ?? columns[0]];
  const guessed = axes.flatMap((axis, at) => {
    const [name, called] = [lists.find((entry) => partsOf(entry[1]) === axis)?.[0], ["rows", "columns"][at]];
    return name == null || name === called ? [] :
                                             [`The ${called} are named from ${name}, which is as long. `];
  });
  return [heatMap(cells, axes, scope), guessed.length > 0 && html("div", {class: "note"}, guessed)];
}

/**
 * Each entry is a row, a column and a number.
 * @type {(entries: Value[][], scope: {name: string, heat: Heat}) => Content}
 */
function entriesAsHeatMap(entries, scope) {
  const idOf = (/** @type {Value} */ name) => JSON.stringify(name);
  const [rows, columns] = [0, 1].map((axis) => [...grouped(entries, (entry) => idOf(entry[axis]))]);
  const fits = [rows, columns].every((names) => names.length > 1 && names.length <= MOST_HEAT_LINES);
  if (!fits || entries.length * 2 < rows.length * columns.length) return null;
  const cells = rows.map(([, row]) => columns.map(([id]) => row.find((it) => idOf(it[1]) === id)?.[2]));
  return heatMap(cells, [rows, columns].map((names, axis) => names.map((it) => it[1][0][axis])), scope);
}

/** @type {(map: Entry[], scope: Scope) => Content} */
function mapsAsHeatMap(map, scope) {
  const innerOf = (/** @type {Value} */ value) => inside(value).map ?? inside(value).record;
  if (!map.every((entry) => innerOf(entry[1])?.every((inner) => isNumber(inner[1])))) return null;
  return entriesAsHeatMap(map.flatMap(([row, inner]) => innerOf(inner).map((it) => [row, ...it])), scope);
}

/**
 * A table with a key of two fields is a grid for each of its numbers.
 * @type {(table: number) => Promise<Content>}
 */
async function keyHeatMaps(table) {
  const {key, count, columns, fields} = project.tables[table];
  if (key.length !== 2 || count > MOST_HEAT_LINES ** 2) return null;
  const rows = await viewedRows(table);
  const draw = (/** @type {Column} */ column) => {
    /** @type {Heat} */
    const heat = [];
    const entries = rows.map((row) => [row.values[key[0]], row.values[key[1]], cellOf(row, column)]);
    const map = entriesAsHeatMap(entries, {name: column.name, heat});
    paintHeat(heat);
    const title = `${column.name}, by ${fields[key[0]]} (down) and ${fields[key[1]]}`;
    return map && html("details", {open: ""}, html("summary", {}, title), map);
  };
  return columns.filter((column) => column.isNumber && !key.includes(column.positions[0])).map(draw);
}
