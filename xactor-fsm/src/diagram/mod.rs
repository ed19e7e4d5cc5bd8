//! Drawing a chart from its [`ChartInfo`].

mod graphviz;
mod mermaid;

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use crate::{ChartInfo, RowInfo, StateKind};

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

/// What both formats show. Nodes have the indices of the states; then comes the chart itself.
struct Drawing {
    name: &'static str,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

struct Node {
    title: String,
    kind: StateKind,
    parent: Option<usize>,
    children: Vec<usize>,
    initial: Option<usize>,
    /// Its rows with no target. An arrow would suggest that they leave the state.
    inner_rows: Vec<String>,
}

struct Edge {
    from: usize,
    to: usize,
    label: String,
}

impl Drawing {
    fn of(chart: &ChartInfo) -> Self {
        let root = chart.states.len();
        let node = |title, kind, parent| Node {
            title,
            kind,
            parent,
            children: vec![],
            initial: None,
            inner_rows: vec![],
        };
        let mut nodes = Vec::from_iter(chart.states.iter().map(|state| {
            let title = match (state.kind, state.data) {
                (StateKind::History, _) => format!("{} (H)", state.name),
                (StateKind::DeepHistory, _) => format!("{} (H*)", state.name),
                (_, Some(data)) => format!("{}({data})", state.name),
                (_, None) => state.name.into(),
            };
            node(title, state.kind, state.parent)
        }));
        nodes.push(node("any state".into(), StateKind::Compound, None));

        let mut edges = Vec::new();
        for (index, state) in chart.states.iter().enumerate() {
            let parent = &mut nodes[state.parent.unwrap_or(root)];
            parent.children.push(index);
            parent.initial = parent.initial.or(state.initial.then_some(index));
            edges.extend(state.default.map(|to| Edge { from: index, to, label: "default".into() }));
        }
        for row in chart.rows {
            for &from in
                if row.sources.is_empty() { core::slice::from_ref(&root) } else { row.sources }
            {
                match row.target {
                    Some(to) => edges.push(Edge { from, to, label: label(row) }),
                    None => nodes[from].inner_rows.push(label(row)),
                }
            }
        }
        Self { name: chart.name, nodes, edges }
    }

    fn root(&self) -> usize {
        self.nodes.len() - 1
    }

    /// Whether the chart has `_` rows, which hang from a node of their own.
    fn has_root_rows(&self) -> bool {
        let root = self.root();
        !self.nodes[root].inner_rows.is_empty() || self.edges.iter().any(|edge| edge.from == root)
    }

    fn is_inside(&self, inner: usize, outer: usize) -> bool {
        core::iter::successors(Some(inner), |&node| self.nodes[node].parent)
            .any(|node| node == outer)
    }
}

fn label(row: &RowInfo) -> String {
    let mut label = row.triggers.join(" | ");
    label.extend(row.guard.map(|guard| format!(" [{guard}]")));
    label.extend(row.actions.iter().map(|action| format!(" / {action}")));
    label
}
