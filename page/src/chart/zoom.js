// Zooming, scrolling and dragging the chart.

/** @import { Drawing } from "page/chart/drawing" */

import { element } from "page/dom";

/** A chart that needs less to fit is scrolled instead, unless the reader asks. */
const READABLE = 0.8;
/** A small chart is drawn at this scale. */
const ROOMY = 1.15;
const [LEAST, MOST] = [0.05, 2];
const STEP = 1.25;
const MARGIN = 12;

const viewport = element("viewport");
/** @type {Drawing | undefined} */
let drawing;
let [chart, current] = [0, 1];
/** @type {Map<number, number | "fit">} What the reader has chosen for each chart. */
const choices = new Map();

/** @param {Drawing} shown */
function fitting({ size }) {
  return Math.min(ROOMY, viewport.clientWidth / size.width, viewport.clientHeight / size.height);
}

/** Keeps the middle of the viewport where it is. */
function apply() {
  if (!drawing) return;
  const [old, choice] = [current, choices.get(chart) ?? Math.max(READABLE, fitting(drawing))];
  const { scrollLeft, scrollTop, clientWidth, clientHeight } = viewport;
  current = choice === "fit" ? fitting(drawing) : choice;
  drawing.canvas.style.scale = `${current}`;
  const [width, height] = [drawing.size.width, drawing.size.height].map((it) => Math.floor(it * current));
  element("extent").style.cssText = `width: ${width}px; height: ${height}px`;
  if (current === old) return;
  /** @type {(start: number, room: number) => number} */
  const kept = (start, room) => ((start + room / 2) * current) / old - room / 2;
  viewport.scrollTo(kept(scrollLeft, clientWidth), kept(scrollTop, clientHeight));
}

/** @param {number | "fit"} factor */
function zoom(factor) {
  choices.set(chart, factor === "fit" ? factor : Math.min(MOST, Math.max(LEAST, current * factor)));
  apply();
}

/**
 * @param {Drawing} shown
 * @param {number} number Of its chart.
 */
export function scale(shown, number) {
  [drawing, chart] = [shown, number];
  apply();
}

/**
 * Centres as many of the first parts as fit together, unless they are in view.
 * @param {Element[]} parts
 */
export function scrollToShow(parts) {
  const { x, y } = viewport.getBoundingClientRect();
  const room = new DOMRect(
    x + MARGIN,
    y + MARGIN,
    viewport.clientWidth - 2 * MARGIN,
    viewport.clientHeight - 2 * MARGIN,
  );
  /** @type {(both: DOMRect) => boolean} */
  const fits = (both) => both.width <= room.width && both.height <= room.height;
  const [first, ...others] = parts.map((part) => part.getBoundingClientRect());
  if (!first) return;
  const wanted = others.reduce((all, next) => (fits(around(all, next)) ? around(all, next) : all), first);
  if (fits(around(wanted, room))) return;
  viewport.scrollBy(
    wanted.x - room.x + (wanted.width - room.width) / 2,
    wanted.y - room.y + (wanted.height - room.height) / 2,
  );
}

/** @type {(one: DOMRect, other: DOMRect) => DOMRect} */
function around(one, other) {
  const [x, y] = [Math.min(one.x, other.x), Math.min(one.y, other.y)];
  return new DOMRect(x, y, Math.max(one.right, other.right) - x, Math.max(one.bottom, other.bottom) - y);
}

export function setUpZoom() {
  element("zoom-in").onclick = () => zoom(STEP);
  element("zoom-out").onclick = () => zoom(1 / STEP);
  element("zoom-fit").onclick = () => zoom("fit");
  viewport.onwheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoom(STEP ** Math.max(-1, Math.min(1, -event.deltaY / 30)));
  };
  viewport.onpointermove = ({ pointerType, buttons, movementX, movementY }) => {
    if (pointerType === "mouse" && buttons === 1) viewport.scrollBy(-movementX, -movementY);
  };
}
