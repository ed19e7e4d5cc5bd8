use core::fmt;

use crate::alone::Timeouts;
use crate::chart::{Phase, Tracking};
use crate::run::Holding;
use crate::{Chart, StateKind, WithoutRegions};

/// A chart's data and its active states. Spawn it as an actor, or run it alone with
/// [`dispatch`](Self::dispatch).
///
/// Until it is started it reports its initial states, whose entry actions have not run.
pub struct Machine<T: Chart> {
    pub(crate) data: T,
    pub(crate) core: Core<T>,
}

/// All of a machine that is not the user's.
pub struct Core<T: Chart> {
    pub active: T::Active,
    pub memory: T::Memory,
    pub(crate) phase: T::Phase,
    pub(crate) clock: T::Clock,
    pub(crate) held: T::Held,
}

impl<T: Chart> Machine<T> {
    /// A machine that has not started.
    pub const fn new(data: T) -> Self {
        let core = Core {
            active: T::INITIAL,
            memory: T::MEMORY,
            phase: T::Phase::NEW,
            clock: T::Clock::NEW,
            held: T::Held::NEW,
        };
        Self { data, core }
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
        let first = T::index(state);
        let info = &T::INFO.states[first];
        (first..=info.last).contains(&T::index(self.core.active.as_ref()[info.region]))
    }

    /// The active leaves, in declaration order.
    pub fn states(&self) -> impl Iterator<Item = T::State> {
        let regions = self.core.active.as_ref().iter().enumerate();
        regions.filter_map(|(region, &state)| {
            let info = &T::INFO.states[T::index(state)];
            (info.region == region && info.kind != StateKind::Parallel).then_some(state)
        })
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

    /// Whether a step has failed while it ran alone, so that it takes no more events.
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

/// A chart can be cloned if its state data can, and it has no `defer`.
impl<T: Chart<Memory: Clone, Held = ()> + Clone> Clone for Machine<T> {
    fn clone(&self) -> Self {
        let core = Core { memory: self.core.memory.clone(), ..self.core };
        Self { data: self.data.clone(), core }
    }
}

impl<T: Chart + fmt::Debug> fmt::Debug for Machine<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Machine ")?;
        f.debug_list().entries(self.states()).finish()?;
        write!(f, " ")?;
        self.data.fmt(f)
    }
}
