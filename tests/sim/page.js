// @ts-check
// Added to a page under test, to use it as a person would and write down what it shows.

/** @type {string[]} */
const seen = [];
window.onerror = (error) => seen.push(`error: ${error}`);

/** @param {string} id */
const press = (id) => document.getElementById(id)?.click();

/** @param {string} key */
const hit = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));

/**
 * @param {string} id
 * @param {string} value
 */
function type(id, value) {
  const input = /** @type {HTMLInputElement} */ (document.getElementById(id));
  input.value = value;
  for (const event of ["input", "change"]) input.dispatchEvent(new Event(event));
}

/** @param {number} fraction How far down the list. */
function scrollList(fraction) {
  const list = /** @type {HTMLElement} */ (document.getElementById("list"));
  list.scrollTop = list.scrollHeight * fraction;
  list.dispatchEvent(new Event("scroll"));
}

/** @param {string} selector */
function see(selector) {
  seen.push([...document.querySelectorAll(selector)].map((found) => found.textContent).join("|"));
}

/** @param {() => void} actions */
function report(actions) {
  try {
    actions();
  } catch (error) {
    seen.push(`error: ${error}`);
  }
  document.documentElement.replaceChildren(`<<<${JSON.stringify(seen)}>>>`);
}
