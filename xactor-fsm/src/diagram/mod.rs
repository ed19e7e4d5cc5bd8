//! Drawing a chart from its [`ChartInfo`].

mod graphviz;
pub mod mermaid;

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use crate::info::{ChartInfo, RowInfo, StateInfo, StateKind};

impl ChartInfo {
    /// The chart as a Mermaid `stateDiagram-v2`.
    pub fn mermaid(&self) -> String {
        format!("{}", mermaid::Mermaid(&Drawing::of(self)))
    }

    /// The chart in Graphviz's DOT language.
    pub fn graphviz(&self) -> String {
        format!("{}", graphviz::Graphviz(&Drawing::of(self)))
    }
}

/// What both formats show. Nodes have the indices of the states; then come the chart itself, the
/// states of its sub-charts, and the proxies.
struct Drawing {
    name: &'static str,
    root: usize,
    nodes: Vec<Node>,
    /// The rows between each two nodes.
    edges: BTreeMap<(usize, usize), Vec<String>>,
}

struct Node {
    title: String,
    /// `None` for a proxy: a box that stands for the state around it. Neither format has room
    /// for rows in a frame's title, or can draw an arrow between a frame and its inside.
    kind: Option<StateKind>,
    parent: Option<usize>,
    children: Vec<usize>,
    initial: Option<usize>,
    /// Its rows with no target. An arrow would suggest that they leave the state.
    inner_rows: Vec<String>,
}

impl Node {
    fn new(title: String, kind: Option<StateKind>, parent: Option<usize>) -> Self {
        Self { title, kind, parent, children: vec![], initial: None, inner_rows: vec![] }
    }
}

impl Drawing {
    fn of(chart: &ChartInfo) -> Self {
        let root = chart.states.len();
        let mut drawing = Self { name: chart.name, root, nodes: vec![], edges: BTreeMap::new() };
        drawing.add_states(chart, root);
        drawing.nodes.push(Node::new("any state".into(), Some(StateKind::Compound), None));
        drawing.connect(chart, 0, root);
        drawing
    }

    fn add_states(&mut self, chart: &ChartInfo, around: usize) {
        let first = self.nodes.len();
        self.nodes.extend(chart.states.iter().map(|state| {
            let parent = state.parent.map_or(around, |parent| first + parent);
            Node::new(title(state), Some(state.kind), Some(parent))
        }));
    }

    /// Adds the nesting and the rows of a chart whose states have the nodes from `first`.
    fn connect(&mut self, chart: &ChartInfo, first: usize, around: usize) {
        for (state, node) in chart.states.iter().zip(first..) {
            let parent = &mut self.nodes[state.parent.map_or(around, |parent| first + parent)];
            parent.children.push(node);
            parent.initial = parent.initial.or(state.initial.then_some(node));
            self.edges.extend(state.default.map(|to| ((node, first + to), vec!["default".into()])));
            if let Some(inner) = state.chart {
                let first = self.nodes.len();
                self.add_states(inner, node);
                self.connect(inner, first, node);
            }
        }
        for row in chart.rows {
            let sources = row.sources.iter().map(|source| first + source);
            for source in sources.chain(row.sources.is_empty().then_some(around)) {
                self.add(chart, row, source, first);
            }
        }
    }

    /// A fork has an arrow to each of its targets.
    fn add(&mut self, chart: &ChartInfo, row: &RowInfo, source: usize, first: usize) {
        if row.targets.is_empty() {
            let node = self.end(source, source);
            return self.nodes[node].inner_rows.push(label(row));
        }
        let says_more = row.reenters || row.targets.len() > 1;
        let label = label(row) + &if says_more { target_label(chart, row) } else { String::new() };
        for target in row.targets.iter().map(|target| first + target) {
            let ends = (self.end(source, target), self.end(target, source));
            self.edges.entry(ends).or_default().push(label.clone());
        }
    }

    /// The node for `state`, in a row whose other end is `other`.
    fn end(&mut self, state: usize, other: usize) -> usize {
        let mut line = core::iter::successors(Some(other), |&node| self.nodes[node].parent);
        let Some(&last) = self.nodes[state].children.last() else { return state };
        if !line.any(|node| node == state) {
            return state;
        }
        if self.nodes[last].kind.is_none() {
            return last;
        }
        let proxy = self.nodes.len();
        self.nodes.push(Node::new(self.nodes[state].title.clone(), None, Some(state)));
        self.nodes[state].children.push(proxy);
        proxy
    }
}

fn title(state: &StateInfo) -> String {
    match (state.kind, state.data) {
        (StateKind::History, _) => format!("{} (H)", state.name),
        (StateKind::DeepHistory, _) => format!("{} (H*)", state.name),
        (_, Some(data)) => format!("{}({data})", state.name),
        (_, None) => state.name.into(),
    }
}

/// A row's triggers, guard and actions, as written.
pub fn label(row: &RowInfo) -> String {
    let mut label = row.triggers.join(" | ");
    label.extend(row.guard.map(|guard| format!(" [{guard}]")));
    label.extend(row.actions.iter().map(|action| format!(" / {action}")));
    label
}

/// A row's arrow and what follows it, as written; nothing if it has no target.
pub fn target_label(chart: &ChartInfo, row: &RowInfo) -> String {
    let names = Vec::from_iter(row.targets.iter().map(|&target| chart.states[target].name));
    let reenter = if row.reenters { "reenter " } else { "" };
    if names.is_empty() { String::new() } else { format!(" => {reenter}{}", names.join(" & ")) }
}
