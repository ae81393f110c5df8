// A table's page.
"use strict";

/** @type {WeakMap<Row, string>} */
const searchTexts = new WeakMap();

/** @type {(table: number, name: string) => Column} */
function columnNamed(table, name) {
  const column = project.tables[table].columns.find((column) => column.name === name);
  if (!column) throw new Error(`${project.tables[table].name} has no column ${name}.`);
  return column;
}

/**
 * Those that hold every word of the search.
 * @type {(rows: Row[]) => Row[]}
 */
function matching(rows) {
  const words = (state.q ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  return rows.filter((row) => words.every((word) => {
    if (!searchTexts.has(row)) searchTexts.set(row, textOf({list: row.values}).toLowerCase());
    return searchTexts.get(row).includes(word);
  }));
}

/** @type {(table: number) => Content} */
function viewChooser(table) {
  const option = (/** @type {View} */ view) => {
    const count = view.counts[table];
    return [
      viewId(view), `${view.kind} ${view.name}${count > 0 ? `, which changes ${counted(count, "row")}` : ""}`
    ];
  };
  return chooser("view", "As it is in", [["", "the sources"], ...project.views.map(option)]);
}

/** @type {(table: number, rows: Row[], notes: Map<string, Note[]>) => Content} */
function rowsTable(table, rows, notes) {
  const {columns} = project.tables[table];
  const heading = (/** @type {Column} */ {name, doc, type, formula, isNumber}) => {
    const order = state.sort !== name ? null : state.down ? "descending" : "ascending";
    /** @type {Wanted} */
    const next = {sort: name, down: order === "ascending" ? 1 : null, page: null};
    return html(
        "th", {title: doc, class: isNumber ? "number" : null, "aria-sort": order},
        control(`sort-${name}`, next, name, order && (state.down ? " ↓" : " ↑")),
        html("small", {title: formula}, formula ? `= ${formula}` : type));
  };
  const line = (/** @type {Row} */ row) => {
    const all = [...notesOn(notes, row.key), ...row.origins];
    const cell = (/** @type {Column} */ column) => {
      const names = column.name.split(".");
      const own = all.filter(({path}) => path.length > 0 && names.every((it, at) => (path[at] ?? it) === it));
      const marks = [
        column.isNumber && "number",
        markOf(own),
        own.some((note) => note.kind === "layer") && "layer",
        isWithheld(own.map((note) => ({...note, path: note.path.slice(names.length)}))) && "withheld",
      ];
      const [value, changes] =
          [cellOf(row, column), own.filter((it) => it.field && it.path.length === names.length)];
      // The build's value is another than this one, if a target or a layer sets it.
      const isShown =
          changes.length === 1 && !changes[0].locale && String(changes[0].field.new) === textOf(value);
      const content = isShown ? [html("del", {}, jsonText(changes[0].field.old)), " ", brief(value)] :
                                [brief(value), changes.map((it) => html("small", {}, noteText(it)))];
      return html("td", {class: marks.filter(Boolean).join(" ") || null}, content);
    };
    const mark = markOf(all) ?? (row.differs ? "layer" : null);
    const tag = mark === "change" ? all.find((note) => note.row)?.row.change ?? "translated" :
        mark === "layer"          ? chosenView().name :
                                    mark;
    return html(
        "tr", {class: isWithheld(all) ? "withheld" : null},
        html(
            "th", {class: mark}, link(rowState({table, key: row.key}), row.name),
            mark && html("small", {}, tag)),
        columns.map(cell));
  };
  return pane(html(
      "table", {class: "rows"}, html("tr", {}, html("th", {}, "row"), columns.map(heading)), rows.map(line)));
}

/**
 * The rows that the address picks, before the search.
 * @type {(table: number, notes: Map<string, Note[]>) => Promise<Row[]>}
 */
async function pickedRows(table, notes) {
  const referring = async () => {
    const to = tableNamed(state.to);
    const groups = await backlinksOf(to, await numberOf(to, state.toKey));
    return groups.find((group) => group[1] === table)?.[2] ?? [];
  };
  let rows = await viewedRows(table, state.to == null ? undefined : await referring());
  for (const [name, low, high] of JSON.parse(state.within ?? "[]")) {
    const column = columnNamed(table, name);
    rows = rows.filter((row) => orderOf(cellOf(row, column)) >= low && orderOf(cellOf(row, column)) <= high);
  }
  if (state.marked) rows = rows.filter((row) => row.differs || markOf(notes.get(row.key) ?? []));
  return state.sort == null ? rows : sorted(rows, columnNamed(table, state.sort), Boolean(state.down));
}

/** @type {() => Content} */
function filterText() {
  const bounds = JSON.parse(state.within ?? "[]")
                     .map((/** @type {string[]} */ it) => `${it[0]} from ${it[1]} to ${it[2]}`);
  const parts = [
    state.to != null &&
        ["that refer to ", link({table: state.to, key: state.toKey}, `${state.to} ${state.toKey}`)],
    bounds.length > 0 && `with ${bounds.join(" and ")}`, state.marked && "that are marked"
  ].filter(Boolean);
  return parts.length > 0 &&
      html("p", {}, "Only the rows", parts.map((it) => [" ", it]), ". ",
           link({table: state.table}, "Show all"));
}

/** @type {(table: number) => Promise<Content>} */
async function tablePage(table) {
  const {name, doc, count, hasDrawings, isIncomplete} = project.tables[table];
  const [notes, filter, differs] = [await notesOf(table), filterText(), chosenView()?.counts[table] > 0];
  /** @type {Promise<Row[]>} */
  let picked;
  const draw = async () => {
    // Rows in their own order need only the piece that the page is in.
    if (!filter && !differs && !state.q && state.sort == null) {
      const {shown, controls} = paged(range(0, count), "row");
      return [controls, rowsTable(table, await rowsAt(table, shown), notes)];
    }
    const {shown, controls} = paged(matching(await (picked ??= pickedRows(table, notes))), "row");
    return [controls, rowsTable(table, shown, notes)];
  };
  const hasMarks = differs || [...notes].some(([key, all]) => key != null && markOf(all));
  const general = notes.get(null) ?? [];
  return [
    html("h1", {}, name),
    doc && html("p", {}, doc),
    isIncomplete &&
        html(
            "p", {class: "note error"}, "Some of its rows could not be read: see ", link({}, "the errors"),
            "."),
    showNotes(general.slice(0, PAGE_ROWS)),
    general.length > PAGE_ROWS && html("p", {}, dim(`and ${general.length - PAGE_ROWS} more`)),
    html(
        "p", {class: "tools"}, link({plot: name}, "Plots"), graphLinks(table),
        hasMarks && !state.marked && control("marked", {marked: 1, page: null}, "Only marked rows"),
        viewChooser(table), hasDrawings && dim("Each row's page has a drawing.")),
    filter || await keyHeatMaps(table),
    await searched("Search the rows", draw),
  ];
}
