// Which steps pass the filters.

/** @import { Step } from "./data.d.ts" */

import { actors, countWhile, laneNames, lanes, lanesIn, steps } from "page/run";
import { view } from "page/view";

/** @type {{key: string, steps: number[], lanes: boolean[]}} */
let last = { key: "", steps: [], lanes: [] };

/** The steps that pass, in order, and for each lane whether the filter means it. */
export function filtered() {
  const [actor, execution, text] = [view.actor.trim(), view.execution.trim(), view.text.trim()];
  const key = JSON.stringify([actor, execution, text]);
  if (key === last.key) return last;

  const wanted = wantedLanes(actor);
  const nodes = new Set(lanes.filter((_, lane) => wanted[lane]).map((lane) => lane.node));
  const pattern = new RegExp(RegExp.escape(text), "i");
  /** @type {((step: Step) => boolean)[]} */
  const tests = [];
  if (actor) {
    /** @param {Step} step */
    const befallsNode = (step) => "event" in step && step.nodes.some((node) => nodes.has(node));
    tests.push((step) => befallsNode(step) || lanesIn(step).some((lane) => wanted[lane]));
  }
  if (execution) tests.push((step) => "to" in step && step.execution === execution);
  if (text) tests.push((step) => [step, ...step.notes].some((it) => "text" in it && pattern.test(it.text)));
  const passing = steps.keys().filter((index) => tests.every((test) => test(steps[index])));
  last = { key, steps: passing.toArray(), lanes: wanted };
  return last;
}

/**
 * The lane of the actor with just this name, in any of its lives, or else all whose names hold it.
 * @param {string} wanted
 */
function wantedLanes(wanted) {
  const named = [...laneNames.map((name, lane) => ({ name, lane })), ...actors];
  const exact = named.filter(({ name }) => name === wanted);
  const found = exact.length
    ? exact
    : named.filter((it) => it.name.toLowerCase().includes(wanted.toLowerCase()));
  const isWanted = lanes.map(() => false);
  for (const { lane } of found) isWanted[lane] = true;
  return isWanted;
}

/**
 * The step that is so many away from the one in view, among those that pass.
 * @param {number} distance
 */
export function stepAway(distance) {
  const passing = filtered().steps;
  const before = countWhile(passing, (step) => step < view.step);
  const after = before + Number(passing[before] === view.step);
  if (distance < 0) return before > 0 ? passing[Math.max(0, before + distance)] : view.step;
  return after < passing.length ? passing[Math.min(passing.length, after + distance) - 1] : view.step;
}
