// A chart's elements: boxes and labels in HTML, which measures them, and arrows in SVG.

/** @import { Label } from "../data.d.ts" */
/** @import { Edge, Graph, Line } from "page/chart/graph" */
/** @import { Point, Size } from "page/chart/layout" */

import { drawArrow, makeSvg } from "page/chart/arrow";
import { layOut } from "page/chart/layout";
import { button, make } from "page/dom";
import { charts, countWhile, firings } from "page/run";
import { excerpt, grouped } from "page/text";
import { show, view } from "page/view";

/**
 * @typedef {object} Drawing
 * @property {HTMLElement} canvas
 * @property {Size} size
 * @property {Map<number, HTMLElement>} boxes
 * @property {{label: Label, button: HTMLElement, paths: SVGElement[]}[]} rows
 */

/** The step's details have a longer guard or action whole. */
const TEXT_LENGTH = 80;

/**
 * @param {Graph} graph
 * @param {HTMLElement} parent It has to be in view, for measuring.
 * @param {number} room
 * @returns {Drawing}
 */
export function drawChart(graph, parent, room) {
  const { chart, children, lines, edges } = graph;
  const [canvas, svg] = [make("div", "canvas"), makeSvg("svg")];
  /** @type {Drawing["rows"]} */
  const rows = [];
  /** @type {(line: Line, paths?: SVGElement[]) => HTMLElement} */
  const addRow = (line, paths = []) => {
    const made = rowButton(line);
    const trace = (/** @type {boolean} */ isOn) => () => {
      for (const path of paths) path.classList.toggle("traced", isOn);
    };
    [made.onpointerenter, made.onfocus] = [trace(true), trace(true)];
    [made.onpointerleave, made.onblur] = [trace(false), trace(false)];
    rows.push({ label: line.label, button: made, paths });
    return made;
  };

  /** @type {Map<number, HTMLElement>} */
  const boxes = new Map();
  /** @param {number} node */
  const addBoxes = (node) => {
    for (const child of children[node]) {
      boxes.set(
        child,
        box(
          graph,
          child,
          lines[child].map((line) => addRow(line)),
        ),
      );
      addBoxes(child);
    }
  };
  addBoxes(chart.root);
  const arrows = new Map(edges.map((edge) => [edge, makeSvg("g")]));
  /** @type {Map<Edge, HTMLElement>} */
  const labels = new Map();
  for (const edge of edges.filter((it) => it.lines.length > 0)) {
    // The arrows out of a fork belong to the row that leads into it.
    const isOwn = (/** @type {Edge} */ it) =>
      it === edge || (it.from === edge.to && chart.nodes[it.from].shape === "fork");
    const paths = edges.filter(isOwn).flatMap((it) => arrows.get(it) ?? []);
    labels.set(edge, make("div", "labels", ...edge.lines.map((line) => addRow(line, paths))));
    const isUnused = edge.lines.every(({ label }) => firings[label.chart][label.row].length === 0);
    for (const path of paths) path.classList.toggle("never", isUnused);
  }
  for (const part of [...boxes.values(), svg, ...labels.values()]) canvas.append(part);
  parent.replaceChildren(canvas);

  const heads = chart.nodes.map((_, node) => sizeOf(boxes.get(node)));
  const sizes = new Map([...labels].map(([edge, label]) => [edge, sizeOf(label)]));
  const layout = layOut(graph, { heads, labels: sizes }, room);
  for (const [node, place] of layout.boxes) put(boxes.get(node), place);
  for (const [edge, route] of layout.routes) {
    const [size, centre] = [sizes.get(edge), route.label];
    if (size && centre)
      put(labels.get(edge), { ...size, x: centre.x - size.width / 2, y: centre.y - size.height / 2 });
    svg.append(drawArrow(arrows.get(edge) ?? makeSvg("g"), route));
  }
  put(canvas, { x: 0, y: 0, width: layout.width, height: layout.height });
  return { canvas, size: layout, boxes, rows };
}

/** @param {HTMLElement | undefined} part */
function sizeOf(part) {
  const { width, height } = part?.getBoundingClientRect() ?? new DOMRect();
  return { width: Math.ceil(width), height: Math.ceil(height) };
}

/** @type {(part: HTMLElement | undefined, place: Point & Size) => void} */
function put(part, { x, y, width, height }) {
  if (part) part.style.cssText = `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px`;
}

/**
 * @param {Graph} graph
 * @param {number} node
 * @param {HTMLElement[]} rows
 */
function box({ chart, children, initial, hidden }, node, rows) {
  const { shape, title, parent } = chart.nodes[node];
  const name = title && make("b", "", title, shape === "parallel" && make("small", "", " parallel"));
  const count = hidden.get(node);
  const inside =
    count !== undefined && make("small", "", `${count} ${count === 1 ? "state" : "states"} inside`);
  const made = make("div", `box ${shape}`, name, inside, ...rows);
  made.classList.toggle("folded", count !== undefined);
  made.classList.toggle("frame", children[node].length > 0);
  made.classList.toggle("region", parent !== null && chart.nodes[parent].shape === "parallel");
  made.classList.toggle("initial", initial.has(node));
  return made;
}

/**
 * It leads to the next step that fires its row, and from the last to the first.
 * @param {Line} line
 */
function rowButton({ label: { chart, row }, target }) {
  const [{ file, rows }, fired] = [charts[chart], firings[chart][row]];
  const { triggers, guard, actions, reenters, text, line } = rows[row];
  const next = () => fired[countWhile(fired, (step) => step <= view.step) % fired.length];
  const parts = [guard && `[${guard}]`, ...actions.map((action) => `/ ${action}`), reenters && "reenter"];
  const made = button(
    fired.length ? "label" : "label never",
    () => fired.length && show({ step: next() }),
    make("b", "", excerpt(triggers.join(" | "), TEXT_LENGTH)),
    ...parts.flatMap((part) => (part ? [" ", make("span", "", excerpt(part, TEXT_LENGTH))] : [])),
    target && make("b", "", ` → ${target}`),
  );
  const count = fired.length === 1 ? "once" : `${grouped(fired.length)} times`;
  made.title = `${excerpt(text, 1000)}\n${file}:${line}\n${fired.length ? `Fired ${count}` : "Never fired"}`;
  return made;
}
