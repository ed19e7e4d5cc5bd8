//! What generated code works on during a step.

use core::mem;

use xactor_core::{ActorRef, Message, Metadata, Result, Transition, payload_name};

use super::host::Host;
use super::pass::{Offer, Pass};
use crate::agenda::Agenda;
use crate::chart::Chart;
use crate::input::{Input, Trigger, extract};
use crate::machine_core::Core;
use crate::store::phase::{Phase, Tracking};

/// Declares a frame for one input, and what it borrows. A closure would not do for async charts.
macro_rules! open_frame {
    ($frame:ident = $core:expr, $host:expr, $context:expr, $raises:expr) => {
        // An agenda that stays empty needs no drop, and then takes no time.
        let (core, mut used, mut unused);
        core = $core;
        let agenda = if $raises {
            used = $crate::agenda::Agenda::new($crate::store::holding::Holding::count(&core.held));
            &mut used
        } else {
            unused = const { ::core::mem::ManuallyDrop::new($crate::agenda::Agenda::new(0)) };
            &mut *unused
        };
        let (host, context, input) = ($host, $context, &mut $crate::input::Input::Taken);
        let (index, inspected, steps, first_id) = (0, false, 0, 0);
        let $frame = &mut $crate::run::frame::Frame {
            core,
            host,
            context,
            agenda,
            index,
            inspected,
            steps,
            first_id,
            input,
        };
    };
}
pub(crate) use open_frame;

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
    pub(crate) steps: u32,
    /// The number, in the whole machine, of this chart's first state and of its first wait.
    pub(crate) first_id: u32,
    pub(crate) input: &'a mut Input<M>,
}

impl<T: Chart, M, H: Host<M>, C: ?Sized> Frame<'_, T, M, H, C> {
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
    pub fn raise_done(&mut self, state: u32) {
        self.agenda.raise_done(self.first_id + state);
    }

    #[inline]
    pub fn void_done(&mut self, state: u32) {
        self.agenda.void_done(self.first_id + state);
    }

    #[inline(always)]
    pub(crate) fn is_running(&self) -> bool {
        matches!(self.core.phase.get(), Phase::Running) && self.host.is_active()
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
    pub fn make_move<P: Pass>(&mut self, found: Option<(usize, usize, T::State)>) -> Offer
    where
        M: Message,
    {
        if P::CHOOSES {
            return if found.is_some() { Offer::Fired } else { Offer::Unhandled };
        }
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
