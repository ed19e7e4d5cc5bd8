// One step in the lanes: a line for its message or event, and one for each thing that came of it.

/** @import { Delivery, Event, Note, Step } from "../data.d.ts" */
/** @import { Content } from "page/dom" */
/** @typedef {Map<number, number>} Columns Of the lanes that are drawn. */

import { make } from "page/dom";
import {
  charts,
  failedStep,
  isDownAfter,
  laneOf,
  lanes,
  OUTSIDE,
  outcomes,
  statesAfter,
  steps,
} from "page/run";
import { excerpt, grouped } from "page/text";

/** The step's details have the rest of a text, and of its lines. */
const TEXT_LENGTH = 120;
const MOST_LINES = 12;
/** The text of an arrow that is longer than this many lanes stays near its head. */
const NEAR = 3;

/**
 * @param {number} index
 * @param {Columns} columns
 */
export function drawRow(index, columns) {
  const step = steps[index];
  // A `defer` row after another row only holds an earlier message again.
  const notes = step.notes.filter((note, place) => note.kind !== "row" || (place === 0 && defers(note)));
  const facts = [...step.states.filter((states) => !states.end), ...notes];
  const lines = facts.slice(0, MOST_LINES).flatMap((fact) => {
    const column = columns.get(laneOf(fact.actor));
    if (column === undefined) return [];
    if ("kind" in fact) return noteLines(fact, column, columns);
    const earlier = statesAfter(laneOf(fact.actor), index - 1)?.leaves ?? [];
    const entered = fact.leaves.filter((leaf) => !earlier.includes(leaf));
    return [tag(column, "state", (entered.length ? entered : fact.leaves).join(", "))];
  });
  return make(
    "li",
    index === failedStep ? "failed" : "",
    make("span", "when", `${index + 1}`, make("small", "", step.time)),
    ...outages(index, columns),
    ...("to" in step ? messageLines(step, columns) : eventLines(step, columns, lines.length > 0)),
    ...lines,
    facts.length > MOST_LINES && line(0, "tag remark", `${grouped(facts.length - MOST_LINES)} more`),
    index === failedStep && failure(step, columns),
  );
}

/**
 * Under the actor whose turn it was, or across all lanes.
 * @param {Step} step
 * @param {Columns} columns
 */
function failure(step, columns) {
  const column = "to" in step ? columns.get(laneOf(step.to)) : undefined;
  return placed(tag(0, "bad", "the run fails here"), column ?? 0, column === undefined ? columns.size : 1);
}

/** @param {{chart: number, row: number}} fired */
const defers = ({ chart, row }) => charts[chart].rows[row].actions.includes("defer");

/**
 * Gives an element its place, in lanes from the left.
 * @param {HTMLElement} part
 * @param {number} start
 * @param {number} [length]
 */
function placed(part, start, length = 1) {
  part.style.setProperty("--start", `${start}`);
  part.style.setProperty("--length", `${length}`);
  return part;
}

/** @type {(start: number, classes: string, ...content: Content[]) => HTMLElement} */
const line = (start, classes, ...content) => placed(make("div", `line ${classes}`, ...content), start);

/** @type {(column: number, classes: string, text: string) => HTMLElement} */
const tag = (column, classes, text) => line(column, `centred tag ${classes}`, excerpt(text, TEXT_LENGTH));

/**
 * @param {number} from
 * @param {number} to
 * @param {string} kind
 * @param {string} text
 * @param {Content} [remark]
 */
function arrow(from, to, kind, text, remark) {
  const content = [excerpt(text, TEXT_LENGTH), remark && " ", remark];
  const left = Math.min(from, to) + 0.5;
  const shaft = make("div", `arrow ${kind} ${["left", "loop", "right"][Math.sign(to - from) + 1]}`);
  return [
    line(Math.max(left, to - NEAR), `message ${kind}`, ...content),
    placed(shaft, left, Math.abs(to - from)),
  ];
}

/**
 * @param {Step & Delivery} step
 * @param {Columns} columns
 */
function messageLines({ from, to, role, text, notes }, columns) {
  const [start, end] = [from, to].map((actor) => columns.get(laneOf(actor)) ?? 0);
  const triggers = notes.flatMap((note) =>
    note.kind === "row" ? charts[note.chart].rows[note.row].triggers : [],
  );
  const delay = from === to && triggers.find((trigger) => /^(after|every)\(/.test(trigger));
  let remark = "";
  if (role?.kind === "dequeued") remark = "from its queue";
  if (role?.kind === "no-answer") remark = role.why;
  if (role?.kind === "request") {
    const outcome = outcomes.get(role.request);
    const how = outcome?.isAnswer ? "answered" : "fails";
    remark = outcome ? `request, ${how} in step ${outcome.step + 1}` : "request, with no outcome";
  }
  return arrow(
    start,
    end,
    role?.kind ?? "",
    (["Timeout", "wakes"].includes(text) && delay) || text,
    remark && make("small", "", remark),
  );
}

/**
 * The columns of these nodes' lanes, from the first to the last.
 * @param {number[]} nodes
 * @param {Columns} columns
 */
function span(nodes, columns) {
  const own = [...columns].filter(([lane]) => nodes.includes(lanes[lane].node ?? -1)).map((it) => it[1]);
  return own.length ? { start: own[0], length: own[own.length - 1] - own[0] + 1 } : undefined;
}

/**
 * @param {Step & Event} step
 * @param {Columns} columns
 * @param {boolean} hasLines
 */
function eventLines({ event, nodes, text }, columns, hasLines) {
  if (hasLines && text === "between turns") return [];
  const [from, to] = nodes.map((node) => span([node], columns));
  if (event === "frame" && from && to) {
    return arrow(from.start + (from.length - 1) / 2, to.start + (to.length - 1) / 2, "frame", text);
  }
  const { start, length } = span(nodes, columns) ?? { start: 0, length: Math.max(1, columns.size) };
  return [placed(line(start, `centred band ${event}`, excerpt(text, TEXT_LENGTH)), start, length)];
}

/**
 * @param {Note} note
 * @param {number} column
 * @param {Columns} columns
 */
function noteLines(note, column, columns) {
  switch (note.kind) {
    case "dead-letter": {
      const from = columns.get(laneOf(note.from)) ?? column;
      return arrow(from, column, "dead-letter", note.text, make("small", "", "dead letter"));
    }
    case "answer":
      return arrow(column, columns.get(OUTSIDE) ?? column, "answer", note.text);
    case "no-answer":
      return [tag(column, "no-answer", note.why)];
    case "row":
      return [tag(column, "remark", "deferred")];
    default:
      return [tag(column, note.kind, note.text)];
  }
}

/**
 * Shades the lanes of the nodes that are down.
 * @param {number} index
 * @param {Columns} columns
 */
function outages(index, columns) {
  const nodes = new Set(columns.keys().map((lane) => lanes[lane].node));
  return [...nodes].flatMap((node) => {
    const down = node !== null && isDownAfter(node, index) && span([node], columns);
    return down ? [placed(make("div", "outage"), down.start, down.length)] : [];
  });
}
