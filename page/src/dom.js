// Making elements. All of a run's text enters the page here, and only as text.

/** @typedef {string | Node | null | undefined | false} Content */

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const field = (id) => /** @type {HTMLInputElement} */ (element(id));

/**
 * @param {keyof HTMLElementTagNameMap} tag
 * @param {string} classes
 * @param {...Content} content
 * @returns {HTMLElement}
 */
export function make(tag, classes, ...content) {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  fill(made, ...content);
  return made;
}

/**
 * @param {Element} parent
 * @param {...Content} content
 */
export function fill(parent, ...content) {
  parent.replaceChildren(...content.filter((part) => typeof part === "string" || part instanceof Node));
}

/**
 * @param {string} classes
 * @param {() => void} act
 * @param {...Content} content
 */
export function button(classes, act, ...content) {
  const made = make("button", classes, ...content);
  made.onclick = act;
  return made;
}

/**
 * Scrolls one pane as little as shows a rectangle, or else its start. `scrollIntoView` would move the page too.
 * @param {HTMLElement} pane
 * @param {DOMRect} wanted
 * @param {number} margin
 */
export function reveal(pane, wanted, margin) {
  const { left, top } = pane.getBoundingClientRect();
  /** @type {(start: number, length: number, room: number) => number} */
  const shift = (start, length, room) => {
    const kept = Math.max(0, Math.min(margin, (room - length) / 2));
    return Math.min(start - kept, Math.max(0, start + length + kept - room));
  };
  pane.scrollBy(
    shift(wanted.left - left, wanted.width, pane.clientWidth),
    shift(wanted.top - top, wanted.height, pane.clientHeight),
  );
}
