// Shows a value: in full on its row's page, and in brief in a table.
"use strict";

const BRIEF_ITEMS = 4;
const BRIEF_CHARACTERS = 120;

/** @type {(value: Value) => Content} */
function scalar(value) {
  const atom = inside(value);
  if (atom.failed) return html("span", {class: "failure"}, atom.text);
  return atom.table == null ? textOf(value) : link(rowState(atom), atom.text);
}

/** @type {(value: Value, depth?: number) => Content} */
function brief(value, depth = 0) {
  if (typeof value === "string" && value.length > BRIEF_CHARACTERS)
    return `${value.slice(0, BRIEF_CHARACTERS)}…`;
  if (value == null || isScalar(value)) return scalar(value);
  const {list, record, map, points, samples} = inside(value);
  if (points) return sparkline(points, samples);
  const entries = (record ?? map)?.filter((entry) => entry[1] != null);
  const count = (list ?? entries).length;
  if (depth > 1 || (count > 1 && list?.some((item) => partsOf(item).length > BRIEF_ITEMS))) {
    return dim(counted(count, list ? "item" : "member"));
  }
  const show = (/** @type {Value} */ item) => brief(item, depth + 1);
  const shown = list?.slice(0, BRIEF_ITEMS).map(show) ??
      entries.slice(0, BRIEF_ITEMS).map(([name, item]) => [dim(show(name), " "), show(item)]);
  return [
    shown.map((it, at) => [at > 0 && ", ", it]),
    count > BRIEF_ITEMS && dim(` and ${count - BRIEF_ITEMS} more`)
  ];
}

/** @type {(scope: Scope, name: string, beside?: Entry[]) => Scope} */
function scopeOf(scope, name, beside = undefined) {
  const notes = notesUnder(scope.notes, name);
  return beside ? {...scope, name, notes, beside} : {...scope, notes, beside: []};
}

/**
 * With its notes. Each goes as far in as its path can be followed.
 * @type {(value: Value, scope: Scope) => Content}
 */
function full(value, scope) {
  const {list, record, map, points, samples} = inside(value);
  const heat = list ? listsAsHeatMap(list, scope) : map && mapsAsHeatMap(map, scope);
  const entries = record ?? map;
  const names =
      heat ? [] : list?.map((_, at) => String(at)) ?? entries?.map((entry) => textOf(entry[0])) ?? [];
  const own = scope.notes.filter((note) => !names.includes(note.path[0]));
  const draw = () => {
    if (value == null || (names.length === 0 && (list ?? entries)))
      return dim(value == null ? "null" : "empty");
    if (points) return curvePlot(points, samples);
    if (list) return items(list, scope);
    return entries ? members(entries, scope, record != null) : scalar(value);
  };
  const marks =
      [markOf(own.filter((note) => !note.row)), isWithheld(own) && "withheld"].filter(Boolean).join(" ");
  const shown = html("div", {class: `value ${marks}`}, heat || draw());
  return isScalar(value) || value == null ? [shown, showNotes(own)] : [showNotes(own), shown];
}

/** @type {(entries: Entry[], scope: Scope, isRecord: boolean) => Content} */
function members(entries, scope, isRecord) {
  const member = (/** @type {Entry} */[name, value]) => {
    const inner = scopeOf(scope, textOf(name), isRecord ? entries : undefined);
    return [html("dt", {}, brief(name)), html("dd", {}, full(value, inner))];
  };
  return html("dl", {}, entries.map(member));
}

/**
 * Flat records with the same members read best as a table.
 * @type {(list: Value[], scope: Scope) => Content}
 */
function items(list, scope) {
  const records = list.map((item) => inside(item).record);
  const scopes = list.map((_, at) => scopeOf(scope, String(at)));
  const names = records[0]?.map((entry) => textOf(entry[0]));
  const fits = (/** @type {Entry[]} */ record, /** @type {number} */ at) =>
      String(record?.map((entry) => entry[0])) === String(names) &&
      record.every((entry) => partsOf(entry[1]).every(isScalar) && !inside(entry[1]).points) &&
      scopes[at].notes.every((note) => names.includes(note.path[0]));
  if (!names?.length || !records.every(fits)) {
    return html("ul", {}, list.map((item, at) => html("li", {}, full(item, scopes[at]))));
  }
  const line = (/** @type {Entry[]} */ record, /** @type {number} */ at) =>
      record.map(([name, value]) => full(value, scopeOf(scopes[at], textOf(name), record)));
  return grid(names, records.map(line));
}
