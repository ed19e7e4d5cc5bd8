//! Charts, as the page's scripts read them: their rows, and the boxes and arrows that show them.

use serde::{Serialize, Serializer};
use xactor_fsm::__private::{Drawing, Label, Shape, row_text};

use crate::{ChartInfo, RowInfo, StateKind};

/// Every chart of a run, with their sub-charts.
#[derive(Default)]
pub struct Charts(Vec<&'static ChartInfo>);

#[derive(Serialize)]
struct ChartData {
    name: &'static str,
    file: &'static str,
    rows: Vec<RowData>,
    root: usize,
    nodes: Vec<NodeData>,
    arrows: Vec<ArrowData>,
}

#[derive(Serialize)]
struct RowData {
    text: String,
    line: u32,
    triggers: &'static [&'static str],
    guard: Option<&'static str>,
    actions: &'static [&'static str],
    reenters: bool,
}

#[derive(Serialize)]
struct NodeData {
    shape: &'static str,
    title: String,
    /// A state's bare name.
    name: Option<&'static str>,
    parent: Option<usize>,
    labels: Vec<LabelData>,
}

#[derive(Serialize)]
struct ArrowData {
    from: usize,
    to: usize,
    labels: Vec<LabelData>,
}

#[derive(Serialize)]
struct LabelData {
    chart: usize,
    row: usize,
    source: usize,
}

impl Charts {
    pub fn number(&mut self, chart: &'static ChartInfo) -> usize {
        // A constant may have several addresses.
        let by_address = self.0.iter().position(|&known| std::ptr::eq(known, chart));
        by_address.or_else(|| self.find(chart)).unwrap_or_else(|| {
            chart.states.iter().filter_map(|state| state.chart).for_each(|it| _ = self.number(it));
            self.0.push(chart);
            self.0.len() - 1
        })
    }

    fn find(&self, chart: &ChartInfo) -> Option<usize> {
        self.0.iter().position(|&known| known == chart)
    }

    fn data(&self, chart: &ChartInfo) -> ChartData {
        let Drawing { root, nodes: drawn, edges, parts, .. } = Drawing::of(chart);
        let numbers = Vec::from_iter(parts.iter().filter_map(|part| self.find(&part.chart)));
        let labels = |labels: &[Label]| {
            let rows = labels.iter().filter_map(|label| label.row);
            rows.map(|it| LabelData { chart: numbers[it.part], row: it.row, source: it.source })
                .collect()
        };
        let mut nodes = Vec::from_iter(drawn.iter().map(|node| NodeData {
            title: node.title.clone(),
            labels: labels(&node.inner_rows),
            ..NodeData::bare(shape_name(node.shape), node.parent)
        }));
        for part in &parts {
            let states = nodes[part.first..].iter_mut().zip(part.chart.states);
            states.for_each(|(node, state)| node.name = Some(state.name));
        }
        let arrows = edges.iter().map(|(&(from, to), rows)| (from, to, labels(rows)));
        let mut arrows =
            Vec::from_iter(arrows.map(|(from, to, labels)| ArrowData { from, to, labels }));
        for (parent, node) in drawn.iter().enumerate() {
            if let Some((to, label)) = &node.initial {
                let labels = labels(std::slice::from_ref(label));
                arrows.push(ArrowData { from: nodes.len(), to: *to, labels });
                nodes.push(NodeData::bare("start", Some(parent)));
            }
        }
        // Drawn as a list, a chart needs a box for its own rows.
        if !drawn.iter().any(|node| (node.shape, node.parent) == (Shape::Proxy, Some(root))) {
            let title = drawn[root].title.clone();
            nodes.push(NodeData { title, ..NodeData::bare("proxy", Some(root)) });
        }
        let rows = chart.rows.iter().map(|row| RowData::of(chart, row)).collect();
        ChartData { name: chart.name, file: chart.file, rows, root, nodes, arrows }
    }
}

impl Serialize for Charts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|chart| self.data(chart)))
    }
}

impl RowData {
    fn of(chart: &ChartInfo, row: &RowInfo) -> Self {
        let RowInfo { line, triggers, guard, actions, reenters, .. } = *row;
        Self { text: row_text(chart, row), line, triggers, guard, actions, reenters }
    }
}

impl NodeData {
    fn bare(shape: &'static str, parent: Option<usize>) -> Self {
        Self { shape, title: String::new(), name: None, parent, labels: Vec::new() }
    }
}

fn shape_name(shape: Shape) -> &'static str {
    match shape {
        Shape::Proxy => "proxy",
        Shape::Fork => "fork",
        Shape::State(StateKind::Parallel) => "parallel",
        Shape::State(StateKind::SubChart) => "sub-chart",
        Shape::State(StateKind::Final) => "final",
        Shape::State(StateKind::History | StateKind::DeepHistory) => "history",
        Shape::State(_) => "state",
    }
}
