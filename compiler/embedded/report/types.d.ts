// The shapes of the data scripts, and of what the pages pass around. It is not part of the site.

/** A value that has more to it than its text. With a `table`, it is a reference. */
type Atom = {
  text: string,
  order?: number,
  table?: number,
  key?: string,
  failed?: boolean
};
type Point = [number, number];
type Entry = [Value, Value];
type Compound = {
  list?: Value[],
  record?: Entry[],
  map?: Entry[],
  points?: Point[],
  samples?: Point[]
};
/** A number is one whose digits a browser prints as they were written. Any other is an atom. */
type Value = null|string|number|(Partial<Atom>&Compound);

type Note = {
  kind: "error"|"warning"|"ledger"|"change"|"formula"|"layer"|"source"|"shipping",
  /** Names of fields, positions in lists and keys of maps, from the value that it is given to. */
  path: string[],
  table?: number,
  key?: string,
  text?: string,
  help?: string,
  place?: string,
  code?: string,
  /** Those that a fault shows in, if the sources do not have it. */
  views?: string[],
  locale?: string,
  link?: Atom,
  without?: string[],
  row?: RowChange,
  field?: FieldChange,
};

type Row = {
  key: string,
  name: string,
  values: Value[],
  origins: Note[],
  drawings: Drawing[],
  differs?: boolean
};
/** Each row is its key, its name or null, its position in `origins`, and its values. */
type Piece = {
  rows: any[][],
  atoms: Atom[],
  origins: Note[][],
  drawings: Drawing[][],
  removed?: string[]
};
/** The row referred to, the table that refers, its rows that do, and the key, name and fields of some. */
type Backlinks = [number, number, number[], [string, string, string][]];

type Shape = {
  at: Point,
  size: Point,
  title?: string, lines: string[][], class: string,
  link?: Atom,
  path?: string
};
type Picture = {
  size: Point,
  nodes: Shape[],
  edges: Shape[]
};
type Drawing = {
  name: string,
  pictures: Picture[],
  isUnproved: boolean
};

type FieldChange = {
  field: string,
  old?: unknown,
  new?: unknown
};
type RowChange = {
  change: string,
  row: string,
  chunk: string,
  old_row?: string,
  old_chunk?: string,
  merged_into?: string,
  value?: unknown,
  fields?: FieldChange[],
};
type Changes = {
  identical: boolean,
  structure: {message: string, compatible: boolean}[],
  tables: {table: string, reordered: boolean, rows: RowChange[], lost_aliases?: string[]}[],
  languages: {locale: string, texts: ({table: string, row: string}&FieldChange)[]}[],
  not_compared: string[],
};

type Column = {
  name: string,
  positions: number[],
  /** In the map that the positions lead to. */
  key?: string, type: string,
  doc?: string,
  formula?: string, isNumber: boolean,
  unit?: string,
};
type Table = {
  name: string,
  doc?: string, count: number, pieceRows: number, key: number[], isSingle: boolean, isIncomplete: boolean,
  aliases?: number, fields: string[], columns: Column[], hasDrawings: boolean,
};
type Target = {
  name: string,
  budget?: number, packs: [string, number][]
};
type View = {
  kind: string,
  name: string,
  counts: number[]
};
type Project = {
  name: string,
  tables: Table[],
  graphs: {name: string, tables: number[]}[],
  targets: Target[],
  views: View[],
  locales: [string, number, number][],
  noted: number[],
  errors: number,
  since?: {build: string, target: string, layers: string[]},
};

/** What an address says. */
type State = Record<string, string>;
type Wanted = Record<string, string|number|null|undefined>;
type Content = Node|string|number|false|null|undefined|Content[];
type Place = {
  top: number,
  panes: Point[],
  focus?: string
};
/** The heat maps of one page, each with the name of its field. */
type Heat = {
  name: string,
  range: Point,
  cells: [HTMLElement, number][],
  legend: HTMLElement
}[];
/** What a value is shown with. */
type Scope = {
  name: string,
  notes: Note[],
  beside: Entry[],
  heat: Heat
};
