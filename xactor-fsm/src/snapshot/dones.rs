//! The `done`s that have been raised, in a snapshot.

use serde::de::SeqAccess;

use super::lists::{Collect, with_next};
use super::names::{Name, State, name};
use crate::chart::Chart;
use crate::machine_core::Core;
use crate::store::phase::Tracking;

pub fn list<T: Chart>(core: &Core<T>) -> impl Iterator<Item = &'static str> + Clone {
    let dones = T::INFO.dones.iter().enumerate();
    dones
        .filter(move |&(place, &state)| core.is_done(state) && !{ core.phase }.owed_dones()[place])
        .map(|(_, &state)| name::<T>(state))
}

/// It has a mark for each that is listed.
pub struct Raised<T: Chart>(T::Phase);

impl<T: Chart> Default for Raised<T> {
    fn default() -> Self {
        Self(T::Phase::NEW)
    }
}

impl<'de, T: Chart> Collect<'de> for Raised<T> {
    fn add_next<A: SeqAccess<'de>>(&mut self, list: &mut A) -> Result<bool, A::Error> {
        with_next(list, |Name::<T, _>(State(state), _)| {
            if let Some(place) = T::INFO.dones.iter().position(|&it| it == state) {
                self.0.owed_dones()[place] = true;
            }
            Ok(())
        })
    }
}

impl<T: Chart> Raised<T> {
    pub fn restore(mut self, core: &mut Core<T>) {
        let marks = core.phase.owed_dones().iter_mut().zip(self.0.owed_dones());
        marks.for_each(|(is_owed, is_listed)| *is_owed &= !*is_listed);
    }
}
