use xactor_core::Metadata;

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
    pub(crate) waits: &'static [WaitInfo],
    /// The states that have a `done` row, each after those inside it.
    pub(crate) dones: &'static [usize],
    /// The events that its actions read, by their last segments; `_` for any.
    pub(crate) reads: &'static [&'static str],
    /// Those of them that an action takes by value.
    pub(crate) owns: &'static [&'static str],
}

/// What a state waits for while it is active: an `after`, an `every` or an `invoke`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct WaitInfo {
    /// `None` for the whole chart.
    pub state: Option<usize>,
    /// As it is written, with its numbers in plain decimal. With the state, this is its name in a
    /// snapshot.
    pub text: &'static str,
    /// The first row that has it, which tells it from others of that name.
    pub row: usize,
    pub kind: WaitKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum WaitKind {
    After,
    Every,
    Invoke,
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
    /// Whether it is marked `initial`. An `initial` row is among the rows.
    pub initial: bool,
    /// The type of its data, as written.
    pub data: Option<&'static str>,
    /// A history's default, unless a row gives that.
    pub default: Option<usize>,
    /// The last state inside it, or itself. States inside it have the indices up to this.
    pub last: usize,
    /// The innermost region that holds it, counted from 1; 0 outside any.
    pub region: usize,
    /// The chart inside it, if it is a sub-chart.
    pub chart: Option<&'static ChartInfo>,
    /// Its earlier names, from `#[serde(alias = "…")]`.
    pub aliases: &'static [&'static str],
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
    /// Another chart runs inside it.
    SubChart,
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
    /// Its target; of a fork, the first.
    pub target: Option<usize>,
    /// All of its targets.
    pub targets: &'static [usize],
    /// Whether it has `reenter`.
    pub reenters: bool,
    /// Its line in [`ChartInfo::file`].
    pub line: u32,
}

impl ChartInfo {
    /// The chart that a transition or an actor's description refers to, if any.
    pub fn of(table: Metadata) -> Option<&'static Self> {
        table.get()
    }

    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        file: &'static str,
        states: &'static [StateInfo],
        rows: &'static [RowInfo],
        waits: &'static [WaitInfo],
        dones: &'static [usize],
        [reads, owns]: [&'static [&'static str]; 2],
    ) -> Self {
        Self { name, file, states, rows, waits, dones, reads, owns }
    }

    /// Whether `inner` lies inside `outer`, and is not `outer` itself.
    pub(crate) fn is_inside(&self, inner: usize, outer: usize) -> bool {
        outer < inner && inner <= self.states[outer].last
    }

    /// States and waits are known by number in a whole machine: first the chart's own, then those
    /// of each sub-chart. This is the first number of the sub-chart in `state`.
    pub(crate) const fn first_id(&self, state: usize) -> u32 {
        let (states, waits) = (self.states.len(), self.waits.len());
        let (mut id, mut earlier) = (if states > waits { states } else { waits } as u32, 0);
        while earlier < state {
            if let Some(chart) = self.states[earlier].chart {
                id += chart.id_count();
            }
            earlier += 1;
        }
        id
    }

    pub(crate) const fn id_count(&self) -> u32 {
        self.first_id(self.states.len())
    }

    /// Whether it, or a sub-chart, has an `invoke`.
    #[doc(hidden)]
    pub const fn invokes(&self) -> bool {
        let (mut wait, mut state, mut found) = (0, 0, false);
        while wait < self.waits.len() {
            found |= matches!(self.waits[wait].kind, WaitKind::Invoke);
            wait += 1;
        }
        while state < self.states.len() {
            found |= matches!(self.states[state].chart, Some(chart) if chart.invokes());
            state += 1;
        }
        found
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
        Self { name, kind, parent, initial, data, default, last, region, chart: None, aliases: &[] }
    }

    #[doc(hidden)]
    pub const fn with_chart(self, chart: &'static ChartInfo) -> Self {
        Self { chart: Some(chart), ..self }
    }

    #[doc(hidden)]
    pub const fn with_aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub(crate) fn is_history(&self) -> bool {
        matches!(self.kind, StateKind::History | StateKind::DeepHistory)
    }
}

impl RowInfo {
    #[doc(hidden)]
    pub const fn new(
        sources: &'static [usize],
        triggers: &'static [&'static str],
        guard: Option<&'static str>,
        actions: &'static [&'static str],
        targets: &'static [usize],
        line: u32,
    ) -> Self {
        let target = targets.first().copied();
        Self { sources, triggers, guard, actions, target, targets, reenters: false, line }
    }

    #[doc(hidden)]
    pub const fn reentering(self) -> Self {
        Self { reenters: true, ..self }
    }
}
