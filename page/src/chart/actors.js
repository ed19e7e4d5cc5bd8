// Whose chart is shown, and the active states of the others.

import { button, element, fill, make, reveal } from "page/dom";
import { filtered } from "page/filter";
import { chartOfLane, laneNames, laneOf, statesAfter, steps } from "page/run";
import { excerpt, grouped } from "page/text";
import { show, view } from "page/view";

const MOST_LISTED = 16;

const withCharts = [...chartOfLane.keys()].sort((a, b) => a - b);

/** For each step, the lane of the last chart that had a part in one. */
const lastInvolved = (() => {
  let last = withCharts[0];
  return steps.map((step) => {
    const fired = step.notes.filter((note) => note.kind === "row").map((note) => note.actor);
    const involved = [...("to" in step ? [step.to] : []), ...fired, ...step.states.map((it) => it.actor)];
    last = involved.map(laneOf).find((lane) => chartOfLane.has(lane)) ?? last;
    return last;
  });
})();

/** The one that is pinned, or else that of the step, unless the filter means other charts. */
export function shownLane() {
  const [wanted, involved] = [filtered().lanes, lastInvolved[view.step] ?? withCharts[0]];
  const pinned = withCharts.find((lane) => laneNames[lane] === view.chart);
  return pinned ?? (wanted[involved] ? involved : (withCharts.find((lane) => wanted[lane]) ?? involved));
}

/** @type {Map<number, HTMLElement>} They are kept from step to step, and so is the focus. */
let buttons = new Map();

/** @param {number} shown */
export function drawActors(shown) {
  const wanted = filtered().lanes;
  const all = withCharts.length > MOST_LISTED ? withCharts.filter((lane) => wanted[lane]) : withCharts;
  const start = Math.floor(Math.max(0, all.indexOf(shown)) / MOST_LISTED) * MOST_LISTED;
  const listed = [...new Set([...all.slice(start, start + MOST_LISTED), shown])];
  if (`${listed}` !== `${[...buttons.keys()]}`) {
    buttons = new Map(listed.map((lane) => [lane, pinner(lane)]));
    const rest = all.length - listed.length;
    fill(element("actors"), ...buttons.values(), rest > 0 && `${grouped(rest)} more: filter by actor`);
  }
  for (const [lane, made] of buttons) {
    const states = statesAfter(lane, view.step);
    const text = states && excerpt(states.leaves.join(", "), 200) + (states.end ? ` (${states.end})` : "");
    fill(made, make("small", "", excerpt(laneNames[lane], 60)), " ", make("b", "", text ?? "–"));
    made.ariaCurrent = `${lane === shown}`;
    made.ariaPressed = `${laneNames[lane] === view.chart}`;
  }
  reveal(element("actors"), buttons.get(shown)?.getBoundingClientRect() ?? new DOMRect(), 6);
}

/** @param {number} lane */
function pinner(lane) {
  const made = button("", () => show({ chart: view.chart === laneNames[lane] ? "" : laneNames[lane] }));
  made.title = "Pin this actor's chart, or follow the steps again";
  return made;
}
