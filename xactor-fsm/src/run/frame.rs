//! What generated code works on during a step.

use core::mem::{self, ManuallyDrop};

use xactor_core::{ActorRef, Message, Result, Transition, payload_name};

use super::Holding;
use super::input::{Input, Trigger, extract};
use crate::alone::Timeouts;
use crate::chart::{Offer, Phase, Step, Tracking};
use crate::machine::Core;
use crate::{Agenda, Chart};

/// What runs a chart: a `Turn`, or `Alone`.
pub trait Host<M> {
    fn pay_step(&mut self) -> Result<()>;
    fn is_active(&self) -> bool;
    fn arm(&mut self, clock: &mut impl Timeouts, id: u32, delay: u64) -> Result<()>;
    fn cancel(&mut self, clock: &mut impl Timeouts, id: u32);
    fn is_observed(&self) -> bool;
    fn report_transition(&mut self, make: impl FnOnce(ActorRef) -> Transition);
    fn report_auxiliary<T: Chart>(&mut self, row: usize);
    fn report_unhandled(&mut self, index: usize);

    #[cfg(feature = "alloc")]
    fn keep(&mut self) -> Option<xactor_core::RawCause>;

    /// Runs the step of a held message, paid for by whoever caused that message.
    #[cfg(feature = "alloc")]
    fn replay<R>(
        &mut self,
        cause: Option<xactor_core::RawCause>,
        raised: bool,
        step: impl FnOnce(&mut Self) -> R,
    ) -> R;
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
            unused = ManuallyDrop::new(Agenda::new(core.held.count()));
            &mut *unused
        };
        let input = &mut Input::Taken;
        run(&mut Frame { core, host, context, agenda, index: 0, inspected: false, input })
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
        self.host.pay_step()
    }

    #[inline]
    pub fn arm(&mut self, id: u32, delay: Option<u64>) -> Result<()> {
        delay.map_or(Ok(()), |delay| self.host.arm(&mut self.core.clock, id, delay))
    }

    #[inline]
    pub fn cancel(&mut self, id: u32) {
        self.host.cancel(&mut self.core.clock, id);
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
        *active = found.map_or(*active, |found| found.2);
        if found.is_some() { Offer::Fired } else { Offer::Unhandled }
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
    let table = xactor_core::ChartTable(T::INFO);
    Transition::new(actor, [T::INFO.name, source, trigger], row, target, table)
}
