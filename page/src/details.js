// All about the step in view.

/** @import { Delivery, Note, Role } from "./data.d.ts" */
/** @import { Content } from "page/dom" */

import { button, element, fill, make } from "page/dom";
import { actors, charts, failedStep, outcomes, requests, steps } from "page/run";
import { excerpt, folded, grouped } from "page/text";
import { follow, show, view } from "page/view";

/** One turn can end any number of actors. */
const NOTES_AT_ONCE = 100;
/** A longer one comes after the rows, so that it does not bury them. */
const SHORT_PAYLOAD = 100;

export const setUpDetails = () => follow(draw);

function draw() {
  const [pane, step] = [element("details"), steps[view.step]];
  if (!step) return fill(pane, make("h2", "", "This run has no steps"));
  const mark = view.step === failedStep && make("span", "tag bad", "the run fails here");
  const list = make("ul", "notes");
  const parts = [make("div", "payload", folded(step.text)), list];
  fill(
    pane,
    make("h2", "", `Step ${grouped(view.step + 1)}, at ${step.time} ms `, mark),
    "to" in step && envelope(step),
    "to" in step && step.role && make("p", "role", ...role(step.role)),
    ...(step.text.length > SHORT_PAYLOAD ? parts.reverse() : parts),
  );
  addNotes(list, step.notes, "to" in step ? step.to : null);
  pane.scrollTop = 0;
}

/**
 * A button that sets a filter to its own text.
 * @param {"actor" | "execution"} filter
 * @param {string} value
 */
function filterBy(filter, value) {
  const made = button("link", () => show({ [filter]: value }), excerpt(value, 200));
  made.title = `Show only this ${filter}`;
  return made;
}

/** @param {number | null} actor */
const named = (actor) => (actor === null ? "outside" : filterBy("actor", actors[actor].name));

/** @param {number} step */
const linkTo = (step) => button("link", () => show({ step }), `step ${grouped(step + 1)}`);

/** @param {Delivery} delivery */
function envelope({ from, to, execution, fuel }) {
  const paid = make("span", "faint", "execution ", filterBy("execution", execution));
  if (fuel !== undefined) paid.append(`, fuel ${grouped(fuel)}`);
  return make(
    "p",
    "envelope",
    make("span", "", named(from), " → ", from === to ? "itself" : named(to)),
    paid,
  );
}

/** @param {number} request */
function theRequest(request) {
  const step = requests.get(request);
  return step === undefined ? ["a request that reached no actor"] : ["the request of ", linkTo(step)];
}

/**
 * @param {Role} it
 * @returns {Content[]}
 */
function role(it) {
  switch (it.kind) {
    case "dequeued":
      return ["It was queued in ", linkTo(it.step), "."];
    case "answer":
      return ["The answer to ", ...theRequest(it.request), "."];
    case "no-answer":
      return ["The outcome of ", ...theRequest(it.request), `: ${it.why}.`];
    case "request": {
      const outcome = outcomes.get(it.request);
      if (!outcome) return ["A request. It gets no outcome in this run."];
      const verb = outcome.isAnswer ? "is answered" : "fails";
      return [`A request. It ${verb} in `, linkTo(outcome.step), `: ${excerpt(outcome.text, 200)}.`];
    }
  }
}

/**
 * @param {Note} note
 * @returns {Content[]}
 */
function told(note) {
  switch (note.kind) {
    case "row": {
      const { file, rows } = charts[note.chart];
      const { text, line } = rows[note.row];
      return [make("code", "row", folded(text)), " ", make("span", "place faint", `${file}:${line}`)];
    }
    case "dead-letter":
      return ["a dead letter from ", named(note.from), `, because ${note.why}: `, folded(note.text)];
    case "answer":
      return ["answers ", ...theRequest(note.request), ": ", folded(note.text)];
    case "no-answer":
      return [...theRequest(note.request), ` fails: ${note.why}`];
    default:
      return [folded(note.text)];
  }
}

/**
 * @param {HTMLElement} list
 * @param {Note[]} notes
 * @param {number | null} receiver
 */
function addNotes(list, notes, receiver) {
  for (const note of notes.slice(0, NOTES_AT_ONCE)) {
    const who = note.actor === receiver ? [] : [named(note.actor), ": "];
    list.append(make("li", note.kind, ...who, ...told(note)));
  }
  const rest = notes.slice(NOTES_AT_ONCE);
  if (rest.length === 0) return;
  const unfold = () => {
    more.remove();
    addNotes(list, rest, receiver);
  };
  const more = make("li", "", button("link", unfold, `${grouped(rest.length)} more`));
  list.append(more);
}
