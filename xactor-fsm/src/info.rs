/// A chart's states and rows, as constant data: `<Type as Chart>::INFO`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChartInfo {
    /// The name of the chart's type.
    pub name: &'static str,
    /// The source file that holds the table.
    pub file: &'static str,
    /// The states in declaration order, then the histories. Indices refer to this list.
    pub states: &'static [StateInfo],
    /// The rows, in table order.
    pub rows: &'static [RowInfo],
}

/// One state or history of a chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StateInfo {
    /// Its name.
    pub name: &'static str,
    /// What sort of state it is.
    pub kind: StateKind,
    /// The state that it is in; `None` at the top level.
    pub parent: Option<usize>,
    /// Whether it is marked `initial`.
    pub initial: bool,
    /// The type of its data, as written.
    pub data: Option<&'static str>,
    /// A history's default.
    pub default: Option<usize>,
    /// The last state inside it, or itself. States inside it have the indices up to this.
    pub last: usize,
    /// The innermost region that holds it, counted from 1; 0 outside any.
    pub region: usize,
}

/// The sorts of state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StateKind {
    /// It has no states inside.
    Leaf,
    /// One of its children is active.
    Compound,
    /// All of its children are active.
    Parallel,
    /// Entering it makes its parent done.
    Final,
    /// It stands for the child of its parent that was active last.
    History,
    /// It stands for the leaves of its parent that were active last.
    DeepHistory,
}

/// One row of a chart's table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RowInfo {
    /// Its source states; empty for `_`.
    pub sources: &'static [usize],
    /// Its triggers: events by their last segment, and the rest as written.
    pub triggers: &'static [&'static str],
    /// Its guard, without the brackets.
    pub guard: Option<&'static str>,
    /// Its actions, as written.
    pub actions: &'static [&'static str],
    /// Its target.
    pub target: Option<usize>,
    /// Its line in [`ChartInfo::file`].
    pub line: u32,
}

impl ChartInfo {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        file: &'static str,
        states: &'static [StateInfo],
        rows: &'static [RowInfo],
    ) -> Self {
        Self { name, file, states, rows }
    }
}

impl StateInfo {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        kind: StateKind,
        parent: Option<usize>,
        initial: bool,
        data: Option<&'static str>,
        default: Option<usize>,
        [last, region]: [usize; 2],
    ) -> Self {
        Self { name, kind, parent, initial, data, default, last, region }
    }
}

impl RowInfo {
    #[doc(hidden)]
    pub const fn new(
        sources: &'static [usize],
        triggers: &'static [&'static str],
        guard: Option<&'static str>,
        actions: &'static [&'static str],
        target: Option<usize>,
        line: u32,
    ) -> Self {
        Self { sources, triggers, guard, actions, target, line }
    }
}
