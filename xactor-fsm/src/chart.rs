//! What `#[state_machine]` implements.

use core::fmt::Debug;
use core::hash::Hash;

use crate::flags::{Flag, Needs};
use crate::info::ChartInfo;
use crate::store::clock::{Timer, Timing};
use crate::store::holding::Holding;
use crate::store::phase::Tracking;

/// A type whose `impl` has `#[state_machine]` on it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a state machine",
    label = "not a state machine",
    note = "put `#[state_machine(message = …)]` on an impl of `{Self}`; an `#[actor]` is spawned \
            without `Machine::new`"
)]
pub trait Chart: Sized + Needs {
    /// The enum of its states, `<Type>State`.
    type State: Copy + Debug + Eq + Hash + 'static;

    /// Its states and rows, as data.
    const INFO: &'static ChartInfo;

    /// For the whole chart and then each region: its active leaf, or the parallel state that it
    /// is in. A region that is not active has the first state, which lies in no region.
    #[doc(hidden)]
    type Active: Configuration<Self::State>;
    /// State data and the payloads of held messages.
    #[doc(hidden)]
    type Memory;
    /// For each history, a goal that restores what it has saved.
    #[doc(hidden)]
    type Histories: Copy + AsRef<[Option<Self::Active>]> + AsMut<[Option<Self::Active>]>;
    #[doc(hidden)]
    type Phase: Tracking;
    #[doc(hidden)]
    type Clock: Timing;
    #[doc(hidden)]
    type Held: Holding;

    // What a chart around this one has to know of it.
    #[doc(hidden)]
    type IsAsync: Flag;
    #[doc(hidden)]
    type TakesContext: Flag;
    /// The events that it has an unguarded row for wherever it rests. `None` if it has a mistake.
    #[doc(hidden)]
    const ALWAYS_TAKES: Option<&'static [&'static str]> = None;

    #[doc(hidden)]
    const STATES: &'static [Self::State];
    #[doc(hidden)]
    const INITIAL: Self::Active;
    #[doc(hidden)]
    const MEMORY: Self::Memory;
    #[doc(hidden)]
    const HISTORIES: Self::Histories;

    #[doc(hidden)]
    fn index(state: Self::State) -> usize;

    /// Shows each active sub-chart, with its state and its first number.
    #[doc(hidden)]
    #[inline(always)]
    fn each_sub_chart(_: &Self::Memory, _visit: &mut dyn FnMut(usize, u32, &dyn Part)) {}

    /// A state's data, under the option `debug`.
    #[doc(hidden)]
    fn debug_data(_: &Self::Memory, _state: usize) -> Option<&dyn Debug> {
        None
    }
}

/// A state for each region.
pub trait Configuration<S>: Copy + AsRef<[S]> + AsMut<[S]> {
    /// A row for each region.
    type Rows: Copy + AsMut<[u32]>;
    const NO_ROWS: Self::Rows;
}

impl<S: Copy, const R: usize> Configuration<S> for [S; R] {
    type Rows = [u32; R];
    const NO_ROWS: [u32; R] = [u32::MAX; R];
}

/// A chart and its sub-charts, whatever their types.
pub trait Part {
    /// Shows each armed timer and its number, counted from `first`.
    fn each_timer(&self, first: u32, visit: &mut dyn FnMut(u32, Timer));

    /// The order of the `invoke` with this number, while its work goes on.
    fn invoked(&self, id: u32) -> Option<u64>;

    /// Whether it is in a top-level final state.
    fn is_finished(&self) -> bool;

    /// Shows the name of each active leaf. A sub-chart's follow that of its state.
    fn each_leaf(&self, visit: &mut dyn FnMut(&'static str));
}

/// A chart with no parallel state, which is in exactly one leaf at a time.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has regions, so it is in several states at once",
    label = "no single state",
    note = "use `states()` or `is_in(…)`"
)]
pub trait WithoutRegions: Chart {}
