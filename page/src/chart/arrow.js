// An arrow, in SVG.

/** @import { Route } from "page/chart/layout" */

const HEAD_LENGTH = 7;

/** @param {string} tag */
export const makeSvg = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);

/**
 * @param {SVGElement} group
 * @param {Route} route
 */
export function drawArrow(group, { points, isAcross }) {
  const [first, tip] = [points[0], points[points.length - 1]];
  const [dx, dy] = isAcross ? [Math.sign(tip.x - first.x), 0] : [0, Math.sign(tip.y - first.y)];
  const base = { x: tip.x - dx * HEAD_LENGTH, y: tip.y - dy * HEAD_LENGTH };
  // The line ends where the head begins, so that it meets that straight on.
  const stops = points.map((it) => ((it.x - base.x) * dx + (it.y - base.y) * dy > 0 ? base : it));
  const curves = stops.slice(1).map(({ x, y }, index) => {
    const from = stops[index];
    const [midX, midY] = [(from.x + x) / 2, (from.y + y) / 2];
    return isAcross
      ? `C${midX} ${from.y} ${midX} ${y} ${x} ${y}`
      : `C${from.x} ${midY} ${x} ${midY} ${x} ${y}`;
  });
  const [shaft, head] = [makeSvg("path"), makeSvg("polygon")];
  shaft.setAttribute("d", `M${first.x} ${first.y}${curves.join("")}`);
  const corners = [4, -4].map((side) => `${base.x + dy * side},${base.y + dx * side}`);
  head.setAttribute("points", `${tip.x},${tip.y} ${corners.join(" ")}`);
  group.append(shaft, head);
  return group;
}
