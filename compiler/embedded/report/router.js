// Shows the page that an address names, and keeps the reader's place and focus.
"use strict";

/** By entry in the history. @type {Map<number, Place>} */
const places = new Map();
/** The entry that is on the screen, and what it is a page of. */
let onScreen = {entry: 0, subject: ""};

/** @type {() => Promise<Content>} */
async function wantedPage() {
  if (state.graph != null) return graphPage();
  if (state.plot != null) return plotPage();
  if (state.changes != null) return changesPage();
  if (state.table == null) return overviewPage();
  if (state.row != null)
    throw new Error("This address names a row by its position, which may be another's by now.");
  const table = tableNamed(state.table);
  return state.key != null || project.tables[table].isSingle ? rowPage(table, state.key ?? "") :
                                                               tablePage(table);
}

/**
 * What finds the same control or link in a page that is drawn again.
 * @type {() => Map<Element, string>}
 */
function focusable() {
  const alike = grouped([...main.querySelectorAll("[id], a")], (it) => it.id || it.getAttribute("href"));
  return new Map([...alike].flatMap(([name, all]) => all.map((element, at) => [element, `${name} ${at}`])));
}

/** @type {() => Place} */
function currentPlace() {
  const panes = [...main.querySelectorAll(".scroll")];
  const focus = focusable().get(document.activeElement);
  return {top: window.scrollY, panes: panes.map((it) => [it.scrollLeft, it.scrollTop]), focus};
}

/** @type {(place?: Place) => void} */
function goTo(place) {
  const focused = place && [...focusable()].find((entry) => entry[1] === place.focus)?.[0];
  /** @type {HTMLElement} */ (focused ?? main).focus({preventScroll: true});
  window.scrollTo(0, place?.top ?? 0);
  main.querySelectorAll(".scroll").forEach((pane, at) => pane.scrollTo(...place?.panes[at] ?? [0, 0]));
  if (!place) revealMatch();
}

async function route() {
  if (history.state == null) history.replaceState(Math.random(), "");
  const entry = history.state;
  const left = currentPlace();
  places.set(onScreen.entry, left);
  state = stateOfAddress();
  const subject = JSON.stringify([state.table, state.key, state.graph, state.plot, state.changes]);
  main.setAttribute("aria-busy", "true");
  const content = await wantedPage().catch(failure);
  // A large table may arrive after the reader has moved on.
  if (entry !== history.state) return;
  document.title =
      [state.key, state.table ?? state.plot ?? state.graph, project.name].filter(Boolean).join(" · ");
  main.replaceChildren(html("article", {}, content));
  drawNavigation();
  goTo(subject === onScreen.subject ? left : places.get(entry));
  onScreen = {entry, subject};
  main.dataset.hash = location.hash;
  main.removeAttribute("aria-busy");
}

function drawNavigation() {
  const box = document.querySelector("nav input");
  const wanted = /** @type {HTMLInputElement} */ (box).value.toLowerCase();
  /** @type {(title: string, kind: string, all: {name: string}[]) => Content} */
  const list = (title, kind, all) => all.length > 0 && [
    html("h2", {}, title),
    all.filter(({name}) => name.toLowerCase().includes(wanted))
        .map(
            ({name}) =>
                fill(link({[kind]: name}, name), {"aria-current": state[kind] === name ? "page" : null}, [])),
  ];
  const lists =
      html("div", {}, list("Graphs", "graph", project.graphs), list("Tables", "table", project.tables));
  document.querySelector("nav div").replaceWith(lists);
}

function drawHeader() {
  const box = document.querySelector("input");
  const find = html("button", {}, "Tables");
  [box.oninput, find.onclick] = [drawNavigation, () => box.focus()];
  fill(document.querySelector("header"), {}, [
    link({}, html("strong", {}, project.name)),
    project.errors > 0 && link({}, html("span", {class: "failure"}, counted(project.errors, "error"))),
    project.since && link({changes: 1}, "Changes"),
    find,
  ]);
}

async function start() {
  project = await load("project");
  history.scrollRestoration = "manual";
  drawHeader();
  window.onhashchange = route;
  await route();
}

start().catch((error) => fill(main, {"aria-busy": "false"}, [failure(error)]));
