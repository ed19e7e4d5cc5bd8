//! What `#[state_machine]` implements.

use core::fmt::Debug;
use core::hash::Hash;

use xactor_core::Error;

use crate::ChartInfo;
use crate::alone::Timeouts;
use crate::run::Holding;
use crate::run::failure::Stepped;
use crate::run::frame::Frame;
use crate::run::input::Input;

/// A type whose `impl` has `#[state_machine]` on it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a state machine",
    label = "not a state machine",
    note = "put `#[state_machine(message = …)]` on an impl of `{Self}`; an `#[actor]` is spawned \
            without `Machine::new`"
)]
pub trait Chart: Sized {
    /// The enum of its states, `<Type>State`.
    type State: Copy + Debug + Eq + Hash + 'static;

    /// Its states and rows, as data.
    const INFO: &'static ChartInfo;

    /// For the whole chart and then each region: its active leaf, or the parallel state that it
    /// is in. A region that is not active has the first state, which lies in no region.
    #[doc(hidden)]
    type Active: Copy + AsRef<[Self::State]> + AsMut<[Self::State]>;
    /// State data, histories and the payloads of held messages.
    #[doc(hidden)]
    type Memory;
    // Each of these is `()` in a chart that has no use for it.
    #[doc(hidden)]
    type Phase: Tracking;
    #[doc(hidden)]
    type Clock: Timeouts;
    #[doc(hidden)]
    type Held: Holding;

    #[doc(hidden)]
    const INITIAL: Self::Active;
    #[doc(hidden)]
    const MEMORY: Self::Memory;

    #[doc(hidden)]
    fn index(state: Self::State) -> usize;
}

/// A chart with no parallel state, which is in exactly one leaf at a time.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has regions, so it is in several states at once",
    label = "no single state",
    note = "use `states()` or `is_in(…)`"
)]
pub trait WithoutRegions: Chart {}

/// A chart's rows, for the messages `M`, run by the host `H` with the context `C`.
#[diagnostic::on_unimplemented(
    message = "the chart `{Self}` cannot be run this way",
    note = "a chart whose methods take the turn or `me` runs only as an actor",
    note = "a chart with `context = …` runs only alone, through `dispatch_with` and its like",
    note = "either way, it takes only the messages named by its `message = …`"
)]
#[doc(hidden)]
pub trait Step<M, H, C: ?Sized>: Chart {
    type Error;

    /// Whether anything can put an event on the agenda.
    const RAISES: bool = false;
    const HAS_ALWAYS: bool = false;
    const FAILS_UNHANDLED: bool = false;

    /// `None` if the chart's error type cannot hold it. Such a chart has no limit to pass.
    fn convert(error: Error) -> Option<Self::Error>;

    fn start(&mut self, frame: &mut Frame<'_, Self, M, H, C>) -> Stepped<(), Self::Error>;

    /// Takes one step for the frame's input.
    fn offer(&mut self, frame: &mut Frame<'_, Self, M, H, C>) -> Stepped<Offer, Self::Error>;

    #[inline]
    fn always(&mut self, _: &mut Frame<'_, Self, M, H, C>) -> Stepped<Offer, Self::Error> {
        Ok(Offer::Unhandled)
    }

    fn done(
        &mut self,
        _: &mut Frame<'_, Self, M, H, C>,
        _state: u16,
    ) -> Stepped<Offer, Self::Error> {
        Ok(Offer::Unhandled)
    }

    fn timeout(
        &mut self,
        _: &mut Frame<'_, Self, M, H, C>,
        _id: u32,
    ) -> Stepped<Offer, Self::Error> {
        Ok(Offer::Unhandled)
    }

    /// The `#[stop]` method.
    #[cfg(feature = "alloc")]
    fn on_stop(&mut self, _: &mut xactor_core::Turn<M>) -> xactor_core::Handled {
        Ok(())
    }

    /// Stores a deferred payload.
    fn park(_: &mut Self::Memory, _: Input<M>) -> usize {
        unreachable!("the chart has no `defer`")
    }

    fn unpark(_: &mut Self::Memory, _place: usize) -> Input<M> {
        unreachable!("the chart has no `defer`")
    }
}

/// What came of offering a trigger to the active states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Offer {
    Fired,
    Deferred,
    Unhandled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Phase {
    New,
    Running,
    Finished,
    Failed,
}

/// A [`Phase`], or `()` for a chart that has nothing to start and cannot end.
pub trait Tracking: Copy {
    const NEW: Self;
    fn get(self) -> Phase;
    fn set(&mut self, phase: Phase);
}

impl Tracking for Phase {
    const NEW: Self = Self::New;

    #[inline(always)]
    fn get(self) -> Phase {
        self
    }

    #[inline]
    fn set(&mut self, phase: Phase) {
        *self = phase;
    }
}

impl Tracking for () {
    const NEW: Self = ();

    #[inline(always)]
    fn get(self) -> Phase {
        Phase::Running
    }

    #[inline]
    fn set(&mut self, _: Phase) {}
}
