//! Choosing rows, and firing them.

use std::collections::BTreeSet;

use super::Model;
use crate::chart::{Action, Id, Kind, Row, TOP, Trigger};
use crate::features::Feature;
use crate::tree::Domain;

#[derive(Clone, Copy)]
pub struct Choice<'a> {
    pub source: Id,
    pub row: &'a Row,
}

impl Choice<'_> {
    pub fn defers(&self) -> bool {
        matches!(self.row.actions[..], [Action::Defer])
    }
}

impl<'a> Model<'a> {
    /// The innermost rows that pass, from this state down, in region order.
    pub fn offers(
        &self,
        state: Id,
        triggers: &[Trigger],
        event: Option<u32>,
        invoker: Option<Id>,
    ) -> Vec<Choice<'a>> {
        if !self.active.contains(&state) || self.chart.is_root(state) && self.is_done(state) {
            return Vec::new();
        }
        let is_beside =
            |own| !self.chart.is_within(own, state) && !self.chart.is_within(state, own);
        if self.chart.is_root(state)
            && invoker.map(|it| self.chart.root_of(it)).is_some_and(is_beside)
        {
            return Vec::new();
        }
        let children = self.chart.children(state);
        let inner =
            Vec::from_iter(children.flat_map(|child| self.offers(child, triggers, event, invoker)));
        if inner.is_empty() {
            Vec::from_iter(self.own_offer(state, triggers, event))
        } else {
            inner
        }
    }

    fn own_offer(
        &self,
        source: Id,
        triggers: &[Trigger],
        event: Option<u32>,
    ) -> Option<Choice<'a>> {
        let mut rows = self.chart.rows_of(source);
        let row = rows.find(|row| {
            row.triggers.iter().any(|trigger| triggers.contains(trigger)) && self.passes(row, event)
        })?;
        Some(Choice { source, row })
    }

    pub fn take_done(&mut self, state: Id) {
        let Some(choice) = self.own_offer(state, &[Trigger::Done], None) else { return };
        self.saw(match self.chart.kind(state) {
            Kind::Parallel => Feature::ParallelDone,
            Kind::Sub => Feature::SubDone,
            _ => Feature::Done,
        });
        self.step(&[choice], None);
    }

    fn domain(&self, Choice { source, row }: Choice<'_>) -> Option<Domain> {
        if row.targets.is_empty() {
            return None;
        }
        Some(self.chart.domain(source, &row.targets, row.reenters).expect("no row crosses regions"))
    }

    fn exit_set(&self, choice: Choice<'_>) -> BTreeSet<Id> {
        let domain = self.domain(choice);
        let is_exited = |&state: &Id| match domain {
            Some(Domain::Inside(outer)) => self.chart.is_inside(state, outer),
            Some(Domain::Whole(outer)) => self.chart.is_within(state, outer),
            None => false,
        };
        self.active.iter().copied().filter(is_exited).collect()
    }

    pub fn step(&mut self, offers: &[Choice<'a>], event: Option<u32>) {
        let chart = self.chart;
        let mut chosen: Vec<Choice<'a>> = Vec::new();
        for &offer in offers {
            let exits = self.exit_set(offer);
            match chosen.iter().find(|&&earlier| !self.exit_set(earlier).is_disjoint(&exits)) {
                Some(winner) if chart.root_of(winner.source) == chart.root_of(offer.source) => {
                    self.saw(Feature::Conflict);
                }
                Some(_) => self.saw(Feature::SubConflict),
                None => chosen.push(offer),
            }
        }
        if !chosen.is_empty() {
            self.steps += 1;
            self.fire(TOP, &chosen, event);
        }
    }

    /// Fires the chosen rows of one table, after those of its sub-charts.
    fn fire(&mut self, root: Id, chosen: &[Choice<'a>], event: Option<u32>) {
        let chart = self.chart;
        for sub in
            chart.ids().filter(|&id| chart.kind(id) == Kind::Sub && chart.root_of(id) == root)
        {
            self.fire(chart.root_in(sub), chosen, event);
        }
        let within = chosen.iter().filter(|choice| chart.is_within(choice.source, root));
        let (own, inner): (Vec<Choice<'a>>, Vec<_>) =
            within.partition(|choice| chart.root_of(choice.source) == root);
        self.saw_if(own.len() > 1, Feature::SeveralRows);
        self.saw_if(!own.is_empty() && !inner.is_empty(), Feature::SubBesideOuterRow);

        self.exit(&own.iter().flat_map(|&choice| self.exit_set(choice)).collect());
        for choice in &own {
            self.act(choice.source, choice.row, event);
        }
        for &choice in &own {
            match self.domain(choice) {
                Some(Domain::Inside(state)) => self.enter_inside(state, &choice.row.targets),
                Some(Domain::Whole(state)) => self.enter(state, &choice.row.targets),
                None => {}
            }
            if choice.row.reenters {
                match chart.domain(choice.source, &choice.row.targets, false) {
                    Some(Domain::Inside(_)) => self.saw(Feature::Reenter),
                    Some(Domain::Whole(_)) => {}
                    None => self.saw(Feature::ReenterAcrossRegions),
                }
            }
        }
    }
}
