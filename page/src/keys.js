// The keyboard's shortcuts. `index.html` lists them.

import { element } from "page/dom";
import { stepAway } from "page/filter";
import { show } from "page/view";

/** @type {Record<string, number | undefined>} */
const DISTANCES = {
  ArrowLeft: -1,
  ArrowRight: 1,
  ArrowUp: -1,
  ArrowDown: 1,
  PageUp: -10,
  PageDown: 10,
  Home: -Infinity,
  End: Infinity,
};

/** @type {Record<string, [x: number, y: number] | undefined>} */
const SCROLLS = { ArrowLeft: [-80, 0], ArrowRight: [80, 0], ArrowUp: [0, -80], ArrowDown: [0, 80] };

/** @type {Record<string, string | undefined>} */
const BUTTONS = {
  f: "to-failure",
  F: "to-failure",
  "+": "zoom-in",
  "=": "zoom-in",
  "-": "zoom-out",
  0: "zoom-fit",
};

/** A key that is held down is one gesture. */
let gesture = {};

/** @param {KeyboardEvent} event */
function actionFor({ key, target, shiftKey }) {
  if (target instanceof HTMLInputElement) {
    return key === "Enter" ? () => element("lanes").focus({ preventScroll: true }) : undefined;
  }
  const pane = target instanceof Element ? target.closest("#lanes, #details") : null;
  const [distance, scroll, id] = [DISTANCES[key], SCROLLS[key], BUTTONS[key]];
  if (shiftKey && scroll) return () => (pane ?? element("viewport")).scrollBy(...scroll);
  if (distance) return () => show({ step: stepAway(distance) }, gesture);
  if (id) return () => document.getElementById(id)?.click();
  return key === "/" ? () => element("actor").focus() : undefined;
}

export function setUpKeys() {
  document.onkeydown = (event) => {
    // Those are the browser's, such as Alt and Left for Back.
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (!event.repeat) gesture = {};
    const act = actionFor(event);
    if (!act) return;
    event.preventDefault();
    act();
  };
}
