// The buttons and fields that step and filter.

import { element, field } from "page/dom";
import { filtered, stepAway } from "page/filter";
import { laneNames, steps } from "page/run";
import { grouped } from "page/text";
import { follow, show, view } from "page/view";

const FILTERS = /** @type {const} */ (["actor", "execution", "text"]);
const DISTANCES = { first: -Infinity, previous: -1, next: 1, last: Infinity };
const MOST_SUGGESTIONS = 300;

export function setUpControls() {
  for (const [id, distance] of Object.entries(DISTANCES)) {
    element(id).onclick = () => show({ step: stepAway(distance) });
  }
  field("number").max = field("slider").max = `${steps.length}`;
  field("number").onchange = () => {
    if (field("number").value) show({ step: field("number").valueAsNumber - 1 });
    draw();
  };
  onInput("slider", (value) => ({ step: Number(value) - 1 }));
  for (const id of FILTERS) onInput(id, (value) => ({ [id]: value }));
  suggest("actor-names", laneNames);
  suggest("execution-names", new Set(steps.flatMap((step) => ("to" in step ? [step.execution] : []))));
  follow(draw);
}

/**
 * All input up to a field's `change` is one gesture.
 * @param {string} id
 * @param {(value: string) => Partial<typeof view>} change
 */
function onInput(id, change) {
  let gesture = {};
  field(id).oninput = () => show(change(field(id).value), gesture);
  field(id).onchange = () => {
    gesture = {};
  };
}

/**
 * @param {string} id
 * @param {string[] | Set<string>} values
 */
function suggest(id, values) {
  for (const value of Iterator.from(values).take(MOST_SUGGESTIONS)) element(id).append(new Option(value));
}

function draw() {
  field("number").value = field("slider").value = `${view.step + 1}`;
  for (const id of FILTERS) if (field(id).value !== view[id]) field(id).value = view[id];
  for (const [id, distance] of Object.entries(DISTANCES)) {
    // A disabled button would lose the focus.
    element(id).ariaDisabled = `${stepAway(distance) === view.step}`;
  }
  const [passing, all] = [filtered().steps.length, steps.length];
  const some = passing < all ? `${grouped(passing)} of ` : "";
  element("count").textContent = `${some}${grouped(all)} ${all === 1 ? "step" : "steps"}`;
}
