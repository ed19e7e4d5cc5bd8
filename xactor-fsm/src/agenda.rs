use core::fmt;

use xactor_core::IntoMessage;

/// How many raised events and `done`s can wait at once in a build without the feature `alloc`.
pub const RAISE_LIMIT: usize = 16;

/// What a chart has yet to do in this step. A method that takes `&mut Agenda<Msg>` can
/// raise events.
pub struct Agenda<M> {
    /// Built on first use, so that a step that raises nothing pays nothing.
    waiting: Option<Waiting<M>>,
    pub(crate) held: usize,
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be raised, because it is not an event of `{M}`",
    label = "not an event of `{M}`",
    note = "raise a value of one of the events of `{M}`, or give `{M}` a variant for this one",
    note = "if `{M}` is a parameter, add `{Self}: xactor::Event<{M}>` to the impl's `where` clause"
)]
pub trait Raisable<M>: Into<M> {}

#[diagnostic::do_not_recommend]
impl<M, E: Into<M>> Raisable<M> for E {}

/// A table's `raise(…)`.
#[inline]
pub fn raise<M>(agenda: &mut Agenda<M>, event: impl Raisable<M>) {
    agenda.raise(event);
}

pub(crate) enum Pending<M> {
    Event(M),
    /// The state is `None` once its `done` is void.
    Done(Option<u32>),
}

struct Waiting<M> {
    ring: [Option<Pending<M>>; RAISE_LIMIT],
    first: usize,
    count: usize,
    #[cfg(feature = "alloc")]
    overflow: alloc::collections::VecDeque<Pending<M>>,
    #[cfg(not(feature = "alloc"))]
    overflowed: bool,
}

impl<M> Agenda<M> {
    #[inline(always)]
    pub(crate) const fn new(held: usize) -> Self {
        Self { waiting: None, held }
    }

    /// Has the chart handle this event once the step is over, before any other message.
    pub fn raise(&mut self, event: impl IntoMessage<M>) {
        self.push(Pending::Event(event.into()));
    }

    /// How many deferred messages the chart holds.
    pub fn held(&self) -> usize {
        self.held
    }

    pub(crate) fn raise_done(&mut self, state: u32) {
        self.push(Pending::Done(Some(state)));
    }

    pub(crate) fn void_done(&mut self, state: u32) {
        let Some(waiting) = &mut self.waiting else { return };
        let all = waiting.ring.iter_mut().flatten();
        #[cfg(feature = "alloc")]
        let all = all.chain(&mut waiting.overflow);
        all.filter(|pending| matches!(pending, Pending::Done(done) if *done == Some(state)))
            .for_each(|pending| *pending = Pending::Done(None));
    }

    fn push(&mut self, pending: Pending<M>) {
        let waiting = self.waiting.get_or_insert_with(|| Waiting {
            ring: [const { None }; RAISE_LIMIT],
            first: 0,
            count: 0,
            #[cfg(feature = "alloc")]
            overflow: alloc::collections::VecDeque::new(),
            #[cfg(not(feature = "alloc"))]
            overflowed: false,
        });
        if waiting.count < RAISE_LIMIT {
            waiting.ring[(waiting.first + waiting.count) % RAISE_LIMIT] = Some(pending);
            waiting.count += 1;
        } else {
            #[cfg(feature = "alloc")]
            waiting.overflow.push_back(pending);
            #[cfg(not(feature = "alloc"))]
            let () = waiting.overflowed = true;
        }
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> xactor_core::Result<Option<Pending<M>>> {
        let Some(waiting) = self.waiting.as_mut().filter(|waiting| waiting.count > 0) else {
            return Ok(None);
        };
        #[cfg(not(feature = "alloc"))]
        if waiting.overflowed {
            return Err(xactor_core::Error::RaiseLimit(RAISE_LIMIT));
        }
        let oldest = waiting.ring[waiting.first].take();
        waiting.first = (waiting.first + 1) % RAISE_LIMIT;
        waiting.count -= 1;
        #[cfg(feature = "alloc")]
        if let Some(next) = waiting.overflow.pop_front() {
            self.push(next);
        }
        Ok(oldest)
    }
}

impl<M> fmt::Debug for Agenda<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Agenda").field("held", &self.held).finish_non_exhaustive()
    }
}
