import type { Arrow, Chart, ChartNode } from "../src/data.d.ts";

/** A chart that a seed chooses, with rows between any two states of which neither holds the other. */
export function randomChart(seed: number, states: number, rows: number, nesting: number): Chart {
  let last = seed + 1;
  const below = (limit: number) => {
    last = (last * 48_271) % 0x7fff_ffff;
    return last % limit;
  };
  const root = states;
  const nodes: ChartNode[] = [];
  const around = (node: number | null): number[] =>
    node === null || node === root ? [] : [node, ...around(nodes[node].parent)];
  for (let node = 0; node < states; node++) {
    const parents = node > 0 ? around(node - 1).filter((it) => around(it).length <= nesting) : [];
    const name = `S${"x".repeat(below(8))}${node}`;
    nodes.push({
      shape: "state",
      title: name,
      name,
      parent: parents[below(parents.length + 1)] ?? root,
      labels: [],
    });
  }
  nodes.push({ shape: "state", title: "", name: null, parent: null, labels: [] });
  const arrows: Arrow[] = [];
  while (arrows.length < rows) {
    const [from, to] = [below(states), below(states)];
    if (around(from).includes(to) || around(to).includes(from)) continue;
    arrows.push({ from, to, labels: [{ chart: 0, row: arrows.length, source: from }] });
  }
  const row = (line: number) => ({
    text: "",
    line,
    triggers: [`E${line}`],
    guard: below(3) ? null : "is_ready",
    actions: [],
    reenters: false,
  });
  return { name: "Random", file: "random.rs", rows: arrows.map((_, line) => row(line)), root, nodes, arrows };
}
