// Loads the data scripts, each once, and gives a table's rows as the chosen view has them.
"use strict";

/** @type {Map<string, unknown>} */
const received = new Map();
/** @type {Map<string, Promise<any>>} */
const loaded = new Map();

/**
 * Each data script calls this.
 * @type {(name: string, json: string) => void}
 */
function receive(name, json) {
  received.set(name, JSON.parse(json));
}

/** @type {<T>(name: string, prepare?: (data: any) => T) => Promise<T>} */
function load(name, prepare = (data) => data) {
  const start = () => new Promise((resolve, reject) => {
    const script = html("script", {src: `data/${name}.js`});
    script.onload = resolve;
    script.onerror = () =>
        reject(new Error(`data/${name}.js is missing: reload, or run "datac report" again.`));
    document.head.append(script);
  });
  const take = () => {
    const data = received.get(name);
    received.delete(name);
    return prepare(data);
  };
  if (!loaded.has(name)) loaded.set(name, start().then(take));
  return loaded.get(name);
}

/** @type {(piece: Piece) => Row[]} */
function rowsIn({rows, atoms, origins, drawings}) {
  /** @type {(value: any) => Value} */
  const revived = (value) => {
    if (value == null || typeof value !== "object") return value;
    if (Array.isArray(value)) return atoms[value[0]];
    if (value.list) value.list = value.list.map(revived);
    for (const entry of value.record ?? value.map ?? []) entry.splice(0, 2, ...entry.map(revived));
    return value;
  };
  return rows.map((row, at) => ({
                    key: row[0],
                    name: row[1] ?? row[0],
                    origins: origins[row[2]],
                    values: row.slice(3).map(revived),
                    drawings: drawings[at] ?? [],
                  }));
}

/** @type {(table: number, piece: number) => Promise<Row[]>} */
function loadPiece(table, piece) {
  return load(`rows-${table}-${piece}`, rowsIn);
}

/**
 * As the sources have them.
 * @type {(table: number, numbers: number[]) => Promise<Row[]>}
 */
async function rowsAt(table, numbers) {
  const size = project.tables[table].pieceRows;
  const needed = [...new Set(numbers.map((number) => Math.floor(number / size)))];
  const pieces = await Promise.all(needed.map((piece) => loadPiece(table, piece)));
  const byNumber = new Map(needed.map((piece, at) => [piece, pieces[at]]));
  return numbers.map((number) => byNumber.get(Math.floor(number / size))[number % size]);
}

/** @type {(start: number, end: number) => number[]} */
function range(start, end) {
  return Array.from({length: Math.max(0, end - start)}, (_, at) => start + at);
}

/** @type {(view: View) => string} */
function viewId(view) {
  return `${view.kind}:${view.name}`;
}

/** @type {() => View|undefined} */
function chosenView() {
  const view = project.views.find((view) => viewId(view) === state.view);
  if (state.view != null && !view) throw new Error(`The project has no ${state.view.replace(":", " ")}.`);
  return view;
}

/**
 * The rows that a view adds or changes, and null for those that it removes.
 * @type {(table: number, view?: View) => Promise<Map<string, Row|null>>}
 */
async function differences(table, view) {
  if (!view?.counts[table]) return new Map();
  return load(`view-${project.views.indexOf(view)}-${table}`, (/** @type {Piece} */ piece) => {
    const rows = new Map(rowsIn(piece).map((row) => [row.key, {...row, differs: true}]));
    for (const key of piece.removed) rows.set(key, null);
    return rows;
  });
}

/**
 * In the chosen view. With `numbers`, only those rows of the sources.
 * @type {(table: number, numbers?: number[]) => Promise<Row[]>}
 */
async function viewedRows(table, numbers = undefined) {
  const unused = new Map(await differences(table, chosenView()));
  const sources = await rowsAt(table, numbers ?? range(0, project.tables[table].count));
  if (unused.size === 0) return sources;
  const rows = sources.map((row) => {
    const viewed = unused.get(row.key);
    return unused.delete(row.key) ? viewed : row;
  });
  return rows.concat(numbers ? [] : [...unused.values()]).filter(Boolean);
}

/**
 * Its position in the sources, or -1.
 * @type {(table: number, key: string) => Promise<number>}
 */
async function numberOf(table, key) {
  return (await load(`keys-${table}`, (/** @type {string[]} */ keys) => keys)).indexOf(key);
}

/** @type {(table: number, number: number) => Promise<Backlinks[]>} */
async function backlinksOf(table, number) {
  if (number < 0) return [];
  /** @type {Backlinks[]} */
  const all = await load(`backlinks-${table}-${Math.floor(number / project.tables[table].pieceRows)}`);
  return all.filter((group) => group[0] === number);
}

/**
 * By key. Those about the whole table are under null.
 * @type {(table: number) => Promise<Map<string|null, Note[]>>}
 */
async function notesOf(table) {
  if (!project.noted.includes(table)) return new Map();
  return load(`notes-${table}`, (/** @type {Note[]} */ notes) => grouped(notes, (note) => note.key));
}

/** @type {(name: string) => number} */
function tableNamed(name) {
  const table = project.tables.findIndex((table) => table.name === name);
  if (table < 0) throw new Error(`There is no table ${name}.`);
  return table;
}
