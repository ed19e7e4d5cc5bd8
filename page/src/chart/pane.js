// One actor's chart, as it is after the step in view.

/** @import { Drawing } from "page/chart/drawing" */
/** @import { Activity } from "page/chart/activity" */

import { activity } from "page/chart/activity";
import { drawActors, shownLane } from "page/chart/actors";
import { drawChart } from "page/chart/drawing";
import { ancestry, graphOf } from "page/chart/graph";
import { scale, scrollToShow, setUpZoom } from "page/chart/zoom";
import { element } from "page/dom";
import { chartOfLane, charts, firings, laneNames, laneOf, statesAfter, steps } from "page/run";
import { excerpt } from "page/text";
import { follow, view } from "page/view";

/** A chart with more states than this is folded at first. */
const FEW_STATES = 24;
/** A folded chart has a drawing for each set of open states. */
const MOST_DRAWINGS = 50;

/** @type {Map<string, Drawing>} */
const drawings = new Map();
const folds = charts.map(({ nodes }) => nodes.filter(({ name }) => name !== null).length > FEW_STATES);
let wantsList = false;

export function setUpChart() {
  if (chartOfLane.size === 0) return element("chart").remove();
  setUpZoom();
  element("as-list").onclick = () => {
    wantsList = !wantsList;
    draw();
  };
  element("wide").onclick = () => {
    element("wide").ariaPressed = `${element("wide").ariaPressed !== "true"}`;
  };
  follow(draw);
  new ResizeObserver(draw).observe(element("chart"));
}

function draw() {
  const lane = shownLane();
  const [number, end] = [chartOfLane.get(lane) ?? 0, statesAfter(lane, view.step)?.end];
  drawActors(lane);
  element("chart-name").textContent = excerpt(laneNames[lane], 60) + (end ? ` (${end})` : "");
  drawSettings(number);
  const now = activity(charts[number], lane, view.step);
  const drawing = drawingOf(number, now);
  drawing.canvas.classList.toggle("ended", end !== undefined);
  const notes = steps[view.step]?.notes ?? [];
  const hasFailed = notes.some((note) => note.kind === "error" && laneOf(note.actor) === lane);
  drawing.canvas.classList.toggle("failed", hasFailed);
  mark(drawing, now);
  scale(drawing, number);
  scrollToShow(news(drawing, now));
}

/** @param {number} number */
function drawSettings(number) {
  const { nodes, arrows, root } = charts[number];
  element("as-list").ariaPressed = `${wantsList}`;
  element("fold").ariaPressed = `${folds[number]}`;
  element("fold").hidden = nodes.every(({ parent }) => parent === null || parent === root);
  element("fold").onclick = () => {
    folds[number] = !folds[number];
    draw();
  };
  const parts = new Set([...nodes, ...arrows].flatMap(({ labels }) => labels.map(({ chart }) => chart)));
  const rows = [...parts].flatMap((chart) => firings[chart]);
  element("coverage").textContent = `${rows.filter((it) => it.length).length} of ${rows.length} rows fired`;
}

/**
 * @param {number} number
 * @param {Activity} now
 */
function drawingOf(number, { before, after, fired }) {
  const [chart, extent] = [charts[number], element("extent")];
  const around = new Set([...before, ...after, ...[...fired].map(({ source }) => source)]);
  const open = new Set([...around].flatMap((node) => ancestry(chart, node)));
  const isOpen = (/** @type {number} */ node) => !folds[number] || open.has(node);
  const frames = chart.nodes.flatMap(({ parent }) => (parent !== null && isOpen(parent) ? [parent] : []));
  // In steps, so that a window that is being resized is not laid out for each pixel.
  const room = Math.floor(element("chart").clientWidth / 50) * 50;
  const key = `${number} ${wantsList} ${room} ${[...new Set(frames)]}`;
  const drawing = drawings.get(key) ?? drawChart(graphOf(chart, isOpen, wantsList), extent, room);
  if (drawings.size > MOST_DRAWINGS) drawings.clear();
  drawings.set(key, drawing);
  if (!drawing.canvas.isConnected) extent.replaceChildren(drawing.canvas);
  return drawing;
}

/**
 * @param {Drawing} drawing
 * @param {Activity} now
 */
function mark({ canvas, boxes, rows }, { after, fired }) {
  for (const [node, box] of boxes) box.classList.toggle("active", after.has(node));
  for (const old of canvas.querySelectorAll(".fired")) old.classList.remove("fired");
  for (const { button, paths } of rows.filter(({ label }) => fired.has(label))) {
    for (const part of [button, ...paths]) part.classList.add("fired");
  }
}

/**
 * The parts to scroll to, the most wanted first.
 * @param {Drawing} drawing
 * @param {Activity} now
 */
function news({ canvas, boxes }, { before, after }) {
  /** @param {(node: number) => boolean} test */
  const leaves = (test) =>
    [...boxes].flatMap(([node, box]) => (test(node) && !box.matches(".frame") ? [box] : []));
  return [
    ...leaves((node) => after.has(node) && !before.has(node)),
    ...canvas.querySelectorAll(".label.fired"),
    ...leaves((node) => before.has(node) && !after.has(node)),
    ...leaves((node) => after.has(node)),
  ];
}
