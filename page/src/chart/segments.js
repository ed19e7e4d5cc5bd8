// Cutting an arrow into a segment for each state that it runs through.

/** @import { Chart } from "../data.d.ts" */
/** @import { Edge, Graph } from "page/chart/graph" */
/** @import { Point, Size } from "page/chart/layout" */

import { ancestry } from "page/chart/graph";

/**
 * @typedef {object} Segment
 * @property {number} frame The state that it runs in.
 * @property {number} upper A child of that, or `ABOVE`.
 * @property {number} lower A child of that, or `BELOW`.
 * @property {Size} [label]
 * @property {{x: number}} port Where it crosses the border of its frame.
 * @property {{x: number}} [upperPort] Where it goes on inside that child.
 * @property {{x: number}} [lowerPort]
 * @property {Point[]} points
 * @property {Point} [centre] Of its label.
 */

/** Where segments come from that enter a state, and where those go that leave it. */
export const [ABOVE, BELOW] = [-1, -2];

/** These come before all states. */
const FIRST_SHAPES = ["history", "proxy", "start"];

/**
 * The nodes from the innermost that holds both of an arrow's ends to each of them.
 * @param {Chart} chart
 * @param {Edge} edge
 */
function branches(chart, { from, to }) {
  const [source, target] = [ancestry(chart, from), ancestry(chart, to)];
  const shared = source.findLastIndex((node, depth) => node === target[depth]);
  return [source.slice(shared), target.slice(shared)];
}

/**
 * States are drawn in the order of their declaration, which is most often that of their use.
 * @param {Graph} graph
 * @param {Edge} edge
 */
export function leadsDown({ chart, edges }, edge) {
  /** @type {(node: number) => number} */
  const rank = (node) => {
    const { shape } = chart.nodes[node];
    if (shape !== "fork") return FIRST_SHAPES.includes(shape) ? -1 - FIRST_SHAPES.indexOf(shape) : node;
    // Between its source and its targets.
    const others = edges
      .filter(({ from, to }) => from === node || to === node)
      .flatMap((it) => branches(chart, it));
    const ranks = others.filter((it) => chart.nodes[it[1]].shape !== "fork").map((it) => rank(it[1]));
    return ranks.reduce((sum, it) => sum + it, 0) / Math.max(1, ranks.length);
  };
  const [source, target] = branches(chart, edge).map((branch) => branch[1]);
  return (rank(source) - rank(target) || source - target) < 0;
}

/**
 * An arrow's segments, from its upper end to its lower.
 * @param {Graph} graph
 * @param {Edge} edge
 * @param {Size | undefined} label
 * @returns {Segment[]}
 */
export function cut(graph, edge, label) {
  const ends = branches(graph.chart, edge);
  const [up, down] = leadsDown(graph, edge) ? ends : ends.reverse();
  /** @type {(frame: number, upper: number, lower: number) => Segment} */
  const segment = (frame, upper, lower) => ({ frame, upper, lower, points: [], port: { x: 0 } });
  const leaving = up.slice(2).map((node, depth) => segment(up[depth + 1], node, BELOW));
  const entering = down.slice(2).map((node, depth) => segment(down[depth + 1], ABOVE, node));
  const all = [...leaving.reverse(), { ...segment(up[0], up[1], down[1]), label }, ...entering];
  all.forEach((it, index) => {
    if (index > 0 && index <= leaving.length) it.upperPort = all[index - 1].port;
    if (index >= leaving.length) it.lowerPort = all[index + 1]?.port;
  });
  return all;
}
