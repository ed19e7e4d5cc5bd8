//! What histories have saved, in a snapshot.

use serde::Serialize;
use serde::de::SeqAccess;

use super::format;
use super::lists::{Collect, Collected, Listed, with_next};
use super::names::{History, Name, about, name};
use crate::chart::Chart;
use crate::info::StateKind;
use crate::machine_core::Core;
use crate::selection::Selection;

pub fn list<T: Chart>(core: &Core<T>) -> impl Iterator<Item = impl Serialize> + Clone {
    let histories = core.histories.as_ref().iter().zip(&T::INFO.states[T::STATES.len()..]);
    histories.filter_map(|(goal, history)| {
        let (owner, goal) = (history.parent?, goal.as_ref()?.as_ref());
        // A goal may have a state for other regions too, but always has it for its own.
        let states = goal.iter().enumerate().filter_map(move |(region, &state)| {
            let state = T::index(state);
            let is_saved =
                T::INFO.is_inside(state, owner) && T::INFO.states[state].region == region;
            is_saved.then(|| name::<T>(state))
        });
        Some(format::History { history: history.name, states: Listed(states) })
    })
}

pub struct Histories<T: Chart>(pub T::Histories);

impl<T: Chart> Default for Histories<T> {
    fn default() -> Self {
        Self(T::HISTORIES)
    }
}

type SavedHistory<T> = format::History<Name<T, History>, Collected<Selection<T>>>;

impl<'de, T: Chart> Collect<'de> for Histories<T> {
    fn add_next<A: SeqAccess<'de>>(&mut self, list: &mut A) -> Result<bool, A::Error> {
        with_next(list, |saved: SavedHistory<T>| {
            let (History(history), Collected(states)) = (saved.history.0, saved.states);
            let goal = goal_of(history, states);
            let wrong =
                || about::<T, _>(history, "is a history, and cannot restore what it is given");
            self.0.as_mut()[history - T::STATES.len()] = Some(goal.ok_or_else(wrong)?);
            Ok(())
        })
    }
}

/// The goal of a history that has saved these states, if it could have.
fn goal_of<T: Chart>(history: usize, mut saved: Selection<T>) -> Option<T::Active> {
    let states = T::INFO.states;
    let owner = states[history].parent?;
    saved.add(owner).ok()?;
    let (mut goal, info) = (saved.states, &states[owner]);
    let innermost = T::index(goal.as_ref()[info.region]);
    let mut ancestors = core::iter::successors(Some(innermost), |&state| states[state].parent);
    let child = match info.kind {
        StateKind::Parallel => owner,
        _ => ancestors.find(|&state| states[state].parent == Some(owner))?,
    };
    // The chart may have changed, and a shallow history still enters its child by default.
    if states[history].kind == StateKind::History {
        goal.as_mut().fill(T::STATES[child]);
    }
    Some(goal)
}
