//! What a row with a target leaves and enters.

use std::ops::Range;

use super::entry::{Entry, Saved};
use super::syntax::Row;
use super::tree::{Kind, StateId, Tree};
use crate::errors::Errors;
use crate::lists::listed;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Route {
    /// At least one. Those of a fork lie in different regions.
    pub targets: Vec<StateId>,
    /// The innermost state that stays active.
    pub scope: StateId,
    /// The one child of the scope that is left. `None` for a row to descendants of its source,
    /// which leaves whatever is inside.
    pub leaves: Option<StateId>,
}

impl Route {
    pub fn inside(scope: StateId, targets: &[StateId]) -> Self {
        Self { targets: targets.to_vec(), scope, leaves: None }
    }

    pub fn of(
        row: &Row,
        source: StateId,
        targets: &[StateId],
        tree: &Tree<'_>,
        errors: &mut Errors,
    ) -> Option<Self> {
        let holds = |outer: StateId| targets.iter().all(|&target| tree.is_inside(target, outer));
        let leaving = |state: StateId| {
            Some(Self { leaves: Some(state), ..Self::inside(tree[state].parent?, targets) })
        };
        // The whole chart is never left, so there `reenter` adds nothing.
        let around = tree.line(source).find(|&state| holds(state) || targets == [state]);
        if let Some(route) = around.filter(|_| row.reenter.is_some()).and_then(leaving) {
            return Some(route);
        }
        let scope = tree.line(source).find(|&state| holds(state))?;
        let Some(from) = tree.child_toward(scope, source) else {
            return Some(Self::inside(scope, targets));
        };
        let outside = targets.iter().position(|&it| tree.child_toward(scope, it) != Some(from));
        if let Some(place) = outside.filter(|_| tree[scope].kind == Kind::Parallel) {
            let [source, target, from, scope] =
                [source, targets[place], from, scope].map(|id| &tree[id].name);
            errors.at(
                &row.targets[place],
                format!(
                    "a row cannot cross from one region to another, and `{source}` is in the region \
                     `{from}` of `{scope}` while `{target}` is not; `raise` an event for the other \
                     region, or write `reenter` to leave all of `{scope}` and enter it again"
                ),
            );
            return None;
        }
        leaving(from)
    }

    /// The states that it may exit.
    pub fn exits(&self, tree: &Tree<'_>) -> Range<StateId> {
        match self.leaves {
            Some(child) => tree[child].span.clone(),
            None => {
                tree[self.scope].children.first().copied().unwrap_or(0)..tree[self.scope].span.end
            }
        }
    }

    /// The one child of the scope that is entered, where that is known.
    pub fn enters(&self, tree: &Tree<'_>) -> Option<StateId> {
        let replaces_all_regions = self.leaves.is_none() && tree[self.scope].kind == Kind::Parallel;
        tree.child_toward(self.scope, *self.targets.first()?)
            .filter(|&child| !replaces_all_regions && !tree[child].is_history())
    }

    pub fn entry(&self, tree: &Tree<'_>, saved: Saved) -> Entry {
        let child = self.enters(tree);
        let entry = Entry { states: listed(child), ..Entry::default() };
        entry.inside(tree, child.unwrap_or(self.scope), &self.targets, saved)
    }

    /// The states that it is sure to enter, in declaration order.
    pub fn entered(&self, tree: &Tree<'_>) -> Vec<StateId> {
        self.entry(tree, Saved::Unknown).states
    }
}

/// A row's targets, if they exist and can be active together.
pub fn targets(row: &Row, tree: &Tree<'_>, errors: &mut Errors) -> Option<Vec<StateId>> {
    let found = listed(row.targets.iter().map(|target| tree.find(target, errors)));
    let targets: Vec<StateId> = found.into_iter().collect::<Option<_>>()?;
    for (place, &target) in targets.iter().enumerate() {
        let clashes =
            |&&other: &&StateId| !tree.are_concurrent(tree.place_of(other), tree.place_of(target));
        let Some(&other) = targets[..place].iter().find(clashes) else { continue };
        let (outer, inner) = (tree.place_of(other.min(target)), tree.place_of(other.max(target)));
        let (first, second) = (&tree[other].name, &tree[target].name);
        let why = if other == target {
            format!("`{first}` is there twice")
        } else if outer == inner || tree.is_inside(inner, outer) || tree.is_inside(outer, inner) {
            format!("one of `{first}` and `{second}` is or holds the other")
        } else {
            match tree.line(outer).find(|&it| {
                tree[it].parent.is_some_and(|it| tree[it].kind == Kind::Parallel)
                    && tree.is_inside(inner, it)
            }) {
                Some(region) => format!(
                    "`{first}` and `{second}` are both in the region `{}`",
                    tree[region].name
                ),
                None => format!("`{first}` and `{second}` are in no parallel state together"),
            }
        };
        errors.at(
            &row.targets[place],
            format!("a fork enters one state in each of several regions, but {why}; remove one"),
        );
        return None;
    }
    Some(targets)
}
