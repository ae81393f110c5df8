// The pages about the whole project: the first one, and the changes since a build.
"use strict";

/** A target is near its budget from this share of it. */
const NEAR_BUDGET = 0.9;

/** @type {(size: number) => string} */
function bytes(size) {
  const step = Math.min(3, Math.floor(Math.log2(Math.max(size, 1)) / 10));
  return `${Number((size / 1024 ** step).toFixed(1))} ${["B", "KiB", "MiB", "GiB"][step]}`;
}

/** @type {(share: number, mark: string, caption: Content) => Content} */
function bar(share, mark, caption) {
  const filled = html("i", {});
  filled.style.width = `${Math.min(100, 100 * share)}%`;
  return [html("span", {class: `gauge ${mark}`}, filled), caption];
}

/** @type {(target: Target) => Content[]} */
function targetRow({name, budget, packs}) {
  if (packs.length === 0) return [name, dim("not built"), budget == null ? dim("none") : bytes(budget), ""];
  const size = packs.reduce((sum, pack) => sum + pack[1], 0);
  const share = size / budget;
  const [mark, words] = share > 1 ? ["error", ", over it"] :
      share >= NEAR_BUDGET        ? ["warning", ", nearly full"] :
                                    ["", ""];
  const used = budget == null ? dim("none") :
                                bar(share, mark, `${Math.floor(100 * share)}% of ${bytes(budget)}${words}`);
  const list = grid(["pack", "size"], packs.map((pack) => [pack[0], bytes(pack[1])]));
  return [
    name, bytes(size), used, html("details", {}, html("summary", {}, counted(packs.length, "pack")), list)
  ];
}

/** @type {(locale: [string, number, number]) => Content[]} */
function localeRow([name, translated, total]) {
  const share = total > 0 ? translated / total : 1;
  return [name, bar(share, "", `${Math.floor(100 * share)}%, ${translated} of ${total}`), total - translated];
}

/** @type {() => Promise<Content>} */
async function diagnosticsList() {
  /** @type {Note[]} */
  const all = await load("diagnostics");
  const {shown, controls} =
      paged(MARKED.flatMap((kind) => all.filter((note) => note.kind === kind)), "diagnostic");
  const line = (/** @type {Note} */ note) => {
    const {table, key, views, help} = note;
    const name = key?.startsWith("~") ? "a row" : key;
    const row = table != null &&
        link({...rowState({table, key}), view: views[0]},
             [project.tables[table].name, name].filter(Boolean).join(" "));
    return html(
        "div", {class: `note ${note.kind}`}, row, row && ": ", noteText(note),
        help && html("div", {class: "help"}, help));
  };
  return all.length > 0 &&
      [html("h2", {}, project.errors > 0 ? "Errors and warnings" : "Warnings"), controls, shown.map(line)];
}

/** @type {() => Promise<Content>} */
async function overviewPage() {
  const rows = project.tables.reduce((sum, table) => sum + table.count, 0);
  const tableRow =
      (/** @type {Table} */ it) => [link({table: it.name}, it.name), it.count.toLocaleString("en"), it.doc];
  const diagnostics = await diagnosticsList();
  return [
    html("h1", {}, project.name),
    html("p", {}, `${counted(rows, "row")} in ${counted(project.tables.length, "table")}`),
    project.errors > 0 && diagnostics,
    section("Sizes", ["target", "size", "budget", "packs"], project.targets.map(targetRow)),
    section("Translations", ["language", "translated", "to translate"], project.locales.map(localeRow)),
    section("Tables", ["table", "rows", "about"], project.tables.map(tableRow)),
    project.errors === 0 && diagnostics,
  ];
}

/**
 * Each change as a function that draws it, as there may be very many.
 * @type {(changes: Changes) => (() => Content[])[]}
 */
function changeLines({structure, tables, languages, not_compared}) {
  /** @type {(name: string, key: string, isThere?: boolean) => Content} */
  const rowLink = (name, key, isThere = true) => {
    const table = project.tables.findIndex((it) => it.name === name);
    if (table < 0 || !isThere) return `${name} ${key}`;
    const hasKey = project.tables[table].key.length > 0;
    const wanted = hasKey ? rowState({table, key}) : {table: name, marked: 1};
    const {target, layers} = project.since;
    return link(
        {...wanted, view: layers.length > 0 ? `layer:${layers[layers.length - 1]}` : `target:${target}`},
        `${name} ${key}`);
  };
  return [
    ...not_compared.map((pack) => () => [pack, "not compared", "the earlier build lacks its pack"]),
    ...structure.map(
        (it) => () =>
            ["the schema",
             it.compatible ? "changed" : html("span", {class: "failure"}, "breaks shipped games"),
             it.message]),
    ...tables.flatMap(
        ({table, reordered, rows, lost_aliases}) =>
            [...reordered ? [() => [table, "reordered", ""]] : [],
             ...(lost_aliases ?? []).map((key) => () => [rowLink(table, key), "lost an earlier key", ""]),
             ...rows.map(
                 (row) => () =>
                     [rowLink(table, row.row, row.change !== "removed"),
                      rowChange(row),
                      row.fields?.map((field) => html("div", {}, fieldChange(field))) ??
                          (row.value !== undefined && jsonText(row.value)),
  ]),
  ]),
    ...languages.flatMap(
        ({locale, texts}) =>
            texts.map((it) => () => [rowLink(it.table, it.row), `translated, ${locale}`, fieldChange(it)])),
  ];
}

/** @type {() => Promise<Content>} */
async function changesPage() {
  if (!project.since) throw new Error("This report was made without --since.");
  /** @type {Changes} */
  const changes = await load("changes");
  if (!changes) throw new Error("The project has errors, so it could not be built and compared.");
  const {shown, controls} = paged(changeLines(changes), "change");
  return [
    html("h1", {}, `Changes since ${project.since.build}`),
    html(
        "p", {}, `In what ships to ${comparedText()}. `,
        changes.identical && "The builds are the same, byte for byte."),
    controls,
    shown.length > 0 && grid(["what", "how", "values"], shown.map((line) => line())),
  ];
}
