// Showing text of any length.

import { button, make } from "page/dom";

/** So much of a long text is shown at first. */
const FOLDED = 300;
/** Laying out a megabyte at once would freeze the page. */
const UNFOLDED_AT_ONCE = 20_000;

/** @param {number} number */
export const grouped = (number) => number.toLocaleString("en");

/**
 * @param {string} text
 * @param {number} length
 */
export function excerpt(text, length) {
  return text.length > length ? `${text.slice(0, boundary(text, length))}…` : text;
}

/**
 * A place to cut at that parts no surrogate pair.
 * @param {string} text
 * @param {number} place
 */
const boundary = (text, place) => ((text.codePointAt(place - 1) ?? 0) > 0xffff ? place + 1 : place);

/**
 * A text, with buttons for the rest if it is long.
 * @param {string} text
 */
export function folded(text) {
  let end = boundary(text, FOLDED);
  if (end >= text.length) return make("span", "text", text);
  const shown = make("span", "text", text.slice(0, end));
  const rest = () => `… ${grouped(text.length - end)} more characters`;
  const unfold = () => {
    const start = end;
    end = boundary(text, end + UNFOLDED_AT_ONCE);
    // A block of its own, so that what is above it is not laid out again.
    shown.append(make("div", "", text.slice(start, end)));
    if (end < text.length) more.textContent = rest();
    else more.remove();
  };
  const more = button("link", unfold, rest());
  return make("span", "folded", shown, " ", more, " ", copier("Copy all", text));
}

/**
 * @param {string} label
 * @param {string} text
 */
export function copier(label, text) {
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      made.textContent = "Copied";
    } catch {
      made.textContent = "The browser refuses to copy";
    }
  };
  const made = button("link", copy, label);
  return made;
}
