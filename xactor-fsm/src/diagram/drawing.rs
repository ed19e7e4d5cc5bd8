//! What both formats show: nested nodes, and arrows between them.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::labels::{actions, label, target_label};
use crate::info::{ChartInfo, RowInfo, StateInfo, StateKind};

/// Nodes have the indices of the states. Then come the chart itself, and all that is added.
pub struct Drawing {
    pub name: &'static str,
    pub root: usize,
    pub nodes: Vec<Node>,
    /// The rows between each two nodes.
    pub edges: BTreeMap<(usize, usize), Vec<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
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
    pub initial: Option<(usize, String)>,
    /// Its rows with no target. An arrow would suggest that they leave the state.
    pub inner_rows: Vec<String>,
    parent: Option<usize>,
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
        let mut drawing = Self { name: chart.name, root, nodes: vec![], edges: BTreeMap::new() };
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
        for (state, node) in chart.states.iter().zip(first..) {
            let parent = &mut self.nodes[state.parent.map_or(around, |parent| first + parent)];
            parent.children.push(node);
            if state.initial {
                parent.initial = Some((node, String::new()));
            }
            self.edges.extend(state.default.map(|to| ((node, first + to), vec!["default".into()])));
            if let Some(inner) = state.chart {
                let first = self.nodes.len();
                self.add_states(inner, node);
                self.connect(inner, first, node);
            }
        }
        for row in chart.rows {
            let targets = Vec::from_iter(row.targets.iter().map(|target| first + target));
            let sources = row.sources.iter().map(|source| first + source);
            for source in sources.chain(row.sources.is_empty().then_some(around)) {
                self.add_row(chart, row, source, &targets);
            }
        }
    }

    fn add_row(&mut self, chart: &ChartInfo, row: &RowInfo, source: usize, targets: &[usize]) {
        let target = match *targets {
            [] => {
                let node = self.end(source, source);
                return self.nodes[node].inner_rows.push(label(row));
            }
            [target] => target,
            _ => self.add_fork(source, targets),
        };
        let label = match (row.triggers, self.nodes[source].shape) {
            (["initial"], Shape::State(StateKind::History | StateKind::DeepHistory)) => {
                format!("default{}", actions(row))
            }
            (["initial"], _) => {
                return self.nodes[source].initial = Some((target, actions(row).trim().into()));
            }
            _ if row.reenters => label(row) + &target_label(chart, row),
            _ => label(row),
        };
        let ends = (self.end(source, target), self.end(target, source));
        self.edges.entry(ends).or_default().push(label);
    }

    /// The bar lies in the innermost state that holds the whole row.
    fn add_fork(&mut self, source: usize, targets: &[usize]) -> usize {
        let holds_all = |&around: &usize| targets.iter().all(|&it| self.is_within(it, around));
        let around = self.line(source).find(holds_all).unwrap_or(self.root);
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
    fn line(&self, node: usize) -> impl Iterator<Item = usize> {
        core::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    fn is_within(&self, inner: usize, outer: usize) -> bool {
        self.line(inner).any(|node| node == outer)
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
