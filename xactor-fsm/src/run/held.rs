//! Holding deferred messages, and replaying them.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use xactor_core::{Error, Message, RawCause};

use super::Holding;
use super::failure::Stepped;
use super::frame::{Frame, Host};
use crate::chart::{Offer, Step};

/// How many deferred messages a machine may hold, unless `with_held_limit` says otherwise.
pub const HELD_LIMIT: usize = 1_000_000;

/// The deferred messages, in a queue for each variant, so that one look rules a variant out.
pub struct Held {
    queues: Vec<Queue>,
    count: usize,
    arrivals: u64,
    pub(crate) limit: usize,
}

struct Queue {
    index: usize,
    tickets: VecDeque<Ticket>,
    /// How many of them the current search has found to be still deferred.
    passed: usize,
}

struct Ticket {
    arrival: u64,
    /// Where the chart's memory has the payload.
    place: usize,
    cause: Option<RawCause>,
    raised: bool,
}

impl Holding for Held {
    const NEW: Self = Self { queues: Vec::new(), count: 0, arrivals: 0, limit: HELD_LIMIT };

    #[inline]
    fn count(&self) -> usize {
        self.count
    }

    #[inline]
    fn get_mut(&mut self) -> Option<&mut Self> {
        Some(self)
    }
}

impl Held {
    fn push(&mut self, index: usize, place: usize, cause: Option<RawCause>, raised: bool) {
        let queue =
            self.queues.iter().position(|queue| queue.index == index).unwrap_or_else(|| {
                self.queues.push(Queue { index, tickets: VecDeque::new(), passed: 0 });
                self.queues.len() - 1
            });
        self.arrivals += 1;
        self.count += 1;
        self.queues[queue].tickets.push_back(Ticket {
            arrival: self.arrivals,
            place,
            cause,
            raised,
        });
    }

    fn restart_search(&mut self) {
        self.queues.iter_mut().for_each(|queue| queue.passed = 0);
    }

    /// The queue with the oldest message that the search has not passed.
    fn next_in_search(&self) -> Option<usize> {
        let queues = self.queues.iter().enumerate();
        let next =
            queues.filter_map(|(at, queue)| Some((queue.tickets.get(queue.passed)?.arrival, at)));
        next.min().map(|(_, at)| at)
    }

    /// Gives back the cause and payload index of every message, oldest first.
    pub(crate) fn abandon(&mut self, mut give_back: impl FnMut(RawCause, usize)) {
        self.restart_search();
        while let Some(at) = self.next_in_search() {
            let queue = &mut self.queues[at];
            if let Some(cause) = queue.tickets.pop_front().and_then(|ticket| ticket.cause) {
                give_back(cause, queue.index);
            }
        }
    }
}

impl<T: Step<M, H, C>, M: Message, H: Host<M>, C: ?Sized> Frame<'_, T, M, H, C> {
    fn held(&mut self) -> &mut Held {
        self.core.held.get_mut().expect("a chart with `defer` can hold messages")
    }

    /// Holds the frame's input, even if that is one too many, so that it is reported as dropped.
    pub(super) fn hold(&mut self, raised: bool) -> Result<(), Error> {
        let (index, (place, cause)) = (self.index, self.park());
        self.held().push(index, place, cause, raised);
        let Held { count, limit, .. } = *self.held();
        self.agenda.held = count;
        if count > limit { Err(Error::HeldLimit(limit)) } else { Ok(()) }
    }

    fn park(&mut self) -> (usize, Option<RawCause>) {
        let input = self.take_input();
        (T::park(&mut self.core.memory, input), self.host.keep())
    }

    /// Replays the oldest message that is no longer deferred, again and again.
    ///
    /// Until a row has fired, only the oldest of each variant is tried. Otherwise building up a
    /// backlog that a guard reads would take quadratic time.
    pub(super) fn replay_held(&mut self, data: &mut T, mut fired: bool) -> Stepped<(), T::Error> {
        self.held().restart_search();
        while self.is_running()
            && let Some(at) = self.held().next_in_search()
        {
            let held = self.held();
            held.count -= 1;
            let queue = &mut held.queues[at];
            let position = queue.passed;
            let ticket = &mut queue.tickets[position];
            let (place, cause, raised) = (ticket.place, ticket.cause.take(), ticket.raised);
            let (core, context) = (&mut *self.core, &mut *self.context);
            fired |= self.host.replay(cause, raised, |host| {
                Frame::with(core, host, context, |frame| -> Stepped<bool, T::Error> {
                    let input = T::unpark(&mut frame.core.memory, place);
                    if frame.offer(data, input, raised)? == Offer::Deferred {
                        frame.pass(at, frame.inspected && fired);
                        return Ok(false);
                    }
                    frame.held().queues[at].tickets.remove(position);
                    frame.run_agenda(data)?;
                    frame.held().restart_search();
                    Ok(true)
                })
            })?;
        }
        Ok(())
    }

    /// Puts the input back, and moves the search past it alone or past its whole queue.
    fn pass(&mut self, at: usize, alone: bool) {
        let parked = self.park();
        let held = self.held();
        held.count += 1;
        let queue = &mut held.queues[at];
        let ticket = &mut queue.tickets[queue.passed];
        (ticket.place, ticket.cause) = parked;
        queue.passed = if alone { queue.passed + 1 } else { queue.tickets.len() };
    }
}
