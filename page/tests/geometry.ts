// Checks of a picture. They run in the page, so each stands alone.

/** What is wrong with the drawing of a chart: parts that overlap, and arrows that miss or cross boxes. */
export function flawsOfChart(): string[] {
  const all = (selector: string) =>
    [...document.querySelectorAll(selector)].map((part) => ({
      name: part.textContent,
      box: part.getBoundingClientRect(),
    }));
  const [frames, solids, boxes] = [all(".box.frame"), all(".box:not(.frame), .labels"), all(".box")];
  const depth = (box: DOMRect, x: number, y: number) =>
    Math.min(x - box.left, box.right - x, y - box.top, box.bottom - y);
  const holds = (outer: DOMRect, inner: DOMRect) =>
    depth(outer, inner.left, inner.top) >= 0 && depth(outer, inner.right, inner.bottom) >= 0;
  const meets = (a: DOMRect, b: DOMRect) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const [flaws, canvas] = [new Set<string>(), all(".canvas")[0].box];
  for (const one of [...frames, ...solids]) {
    if (!holds(canvas, one.box)) flaws.add(`${one.name} is outside`);
    for (const other of [...frames, ...solids].filter((it) => it !== one && meets(it.box, one.box))) {
      const isNested = frames.some(
        (it) => (it === one && holds(it.box, other.box)) || (it === other && holds(it.box, one.box)),
      );
      if (!isNested) flaws.add(`${one.name} overlaps ${other.name}`);
    }
  }
  const leaves = all(".box:not(.frame)");
  for (const path of document.querySelectorAll<SVGPathElement>(".canvas path")) {
    const [matrix, length] = [path.getScreenCTM() ?? undefined, path.getTotalLength()];
    const tip = (path.nextSibling as SVGPolygonElement).points[0].matrixTransform(matrix);
    for (const { x, y } of [path.getPointAtLength(0).matrixTransform(matrix), tip]) {
      if (!boxes.some(({ box }) => Math.abs(depth(box, x, y)) < 1.5)) flaws.add("an arrow ends at no box");
    }
    for (let along = 0; along < length; along += 24) {
      const { x, y } = path.getPointAtLength(along).matrixTransform(matrix);
      if (depth(canvas, x, y) < 0) flaws.add("an arrow is outside");
      for (const { name } of leaves.filter(({ box }) => depth(box, x, y) > 1.5))
        flaws.add(`an arrow crosses ${name}`);
    }
  }
  return [...flaws];
}

/** The texts that are too small, or that stick out of their box or their pane. */
export function unreadableTexts(): string[] {
  const [walker, found] = [document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), [] as string[]];
  if (document.documentElement.scrollWidth > innerWidth) found.push("the page is wider than the window");
  while (walker.nextNode()) {
    const [node, range] = [walker.currentNode, new Range()];
    const parent = node.parentElement;
    if (!parent?.checkVisibility() || !node.textContent?.trim()) continue;
    range.selectNode(node);
    const { left, right, height } = range.getBoundingClientRect();
    const room = parent.closest(".box, .labels, button:not(.link), section, body")?.getBoundingClientRect();
    if (!room || left < room.left - 1 || right > room.right + 1 || height < 9)
      found.push(node.textContent.slice(0, 80));
  }
  return found;
}

/** Whether an element is whole inside the part of its pane that is in view. */
export function isInView(part: Element): boolean {
  const [box, pane] = [part, part.closest("#viewport, #lanes")].map(
    (it) => it?.getBoundingClientRect() ?? new DOMRect(),
  );
  return (
    box.left >= pane.left && box.right <= pane.right && box.top >= pane.top && box.bottom <= pane.bottom + 1
  );
}
