// What is drawn of a chart: which states, which rows as arrows, and which as lines inside their states.

/** @import { Chart, Label } from "../data.d.ts" */

/**
 * @typedef {{label: Label, target?: string}} Line `target` says where it leads, if no arrow shows that.
 * @typedef {{from: number, to: number, lines: Line[]}} Edge
 * @typedef {object} Graph
 * @property {Chart} chart
 * @property {number[][]} children Of each node, those that are drawn.
 * @property {Line[][]} lines Of each node.
 * @property {Edge[]} edges
 * @property {Set<number>} initial The initial states that no arrow marks.
 * @property {Map<number, number>} hidden How many states each folded one has inside.
 */

/** More would be slow to lay out, and too dense to follow. */
const MOST_EDGES = 200;

/**
 * A node and those around it, from the root inwards.
 * @param {Chart} chart
 * @param {number} node
 * @returns {number[]}
 */
export function ancestry(chart, node) {
  const { parent } = chart.nodes[node];
  return parent === null ? [node] : [...ancestry(chart, parent), node];
}

/**
 * @param {Chart} chart
 * @param {(node: number) => boolean} isOpen Whether to draw a state's inside.
 * @param {boolean} asList Whether to have no arrows at all.
 * @returns {Graph}
 */
export function graphOf(chart, isOpen, asList) {
  const { nodes, root } = chart;
  const shownAs = nodes.map((_, node) => ancestry(chart, node).find((it) => !isOpen(it)) ?? node);
  /** @type {Graph} */
  const graph = {
    chart,
    children: nodes.map(() => []),
    lines: nodes.map(() => []),
    edges: [],
    initial: new Set(),
    hidden: new Map(),
  };
  const anyState = nodes.findIndex(({ shape, parent }) => shape === "proxy" && parent === root);
  /** @param {Line} line */
  const write = (line) => graph.lines[line.label.source === root ? anyState : line.label.source].push(line);
  for (const label of nodes.flatMap((node) => node.labels)) write({ label });

  for (const arrow of chart.arrows) {
    const [from, to, targets] = [shownAs[arrow.from], shownAs[arrow.to], targetsOf(chart, arrow.to)];
    const target = targets.map((node) => nodes[node].name ?? nodes[node].title).join(" & ");
    const isStart = nodes[arrow.from].shape === "start";
    const isPlainStart =
      isStart && !arrow.labels.length && nodes[arrow.from].parent === nodes[arrow.to].parent;
    if (asList || from === to || isPlainStart) {
      if (isStart) for (const node of targets) graph.initial.add(node);
      for (const label of arrow.labels) write({ label, target });
    } else {
      const lines = arrow.labels.map((label) => (to === arrow.to ? { label } : { label, target }));
      graph.edges.push({ from, to, lines });
    }
  }
  if (graph.edges.length > MOST_EDGES) return graphOf(chart, isOpen, true);

  const ends = new Set(graph.edges.flatMap(({ from, to }) => [from, to]));
  nodes.forEach(({ name, parent, shape }, node) => {
    const folded = shownAs[node];
    if (folded !== node) {
      if (name !== null && shape !== "history") graph.hidden.set(folded, (graph.hidden.get(folded) ?? 0) + 1);
    } else if (parent !== null && (name !== null || ends.has(node) || graph.lines[node].length)) {
      graph.children[parent].push(node);
    }
  });
  return graph;
}

/**
 * The states that an arrow to this node enters.
 * @param {Chart} chart
 * @param {number} node
 */
function targetsOf({ nodes, arrows }, node) {
  const { shape, parent } = nodes[node];
  if (shape === "fork") return arrows.filter(({ from }) => from === node).map(({ to }) => to);
  return [shape === "proxy" ? (parent ?? node) : node];
}
