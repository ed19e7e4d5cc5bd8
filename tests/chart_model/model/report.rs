//! The line that the driver should print after an input.

use super::Model;
use crate::chart::{Id, Kind, TOP};

impl Model<'_> {
    pub fn report(&mut self) -> String {
        let calls = std::mem::take(&mut self.calls).join(" ");
        if self.is_done(TOP) {
            return format!("{calls} | finished");
        }
        let (states, held, next) = (self.show(TOP), self.held.len(), self.next_deadline());
        format!("{calls} | {states} | held {held} | next {next:?}")
    }

    /// A table's leaves, its count, and its states' data.
    fn show(&self, root: Id) -> String {
        let chart = self.chart;
        let active = || chart.declared_in(root).filter(|state| self.active.contains(state));
        let leaves = active().filter(|&state| chart.is_leaf(state)).map(|leaf| chart.name(leaf));
        let mut words = Vec::from_iter(leaves);
        words.push(format!("count={}", self.data[&root]));
        for state in active() {
            let name = chart.name(state);
            if chart.kind(state) == Kind::Sub {
                words.push(format!("{name}=({})", self.show(chart.root_in(state))));
            } else if chart.states[state].has_data {
                words.push(format!("{name}={}", self.data[&state]));
            }
        }
        words.join(" ")
    }
}
