// Loads data, and builds elements and addresses. Data only ever becomes text nodes, never markup.
"use strict";

const received = new Map();
const loading = new Map();
let project;

// Each data script calls this.
function receive(name, data) {
  received.set(name, data);
}

function load(name) {
  const start = (resolve, reject) => {
    const script = document.createElement("script");
    script.src = `data/${name}.js`;
    script.onload = () => resolve(received.get(name));
    script.onerror = () => reject(new Error(`data/${name}.js is missing: run "datac report" again.`));
    document.head.append(script);
  };
  if (!loading.has(name)) loading.set(name, new Promise(start));
  return loading.get(name);
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) element.append(child);
  }
  return element;
}

function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function grid(headings, rows) {
  const line = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  return html("table", {}, line("th", headings), rows.map((row) => line("td", row)));
}

// All of a page's state is in its address, so that it can be sent to someone.
function address(state) {
  return `#${new URLSearchParams(Object.entries(state).filter(([,
                                                                value]) => value != null && value !== ""))}`;
}

function link(state, ...children) {
  return html("a", {href: address(state)}, children);
}

function rowState(table, row) {
  return {table: project.tables[table].name, row};
}

// Calls `redraw` with the text as it is typed, and keeps it in the address.
function searchBox(state, label, redraw) {
  const box = html("input", {type: "search", placeholder: label, "aria-label": label, value: state.q});
  box.oninput = () => {
    Object.assign(state, {q: box.value, page: null});
    history.replaceState(null, "", address(state));
    redraw();
  };
  return box;
}

// One page of the items, and links to the pages beside it.
function paged(state, items, size, noun) {
  const last = Math.max(0, Math.ceil(items.length / size) - 1);
  const page = Math.max(0, Math.min(last, Math.floor(Number(state.page)) || 0));
  const controls = html(
      "p", {class: "pager"}, counted(items.length, noun), last > 0 && `, page ${page + 1} of ${last + 1}`,
      page > 0 && link({...state, page: page - 1}, "Previous"),
      page < last && link({...state, page: page + 1}, "Next"));
  return {shown: items.slice(page * size, (page + 1) * size), controls};
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function shortened(text, most) {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

function extent(numbers) {
  return numbers.reduce(
      ([low, high], each) => [Math.min(low, each), Math.max(high, each)], [Infinity, -Infinity]);
}
