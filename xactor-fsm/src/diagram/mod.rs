//! Drawing a chart from its [`ChartInfo`].

mod graphviz;
pub mod mermaid;

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use crate::{ChartInfo, RowInfo, StateInfo, StateKind};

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

/// What both formats show. Nodes have the indices of the states; then come the chart itself, and
/// the proxies.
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
        let states = chart.states.iter().map(|state| {
            Node::new(title(state), Some(state.kind), Some(state.parent.unwrap_or(root)))
        });
        let whole = Node::new("any state".into(), Some(StateKind::Compound), None);
        let nodes = states.chain([whole]).collect();
        let mut drawing = Self { name: chart.name, root, nodes, edges: BTreeMap::new() };
        for (index, state) in chart.states.iter().enumerate() {
            let parent = &mut drawing.nodes[state.parent.unwrap_or(root)];
            parent.children.push(index);
            parent.initial = parent.initial.or(state.initial.then_some(index));
            drawing.edges.extend(state.default.map(|to| ((index, to), vec!["default".into()])));
        }
        for row in chart.rows {
            let sources = if row.sources.is_empty() { &[root] } else { row.sources };
            sources.iter().for_each(|&source| drawing.add(source, row));
        }
        drawing
    }

    fn add(&mut self, source: usize, row: &RowInfo) {
        let rows = match row.target {
            Some(target) => {
                let ends = (self.end(source, target), self.end(target, source));
                self.edges.entry(ends).or_default()
            }
            None => {
                let node = self.end(source, source);
                &mut self.nodes[node].inner_rows
            }
        };
        rows.push(label(row));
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
