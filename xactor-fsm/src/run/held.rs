//! Holding deferred messages, and replaying them.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::mem;

use xactor_core::{Deferred, Error, Message};

use super::Holding;
use super::failure::Stepped;
use super::frame::{Frame, Host};
use super::input::Input;
use crate::chart::{Offer, Step};

/// How many deferred messages a machine may hold, unless `with_held_limit` says otherwise.
pub const HELD_LIMIT: usize = 1_000_000;

/// How many places a machine keeps once it holds nothing.
pub(super) const KEPT_ROOM: usize = 16_384;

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
    /// `None` while it is being offered.
    place: Option<Place>,
    raised: bool,
}

/// Where a held input is.
struct Place {
    /// In the chart's memory, unless the scheduler has the payload.
    parked: Option<usize>,
    deferred: Option<Deferred>,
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
    fn push(&mut self, index: usize, place: Place, raised: bool) {
        let queue =
            self.queues.iter().position(|queue| queue.index == index).unwrap_or_else(|| {
                self.queues.push(Queue { index, tickets: VecDeque::new(), passed: 0 });
                self.queues.len() - 1
            });
        self.arrivals += 1;
        self.count += 1;
        self.queues[queue].tickets.push_back(Ticket {
            arrival: self.arrivals,
            place: Some(place),
            raised,
        });
    }

    fn shrink_if_empty(&mut self) {
        if self.count == 0 {
            self.queues.iter_mut().for_each(|queue| queue.tickets.shrink_to(KEPT_ROOM));
        }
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
}

impl<T: Step<M, H, C>, M: Message, H: Host<M>, C: ?Sized> Frame<'_, T, M, H, C> {
    fn held(&mut self) -> &mut Held {
        self.core.held.get_mut().expect("a chart with `defer` can hold messages")
    }

    /// Holds the frame's input, even if that is one too many, so that it becomes a dead letter.
    pub(super) fn hold(&mut self, raised: bool) -> Result<(), Error> {
        let (index, place) = (self.index, self.park(raised));
        self.held().push(index, place, raised);
        let Held { count, limit, .. } = *self.held();
        self.agenda.held = count;
        if count > limit { Err(Error::HeldLimit(limit)) } else { Ok(()) }
    }

    fn park(&mut self, raised: bool) -> Place {
        let deferred = self.host.defer(self.input, raised);
        let parked = match self.input {
            Input::Taken => None,
            _ => Some(T::park(&mut self.core.memory, mem::replace(self.input, Input::Taken))),
        };
        Place { parked, deferred }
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
            let (place, raised) = (ticket.place.take(), ticket.raised);
            let Place { parked, deferred } = place.ok_or(Error::MachineFailed)?;
            let (core, context, steps) = (&mut *self.core, &mut *self.context, &mut self.steps);
            fired |= self.host.recall(
                deferred,
                #[inline(always)]
                |host, message| {
                    Frame::with(
                        core,
                        host,
                        context,
                        #[inline(always)]
                        |frame| -> Stepped<bool, T::Error> {
                            let input = match parked {
                                Some(parked) => T::unpark(&mut frame.core.memory, parked),
                                None => message.map_or(Input::Taken, Input::Message),
                            };
                            // Each message has a limit of its own, and what it raised shares that.
                            frame.steps = if raised { *steps } else { 0 };
                            if frame.offer(data, input, raised)? == Offer::Deferred {
                                frame.pass(at, raised, frame.inspected && fired);
                                return Ok(false);
                            }
                            frame.held().queues[at].tickets.remove(position);
                            frame.run_agenda(data)?;
                            frame.held().restart_search();
                            *steps = if raised { frame.steps } else { *steps };
                            Ok(true)
                        },
                    )
                },
            )?;
        }
        self.held().shrink_if_empty();
        Ok(())
    }

    /// Puts the input back, and moves the search past it alone or past its whole queue.
    fn pass(&mut self, at: usize, raised: bool, alone: bool) {
        let place = self.park(raised);
        let held = self.held();
        held.count += 1;
        let queue = &mut held.queues[at];
        queue.tickets[queue.passed].place = Some(place);
        queue.passed = if alone { queue.passed + 1 } else { queue.tickets.len() };
    }
}
