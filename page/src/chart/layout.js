// Placing a chart's boxes and arrows: each state's inside by itself, from the innermost outwards.

/** @import { Edge, Graph } from "page/chart/graph" */

import { arrange } from "page/chart/arrange";
import { ABOVE, BELOW, cut, leadsDown } from "page/chart/segments";

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{width: number, height: number}} Size
 * @typedef {{boxes: Map<number, Point & Size>, routes: Map<Edge, Route>} & Size} Layout
 * @typedef {{points: Point[], label?: Point, isAcross: boolean}} Route From its source to its target.
 * @typedef {{heads: Size[], labels: Map<Edge, Size>}} Sizes
 */

const PADDING = 10;
const GAP = 12;

/**
 * @param {Graph} graph
 * @param {Sizes} sizes
 * @param {number} room The width that is there without scrolling.
 * @returns {Layout}
 */
export function layOut(graph, { heads, labels }, room) {
  const { chart, children, edges } = graph;
  const segments = new Map(edges.map((edge) => [edge, cut(graph, edge, labels.get(edge))]));
  const inFrames = Map.groupBy([...segments.values()].flat(), (segment) => segment.frame);
  /** @type {Map<number, Point & Size>} */
  const boxes = new Map();
  /** @type {Map<number, {origin: Point, isAcross: boolean}>} */
  const insides = new Map();

  /**
   * Gives a node its size, and its children and segments their places inside it.
   * @param {number} node
   * @param {number} width
   */
  function measure(node, width) {
    const box = { x: 0, y: 0, ...heads[node] };
    boxes.set(node, box);
    if (children[node].length === 0) return box;
    // Regions lie side by side, and so share the room.
    const share = chart.nodes[node].shape === "parallel" ? children[node].length : 1;
    const inner = new Map(
      children[node].map((child) => [child, measure(child, width / share - 2 * PADDING)]),
    );
    const own = inFrames.get(node) ?? [];
    const inside = own.length ? arrange(inner, own, width) : pack([...inner.values()], width - 2 * PADDING);
    box.width = Math.max(box.width, inside.width + 2 * PADDING);
    const origin = { x: (box.width - inside.width) / 2, y: box.height + PADDING / 2 };
    box.height += inside.height + 1.5 * PADDING;
    insides.set(node, { origin, isAcross: inside.isAcross });
    for (const { upper, lower, points, port } of own) {
      if (upper === ABOVE) port.x = origin.x + points[0].x;
      if (lower === BELOW) port.x = origin.x + points[points.length - 1].x;
    }
    return box;
  }

  /**
   * @param {number} node
   * @param {Point} offset
   */
  function place(node, offset) {
    const [box, inside] = [boxes.get(node), insides.get(node)];
    if (box) move(box, offset);
    if (!box || !inside) return;
    move(inside.origin, box);
    for (const child of children[node]) place(child, inside.origin);
    for (const { points, centre } of inFrames.get(node) ?? []) {
      for (const point of centre ? [...points, centre] : points) move(point, inside.origin);
    }
  }

  const { width, height } = measure(chart.root, room);
  place(chart.root, { x: 0, y: 0 });
  const routes = new Map();
  for (const [edge, parts] of segments) {
    const points = parts.flatMap((part) => part.points);
    if (!leadsDown(graph, edge)) points.reverse();
    const isAcross = insides.get(parts[0].frame)?.isAcross;
    routes.set(edge, { points, label: parts.find((part) => part.centre)?.centre, isAcross });
  }
  return { width, height, boxes, routes };
}

/** @type {(point: Point, by: Point) => void} */
function move(point, by) {
  point.x += by.x;
  point.y += by.y;
}

/**
 * Places boxes that no arrow joins, such as regions, in rows.
 * @param {(Point & Size)[]} boxes
 * @param {number} room
 */
function pack(boxes, room) {
  let [x, y, width, height] = [0, 0, 0, 0];
  for (const box of boxes) {
    if (x > 0 && x + box.width > room) [x, y] = [0, height + GAP];
    Object.assign(box, { x, y });
    [width, height] = [Math.max(width, x + box.width), Math.max(height, y + box.height)];
    x += box.width + GAP;
  }
  return { width, height, isAcross: false };
}
