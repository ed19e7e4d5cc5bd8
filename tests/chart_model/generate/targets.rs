//! Where rows lead.

use super::Table;
use crate::chart::{Chart, Id, Kind, Row, TOP, Trigger};

impl Table<'_> {
    /// Gives a row targets, mostly near its first source.
    pub fn aim(&mut self, row: &mut Row) {
        loop {
            let line = self.chart.line(row.sources[0]).take_while(|&id| id >= self.root);
            let line = Vec::from_iter(line);
            let around = line[self.pick(&[1, 1, 1, 2, 2, 9]).min(line.len() - 1)];
            let near = self.those(|chart, id| chart.is_within(id, around));
            row.targets = self.targets_among(near);
            row.reenters = self.chance(20);
            let chart = &self.chart;
            let fits = |&source: &Id| chart.domain(source, &row.targets, row.reenters).is_some();
            let ends = |&id: &Id| chart.kind(id) == Kind::Final && chart.parent(id) == TOP;
            // An end needs a guard, or few charts would last.
            if row.sources.iter().all(fits)
                && (row.guard.is_some() || !row.targets.iter().any(ends))
            {
                return;
            }
        }
    }

    /// One of these, or a fork.
    fn targets_among(&mut self, mut options: Vec<Id>) -> Vec<Id> {
        // These twice, since they need luck to do anything.
        let is_rare = |&id: &Id| self.chart.is_history(id) || self.chart.kind(id) == Kind::Final;
        options.extend(options.clone().into_iter().filter(is_rare));
        self.rng.shuffle(&mut options);
        let most = self.pick(&[1, 1, 2, 3]);
        let chart = &self.chart;
        let place = |id: Id| if chart.is_history(id) { chart.parent(id) } else { id };
        let mut targets = Vec::new();
        for option in options {
            let is_apart = |&target: &Id| chart.are_concurrent(place(target), place(option));
            if targets.len() < most && targets.iter().all(is_apart) {
                targets.push(option);
            }
        }
        targets
    }

    pub fn add_history_default(&mut self, history: Id) {
        let owner = self.chart.parent(history);
        let options = self.those(|chart, id| chart.is_inside(id, owner) && !chart.is_history(id));
        match self.rng.u8(..4) {
            0 => {}
            2.. => self.add_initial_row(history, options),
            _ => self.add_mark(history, &options),
        }
    }

    /// Call it once the state's histories have their defaults.
    pub fn add_initial(&mut self, state: Id) {
        let lacks_default = |chart: &Chart, id: Id| {
            chart.is_history(id) && chart.parent(id) == state && chart.rows_of(id).count() == 0
        };
        let needs_mark = state == self.root && !self.those(lacks_default).is_empty();
        if needs_mark || self.chance(55) {
            let children = Vec::from_iter(self.chart.children(state));
            return self.add_mark(state, &children);
        }
        let options =
            self.those(|chart, id| chart.is_inside(id, state) && !lacks_default(chart, id));
        self.add_initial_row(state, options);
    }

    fn add_mark(&mut self, source: Id, options: &[Id]) {
        let row = Row { targets: vec![self.pick(options)], is_mark: true, ..Row::default() };
        self.chart.add_row(Row { sources: vec![source], triggers: vec![Trigger::Initial], ..row });
    }

    fn add_initial_row(&mut self, source: Id, options: Vec<Id>) {
        let row = Row { targets: self.targets_among(options), ..Row::default() };
        let mut row = Row { sources: vec![source], triggers: vec![Trigger::Initial], ..row };
        self.add_actions(&mut row);
        self.chart.add_row(row);
    }
}
