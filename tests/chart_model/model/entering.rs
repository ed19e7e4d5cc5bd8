//! Entering states, in declaration order.

use super::{Model, Raised};
use crate::chart::{Id, Kind, TOP, Trigger};
use crate::features::Feature;

impl Model<'_> {
    /// Enters a state, and what is inside it on the way to the goals.
    pub fn enter(&mut self, state: Id, goals: &[Id]) {
        let chart = self.chart;
        if chart.is_root(state) {
            let is_twin = |&other: &Id| chart.kind(other) == chart.kind(state);
            self.saw_if(self.active.iter().any(is_twin), Feature::SubTwice);
            let depth = chart.line(state).filter(|&id| chart.kind(id) == Kind::Sub).count();
            self.saw_if(depth > 1, Feature::SubNested);
        }
        self.active.insert(state);
        self.entered.insert(state);
        self.data.insert(state, self.given.remove(&state).unwrap_or(0));
        self.run_hooks(state, Trigger::Entry);
        self.arm_timeouts(state);
        if chart.kind(state) == Kind::Final {
            self.finish(chart.parent(state));
        }
        self.enter_inside(state, goals);
    }

    pub fn enter_inside(&mut self, state: Id, goals: &[Id]) {
        let chart = self.chart;
        if let Some(&history) = goals.iter().find(|&&goal| self.is_history_of(goal, state)) {
            let goals = self.recall(history);
            return self.enter_inside(state, &goals);
        }
        let leads_on = |&child: &Id| goals.iter().any(|&goal| chart.is_within(goal, child));
        if matches!(chart.kind(state), Kind::Parallel | Kind::Sub) {
            chart.children(state).for_each(|child| self.enter(child, goals));
        } else if let Some(child) = chart.children(state).find(leads_on) {
            self.enter(child, goals);
        } else if let Some(row) = chart.rows_on(state, Trigger::Initial).next() {
            self.saw_if(!row.actions.is_empty(), Feature::InitialRow);
            self.saw_if(chart.is_history(row.targets[0]), Feature::InitialToHistory);
            self.act(state, row, None);
            self.enter_inside(state, &row.targets);
        }
    }

    fn is_history_of(&self, history: Id, owner: Id) -> bool {
        self.chart.is_history(history) && self.chart.parent(history) == owner
    }

    /// The goals that a history stands for.
    fn recall(&mut self, history: Id) -> Vec<Id> {
        let chart = self.chart;
        if let Some(states) = self.remembered.get(&history).cloned() {
            let is_deep = chart.kind(history) == Kind::Deep;
            self.saw(if is_deep { Feature::DeepHistory } else { Feature::ShallowHistory });
            let has_sub = states.iter().any(|&state| chart.kind(state) == Kind::Sub);
            self.saw_if(has_sub, Feature::SubInHistory);
            states
        } else if let Some(row) = chart.rows_on(history, Trigger::Initial).next() {
            self.saw_if(!row.actions.is_empty(), Feature::HistoryDefaultRow);
            self.act(history, row, None);
            row.targets.clone()
        } else {
            self.saw(Feature::EmptyHistory);
            Vec::new()
        }
    }

    pub fn is_done(&self, state: Id) -> bool {
        let mut children = self.chart.children(state);
        match self.chart.kind(state) {
            Kind::Parallel | Kind::Sub => children.all(|child| self.is_done(child)),
            _ => children.any(|id| self.chart.kind(id) == Kind::Final && self.active.contains(&id)),
        }
    }

    /// A final child of this state has been entered.
    fn finish(&mut self, mut state: Id) {
        let chart = self.chart;
        if chart.is_root(state) {
            self.timers.retain(|timer| !chart.is_within(timer.owner, state));
            self.invoked.retain(|&(owner, _)| !chart.is_within(owner, state));
            self.held.retain(|(_, invoker)| invoker.is_none_or(|it| !chart.is_within(it, state)));
            if state == TOP {
                return self.saw(Feature::Finish);
            }
            state = chart.parent(state);
        }
        self.raised.push_back(Raised::Done(state));
        for outer in chart.line(state).skip(1) {
            if chart.kind(outer) != Kind::Parallel || !self.is_done(outer) {
                break;
            }
            self.raised.push_back(Raised::Done(outer));
        }
    }
}
