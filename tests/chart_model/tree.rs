//! Questions about a chart's shape.

use crate::chart::{Chart, Id, Kind, Row, Trigger};

/// What a row with targets exits and enters.
#[derive(Clone, Copy, PartialEq)]
pub enum Domain {
    Inside(Id),
    Whole(Id),
}

impl Chart {
    pub fn ids(&self) -> impl Iterator<Item = Id> + use<> {
        0..self.states.len()
    }

    pub fn kind(&self, state: Id) -> Kind {
        self.states[state].kind
    }

    pub fn parent(&self, state: Id) -> Id {
        self.states[state].parent.expect("only the top has no parent")
    }

    /// The state and its ancestors, innermost first.
    pub fn line(&self, state: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(state), |&state| self.states[state].parent)
    }

    pub fn is_within(&self, state: Id, outer: Id) -> bool {
        self.line(state).any(|ancestor| ancestor == outer)
    }

    pub fn is_inside(&self, state: Id, outer: Id) -> bool {
        state != outer && self.is_within(state, outer)
    }

    pub fn is_root(&self, state: Id) -> bool {
        matches!(self.kind(state), Kind::Root(_))
    }

    pub fn is_history(&self, state: Id) -> bool {
        matches!(self.kind(state), Kind::Shallow | Kind::Deep)
    }

    /// Whether it is a leaf of its own table.
    pub fn is_leaf(&self, state: Id) -> bool {
        matches!(self.kind(state), Kind::Leaf | Kind::Final | Kind::Sub)
    }

    pub fn members(&self, state: Id) -> impl Iterator<Item = Id> {
        self.states[state].members.iter().copied()
    }

    pub fn children(&self, state: Id) -> impl Iterator<Item = Id> {
        self.members(state).filter(|&id| !self.is_history(id))
    }

    pub fn root_of(&self, state: Id) -> Id {
        self.line(state).find(|&id| self.is_root(id)).expect("the top is a root")
    }

    /// The root of a `Sub`'s chart.
    pub fn root_in(&self, sub: Id) -> Id {
        sub + 1
    }

    pub fn table_of(&self, state: Id) -> usize {
        let Kind::Root(table) = self.kind(self.root_of(state)) else { unreachable!() };
        table
    }

    /// The states and histories that a table declares.
    pub fn declared_in(&self, root: Id) -> impl Iterator<Item = Id> {
        self.ids().filter(move |&id| id != root && self.root_of(id) == root)
    }

    pub fn name(&self, state: Id) -> String {
        match state - self.root_of(state) {
            0 => "_".to_owned(),
            number if self.is_history(state) => format!("H{number}"),
            number => format!("S{number}"),
        }
    }

    pub fn rows_of(&self, state: Id) -> impl Iterator<Item = &Row> {
        self.states[state].rows.iter().map(|&row| &self.rows[row])
    }

    pub fn rows_on(&self, state: Id, trigger: Trigger) -> impl Iterator<Item = &Row> {
        self.rows_of(state).filter(move |row| row.triggers.contains(&trigger))
    }

    /// Whether the two lie in different regions of one parallel state.
    pub fn are_concurrent(&self, a: Id, b: Id) -> bool {
        let around = self.line(a).find(|&id| self.is_within(b, id));
        around.is_some_and(|id| id != a && id != b && self.kind(id) == Kind::Parallel)
    }

    /// `None` if the row would cross regions.
    pub fn domain(&self, source: Id, targets: &[Id], reenters: bool) -> Option<Domain> {
        let covers = |id: &Id| targets.iter().all(|&target| self.is_within(target, *id));
        let surrounds = |id: &Id| covers(id) && !targets.contains(id);
        let nearest = self.line(source).find(covers)?;
        if reenters && !self.is_root(nearest) {
            return Some(Domain::Whole(nearest));
        }
        let around = self.line(source).find(surrounds)?;
        if around == source || self.kind(around) != Kind::Parallel {
            return Some(Domain::Inside(around));
        }
        let region = self.children(around).find(|&region| self.is_within(source, region));
        region.filter(covers).map(Domain::Whole)
    }
}
