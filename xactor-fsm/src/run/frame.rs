//! What generated code works on during a step.

use core::mem::{self, ManuallyDrop};

#[cfg(feature = "alloc")]
use xactor_core::Deferred;
use xactor_core::{ActorRef, Error, Message, Metadata, Result, Transition, payload_name};

use super::Holding;
use super::input::{Input, Trigger, extract};
use crate::alone::Timeouts;
use crate::chart::{Offer, Phase, Step, Tracking};
use crate::machine::Core;
use crate::{Agenda, Chart, STEP_LIMIT};

/// What runs a chart: a `Turn`, or `Alone`.
pub trait Host<M> {
    /// Pays for the step that is this many into one input's run.
    fn pay_step(&mut self, steps: u32) -> Result<()>;
    fn is_active(&self) -> bool;
    fn arm(&mut self, clock: &mut impl Timeouts, state: u32, id: u32, delay: u64) -> Result<()>;
    /// Cancels what a state waits for. `timeouts` has the ids of its `after`s.
    fn close(&mut self, clock: &mut impl Timeouts, state: u32, timeouts: &[u32]);
    fn is_observed(&self) -> bool;
    fn mark_row(&mut self, row: &'static (&'static str, u32));
    fn report_transition(&mut self, make: impl FnOnce(ActorRef) -> Transition);
    fn report_auxiliary<T: Chart>(&mut self, row: usize);
    fn report_unhandled(&mut self, index: usize, input: &mut Input<M>);

    /// Keeps the cause of a deferred input. It takes a message too, so that none is lost if the
    /// actor ends.
    #[cfg(feature = "alloc")]
    fn defer(&mut self, input: &mut Input<M>, raised: bool) -> Option<Deferred>;

    /// Runs the step of a held input, under its own cause.
    #[cfg(feature = "alloc")]
    fn recall<R, E: From<Error>>(
        &mut self,
        deferred: Option<Deferred>,
        step: impl FnOnce(&mut Self, Option<M>) -> Result<R, E>,
    ) -> Result<R, E>;
}

/// The limit on one input's steps, where fuel sets none.
#[inline]
pub(crate) fn check_steps(steps: u32) -> Result<()> {
    if steps > STEP_LIMIT { Err(Error::StepLimit(STEP_LIMIT)) } else { Ok(()) }
}

/// Everything that a step can touch, but the user's data. It owns nothing, because a value with a
/// destructor is kept in memory, and this should be in registers.
pub struct Frame<'a, T: Chart, M, H, C: ?Sized> {
    pub core: &'a mut Core<T>,
    pub host: &'a mut H,
    pub context: &'a mut C,
    pub agenda: &'a mut Agenda<M>,
    /// The payload index of the input.
    pub index: usize,
    /// Whether a method has looked at the input or its turn. If none did, any other message of
    /// the same variant would have met the same row.
    pub inspected: bool,
    pub(super) steps: u32,
    pub(super) input: &'a mut Input<M>,
}

impl<T: Chart, M, H: Host<M>, C: ?Sized> Frame<'_, T, M, H, C> {
    #[inline(always)]
    pub(crate) fn with<R>(
        core: &mut Core<T>,
        host: &mut H,
        context: &mut C,
        run: impl FnOnce(&mut Frame<'_, T, M, H, C>) -> R,
    ) -> R
    where
        T: Step<M, H, C>,
    {
        // An agenda that stays empty needs no drop, and then takes no time.
        let (mut used, mut unused);
        let agenda = if T::RAISES {
            used = Agenda::new(core.held.count());
            &mut used
        } else {
            unused = const { ManuallyDrop::new(Agenda::new(0)) };
            &mut *unused
        };
        let input = &mut Input::Taken;
        run(&mut Frame { core, host, context, agenda, index: 0, inspected: false, steps: 0, input })
    }

    #[inline(always)]
    pub(super) fn take_input(&mut self) -> Input<M> {
        self.inspected = true;
        mem::replace(self.input, Input::Taken)
    }

    #[inline(always)]
    pub fn take<E: Trigger<M, Kind>, Kind>(&mut self) -> E {
        extract(self.take_input())
    }

    #[inline(always)]
    pub fn put_back<E: Trigger<M, Kind>, Kind>(&mut self, event: E) {
        *self.input = event.into_input();
    }

    #[inline(always)]
    pub fn take_message(&mut self) -> M {
        match self.take_input() {
            Input::Message(message) => message,
            _ => unreachable!("only rows for messages take the whole message"),
        }
    }

    #[inline(always)]
    pub fn put_back_message(&mut self, message: M) {
        *self.input = Input::Message(message);
    }

    #[inline]
    pub fn pay_step(&mut self) -> Result<()> {
        self.steps = self.steps.saturating_add(1);
        self.host.pay_step(self.steps)
    }

    #[inline]
    pub fn arm(&mut self, state: u32, id: u32, delay: Option<u64>) -> Result<()> {
        delay.map_or(Ok(()), |delay| self.host.arm(&mut self.core.clock, state, id, delay))
    }

    #[inline]
    pub fn close(&mut self, state: u32, timeouts: &[u32]) {
        self.host.close(&mut self.core.clock, state, timeouts);
    }

    /// Says that the user's code in this row is about to run, for a failure to name.
    #[inline(always)]
    pub fn at<const ROW: usize>(&mut self) {
        self.host.mark_row(const { &(T::INFO.file, T::INFO.rows[ROW].line) });
    }

    #[inline]
    pub fn finish(&mut self) {
        self.core.phase.set(Phase::Finished);
    }
}

// With `M: Message` here, a missing derive would be "no such method".
impl<T: Chart, M, H: Host<M>, C: ?Sized> Frame<'_, T, M, H, C> {
    /// Whether `_` matches the input: it takes any message, and no signal.
    #[inline(always)]
    pub fn is_message(&self) -> bool
    where
        M: Message,
    {
        self.index < M::COUNT
    }

    /// Reports that a row fires for the input. `source` is past the states for `_`.
    #[inline(always)]
    pub fn fires(&mut self, row: usize, source: usize)
    where
        M: Message,
    {
        if self.host.is_observed() {
            report_message::<T, M>(self.host, row, source, self.index);
        }
    }

    /// Fires a row that only changes the active leaf, if there is one: its row, source and target.
    /// With no branch around the store, the optimiser can turn a search of such rows into a lookup.
    #[inline]
    pub fn make_move(&mut self, found: Option<(usize, usize, T::State)>) -> Offer
    where
        M: Message,
    {
        if let Some((row, source, _)) = found {
            self.fires(row, source);
        }
        let active = &mut self.core.active.as_mut()[0];
        let offer;
        (*active, offer) = match found {
            Some((_, _, target)) => (target, Offer::Fired),
            None => (*active, Offer::Unhandled),
        };
        offer
    }

    /// Reports that a row fires for one of its triggers that is no event.
    #[inline(always)]
    pub fn fires_on(&mut self, row: usize, source: usize, trigger: usize) {
        self.host.report_transition(move |actor| {
            transition::<T>(actor, row, source, T::INFO.rows[row].triggers[trigger])
        });
    }

    /// Reports that an `entry`, `exit` or `defer` row fires.
    #[inline(always)]
    pub fn fires_auxiliary(&mut self, row: usize) {
        self.host.report_auxiliary::<T>(row);
    }
}

/// Not a closure, whose captures would be written to memory even with nobody watching.
#[cold]
#[inline(never)]
fn report_message<T: Chart, M: Message>(
    host: &mut impl Host<M>,
    row: usize,
    source: usize,
    index: usize,
) {
    host.report_transition(|actor| {
        transition::<T>(actor, row, source, payload_name(M::NAMES, index))
    });
}

fn transition<T: Chart>(
    actor: ActorRef,
    row: usize,
    source: usize,
    trigger: &'static str,
) -> Transition {
    let states = T::INFO.states;
    let source = states.get(source).map_or("_", |state| state.name);
    let target = T::INFO.rows[row].target.map(|target| states[target].name);
    let table = Metadata::new(T::INFO);
    Transition::new(actor, [T::INFO.name, source, trigger], row, target, table)
}
