use core::fmt;

use crate::chart::{Chart, WithoutRegions};
use crate::machine_core::Core;
use crate::requirements::CloneWithStateDataAndDeferredMessages;
use crate::selection::{Selection, StatesError};
use crate::store::holding::Holding;
use crate::store::phase::{Phase, Tracking};

/// A chart's data and its active states. Spawn it as an actor, or run it alone with
/// [`dispatch`](Self::dispatch).
///
/// Until it is started it reports its initial states, whose entry actions have not run.
pub struct Machine<T: Chart> {
    pub(crate) data: T,
    pub(crate) core: Core<T>,
}

impl<T: Chart> Machine<T> {
    /// A machine that has not started.
    pub const fn new(data: T) -> Self {
        Self { data, core: Core::new() }
    }

    /// A machine in these states, with no action run, for a state that is kept elsewhere.
    ///
    /// What they leave open, such as another region, is in its initial states. Their timeouts
    /// count from the next `advance` or spawn, and their `invoke`s run when the machine next does.
    /// It then settles, as if they had just been entered: `always` and `done` rows may fire.
    ///
    /// # Errors
    /// The states cannot be active together, or an active one would have data.
    pub fn at(data: T, states: impl IntoIterator<Item = T::State>) -> Result<Self, StatesError> {
        let (mut machine, mut selection) = (Self::new(data), Selection::<T>::default());
        states.into_iter().try_for_each(|state| selection.add(T::index(state)))?;
        selection.complete();
        machine.core.place(selection.states);
        let mut states = T::INFO.states.iter().enumerate();
        match states.find(|(state, info)| info.data.is_some() && machine.core.is_in(*state)) {
            Some((_, info)) => Err(StatesError::HasData(info.name)),
            None => Ok(machine),
        }
    }

    /// Sets how many deferred messages it may hold, in place of [`HELD_LIMIT`](crate::HELD_LIMIT).
    /// One more is an error.
    #[cfg(feature = "alloc")]
    #[must_use]
    pub fn with_held_limit(mut self, limit: usize) -> Self {
        if let Some(held) = self.core.held.get_mut() {
            held.limit = limit;
        }
        self
    }

    /// The chart's own data.
    pub fn data(&self) -> &T {
        &self.data
    }

    /// The chart's own data. Guards see a change at the next step.
    pub fn data_mut(&mut self) -> &mut T {
        &mut self.data
    }

    /// Gives the data back. No exit action runs.
    pub fn into_data(self) -> T {
        self.data
    }

    /// Whether a state is active, as a leaf or around one.
    pub fn is_in(&self, state: T::State) -> bool {
        self.core.is_in(T::index(state))
    }

    /// The active leaves, in declaration order.
    pub fn states(&self) -> impl Iterator<Item = T::State> {
        self.core.leaves()
    }

    /// The data of the states. It has a method for each that has data, named after the state in
    /// snake case, which gives `None` unless that is active. A sub-chart's gives its `Machine`.
    pub fn state_data(&self) -> &T::Memory {
        &self.core.memory
    }

    /// The active leaf of a chart with no regions.
    pub fn state(&self) -> T::State
    where
        T: WithoutRegions,
    {
        self.core.active.as_ref()[0]
    }

    /// Whether it has entered a top-level final state.
    pub fn is_finished(&self) -> bool {
        self.core.phase.get() == Phase::Finished
    }

    /// Whether a step has failed, so that it takes no more events.
    pub fn has_failed(&self) -> bool {
        self.core.phase.get() == Phase::Failed
    }

    /// How many deferred messages it holds.
    pub fn held(&self) -> usize {
        self.core.held.count()
    }
}

impl<T: Chart + Default> Default for Machine<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

/// A machine can be cloned if its state data can, and its messages if it holds any.
impl<T: CloneWithStateDataAndDeferredMessages> Clone for Machine<T> {
    fn clone(&self) -> Self {
        Self { data: self.data.clone(), core: self.core.clone() }
    }
}

impl<T: Chart + fmt::Debug> fmt::Debug for Machine<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Machine ")?;
        let mut list = f.debug_list();
        for (state, info) in T::INFO.states[..T::STATES.len()].iter().enumerate() {
            match T::debug_data(&self.core.memory, state) {
                Some(data) => {
                    list.entry(&fmt::from_fn(|f| f.debug_tuple(info.name).field(data).finish()));
                }
                None if info.last == state && self.core.is_in(state) => {
                    list.entry(&T::STATES[state]);
                }
                None => {}
            }
        }
        list.finish()?;
        write!(f, " ")?;
        self.data.fmt(f)
    }
}
