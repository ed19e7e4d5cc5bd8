//! What every picture of a chart shows: nested nodes, and arrows between them.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::labels::{actions, label, target_label};
use crate::info::{ChartInfo, StateInfo, StateKind};

/// Nodes have the indices of the states. Then come the chart itself, and all that is added.
#[doc(hidden)]
pub struct Drawing {
    pub name: &'static str,
    pub root: usize,
    pub nodes: Vec<Node>,
    /// The rows between each two nodes.
    pub edges: BTreeMap<(usize, usize), Vec<Label>>,
    /// The chart itself, and then each use of a sub-chart.
    pub parts: Vec<Part>,
}

pub struct Part {
    pub chart: ChartInfo,
    /// The node of its first state.
    pub first: usize,
}

#[derive(Default)]
#[doc(hidden)]
pub struct Label {
    pub text: String,
    pub row: Option<DrawnRow>,
}

/// A row is drawn once for each of its sources, in each use of its chart.
#[derive(Clone, Copy)]
pub struct DrawnRow {
    pub part: usize,
    pub row: usize,
    pub source: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum Shape {
    State(StateKind),
    /// A box that stands for the state around it. Neither format has room for rows in a frame's
    /// title, or can draw an arrow between a frame and its inside.
    Proxy,
    /// The bar at which a row's arrow splits.
    Fork,
}

pub struct Node {
    pub title: String,
    pub shape: Shape,
    pub children: Vec<usize>,
    /// Where the arrow from its dot leads, and that arrow's label.
    pub initial: Option<(usize, Label)>,
    /// Its rows with no target. An arrow would suggest that they leave the state.
    pub inner_rows: Vec<Label>,
    pub parent: Option<usize>,
    proxy: Option<usize>,
}

impl Node {
    fn new(title: String, shape: Shape, parent: Option<usize>) -> Self {
        let (children, inner_rows) = (vec![], vec![]);
        Self { title, shape, children, initial: None, inner_rows, parent, proxy: None }
    }
}

impl Drawing {
    pub fn of(chart: &ChartInfo) -> Self {
        let root = chart.states.len();
        let (nodes, edges, parts) = Default::default();
        let mut drawing = Self { name: chart.name, root, nodes, edges, parts };
        drawing.add_states(chart, root);
        drawing.nodes.push(Node::new("any state".into(), Shape::State(StateKind::Compound), None));
        drawing.connect(chart, 0, root);
        drawing
    }

    fn add_states(&mut self, chart: &ChartInfo, around: usize) {
        let first = self.nodes.len();
        self.nodes.extend(chart.states.iter().map(|state| {
            let parent = state.parent.map_or(around, |parent| first + parent);
            Node::new(title(state), Shape::State(state.kind), Some(parent))
        }));
    }

    /// Adds the nesting and the rows of a chart whose states have the nodes from `first`.
    fn connect(&mut self, chart: &ChartInfo, first: usize, around: usize) {
        let part = self.parts.len();
        self.parts.push(Part { chart: *chart, first });
        for (state, node) in chart.states.iter().zip(first..) {
            let parent = &mut self.nodes[state.parent.map_or(around, |parent| first + parent)];
            parent.children.push(node);
            if state.initial {
                parent.initial = Some((node, Label::default()));
            }
            if let Some(to) = state.default {
                let label = Label { text: "default".into(), row: None };
                self.edges.insert((node, first + to), vec![label]);
            }
            if let Some(inner) = state.chart {
                let first = self.nodes.len();
                self.add_states(inner, node);
                self.connect(inner, first, node);
            }
        }
        for (index, row) in chart.rows.iter().enumerate() {
            let targets = Vec::from_iter(row.targets.iter().map(|target| first + target));
            let sources = row.sources.iter().map(|source| first + source);
            for source in sources.chain(row.sources.is_empty().then_some(around)) {
                self.add_row(chart, DrawnRow { part, row: index, source }, &targets);
            }
        }
    }

    fn add_row(&mut self, chart: &ChartInfo, drawn: DrawnRow, targets: &[usize]) {
        let (row, source) = (&chart.rows[drawn.row], drawn.source);
        let of_row = |text: String| Label { text, row: Some(drawn) };
        let target = match *targets {
            [] => {
                let node = self.end(source, source);
                return self.nodes[node].inner_rows.push(of_row(label(row)));
            }
            [target] => target,
            _ => self.add_fork(source, targets),
        };
        let label = match (row.triggers, self.nodes[source].shape) {
            (["initial"], Shape::State(StateKind::History | StateKind::DeepHistory)) => {
                format!("default{}", actions(row))
            }
            (["initial"], _) => {
                return self.nodes[source].initial =
                    Some((target, of_row(actions(row).trim().into())));
            }
            _ if row.reenters => label(row) + &target_label(chart, row),
            _ => label(row),
        };
        let ends = (self.end(source, target), self.end(target, source));
        self.edges.entry(ends).or_default().push(of_row(label));
    }

    /// The bar lies in the innermost state that holds the whole row.
    fn add_fork(&mut self, source: usize, targets: &[usize]) -> usize {
        let holds_all = |&around: &usize| targets.iter().all(|&it| self.is_within(it, around));
        let around = self.ancestors(source).find(holds_all).unwrap_or(self.root);
        let fork = self.add_node(String::new(), Shape::Fork, around);
        self.edges.extend(targets.iter().map(|&target| ((fork, target), vec![])));
        fork
    }

    /// The node for `state`, in a row whose other end is `other`.
    fn end(&mut self, state: usize, other: usize) -> usize {
        let node = &self.nodes[state];
        if node.children.is_empty() || !self.is_within(other, state) {
            return state;
        }
        let title = node.title.clone();
        let proxy = node.proxy.unwrap_or_else(|| self.add_node(title, Shape::Proxy, state));
        *self.nodes[state].proxy.insert(proxy)
    }

    fn add_node(&mut self, title: String, shape: Shape, parent: usize) -> usize {
        let node = self.nodes.len();
        self.nodes.push(Node::new(title, shape, Some(parent)));
        self.nodes[parent].children.push(node);
        node
    }

    /// A node, and those around it.
    fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        core::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    fn is_within(&self, inner: usize, outer: usize) -> bool {
        self.ancestors(inner).any(|node| node == outer)
    }
}

fn title(state: &StateInfo) -> String {
    match (state.kind, state.data) {
        (StateKind::History, _) => format!("{} (H)", state.name),
        (StateKind::DeepHistory, _) => format!("{} (H*)", state.name),
        (StateKind::SubChart, Some(chart)) => format!("chart {}({chart})", state.name),
        (_, Some(data)) => format!("{}({data})", state.name),
        (_, None) => state.name.into(),
    }
}
