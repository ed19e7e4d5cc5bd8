use crate::{ActorRef, Metadata};

/// One row of a chart, as it fired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transition {
    /// The actor that runs the chart.
    pub actor: ActorRef,
    /// The chart's type.
    pub chart: &'static str,
    /// The state whose row it is, or `_`.
    pub source: &'static str,
    /// The message's variant, or `always`, `done` or `after(…)`.
    pub trigger: &'static str,
    /// The row's place in the table, from 0.
    pub row: usize,
    /// The row's target, if it has one.
    pub target: Option<&'static str>,
    /// The chart's whole table.
    pub table: Metadata,
}

impl Transition {
    /// A transition with these fields, in their order.
    pub const fn new(
        actor: ActorRef,
        [chart, source, trigger]: [&'static str; 3],
        row: usize,
        target: Option<&'static str>,
        table: Metadata,
    ) -> Self {
        Self { actor, chart, source, trigger, row, target, table }
    }
}
