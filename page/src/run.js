// The run, and what is worked out from it once.

/** @import { Run, States, Step } from "./data.d.ts" */

import { element } from "page/dom";

/** @type {Run} */
const run = JSON.parse(element("run").textContent);
export const { verdict, nodes, lanes, actors, steps, charts } = run;

export const OUTSIDE = 0;

/** A run that fails does so in its last step. */
export const failedStep = verdict.failure === null ? -1 : steps.length - 1;

/** @param {number | null} actor */
export const laneOf = (actor) => (actor === null ? OUTSIDE : actors[actor].lane);

export const laneNames = lanes.map(({ node, name }) => (node === null ? name : `${nodes[node]}/${name}`));

/**
 * The lanes of the actors that take part in a step.
 * @param {Step} step
 */
export function lanesIn(step) {
  const involved = "to" in step ? [laneOf(step.from), laneOf(step.to)] : [];
  for (const note of step.notes) {
    involved.push(laneOf(note.actor));
    if (note.kind === "dead-letter") involved.push(laneOf(note.from));
    if (note.kind === "answer") involved.push(OUTSIDE);
  }
  for (const { actor } of step.states) involved.push(laneOf(actor));
  return involved;
}

/**
 * How many items at the start of a sorted array pass a test.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} passes
 */
export function countWhile(items, passes) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * @template T
 * @typedef {{step: number, value: T}[]} Changes
 */

/**
 * @template T
 * @param {Changes<T>} changes
 * @param {number} step
 * @returns {T | undefined}
 */
const valueAfter = (changes, step) => changes[countWhile(changes, (it) => it.step <= step) - 1]?.value;

/** @type {Changes<States>[]} */
const statesOfLanes = lanes.map(() => []);
/** @type {Changes<boolean>[]} */
const outagesOfNodes = nodes.map(() => []);

/** @type {(lane: number, step: number) => States | undefined} */
export const statesAfter = (lane, step) => valueAfter(statesOfLanes[lane], step);

/** @type {(node: number, step: number) => boolean} */
export const isDownAfter = (node, step) => valueAfter(outagesOfNodes[node], step) ?? false;

/** For each row of each chart, the steps that fired it. */
export const firings = charts.map(({ rows }) => rows.map(() => /** @type {number[]} */ ([])));

/** @type {Map<number, number>} The step in which each request was delivered. */
export const requests = new Map();
/** @type {Map<number, {step: number, text: string, isAnswer: boolean}>} */
export const outcomes = new Map();

/** @type {Map<number, number>} The chart of each lane that has one. */
export const chartOfLane = new Map();

for (const { lane, chart } of actors) if (chart !== null) chartOfLane.set(lane, chart);
for (const value of run.opening) statesOfLanes[laneOf(value.actor)].push({ step: -1, value });
steps.forEach((it, step) => {
  for (const value of it.states) statesOfLanes[laneOf(value.actor)].push({ step, value });
  if ("event" in it && (it.event === "down" || it.event === "restart")) {
    outagesOfNodes[it.nodes[0]].push({ step, value: it.event === "down" });
  }
  const role = "to" in it && it.role ? [{ text: it.text, ...it.role }] : [];
  for (const fact of [...role, ...it.notes]) {
    if (fact.kind === "request" && !requests.has(fact.request)) requests.set(fact.request, step);
    if (fact.kind === "answer") outcomes.set(fact.request, { step, text: fact.text, isAnswer: true });
    if (fact.kind === "no-answer") outcomes.set(fact.request, { step, text: fact.why, isAnswer: false });
    if (fact.kind === "row") {
      firings[fact.chart][fact.row].push(step);
      // An actor that keeps a machine has no chart of its own.
      if (!chartOfLane.has(laneOf(fact.actor))) chartOfLane.set(laneOf(fact.actor), fact.chart);
    }
  }
});
