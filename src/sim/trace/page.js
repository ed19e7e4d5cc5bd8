// @ts-check
"use strict";

/** @typedef {[actor: number, text: string]} Remark */
/** @typedef {[from: number | null, to: number, execution: string, fuel: number]} Delivery */
/** @typedef {[time: string, delivery: Delivery | null, text: string, notes: Remark[], states: Remark[]]} Step */

/** As in the style sheet. */
const ROW_HEIGHT = 26;
/** Browsers cap an element's height, so a longer list scrolls faster instead. */
const TALLEST_LIST = 8_000_000;
/** How many charts, and how many suggestions for a filter, are listed. */
const LISTED = 300;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const field = (id) => /** @type {HTMLInputElement} */ (element(id));

/** @type {{actors: string[], opening: Remark[], steps: Step[]}} */
const { actors, opening, steps } = JSON.parse(element("run").textContent ?? "");
const list = element("list");

/**
 * Each chart's states, and the step that brought them; -1 for those that it began with.
 * @type {Map<number, [step: number, states: string][]>}
 */
const histories = new Map();
/** The steps that pass the filters, in order. @type {number[]} */
let shown = [];
/** The chosen step's place in `shown`. */
let place = 0;

/**
 * All of a run's text enters the page here, as text.
 * @param {string} tag
 * @param {...(string | Node)} content
 */
function make(tag, ...content) {
  const made = document.createElement(tag);
  made.append(...content);
  return made;
}

/**
 * How many items at the start of a sorted array pass a test.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} passes
 */
function countWhile(items, passes) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {number | null} actor */
const nameOf = (actor) => (actor === null ? "outside" : actors[actor]);

/** @param {Step} step */
function notesOf([, delivery, , notes]) {
  return notes.map(([actor, note]) => (actor === delivery?.[1] ? note : `${actors[actor]}: ${note}`));
}

/** Which actors the filter means: the one of that name, else all whose names hold it. */
function wantedActors() {
  const wanted = field("actor").value.trim();
  const isExact = actors.includes(wanted);
  return actors.map((name) => (isExact ? name === wanted : name.toLowerCase().includes(wanted.toLowerCase())));
}

function filter() {
  const [chosen, wanted] = [shown[place] ?? 0, wantedActors()];
  const [actor, execution] = [field("actor").value.trim(), field("execution").value.trim()];
  shown = [];
  steps.forEach(([, delivery, , notes, states], index) => {
    const involves =
      !actor ||
      (delivery && (wanted[delivery[1]] || wanted[delivery[0] ?? -1])) ||
      [...notes, ...states].some(([other]) => wanted[other]);
    if (involves && (!execution || delivery?.[2] === execution)) shown.push(index);
  });
  element("count").textContent = `${shown.length} of ${steps.length} steps`;
  element("extent").style.height = `${Math.min((shown.length + 1) * ROW_HEIGHT, TALLEST_LIST)}px`;
  chooseStep(chosen);
}

const rowsInView = () => Math.max(1, Math.floor(list.clientHeight / ROW_HEIGHT));

function pixelsPerRow() {
  const hidden = shown.length - rowsInView();
  return hidden > 0 ? Math.max(1, list.scrollHeight - list.clientHeight) / hidden : Infinity;
}

const topRow = () => Math.round(list.scrollTop / pixelsPerRow());

/** Only the rows in view exist, so a long run costs no more to draw than a short one. */
function drawRows() {
  const top = topRow();
  const rows = shown.slice(top, top + rowsInView()).map((index, offset) => {
    const [time, delivery, text] = steps[index];
    const ends = delivery ? [nameOf(delivery[0]), nameOf(delivery[1])] : [];
    const cells = [`${index + 1}`, time, ...ends, text.slice(0, 200), notesOf(steps[index]).join("; ")];
    const row = make("div", ...cells.map((cell) => make("span", cell)));
    row.className = delivery ? "row" : "row event";
    row.title = cells.slice(2).join("\n");
    row.role = "option";
    row.ariaSelected = `${top + offset === place}`;
    row.onclick = () => choose(top + offset);
    return row;
  });
  element("rows").replaceChildren(...rows);
}

/**
 * A button that sets a filter to its own text.
 * @param {string} id
 * @param {string} value
 */
function filterButton(id, value) {
  const button = make("button", value);
  button.title = `Show only this ${id}`;
  button.onclick = () => {
    field(id).value = value;
    filter();
  };
  return button;
}

/** @param {number | undefined} index */
function drawStep(index) {
  element("title").textContent = index === undefined ? "No step to show" : `Step ${index + 1}`;
  element("payload").hidden = index === undefined;
  if (index === undefined) {
    for (const id of ["facts", "notes", "states"]) element(id).replaceChildren();
    return;
  }
  const [time, delivery, text] = steps[index];
  /** @type {[string, string | Node][]} */
  const facts = [["Time", `${time} ms`]];
  if (delivery) {
    const [from, to, execution, fuel] = delivery;
    facts.push(
      ["From", from === null ? nameOf(from) : filterButton("actor", actors[from])],
      ["To", filterButton("actor", actors[to])],
      ["Execution", filterButton("execution", execution)],
    );
    // Under the default budgets there is no end to it.
    if (fuel < 2 ** 32 - 1) facts.push(["Fuel", `${fuel}`]);
  }
  element("facts").replaceChildren(...facts.flatMap(([name, value]) => [make("dt", name), make("dd", value)]));
  element("payload").textContent = text;
  element("notes").replaceChildren(...notesOf(steps[index]).slice(0, LISTED).map((note) => make("li", note)));
  drawStates(index);
}

/** @param {number} index */
function drawStates(index) {
  let charts = [...histories].filter(([, history]) => history[0][0] <= index);
  if (charts.length > LISTED) {
    const [wanted, receiver] = [wantedActors(), steps[index][1]?.[1]];
    const others = charts.filter(([actor]) => wanted[actor] && actor !== receiver);
    charts = [...charts.filter(([actor]) => actor === receiver), ...others];
  }
  const entries = charts.slice(0, LISTED).flatMap(([actor, history]) => {
    const [since, states] = history[countWhile(history, ([step]) => step <= index) - 1];
    const value = make("dd", states);
    value.classList.toggle("changed", since === index);
    return [make("dt", filterButton("actor", actors[actor])), value];
  });
  if (charts.length > LISTED) entries.push(make("dt", `${charts.length - LISTED} more`), make("dd", "filter by actor"));
  element("states").replaceChildren(...(entries.length ? entries : [make("dt", "No chart was seen")]));
}

/** @param {number} wanted A place in `shown`. */
function choose(wanted) {
  place = Math.max(0, Math.min(wanted, shown.length - 1));
  const top = Math.max(place - rowsInView() + 1, Math.min(topRow(), place));
  if (top !== topRow()) list.scrollTop = top * pixelsPerRow();
  field("number").value = shown.length ? `${shown[place] + 1}` : "";
  drawRows();
  drawStep(shown[place]);
}

/** @param {number} index The step, or the next that passes the filters. */
const chooseStep = (index) => choose(countWhile(shown, (other) => other < index));

/**
 * @param {string} id
 * @param {Iterable<string>} values
 */
function suggest(id, values) {
  element(id).append(...[...values].slice(0, LISTED).map((value) => new Option(value)));
}

[opening, ...steps.map((step) => step[4])].forEach((changes, after) => {
  for (const [actor, states] of changes) {
    if (!histories.has(actor)) histories.set(actor, []);
    histories.get(actor)?.push([after - 1, states]);
  }
});
suggest("actors", new Set(steps.flatMap(([, delivery]) => (delivery ? [actors[delivery[1]]] : []))));
suggest("executions", new Set(steps.flatMap(([, delivery]) => (delivery ? [delivery[2]] : []))));

/** @type {Record<string, () => void>} */
const keys = {
  Home: (element("first").onclick = () => choose(0)),
  ArrowUp: (element("previous").onclick = () => choose(place - 1)),
  ArrowDown: (element("next").onclick = () => choose(place + 1)),
  End: (element("last").onclick = () => choose(Infinity)),
  PageUp: () => choose(place - rowsInView()),
  PageDown: () => choose(place + rowsInView()),
};
document.onkeydown = (event) => {
  if (event.target instanceof HTMLInputElement || !Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]();
};
field("number").onchange = () => chooseStep(Number(field("number").value) - 1);
field("actor").oninput = field("execution").oninput = filter;
list.onscroll = window.onresize = drawRows;
filter();
