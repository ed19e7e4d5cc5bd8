//! A chart inside a state of another.

use core::fmt;
use core::marker::PhantomData;

use xactor_core::Message;
#[cfg(feature = "alloc")]
use xactor_core::{Handled, Turn};

use super::failure::{Failure, Stepped};
use super::frame::Frame;
use super::host::Host;
use super::pass::{Offer, Pass};
use super::settle::plain as settle;
use super::step::{Call, Step};
use super::values::EnteredByDefault;
use crate::chart::{Chart, Configuration, Part};
use crate::flags::Flag;
use crate::machine::Machine;
use crate::store::clock::Timing;
use crate::store::phase::{Phase, Tracking};

/// The data of a `chart` state.
pub struct SubChart<T: Chart> {
    pub machine: Machine<T>,
    /// What its first pass has found, for the second.
    choice: Offer,
    guards: <T::Active as Configuration<T::State>>::Rows,
}

impl<T: Chart> SubChart<T> {
    #[inline]
    pub fn new(data: T) -> Self {
        Self::around(Machine::new(data))
    }

    pub(crate) fn around(machine: Machine<T>) -> Self {
        Self { machine, choice: Offer::Unhandled, guards: T::Active::NO_ROWS }
    }

    /// Enters the state with no value given.
    #[inline]
    pub fn fill(slot: &mut Option<Self>)
    where
        T: EnteredByDefault,
    {
        slot.get_or_insert_with(|| Self::new(T::by_default()));
    }

    #[inline]
    pub fn data(&self) -> &T {
        &self.machine.data
    }

    #[inline]
    pub fn data_mut(&mut self) -> &mut T {
        &mut self.machine.data
    }

    #[inline]
    pub fn into_data(self) -> T {
        self.machine.data
    }

    #[inline]
    pub fn has_finished(slot: &Option<Self>) -> bool {
        slot.as_ref().is_some_and(|it| it.machine.is_finished())
    }

    /// For [`Chart::each_sub_chart`].
    #[inline]
    pub fn show<Outer: Chart, const STATE: usize>(
        slot: &Option<Self>,
        visit: &mut dyn FnMut(usize, u32, &dyn Part),
    ) {
        if let Some(sub_chart) = slot {
            visit(STATE, const { Outer::INFO.first_id(STATE) }, &sub_chart.machine.core);
        }
    }
}

impl<T: Chart<Memory: Clone> + Clone> Clone for SubChart<T> {
    fn clone(&self) -> Self {
        Self::around(self.machine.clone())
    }
}

impl<T: Chart + fmt::Debug> fmt::Debug for SubChart<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.machine.fmt(f)
    }
}

type Context<T, C> = <<T as Chart>::TakesContext as Flag>::Context<C>;

/// A chart that can run inside one that has this host, context and error.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot run as a sub-chart here",
    label = "cannot run inside this chart",
    note = "a sub-chart is a `#[state_machine]` of the same messages, with no `async fn`",
    note = "if it takes the turn or `me`, the chart around it runs only as an actor",
    note = "if it has a `context`, the chart around it needs the same one",
    note = "its error must convert to `{E}`; name a type that it does with `error = Type`"
)]
pub trait Nested<M, H, C: ?Sized, E>: Chart {
    const RAISES: bool;
    const HAS_ALWAYS: bool;

    /// Says also whether the sub-chart has finished by this.
    fn visit<T: Chart, V: Visit>(
        frame: &mut Frame<'_, T, M, H, C>,
        slot: impl FnOnce(&mut T::Memory) -> &mut Option<SubChart<Self>>,
        first_id: u32,
        visit: V,
    ) -> Stepped<(Offer, bool), E>;

    /// Runs its `#[stop]` methods, innermost first. One that fails keeps no other from running.
    #[cfg(feature = "alloc")]
    fn stop(slot: &mut Option<SubChart<Self>>, turn: &mut Turn<M>) -> Handled;
}

#[diagnostic::do_not_recommend]
impl<S, M: Message, H: Host<M>, C: ?Sized, E> Nested<M, H, C, E> for S
where
    S: Step<M, H, Context<S, C>>,
    E: From<S::Error>,
{
    const RAISES: bool = <S as Step<M, H, Context<S, C>>>::RAISES;
    const HAS_ALWAYS: bool = <S as Step<M, H, Context<S, C>>>::HAS_ALWAYS;

    #[inline(always)]
    fn visit<T: Chart, V: Visit>(
        outer: &mut Frame<'_, T, M, H, C>,
        slot: impl FnOnce(&mut T::Memory) -> &mut Option<SubChart<S>>,
        first_id: u32,
        visit: V,
    ) -> Stepped<(Offer, bool), E> {
        let sub_chart = slot(&mut outer.core.memory).as_mut();
        let sub_chart = sub_chart.filter(|it| !it.machine.is_finished());
        let count = const { S::INFO.id_count() };
        let visit = visit.inside(first_id, count).filter(|_| {
            !(V::IS_SEARCH
                && is_for_another::<T>(&outer.core.clock, outer.first_id, first_id, count))
        });
        let (Some(SubChart { machine, choice, guards }), Some(visit)) = (sub_chart, visit) else {
            return Ok((Offer::Unhandled, false));
        };
        copy_time(&outer.core.clock, &mut machine.core.clock);
        let mut no_context = ();
        let frame = &mut Frame {
            core: &mut machine.core,
            host: &mut *outer.host,
            context: S::TakesContext::lend(outer.context, &mut no_context),
            agenda: &mut *outer.agenda,
            input: &mut *outer.input,
            index: outer.index,
            inspected: outer.inspected,
            steps: outer.steps,
            first_id: outer.first_id + first_id,
        };
        let offer = visit.run(&mut machine.data, frame, choice, guards.as_mut());
        let has_finished = matches!(frame.core.phase.get(), Phase::Finished);
        if has_finished {
            cancel_waits(frame);
        }
        (outer.inspected, outer.steps) = (frame.inspected, frame.steps);
        copy_time(&machine.core.clock, &mut outer.core.clock);
        match offer {
            Ok(offer) => Ok((offer, has_finished)),
            Err(Failure::Action(error)) => Err(Failure::Action(error.into())),
            Err(Failure::Runtime(error)) => Err(Failure::Runtime(error)),
        }
    }

    #[cfg(feature = "alloc")]
    fn stop(slot: &mut Option<SubChart<S>>, turn: &mut Turn<M>) -> Handled {
        let Some(SubChart { machine, .. }) = slot else { return Ok(()) };
        let inner = S::stop_sub_charts(&mut machine.core.memory, turn);
        inner.and(machine.data.on_stop(turn))
    }
}

/// Whether the input is an outcome of work that was invoked in a sub-chart of `T`, and not in the
/// one that has `count` numbers from `first`. `T`'s own numbers begin at `base`.
#[inline(always)]
fn is_for_another<T: Chart>(clock: &T::Clock, base: u32, first: u32, count: u32) -> bool {
    let inner = const { T::INFO.first_id(0)..T::INFO.id_count() };
    clock.get().filter(|_| const { T::INFO.invokes() }).is_some_and(|clock| {
        let id = clock.time.outcome_of.wrapping_sub(base);
        inner.contains(&id) && !(first..first + count).contains(&id)
    })
}

#[inline(always)]
fn copy_time(from: &impl Timing, to: &mut impl Timing) {
    if let Some((from, to)) = from.get().zip(to.get_mut()) {
        to.time = from.time;
    }
}

fn cancel_waits<T: Chart, M, H: Host<M>, C: ?Sized>(frame: &mut Frame<'_, T, M, H, C>) {
    (0..T::INFO.waits.len() as u32).rev().for_each(|id| frame.cancel(id));
}

/// The first number of the sub-chart in a state.
#[inline(always)]
pub const fn first_id<T: Chart, const STATE: usize>() -> u32 {
    const { T::INFO.first_id(STATE) }
}

/// Something that a sub-chart is to do.
pub trait Visit: Sized {
    /// Whether it looks for rows.
    const IS_SEARCH: bool = true;

    /// The same for the sub-chart that has `count` numbers from `first`, unless it is for another.
    #[inline(always)]
    fn inside(self, _first: u32, _count: u32) -> Option<Self> {
        Some(self)
    }

    fn run<T: Step<M, H, C>, M: Message, H: Host<M>, C: ?Sized>(
        self,
        data: &mut T,
        frame: &mut Frame<'_, T, M, H, C>,
        choice: &mut Offer,
        guards: &mut [u32],
    ) -> Stepped<Offer, T::Error>;
}

/// A search of its rows, for the frame's input or for `always`.
pub struct Search<P, const ALWAYS: bool>(pub PhantomData<P>);

impl<P: Pass, const ALWAYS: bool> Visit for Search<P, ALWAYS> {
    #[inline(always)]
    fn run<T: Step<M, H, C>, M: Message, H: Host<M>, C: ?Sized>(
        self,
        data: &mut T,
        frame: &mut Frame<'_, T, M, H, C>,
        choice: &mut Offer,
        guards: &mut [u32],
    ) -> Stepped<Offer, T::Error> {
        let pass = P::inside(guards);
        let offer = if ALWAYS { data.always(frame, pass) } else { data.offer(frame, pass) }?;
        if P::CHOOSES {
            *choice = offer;
        }
        Ok(offer)
    }
}

/// What its first pass has found.
pub struct Choice;

impl Visit for Choice {
    #[inline(always)]
    fn run<T: Step<M, H, C>, M: Message, H: Host<M>, C: ?Sized>(
        self,
        _: &mut T,
        _: &mut Frame<'_, T, M, H, C>,
        choice: &mut Offer,
        _: &mut [u32],
    ) -> Stepped<Offer, T::Error> {
        Ok(*choice)
    }
}

impl Visit for Call {
    const IS_SEARCH: bool = false;

    #[inline(always)]
    fn inside(self, first: u32, count: u32) -> Option<Self> {
        let own = |id: u32| id.checked_sub(first).filter(|&id| id < count);
        match self {
            Self::Done(id) => own(id).map(Self::Done),
            Self::Timeout(id) => own(id).map(Self::Timeout),
            other => Some(other),
        }
    }

    #[inline]
    fn run<T: Step<M, H, C>, M: Message, H: Host<M>, C: ?Sized>(
        self,
        data: &mut T,
        frame: &mut Frame<'_, T, M, H, C>,
        _: &mut Offer,
        _: &mut [u32],
    ) -> Stepped<Offer, T::Error> {
        match self {
            Self::Done(id) => return settle::done(data, frame, id),
            Self::Timeout(id) => return settle::timeout(data, frame, id),
            Self::Start => {
                frame.core.phase.set(Phase::Running);
                data.start(frame)?;
            }
            Self::Leave => {
                data.leave(frame)?;
                cancel_waits(frame);
            }
            Self::Resume => settle::begin_again(data, frame)?,
            Self::Postpone(by) => settle::postpone(data, frame, by)?,
        }
        Ok(Offer::Unhandled)
    }
}
