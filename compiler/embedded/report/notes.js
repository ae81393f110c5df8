// What stands beside a value: a diagnostic, a ledger's entry, a change, or where the value came from.
"use strict";

/** The kinds that mark a row in its table, the gravest first. */
const MARKED = ["error", "warning", "change"];

/** @type {(value: unknown) => Content} */
function jsonText(value) {
  return value === undefined ? dim("nothing") : typeof value === "string" ? value : JSON.stringify(value);
}

/** @type {(change: FieldChange) => Content} */
function fieldChange(change) {
  return [
    `${change.field}: `, html("del", {}, jsonText(change.old)), " → ", html("ins", {}, jsonText(change.new))
  ];
}

/** @type {(row: RowChange) => string} */
function rowChange({change, chunk, old_row, old_chunk, merged_into}) {
  const parts = [
    change, old_row != null && `from ${old_row}`, merged_into != null && `and merged into ${merged_into}`,
    old_chunk != null && `(moved from chunk ${old_chunk} to ${chunk})`
  ];
  return parts.filter(Boolean).join(" ");
}

/** @type {(note: Note) => Content} */
function noteText(note) {
  if (note.field) return [fieldChange(note.field), dim(` in ${note.locale ?? comparedText()}`)];
  if (note.row)
    return `${note.key == null ? note.row.row : "This row"} was ${rowChange(note.row)} since ${
        project.since.build}`;
  if (note.kind === "ledger") return [link(rowState(note.link), "Ledger"), `: ${note.text}`];
  const views = note.views?.length > 0 && ` with ${note.views.join(", ").replaceAll(":", " ")}`;
  return note.place ?
      [html("strong", {}, note.kind, views), `: ${note.text} `, dim(`${note.code}, ${note.place}`)] :
      note.text;
}

/** @type {() => string} */
function comparedText() {
  return [`target ${project.since.target}`, ...project.since.layers.map((it) => `layer ${it}`)].join(
      " with ");
}

/**
 * A fault of another layer or target is about the row, and not about the value that is on the screen.
 * @type {(notes: Map<string, Note[]>, key: string) => Note[]}
 */
function notesOn(notes, key) {
  const isOurs = (/** @type {Note} */ note) => !note.views?.length || note.views.includes(state.view);
  return (notes.get(key) ?? []).map((note) => isOurs(note) ? note : {...note, path: []});
}

/** @type {(notes: Note[]) => Content} */
function showNotes(notes) {
  return notes.map((note) => {
    const isSaid = note.field || note.path.length === 0;
    return html(
        "div", {class: `note ${note.kind}`}, !isSaid && `${note.path.join(".")}: `, noteText(note),
        note.help && html("div", {class: "help"}, note.help));
  });
}

/**
 * Those about one part of a value, with their paths from there.
 * @type {(notes: Note[], name: string) => Note[]}
 */
function notesUnder(notes, name) {
  return notes.filter((note) => note.path[0] === name).map((note) => ({...note, path: note.path.slice(1)}));
}

/** @type {(notes: Note[]) => string|undefined} */
function markOf(notes) {
  return MARKED.find((kind) => notes.some((note) => note.kind === kind));
}

/**
 * Whether the chosen target does not get the value that these are about.
 * @type {(notes: Note[]) => boolean}
 */
function isWithheld(notes) {
  return notes.some(
      (note) => note.path.length === 0 && note.without?.some((it) => state.view === `target:${it}`));
}
