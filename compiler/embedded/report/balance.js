// One column against another, and how a column's values are spread.
"use strict";

const MOST_BARS = 24;
/** Points that are nearer than this many pixels are drawn as one. */
const POINT_SPACING = 4;

/** @type {(column: Column) => string} */
function axisTitle({name, unit}) {
  return unit ? `${name}, in ${unit}` : name;
}

/**
 * The table's page, with the rows whose values in these columns lie between the least and most of `points`.
 * @type {(columns: Column[], points: number[][]) => string}
 */
function rowsWithin(columns, points) {
  const bounds = columns.map((column, axis) => [column.name, ...extent(points.map((point) => point[axis]))]);
  return address({table: state.plot, q: state.q, within: JSON.stringify(bounds)});
}

/** @type {(table: number, rows: Row[], columns: Column[]) => Content} */
function scatter(table, rows, columns) {
  const all = rows.map((row) => ({row, at: columns.map((column) => orderOf(cellOf(row, column)))}));
  const given = all.filter(({at}) => at.every(Number.isFinite));
  if (given.length === 0) return html("p", {}, "No row has both.");
  const ranges = extents(given.map(({at}) => at));
  const plot = chart(ranges, columns.map(axisTitle), (x, y) => {
    const spot = (/** @type {number} */ pixel) => Math.round(pixel / POINT_SPACING);
    return [...grouped(given, ({at}) => spot(x(at[0])) * 1000 + spot(y(at[1]))).values()].map((near) => {
      const [{row, at}] = near;
      const values = columns.map((column) => `${column.name} ${textOf(cellOf(row, column))}`).join(", ");
      const isAlone = near.length === 1;
      const href =
          isAlone ? address(rowState({table, key: row.key})) : rowsWithin(columns, near.map((it) => it.at));
      return svg(
          "a", {href, class: "point"},
          svg("title", {}, `${row.name}: ${values}`, !isAlone && `, and ${near.length - 1} more`),
          svg("circle", {cx: x(at[0]), cy: y(at[1]), r: isAlone ? 3.5 : 5}));
    });
  });
  const left = all.length - given.length;
  return [
    pane(plot),
    html(
        "p", {},
        dim("A larger point is several rows. ",
            left > 0 && `Left out, for lack of a value: ${counted(left, "row")}.`))
  ];
}

/** @type {(rows: Row[], column: Column) => Content} */
function histogram(rows, column) {
  const numbers =
      Float64Array.from(rows, (row) => orderOf(cellOf(row, column))).filter(Number.isFinite).sort();
  if (numbers.length === 0) return html("p", {}, "No row has a value.");
  const [low, high] = [numbers[0], numbers[numbers.length - 1]];
  const step = Math.max(roundStep([low, high], MOST_BARS), numbers.every(Number.isInteger) ? 1 : 0);
  const bars = [...grouped([...numbers], (number) => Math.floor(tidy(number / step)))];
  /** @type {Point[]} */
  const ranges = [
    [tidy(bars[0][0] * step), tidy((bars[bars.length - 1][0] + 1) * step)],
    // No lower, or the axis would count halves of rows.
    [0, Math.max(4, extent(bars.map((bar) => bar[1].length))[1])],
  ];
  const plot = chart(ranges, [axisTitle(column), "rows"], (x, y) => bars.map(([position, held]) => {
    const [left, top] = [x(position * step), Math.min(y(held.length), y(0) - 2)];
    const ends = extent(held);
    return svg(
        "a", {class: "bar", href: rowsWithin([column], ends.map((end) => [end]))},
        svg("title", {}, `${[...new Set(ends)].join(" to ")}: ${counted(held.length, "row")}`),
        svg("rect",
            {x: left, y: top, width: Math.max(x((position + 1) * step) - left - 1, 2), height: y(0) - top}));
  }));
  const middle = (numbers.length - 1) / 2;
  const median = (numbers[Math.floor(middle)] + numbers[Math.ceil(middle)]) / 2;
  const mean = Number((numbers.reduce((sum, it) => sum + it, 0) / numbers.length).toPrecision(6));
  const figures = [numbers.length, rows.length - numbers.length, low, tidy(median), mean, high];
  return [pane(plot), grid(["values", "blank", "least", "median", "mean", "most"], [figures])];
}

/** @type {(rows: Row[], column: Column) => Content} */
function tally(rows, column) {
  const groups = [...grouped(rows, (row) => textOf(cellOf(row, column))).values()];
  const shown = groups.sort((a, b) => b.length - a.length).slice(0, MOST_BARS);
  const line = (/** @type {Row[]} */ group) =>
      [brief(cellOf(group[0], column)) || dim("blank"),
       bar(group.length / shown[0].length, "", group.length)];
  const rest = groups.length - shown.length;
  return [
    grid([column.name, "rows"], shown.map(line)),
    rest > 0 && html("p", {}, dim(`and ${counted(rest, "rarer value")}`))
  ];
}

/** @type {() => Promise<Content>} */
async function plotPage() {
  const table = tableNamed(state.plot);
  const {name, columns, key} = project.tables[table];
  const numbers = columns.filter((column) => column.isNumber);
  const usual = numbers.find((column) => !key.includes(column.positions[0])) ?? columns[0];
  const x = state.x == null ? usual : columnNamed(table, state.x);
  const y = state.y != null && x.isNumber ? columnNamed(table, state.y) : null;
  const options = (/** @type {Column[]} */ all) => all.map((column) => [column.name, column.name]);
  const draw = async () => {
    const rows = matching(await viewedRows(table));
    const spread = (/** @type {Column} */ column) =>
        [html("h2", {}, `How ${column.name} is spread`), (column.isNumber ? histogram : tally)(rows, column)];
    return [
      y && [html("h2", {}, `${y.name} against ${x.name}`), scatter(table, rows, [x, y]), spread(y)], spread(x)
    ];
  };
  return [
    html("h1", {}, link({table: name}, name), " / plots"),
    html(
        "p", {class: "tools"}, chooser("x", "Across", options(columns), x.name),
        x.isNumber && chooser("y", "Up", [["", "nothing"], ...options(numbers)]), viewChooser(table)),
    await searched("Only rows with these words", draw),
  ];
}
