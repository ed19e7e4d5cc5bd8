// The lines inside one state. dagre aims them at the centres of boxes, which suits no large frame.
// Here a line runs straight through each rank, and turns only between two, so it crosses no box.

/** @import { Point, Size } from "page/chart/layout" */
/** @import { Segment } from "page/chart/segments" */
/** @typedef {Point & Size} Spot By its centre: a box, a label, or where a line passes a rank. */
/** @typedef {{box: Spot | undefined, port: {x: number} | undefined, x: number}} End */

/** Between lines, and from them to a corner. */
const SPACING = 10;

/**
 * Gives the segments their points.
 * @param {Segment[]} segments
 * @param {Spot[][]} bends Of each segment, one for each rank between its ends.
 * @param {Map<number, Spot>} boxes
 * @param {{width: number, alignsTops: boolean}} frame
 */
export function route(segments, bends, boxes, { width, alignsTops }) {
  const ranks = Map.groupBy([...boxes.values(), ...bends.flat()], (spot) => spot.y);
  /** @type {Map<Spot | undefined, {top: number, bottom: number}>} The edges of each one's rank. */
  const extents = new Map();
  for (const [y, spots] of ranks) {
    const half = Math.max(...spots.map((spot) => spot.height)) / 2;
    for (const spot of spots) extents.set(spot, { top: y - half, bottom: y + half });
  }
  /** @type {(node: number, port: End["port"]) => End} */
  const end = (node, port) => ({ box: node < 0 ? undefined : boxes.get(node), port, x: 0 });
  const ends = segments.map((it) => [end(it.upper, it.upperPort), end(it.lower, it.lowerPort)]);
  ends.forEach(([upper, lower], at) => {
    straighten(bends[at], [upper, lower], ranks, width);
    [upper.x, lower.x] = [bends[at][0].x, bends[at][bends[at].length - 1].x];
  });
  for (const side of [0, 1]) attach(ends.map((both) => both[side]));
  if (alignsTops) for (const box of boxes.values()) box.y = (extents.get(box)?.top ?? 0) + box.height / 2;

  /** @type {(x: number, ...heights: (number | undefined)[]) => Point[]} */
  const run = (x, ...heights) => heights.flatMap((y) => (y === undefined ? [] : [{ x, y }]));
  segments.forEach((segment, at) => {
    const [{ box: upper, x: start }, { box: lower, x: finish }] = ends[at];
    segment.points = [
      ...run(start, upper && upper.y + upper.height / 2, extents.get(upper)?.bottom),
      ...bends[at].flatMap((bend) => run(bend.x, extents.get(bend)?.top, extents.get(bend)?.bottom)),
      ...run(finish, extents.get(lower)?.top, lower && lower.y - lower.height / 2),
    ];
    segment.centre = bends[at].find((bend) => bend.width > 0);
  });
}

/** @type {(box: Spot, port: {x: number}) => number} */
const portOf = (box, port) => box.x - box.width / 2 + port.x;

/**
 * Moves each bend in line with an end, where its rank has room. A port or a small box comes first.
 * @param {Spot[]} bends
 * @param {End[]} ends
 * @param {Map<number, Spot[]>} ranks
 * @param {number} width
 */
function straighten(bends, ends, ranks, width) {
  const anchors = ends.flatMap(({ box, port }) =>
    box ? [port ? { x: portOf(box, port), width: 0 } : box] : [],
  );
  const places = anchors.sort((a, b) => a.width - b.width).map((anchor) => anchor.x);
  /** @type {(bend: Spot, x: number) => boolean} */
  const hasRoom = (bend, x) =>
    Math.min(x, width - x) >= bend.width / 2 &&
    (ranks.get(bend.y) ?? []).every(
      (it) => it === bend || Math.abs(it.x - x) >= (it.width + bend.width) / 2 + SPACING,
    );
  const nearest = bends
    .map((bend) => bend.x)
    .sort((a, b) => Math.abs(a - places[0]) - Math.abs(b - places[0]));
  const x = [places[0], ...nearest].find((place) => bends.every((bend) => hasRoom(bend, place)));
  if (x !== undefined) for (const bend of bends) bend.x = x;
}

/**
 * Moves each end onto its box, as near to where it is heading as the others allow.
 * @param {End[]} ends
 */
function attach(ends) {
  for (const [box, own] of Map.groupBy(ends, (end) => end.box)) {
    if (!box) continue;
    const free = own.filter((end) => !end.port).sort((a, b) => a.x - b.x);
    const gap = Math.min(SPACING, box.width / (free.length + 1));
    let least = box.x - box.width / 2 + gap;
    free.forEach((end, index) => {
      end.x = Math.min(Math.max(end.x, least), box.x + box.width / 2 - gap * (free.length - index));
      least = end.x + gap;
    });
    for (const end of own) if (end.port) end.x = portOf(box, end.port);
  }
}
