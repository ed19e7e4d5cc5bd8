//! Which events a chart is sure to take, wherever it rests.

use syn::Type;

use super::model::Chart;
use super::table::On;
use super::tree::{Kind, StateId};
use crate::lists::{Expand, listed};
use crate::spelling::is_same_type;
use crate::tokens::{last_segment, squashed};

impl Chart<'_> {
    pub fn resting_leaves(&self) -> impl Iterator<Item = StateId> {
        self.tree.states().filter(|&it| self.tree[it].children.is_empty() && self.can_rest(it))
    }

    pub fn can_rest(&self, leaf: StateId) -> bool {
        let tree = self.tree;
        let parent = tree[leaf].parent.unwrap_or(tree.root());
        let is_passed = tree[leaf].kind == Kind::Final
            && (parent == tree.root() || self.moves_on(parent, On::Done));
        !is_passed && !tree.line(leaf).any(|state| self.moves_on(state, On::Always))
    }

    pub fn moves_on(&self, state: StateId, on: On) -> bool {
        self.table.of_kind(state, on).any(|case| case.row.guard.is_none() && case.route.is_some())
    }

    /// The table's events for which a leaf has no unguarded row, its own or an ancestor's, and
    /// whether it has one for `_`.
    pub fn rowless_events(&self, leaf: StateId) -> (Vec<usize>, bool) {
        let table = self.table;
        let cases = self.tree.line(leaf).expand(|state| table.of(state));
        let (named, has_any) = table.events_named_by(cases.filter(|it| it.row.guard.is_none()));
        let has_row = |event: usize| named[event] || has_any && table.events[event].0 != "Ended";
        (listed((0..named.len()).filter(|&event| !has_row(event))), has_any)
    }

    /// Where the leaf lists this event for its sub-chart, if `exhaustive` relies on that. rustc then
    /// checks the sub-chart.
    pub fn delegated(&self, leaf: StateId, event: usize) -> Option<&Type> {
        self.block.options.exhaustive.as_ref()?;
        let events = self.tree[leaf].written?.events.as_ref()?;
        events.iter().find(|it| is_same_type(it, self.table.events[event].1))
    }

    /// The [`key`]s of the events that every resting leaf takes, and `_` if each has such a row.
    pub fn always_taken(&self) -> Vec<String> {
        let events = &self.table.events;
        let (mut is_missed, mut takes_any) = (vec![false; events.len()], true);
        for leaf in self.resting_leaves() {
            let (rowless, has_any) = self.rowless_events(leaf);
            takes_any &= has_any;
            for event in rowless {
                is_missed[event] |= self.delegated(leaf, event).is_none();
            }
            if !takes_any && !is_missed.contains(&false) {
                return Vec::new();
            }
        }
        let keys = |missed: bool| {
            let events = events.iter().zip(&is_missed).filter(move |(_, it)| **it == missed);
            events.map(|((_, event), _)| key(event))
        };
        let missed = listed(keys(true));
        let taken = keys(false).filter(|key| !missed.contains(key));
        listed(taken.chain(takes_any.then(|| "_".to_owned())))
    }
}

/// What two charts know an event by, whatever path each has to it.
pub fn key(event: &Type) -> String {
    last_segment(event).map_or_else(|| squashed(event), squashed)
}
