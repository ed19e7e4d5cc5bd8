// What `src/sim/trace/page` writes. Steps, actors, lanes, nodes and charts are known by their indices.

export interface Run {
  verdict: Record<"failure" | "run" | "remark" | "command", string | null>;
  nodes: string[];
  /** The first is for all that comes from outside. */
  lanes: { node: number | null; name: string }[];
  actors: { name: string; lane: number; chart: number | null }[];
  opening: States[];
  steps: Step[];
  charts: Chart[];
}

export interface States {
  actor: number;
  /** In declaration order. Those of a sub-chart follow its own state. */
  leaves: string[];
  end?: string;
}

export type Step = { time: string; text: string; notes: Note[]; states: States[] } & (Delivery | Event);

export interface Delivery {
  from: number | null;
  to: number;
  execution: string;
  fuel?: number;
  role?: Role;
}

export interface Event {
  event: "down" | "restart" | "frame" | "fault" | "commit" | "other";
  nodes: number[];
}

export type Role =
  | { kind: "request" | "answer"; request: number }
  | { kind: "no-answer"; request: number; why: string }
  | { kind: "dequeued"; step: number };

export type Note = { actor: number } & (
  | { kind: "row"; chart: number; row: number; source: string | null }
  | { kind: "dead-letter"; from: number | null; text: string; why: string }
  | { kind: "answer"; request: number; text: string }
  | { kind: "no-answer"; request: number; why: string }
  | { kind: "error" | "remark"; text: string }
);

export interface Chart {
  name: string;
  file: string;
  rows: Row[];
  root: number;
  nodes: ChartNode[];
  arrows: Arrow[];
}

export interface Row {
  text: string;
  line: number;
  triggers: string[];
  guard: string | null;
  actions: string[];
  reenters: boolean;
}

export interface ChartNode {
  /** A proxy stands for the state around it, in arrows between that and its own inside. */
  shape: "state" | "parallel" | "sub-chart" | "final" | "history" | "proxy" | "fork" | "start";
  title: string;
  name: string | null;
  parent: number | null;
  labels: Label[];
}

export interface Arrow {
  from: number;
  to: number;
  labels: Label[];
}

/** A row, at one of its sources. */
export interface Label {
  chart: number;
  row: number;
  source: number;
}
