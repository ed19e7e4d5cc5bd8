// The steps around the one in view, down lanes of actors.

import { button, element, fill, make, reveal } from "page/dom";
import { filtered } from "page/filter";
import { drawRow } from "page/lanes/row";
import { countWhile, laneNames, lanes, lanesIn, nodes, steps } from "page/run";
import { excerpt, grouped } from "page/text";
import { follow, show, view } from "page/view";

/** Only so many rows exist at a time, so a long run costs no more to draw than a short one. */
const ROWS = 100;
/** With more lanes than this, only those that the rows need are drawn. */
const FEW_LANES = 6;
/** A step may involve any number of actors. Its details have the rest. */
const LANES_OF_A_STEP = 12;

let drawn = "";
/** @type {Map<number, HTMLElement>} */
let rows = new Map();

export function setUpLanes() {
  const pane = element("lanes");
  pane.onscroll = () => pane.style.setProperty("--scrolled", `${pane.scrollLeft}px`);
  follow(draw);
  new ResizeObserver(draw).observe(pane);
}

function draw() {
  const { key, steps: passing } = filtered();
  const place = countWhile(passing, (step) => step < view.step);
  const start = Math.floor(Math.max(0, Math.min(place, passing.length - 1)) / ROWS) * ROWS;
  // The step in view stays, even if it does not pass.
  const kept = passing[place] === view.step || view.step < 0 ? [] : [view.step];
  const wanted = JSON.stringify([key, start, kept]);
  if (wanted !== drawn) drawRows(passing, start, kept);
  drawn = wanted;

  const [pane, row] = [element("lanes"), rows.get(view.step)];
  pane.querySelector("[aria-current]")?.removeAttribute("aria-current");
  if (!row) return;
  row.ariaCurrent = "step";
  const { top, height } = row.getBoundingClientRect();
  const { left, width } = (row.querySelector(".line") ?? row).getBoundingClientRect();
  const head = pane.querySelector(".heads")?.clientHeight ?? 0;
  reveal(pane, new DOMRect(left, top - head, width, height + head), 56);
}

/**
 * @param {number[]} passing
 * @param {number} start
 * @param {number[]} kept
 */
function drawRows(passing, start, kept) {
  const shown = [...passing.slice(start, start + ROWS), ...kept].sort((a, b) => a - b);
  const needed = shown.flatMap((step) => [...new Set(lanesIn(steps[step]))].slice(0, LANES_OF_A_STEP));
  const order = [...new Set(lanes.length > FEW_LANES ? needed : lanes.keys())].sort((a, b) => a - b);
  const columns = new Map(order.map((lane, column) => [lane, column]));
  rows = new Map(shown.map((step) => [step, drawRow(step, columns)]));
  for (const [step, row] of rows) row.onclick = () => show({ step });
  for (const step of kept) rows.get(step)?.classList.add("filtered-out");

  const [pane, later] = [element("lanes"), passing.length - start - ROWS];
  /** @type {(place: number, text: string) => HTMLElement} */
  const more = (place, text) => button("more", () => show({ step: passing[place] }), text);
  const last = shown.at(-1) ?? 0;
  pane.style.setProperty("--digits", `${Math.max(`${last + 1}`.length, steps[last]?.time.length ?? 0)}`);
  pane.style.setProperty("--columns", `${Math.max(1, order.length)}`);
  fill(
    pane,
    make("div", "heads", make("span", "when", "step", make("small", "", "ms")), ...order.map(head)),
    start > 0 && more(start - 1, `${grouped(start)} earlier`),
    make("ol", "", ...rows.values()),
    later > 0 && more(start + ROWS, `${grouped(later)} later`),
  );
}

/** @param {number} lane */
function head(lane) {
  const [{ node, name }, actor] = [lanes[lane], laneNames[lane]];
  const toggle = () => show({ actor: view.actor === actor ? "" : actor });
  // A long name then breaks between its words.
  const words = excerpt(name, 60).split(/(?=#)|(?<=[a-z])(?=[A-Z])/);
  const made = button(
    "head",
    toggle,
    node !== null && make("small", "", excerpt(nodes[node], 30)),
    ...words.flatMap((word) => [word, make("wbr", "")]),
  );
  made.title = "Show only this actor";
  made.ariaPressed = `${view.actor === actor}`;
  return made;
}
