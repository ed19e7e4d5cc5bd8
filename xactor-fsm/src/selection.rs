//! Building a set of active states from some of them.

use core::fmt;

use crate::chart::Chart;
use crate::info::StateKind;

/// Why [`Machine::at`](crate::Machine::at) cannot give a machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StatesError {
    /// These two cannot be active together.
    Conflict(&'static str, &'static str),
    /// This state would be active, and has data.
    HasData(&'static str),
}

impl fmt::Display for StatesError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Conflict(one, other) => {
                write!(f, "the states `{one}` and `{other}` cannot be active together")
            }
            Self::HasData(state) => write!(
                f,
                "the state `{state}` has data, which `Machine::at` cannot give it; restore a \
                 snapshot instead"
            ),
        }
    }
}

impl core::error::Error for StatesError {}

/// States that can be active together: for each region, the innermost one so far.
pub(crate) struct Selection<T: Chart> {
    /// A region with none has the first state, as in a machine.
    pub states: T::Active,
    is_empty: bool,
}

impl<T: Chart> Default for Selection<T> {
    fn default() -> Self {
        let mut states = T::INITIAL;
        states.as_mut().fill(T::STATES[0]);
        Self { states, is_empty: true }
    }
}

impl<T: Chart> Selection<T> {
    fn get(&self, region: usize) -> Option<usize> {
        let state = T::index(self.states.as_ref()[region]);
        ((region != 0 || !self.is_empty) && T::INFO.states[state].region == region).then_some(state)
    }

    /// Adds a state and those around it.
    pub fn add(&mut self, state: usize) -> Result<(), StatesError> {
        let info = T::INFO;
        for around in core::iter::successors(Some(state), |&it| info.states[it].parent) {
            let region = info.states[around].region;
            match self.get(region) {
                Some(old) if old == around || info.is_inside(old, around) => {}
                Some(old) if !info.is_inside(around, old) => {
                    return Err(StatesError::Conflict(
                        info.states[old].name,
                        info.states[state].name,
                    ));
                }
                _ => self.states.as_mut()[region] = T::STATES[around],
            }
            self.is_empty &= region != 0;
        }
        Ok(())
    }

    /// Adds the states that would be entered by default, and gives the first one if any was missing.
    pub fn complete(&mut self) -> Option<usize> {
        let mut first_missing = None;
        if self.is_empty {
            first_missing = Some(self.add_defaults(None));
        }
        // A state comes after those around it.
        for (state, info) in T::INFO.states[..T::STATES.len()].iter().enumerate() {
            let parent = info.parent.map(|parent| (parent, &T::INFO.states[parent]));
            let is_open_region = parent.is_some_and(|(parent, info)| {
                info.kind == StateKind::Parallel && self.get(info.region) == Some(parent)
            });
            if is_open_region && self.get(info.region).is_none() {
                self.states.as_mut()[info.region] = T::STATES[state];
                first_missing.get_or_insert(state);
            }
            if info.kind == StateKind::Compound && self.get(info.region) == Some(state) {
                let added = self.add_defaults(Some(state));
                first_missing.get_or_insert(added);
            }
        }
        first_missing
    }

    /// Adds what a state, a history or the whole chart leads to by default, and gives the first.
    fn add_defaults(&mut self, of: Option<usize>) -> usize {
        let info = T::INFO;
        let row = info.rows.iter().find(|row| {
            row.triggers == ["initial"]
                && of.map_or(row.sources.is_empty(), |state| row.sources.contains(&state))
        });
        let marked = match of.map(|state| &info.states[state]).filter(|it| it.is_history()) {
            Some(history) => history.default.or(history.parent),
            None => info.states.iter().position(|state| state.initial && state.parent == of),
        };
        let targets = row.map_or(marked.as_slice(), |row| row.targets);
        for &target in targets {
            if info.states[target].is_history() {
                self.add_defaults(Some(target));
            } else {
                self.add(target).expect("the macro has checked each default");
            }
        }
        targets[0]
    }
}
