//! Exiting states, in reverse declaration order.

use std::collections::BTreeSet;

use super::{Model, Raised};
use crate::chart::{Id, Kind, Trigger};
use crate::features::Feature;

impl Model<'_> {
    pub fn exit(&mut self, states: &BTreeSet<Id>) {
        let chart = self.chart;
        for &owner in states {
            for history in chart.members(owner).filter(|&member| chart.is_history(member)) {
                self.remember(history, owner);
            }
        }
        for &state in states.iter().rev() {
            self.run_hooks(state, Trigger::Exit);
            self.active.remove(&state);
            self.cancel_timers(state);
            self.void_dones();
            if chart.kind(state) == Kind::Sub {
                self.remembered.retain(|&history, _| !chart.is_inside(history, state));
            }
        }
    }

    fn remember(&mut self, history: Id, owner: Id) {
        let chart = self.chart;
        let is_kept = |&state: &Id| match chart.kind(history) {
            Kind::Deep => chart.is_leaf(state) && chart.is_inside(state, owner),
            _ => chart.parent(state) == owner,
        };
        let active = chart.declared_in(chart.root_of(owner)).filter(|id| self.active.contains(id));
        self.remembered.insert(history, active.filter(is_kept).collect());
    }

    fn void_dones(&mut self) {
        for raised in std::mem::take(&mut self.raised) {
            match raised {
                Raised::Done(state) if !self.is_done(state) => {
                    let has_row = self.chart.rows_on(state, Trigger::Done).next().is_some();
                    self.saw_if(has_row, Feature::VoidDone);
                }
                _ => self.raised.push_back(raised),
            }
        }
    }
}
