// One row's page.
"use strict";

/** @type {(group: Backlinks, key: string) => Content[]} */
function referrers([, table, numbers, named], key) {
  const {name} = project.tables[table];
  const one = (/** @type {string[]} */[key, text, fields]) =>
      html("li", {}, link(rowState({table, key}), text), " ", dim(fields));
  const all = {table: name, to: state.table, toKey: key};
  const more = numbers.length - named.length;
  return [
    link(all, `${name} (${numbers.length})`),
    html("ul", {}, named.map(one), more > 0 && html("li", {}, link(all, `and ${more} more`)))
  ];
}

/**
 * Why an address finds no row. It never shows another in its place.
 * @type {(table: number, key: string, others: Content[]) => Promise<Content>}
 */
async function missingRow(table, key, others) {
  const {name, aliases} = project.tables[table];
  const rows = aliases == null ? [] : await viewedRows(table);
  const renamed = rows.find((row) => partsOf(row.values[aliases]).some((it) => textOf(it) === key));
  const where = chosenView() ? ` in ${chosenView().kind} ${chosenView().name}` : "";
  return [
    html("h1", {}, link({table: name}, name)),
    html(
        "p", {class: "note warning"},
        key[0] === "~" ? `This row has changed, or is gone${where}.` : `There is no row ${key}${where}.`),
    renamed &&
        html(
            "p", {}, "It has been renamed to ", link(rowState({table, key: renamed.key}), renamed.name), "."),
    others,
  ];
}

/** @type {(table: number, key: string) => Promise<Content>} */
async function rowPage(table, key) {
  const [{name, fields, isSingle}, view] = [project.tables[table], chosenView()];
  const number = await numberOf(table, key);
  const [[source], backlinks, notes, ...changed] = await Promise.all([
    rowsAt(table, number < 0 ? [] : [number]), backlinksOf(table, number), notesOf(table),
    ...project.views.map((view) => differences(table, view))
  ]);
  const differing = project.views.filter((_, at) => changed[at].has(key));
  const others = differing.filter((it) => it !== view)
                     .map((it) => link({...state, view: viewId(it)}, `${it.kind} ${it.name}`));
  if (differing.includes(view) && source) others.unshift(link({...state, view: null}, "the sources"));
  const otherwise = others.length > 0 &&
      html("p", {class: "note layer"}, "It differs in ", others.map((it, at) => [at > 0 && ", ", it]), ".");
  const row = differing.includes(view) ? changed[project.views.indexOf(view)].get(key) : source;
  if (!row) return missingRow(table, key, [otherwise]);

  const record = fields.map((field, at) => /** @type {Entry} */ ([field, row.values[at]]));
  const all = [...isSingle && notes.get(null) || [], ...notesOn(notes, key), ...row.origins];
  // What a layer replaces stands beside it.
  record.forEach(([field, value], at) => {
    if (!source || row === source || textOf(value) === textOf(source.values[at])) return;
    const text = isScalar(source.values[at]) ? `the sources have ${textOf(source.values[at])}` :
                                               "it differs from the sources";
    all.push({kind: "layer", path: [String(field)], text});
  });
  /** @type {Scope} */
  const scope = {name, notes: all, beside: [], heat: []};
  const values = full({record}, scope);
  paintHeat(scope.heat);
  const faults = all.filter((note) => note.place || note.kind === "change");
  return [
    html("h1", {}, isSingle ? name : [link({table: name}, name), " / ", row.name]),
    html("p", {class: "tools"}, graphLinks(table, row.name), viewChooser(table)),
    otherwise,
    // A drawing would hide what is said of the values below it.
    row.drawings.length > 0 && showNotes(faults),
    await drawGraphs(row.drawings),
    row.drawings.length > 0 && html("h2", {}, "Values"),
    values,
    html("h2", {}, "Referred to by"),
    backlinks.length > 0 ?
        grid(["table", "rows, and their fields"], backlinks.map((it) => referrers(it, key))) :
        html("p", {}, dim("No row of the sources or of a target's overrides refers to this one.")),
  ];
}
