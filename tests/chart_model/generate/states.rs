//! A table's tree of states.

use super::Table;
use crate::chart::{Flavor, Id, Kind, State};

/// A table's sub-charts are tables with higher numbers, up to this one.
const LAST_TABLE: usize = 2;

impl Table<'_> {
    pub fn add_state(&mut self, kind: Kind, parent: Option<Id>, depth: usize) {
        let id = self.chart.states.len();
        let has_data = matches!(kind, Kind::Leaf | Kind::Compound | Kind::Parallel | Kind::Final)
            && self.chance(25);
        let (members, rows) = (Vec::new(), Vec::new());
        self.chart.states.push(State { kind, parent, members, rows, has_data });
        if let Some(parent) = parent {
            self.chart.states[parent].members.push(id);
        }
        let members = match kind {
            Kind::Root(_) | Kind::Compound => self.alternatives(parent, depth),
            Kind::Parallel => self.regions(depth),
            Kind::Sub => {
                let number = self.pick(&[self.number + 1, LAST_TABLE, LAST_TABLE]);
                return Table::add(self.chart, self.seed, number, Some(id));
            }
            _ => return,
        };
        for kind in members {
            self.add_state(kind, Some(id), depth + 1);
        }
    }

    fn alternatives(&mut self, parent: Option<Id>, depth: usize) -> Vec<Kind> {
        use Kind::{Compound, Leaf, Parallel};
        let count = if depth == 0 { 2 } else { self.pick(&[1, 2, 2]) };
        // Sub-charts are shallower.
        let kinds: &[Kind] = match depth + self.number.min(1) * 2 {
            0 => &[Leaf, Compound, Parallel, Parallel],
            1 | 2 => &[Leaf, Leaf, Leaf, Leaf, Compound, Compound, Parallel],
            3 => &[Leaf, Leaf, Leaf, Leaf, Compound],
            _ => &[Leaf],
        };
        let mut members = Vec::from_iter((0..count).map(|_| self.sub_or(kinds)));
        let is_region = depth > 0 && parent.is_some_and(|id| self.chart.kind(id) == Parallel);
        if self.chance(match parent {
            None => 35,
            Some(_) if is_region || depth == 0 => 75,
            Some(_) => 40,
        }) {
            members.push(Kind::Final);
        }
        self.add_histories(&mut members, if depth == 0 { 8 } else { 25 });
        members
    }

    fn regions(&mut self, depth: usize) -> Vec<Kind> {
        use Kind::{Compound, Leaf, Parallel};
        let kinds = [Leaf, Compound, Compound, Compound, Compound, Compound, Compound, Parallel];
        let kinds = &kinds[..kinds.len() - usize::from(depth > 1)];
        let mut members = Vec::from_iter((0..self.pick(&[2, 2, 3])).map(|_| self.sub_or(kinds)));
        self.add_histories(&mut members, 15);
        members
    }

    fn sub_or(&mut self, kinds: &[Kind]) -> Kind {
        let may_nest = self.chart.flavor != Flavor::Async && self.number < LAST_TABLE;
        if may_nest && self.chance(25) { Kind::Sub } else { self.pick(kinds) }
    }

    fn add_histories(&mut self, members: &mut Vec<Kind>, percent: u32) {
        members.extend([Kind::Shallow, Kind::Deep].into_iter().filter(|_| self.chance(percent)));
        self.rng.shuffle(members);
    }
}
