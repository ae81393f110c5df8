// Builds elements and addresses. Data only ever becomes text nodes, never markup.
"use strict";

/** Its `data-hash` is the address that it shows, once it does. */
const main = document.querySelector("main");
/** @type {Project} */
let project;
/** @type {State} */
let state = {};

/** @type {<E extends Element>(element: E, attributes: Wanted, children: Content[]) => E} */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null) element.setAttribute(name, String(value));
  }
  for (const child of children) {
    if (Array.isArray(child)) {
      fill(element, {}, child);
    } else if (child != null && child !== false) {
      element.append(typeof child === "number" ? String(child) : child);
    }
  }
  return element;
}

/**
 * @type {<T extends keyof HTMLElementTagNameMap>(tag: T, attributes: Wanted, ...children: Content[]) =>
 *     HTMLElementTagNameMap[T]}
 */
function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @type {(tag: string, attributes: Wanted, ...children: Content[]) => SVGElement} */
function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @type {(...children: Content[]) => HTMLElement} */
function dim(...children) {
  return html("span", {class: "dim"}, children);
}

/**
 * What is too wide for the window scrolls by itself.
 * @type {(...children: Content[]) => HTMLElement}
 */
function pane(...children) {
  return html("div", {class: "scroll"}, children);
}

/** @type {(headings: Content[], rows: Content[][]) => HTMLElement} */
function grid(headings, rows) {
  const line = (/** @type {Content[]} */ row) => html("tr", {}, row.map((cell) => html("td", {}, cell)));
  return pane(html("table", {}, html("tr", {}, headings.map((it) => html("th", {}, it))), rows.map(line)));
}

/** @type {(title: string, headings: Content[], rows: Content[][]) => Content} */
function section(title, headings, rows) {
  return rows.length > 0 && [html("h2", {}, title), grid(headings, rows)];
}

/**
 * All of a page's state is in its address, so that it can be sent to someone. A link keeps the view.
 * @type {(wanted: Wanted) => string}
 */
function address(wanted) {
  const given = Object.entries({view: state.view, ...wanted}).filter((entry) => entry[1] != null);
  return `#${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

/** @type {(wanted: Wanted, ...children: Content[]) => HTMLElement} */
function link(wanted, ...children) {
  return html("a", {href: address(wanted)}, children);
}

/**
 * A link to this page with something changed. Its `id` lets it keep the focus.
 * @type {(id: string, changes: Wanted, ...children: Content[]) => HTMLElement}
 */
function control(id, changes, ...children) {
  return html("a", {id, href: address({...state, ...changes})}, children);
}

/** @type {(row: Partial<Atom>) => Wanted} */
function rowState({table, key}) {
  return {table: project.tables[table].name, key: project.tables[table].isSingle ? null : key};
}

/**
 * Each option is its value and its words.
 * @type {(name: string, label: string, options: string[][], chosen?: string) => HTMLElement}
 */
function chooser(name, label, options, chosen = state[name]) {
  const menu = html("select", {id: name}, options.map(([value, text]) => html("option", {value}, text)));
  menu.value = chosen ?? "";
  menu.onchange = () => location.hash = address({...state, page: null, [name]: menu.value || null});
  return html("label", {}, label, " ", menu);
}

/**
 * A search box, and what `draw` makes of its text. The text is kept in the address.
 * @type {(label: string, draw: () => Promise<Content>) => Promise<Content>}
 */
async function searched(label, draw) {
  const box =
      html("input", {id: "q", type: "search", placeholder: label, "aria-label": label, value: state.q});
  const body = html("div", {}, await draw());
  box.oninput = async () => {
    const typed = box.value;
    history.replaceState(history.state, "", address({...state, q: typed || null, page: null}));
    state = stateOfAddress();
    body.setAttribute("aria-busy", "true");
    const content = await draw().catch(failure);
    if (typed !== box.value) return;
    body.replaceChildren(html("div", {}, content));
    body.removeAttribute("aria-busy");
    main.dataset.hash = location.hash;
    revealMatch();
  };
  return [box, body];
}

/** @type {() => State} */
function stateOfAddress() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** @type {(error: Error) => Content} */
function failure(error) {
  return html("p", {class: "failure", role: "alert"}, error.message);
}

/**
 * Which of so many pages is open, and links to those beside it.
 * @type {(count: number, summary: string) => {page: number, controls: Content}}
 */
function pager(count, summary) {
  const last = Math.max(0, count - 1);
  const page = Math.max(0, Math.min(last, Math.floor(Number(state.page)) || 0));
  const controls = html(
      "p", {class: "pager"}, summary, last > 0 && `, page ${page + 1} of ${last + 1}`,
      page > 0 && control("previous", {page: page - 1}, "Previous"),
      page < last && control("next", {page: page + 1}, "Next"));
  return {page, controls};
}

const PAGE_ROWS = 100;

/** @type {<T>(items: T[], noun: string) => {shown: T[], controls: Content}} */
function paged(items, noun) {
  const {page, controls} = pager(Math.ceil(items.length / PAGE_ROWS), counted(items.length, noun));
  return {shown: items.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS), controls};
}

/** @type {(count: number, noun: string) => string} */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @type {(numbers: number[]) => Point} */
function extent(numbers) {
  return [
    numbers.reduce((low, each) => Math.min(low, each), Infinity),
    numbers.reduce((high, each) => Math.max(high, each), -Infinity),
  ];
}

/** @type {<T, K>(items: T[], keyOf: (item: T) => K) => Map<K, T[]>} */
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
