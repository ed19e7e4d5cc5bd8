// Which nodes are active at a step, and which labels have just fired. A run knows both only by name.

/** @import { Chart, Label } from "../data.d.ts" */

/** @typedef {{before: Set<number>, after: Set<number>, fired: Set<Label>}} Activity */

import { ancestry } from "page/chart/graph";
import { laneOf, statesAfter, steps } from "page/run";

/**
 * The nodes of the leaves with these names, and all around them. A sub-chart may have the same names
 * as the chart around it, so a name is its own only while it lacks a leaf in some region.
 * @param {Chart} chart
 * @param {string[]} leaves
 */
function activeNodes(chart, leaves) {
  const [active, names] = [new Set([chart.root]), [...leaves]];
  /** @param {number} owner The root, or a sub-chart. */
  const takeLeaves = (owner) => {
    while (names.length > 0) {
      const leaf = chart.nodes.findIndex(({ name }, node) => name === names[0] && fits(node, owner));
      if (leaf < 0) return;
      names.shift();
      for (const node of ancestry(chart, leaf)) active.add(node);
      if (chart.nodes[leaf].shape === "sub-chart") takeLeaves(leaf);
    }
  };
  /** @type {(node: number, owner: number) => boolean} */
  const fits = (node, owner) => {
    const around = ancestry(chart, node).slice(0, -1);
    const nearest = around.findLast((it) => active.has(it));
    const isTaken = active.values().some((it) => chart.nodes[it].parent === nearest);
    const ownOwner = around.findLast((it) => chart.nodes[it].shape === "sub-chart") ?? chart.root;
    const hasRoom = !isTaken || chart.nodes[nearest ?? chart.root].shape === "parallel";
    return ownOwner === owner && !active.has(node) && hasRoom;
  };
  takeLeaves(chart.root);
  return active;
}

/**
 * @param {Chart} chart
 * @param {number} lane
 * @param {number} step
 * @returns {Activity}
 */
export function activity(chart, lane, step) {
  const labels = [...chart.nodes, ...chart.arrows].flatMap((it) => it.labels);
  const [before, after] = [step - 1, step].map((it) =>
    activeNodes(chart, statesAfter(lane, it)?.leaves ?? []),
  );
  /** @param {number} node */
  const wasActive = (node) => before.has(node) || after.has(node);
  // A row is drawn for each source and each use of its chart. Each of these narrows them down.
  /** @type {((label: Label) => boolean)[]} */
  const clues = [
    ({ source }) =>
      ancestry(chart, source).every((it) => chart.nodes[it].shape !== "sub-chart" || wasActive(it)),
    ({ source }) => wasActive(source),
    ({ source }) => before.has(source) !== after.has(source),
  ];
  const notes = (steps[step]?.notes ?? []).filter((it) => it.kind === "row" && laneOf(it.actor) === lane);
  const groups = Map.groupBy(notes, (note) => JSON.stringify(note));
  const fired = [...groups.values()].flatMap(([note, ...repeats]) => {
    if (note.kind !== "row") return [];
    /** @param {Label} label */
    const isSource = ({ source }) => [null, "_", chart.nodes[source].name].includes(note.source);
    let found = labels.filter((it) => it.chart === note.chart && it.row === note.row && isSource(it));
    for (const clue of clues) {
      if (found.length > repeats.length + 1 && found.some(clue)) found = found.filter(clue);
    }
    return found;
  });
  return { before, after, fired: new Set(fired) };
}
