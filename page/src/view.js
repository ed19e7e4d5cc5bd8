// What is being looked at. It is kept in the address, so Back, Forward, a reload and a link all work.

import { failedStep, steps } from "page/run";

/**
 * @typedef {object} View
 * @property {number} step Its index; -1 if the run has none.
 * @property {string} actor
 * @property {string} execution
 * @property {string} text
 * @property {string} chart The name of the lane whose chart is pinned.
 */

const TEXTS = /** @type {const} */ (["actor", "execution", "text", "chart"]);

/** Browsers refuse a flood of changes to their history. */
const SAVE_DELAY = 200;

export let view = read();

/** @type {(() => void)[]} */
const listeners = [];
/** @type {unknown} */
let lastGesture;
/** @type {number | undefined} */
let pendingSave;

/** @param {number} step */
function within(step) {
  return Math.min(Math.max(0, Math.trunc(step) || 0), steps.length - 1);
}

/** @returns {View} */
function read() {
  const saved = new URLSearchParams(location.hash.slice(1));
  const [actor, execution, text, chart] = TEXTS.map((name) => saved.get(name) ?? "");
  const step = within(saved.has("step") ? Number(saved.get("step")) - 1 : failedStep);
  return { step, actor, execution, text, chart };
}

function address() {
  const texts = TEXTS.filter((name) => view[name]).map((name) => [name, view[name]]);
  return `#${new URLSearchParams([["step", `${view.step + 1}`], ...texts])}`;
}

function cancelSave() {
  clearTimeout(pendingSave);
  pendingSave = undefined;
}

function save() {
  cancelSave();
  history.replaceState(null, "", address());
}

/**
 * Changes the view. Changes in a row with the same `gesture`, such as typing a word, are one for Back.
 * @param {Partial<View>} change
 * @param {unknown} [gesture]
 */
export function show(change, gesture) {
  const [before, next] = [view, { ...view, ...change, step: within(change.step ?? view.step) }];
  if (next.step === before.step && TEXTS.every((name) => next[name] === before[name])) return;
  const goesOn = gesture !== undefined && gesture === lastGesture;
  if (!goesOn && pendingSave !== undefined) save();
  [view, lastGesture] = [next, gesture];
  if (goesOn) pendingSave ??= window.setTimeout(save, SAVE_DELAY);
  else history.pushState(null, "", address());
  for (const listener of listeners) listener();
}

/**
 * Calls `draw` now, and whenever the view changes.
 * @param {() => void} draw
 */
export function follow(draw) {
  listeners.push(draw);
  draw();
}

window.onpopstate = () => {
  cancelSave();
  [view, lastGesture] = [read(), undefined];
  for (const listener of listeners) listener();
};
