//! What `#[state_machine]` generates from the rows.

use xactor_core::Error;

use super::failure::Stepped;
use super::frame::Frame;
use super::pass::{Offer, Pass};
use crate::chart::Chart;
use crate::input::Input;

/// What a machine has each of its active sub-charts do. A number is counted from the chart's own.
#[derive(Clone, Copy)]
pub enum Call {
    Start,
    Leave,
    Done(u32),
    Timeout(u32),
    Resume,
    Postpone(u64),
}

/// Declares the trait of plain charts, or, given the word `async`, that of async ones.
macro_rules! step_trait {
    ($(#[$attribute:meta])* $name:ident $($async:ident)?) => {
        /// A chart's rows, for the messages `M`, run by the host `H` with the context `C`.
        $(#[$attribute])*
        #[doc(hidden)]
        pub trait $name<M, H, C: ?Sized>: Chart {
            type Error;

            /// Whether anything can put an event on the agenda.
            const RAISES: bool = false;
            const HAS_ALWAYS: bool = false;
            const DEFERS: bool = false;
            const FAILS_UNHANDLED: bool = false;

            /// `None` if the chart's error type cannot hold it. Such a chart has no limit to pass.
            fn convert(error: Error) -> Option<Self::Error>;

            $($async)? fn start(
                &mut self,
                frame: &mut Frame<'_, Self, M, H, C>,
            ) -> Stepped<(), Self::Error>;

            /// Takes one step for the frame's input.
            $($async)? fn offer<P: Pass>(
                &mut self,
                frame: &mut Frame<'_, Self, M, H, C>,
                pass: P,
            ) -> Stepped<Offer, Self::Error>;

            #[inline]
            $($async)? fn always<P: Pass>(
                &mut self,
                _: &mut Frame<'_, Self, M, H, C>,
                _: P,
            ) -> Stepped<Offer, Self::Error> {
                Ok(Offer::Unhandled)
            }

            $($async)? fn done(
                &mut self,
                _: &mut Frame<'_, Self, M, H, C>,
                _state: u32,
            ) -> Stepped<Offer, Self::Error> {
                Ok(Offer::Unhandled)
            }

            $($async)? fn timeout(
                &mut self,
                _: &mut Frame<'_, Self, M, H, C>,
                _wait: u32,
            ) -> Stepped<Offer, Self::Error> {
                Ok(Offer::Unhandled)
            }

            /// Begins a wait of a state that is active. If it is new, its row's guard must pass.
            $($async)? fn begin(
                &mut self,
                _: &mut Frame<'_, Self, M, H, C>,
                _wait: u32,
                _is_new: bool,
            ) -> Stepped<(), Self::Error> {
                Ok(())
            }

            /// Exits the active states of a sub-chart.
            fn leave(&mut self, _: &mut Frame<'_, Self, M, H, C>) -> Stepped<(), Self::Error> {
                Ok(())
            }

            #[inline(always)]
            fn call_sub_charts(
                &mut self,
                _: &mut Frame<'_, Self, M, H, C>,
                _: Call,
            ) -> Stepped<Offer, Self::Error> {
                Ok(Offer::Unhandled)
            }

            /// The `#[stop]` method.
            #[cfg(feature = "alloc")]
            fn on_stop(&mut self, _: &mut xactor_core::Turn<M>) -> xactor_core::Handled {
                Ok(())
            }

            /// Those of its sub-charts.
            #[cfg(feature = "alloc")]
            fn stop_sub_charts(
                _: &mut Self::Memory,
                _: &mut xactor_core::Turn<M>,
            ) -> xactor_core::Handled {
                Ok(())
            }

            /// Stores a deferred payload.
            fn park(_: &mut Self::Memory, _: Input<M>) -> usize {
                unreachable!("the chart has no `defer`")
            }

            /// Stores a copy of one, if the machine could be cloned or saved with it.
            fn park_copy(_: &mut Self::Memory, _: &mut Input<M>) -> Option<usize> {
                None
            }

            fn unpark(_: &mut Self::Memory, _place: usize) -> Input<M> {
                unreachable!("the chart has no `defer`")
            }
        }
    };
}

step_trait! {
    #[diagnostic::on_unimplemented(
        message = "the chart `{Self}` cannot be run this way",
        note = "a chart whose methods take the turn or `me` runs only as an actor",
        note = "a chart with `context = …` runs only alone, through `dispatch_with` and its like",
        note = "a chart with an `async fn` runs only alone, and is no sub-chart",
        note = "either way, it takes only the messages named by its `message = …`"
    )]
    Step
}

step_trait! {
    #[diagnostic::on_unimplemented(
        message = "the chart `{Self}` cannot be run this way",
        note = "a chart with `context = …` runs through `dispatch_with` and its like",
        note = "it takes only the messages named by its `message = …`"
    )]
    #[expect(async_fn_in_trait, reason = "a future is `Send` if its chart's methods are")]
    AsyncStep async
}
