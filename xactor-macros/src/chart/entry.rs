//! Which states become active on the way to some targets.

use super::tree::{Kind, StateId, Tree};
use crate::lists::listed;

/// What a history on the way is taken to restore.
#[derive(Clone, Copy, PartialEq)]
pub enum Saved {
    /// So nothing inside its owner is sure to be entered.
    Unknown,
    /// So it leads to its default.
    Nothing,
}

#[derive(Default)]
pub struct Entry {
    /// In declaration order.
    pub states: Vec<StateId>,
    /// The states and histories whose defaults are taken.
    pub by_default: Vec<StateId>,
    pub histories: Vec<StateId>,
}

impl Entry {
    /// That of the whole chart, at its start.
    pub fn at_start(tree: &Tree<'_>) -> Self {
        Self::default().inside(tree, tree.root(), &[], Saved::Nothing)
    }

    /// Adds the states inside `top`, which is active.
    pub fn inside(
        mut self,
        tree: &Tree<'_>,
        top: StateId,
        targets: &[StateId],
        saved: Saved,
    ) -> Self {
        let node = &tree[top];
        let mut targets = listed(targets.iter().copied().filter(|&it| tree.is_inside(it, top)));
        let is_own_history =
            |&target: &StateId| tree[target].is_history() && tree[target].parent == Some(top);
        // A history may lead to its owner's default, or that to a history, but not both.
        for _ in 0..3 {
            let default_of = match targets.iter().copied().find(is_own_history) {
                Some(history) => {
                    self.histories.push(history);
                    if saved == Saved::Unknown {
                        return self;
                    }
                    history
                }
                None if targets.is_empty() && node.kind == Kind::Compound => top,
                None => break,
            };
            self.by_default.push(default_of);
            targets.clone_from(&tree[default_of].defaults);
        }
        let next = targets.first().and_then(|&target| tree.child_toward(top, target));
        let children = if node.kind == Kind::Parallel { &node.children } else { next.as_slice() };
        for &child in children.iter().filter(|&&child| !tree[child].is_history()) {
            self.states.push(child);
            self = self.inside(tree, child, &targets, saved);
        }
        self
    }
}
