// The inside of one state, as dagre lays it out.

/** @import { Point, Size } from "page/chart/layout" */
/** @import { Segment } from "page/chart/segments" */
/** @typedef {Map<number, Point & Size>} Boxes */

import { Graph, layout } from "@dagrejs/dagre";
import { route } from "page/chart/routes";
import { ABOVE, BELOW } from "page/chart/segments";

/**
 * Gives each box its place and each segment its points: downwards, or across if that is lower and fits.
 * @param {Boxes} boxes
 * @param {Segment[]} segments
 * @param {number} room
 */
export function arrange(boxes, segments, room) {
  const isClosed = segments.every((it) => it.upper >= 0 && it.lower >= 0 && !it.upperPort && !it.lowerPort);
  const down = attempt(boxes, segments, false);
  const across = isClosed ? attempt(boxes, segments, true) : undefined;
  const best = across && across.width <= room && across.height < down.height ? across : down;
  best.apply();
  return best;
}

/**
 * All is worked out downwards. For a layout across, the axes are swapped before and after.
 * @param {Boxes} boxes
 * @param {Segment[]} segments
 * @param {boolean} isAcross
 */
function attempt(boxes, segments, isAcross) {
  /** @type {(size: Size) => Size} */
  const size = ({ width, height }) => (isAcross ? { width: height, height: width } : { width, height });
  /** @type {(point: Point) => Point} */
  const point = ({ x, y }) => (isAcross ? { x: y, y: x } : { x, y });
  const graph = new Graph({ multigraph: true });
  // Many lines between two ranks need more room to be told apart.
  const ranksep = Math.min(60, 28 + 1.5 * segments.length);
  graph.setGraph({ nodesep: 16, edgesep: 10, ranksep });
  for (const [node, box] of boxes) graph.setNode(`${node}`, size(box));
  for (const border of [ABOVE, BELOW]) addBorder(graph, border, boxes, segments);
  const edges = segments.map(({ upper, lower, label }, index) => {
    const edge = { labelpos: "c", weight: 4, ...size(label ?? { width: 0, height: 0 }) };
    graph.setEdge(`${upper}`, `${lower}`, edge, `${index}`);
    return /** @type {typeof edge & Point & {points: Point[]}} */ (edge);
  });
  // Regions have no arrows between them, and so share a rank. They keep their order.
  const isOneRank = segments.every(({ upper, lower }) => upper < 0 || lower < 0);
  const names = isOneRank ? [...boxes.keys()].map(String) : [];
  layout(graph, { constraints: names.slice(1).map((right, index) => ({ left: names[index], right })) });

  /** @type {Boxes} By their centres. */
  const placed = new Map(graph.nodes().map((node) => [Number(node), graph.node(node)]));
  const bends = edges.map(({ points, width, height, y }) =>
    points.slice(1, -1).map((it) => (it.y === y ? { ...it, width, height } : { ...it, width: 0, height: 0 })),
  );
  // dagre's own width leaves out the lines that have no label.
  const spots = [...placed.values(), ...bends.flat()];
  const left = spots.reduce((least, it) => Math.min(least, it.x - it.width / 2), Infinity);
  for (const spot of spots) spot.x -= left;
  const width = spots.reduce((most, it) => Math.max(most, it.x + it.width / 2), 0);

  const apply = () => {
    route(segments, bends, placed, { width, alignsTops: !isAcross });
    for (const [node, { x, y, width, height }] of placed) {
      Object.assign(boxes.get(node) ?? {}, point({ x: x - width / 2, y: y - height / 2 }));
    }
    for (const segment of segments) {
      segment.points = segment.points.map(point);
      segment.centre &&= point(segment.centre);
    }
  };
  return { ...size({ width, height: graph.graph().height }), isAcross, apply };
}

/**
 * Adds a node for a border that segments cross. Unseen edges keep it beyond every child.
 * @param {Graph} graph
 * @param {number} border
 * @param {Boxes} boxes
 * @param {Segment[]} segments
 */
function addBorder(graph, border, boxes, segments) {
  if (!segments.some(({ upper, lower }) => upper === border || lower === border)) return;
  graph.setNode(`${border}`, { width: 1, height: 1 });
  const tied = new Set(segments.map(({ upper, lower }) => (border === ABOVE ? lower : upper)));
  for (const node of boxes.keys().filter((it) => !tied.has(it))) {
    const [upper, lower] = border === ABOVE ? [border, node] : [node, border];
    graph.setEdge(`${upper}`, `${lower}`, { weight: 1 });
  }
}
