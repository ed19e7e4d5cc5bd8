//! The inbox's queue: senders push under a lock, and the host takes all of it at once.
//!
//! The channel crates that can be closed without loss hand over one item at a time, and each then
//! moves cache lines between cores, which costs several times a turn. `tests/inbox_model.rs` checks
//! this file with loom, so it names nothing else of the crate.
//!
//! No code of a user's runs under the lock, since it could use a handle. That includes cloning,
//! waking and dropping a waker.

use std::collections::{BTreeMap, VecDeque};
use std::future::poll_fn;
use std::mem::{self, MaybeUninit};
use std::sync::{Arc, PoisonError};
use std::task::{Poll, Waker};

use super::{Mutex, MutexGuard};

/// How many places a sender takes into its cache at once.
const CLAIMED: usize = 64;

/// Counts the items that a queue has accepted, from 1.
pub type Position = u64;

/// Says which items are to be treated as if the queue were full. It is told whether there is room,
/// so it knows when an item that it lets pass is accepted.
pub type Gate<T> = Box<dyn Fn(&T, bool) -> bool + Send>;

struct Shared<T>(Mutex<State<T>>);

struct State<T> {
    items: Vec<T>,
    accepted: Position,
    capacity: usize,
    is_closed: bool,
    senders: usize,
    receiver: Option<Waker>,
    /// The senders that wait for room, by their place in line.
    waiting: BTreeMap<u64, Waker>,
    last_place: u64,
    gate: Option<Gate<T>>,
    /// The senders that wait for the gate to change. They are not in line.
    gated: BTreeMap<u64, Waker>,
}

impl<T> State<T> {
    /// The first sender that waits for room, if there is some.
    fn next_in_line(&mut self) -> Option<Waker> {
        let first = (self.items.len() < self.capacity).then(|| self.waiting.pop_first());
        first.flatten().map(|(_, waker)| waker)
    }
}

impl<T> Shared<T> {
    #[inline]
    fn lock(&self) -> MutexGuard<'_, State<T>> {
        // No change to the state can be cut short halfway.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn close(&self) {
        let mut state = self.lock();
        state.is_closed = true;
        let (receiver, waiting) = (state.receiver.take(), mem::take(&mut state.waiting));
        let gated = mem::take(&mut state.gated);
        drop(state);
        receiver
            .into_iter()
            .chain(waiting.into_values())
            .chain(gated.into_values())
            .for_each(Waker::wake);
    }
}

/// An item that was not accepted.
pub enum Refused<T> {
    Full(T),
    Closed(T),
}

pub struct Sender<T>(Arc<Shared<T>>);

pub struct Receiver<T> {
    shared: Arc<Shared<T>>,
    batch: VecDeque<T>,
    /// The position of the batch's last item.
    batch_end: Position,
    /// A clone that is ready to be left in the queue, or the waker that one has replaced there.
    spare: Option<Waker>,
}

pub fn bounded<T>(capacity: usize) -> (Sender<T>, Receiver<T>) {
    let (items, waiting) = (Vec::new(), BTreeMap::new());
    let state = State {
        items,
        accepted: 0,
        capacity,
        is_closed: false,
        senders: 1,
        receiver: None,
        waiting,
        last_place: 0,
        gate: None,
        gated: BTreeMap::new(),
    };
    let shared = Arc::new(Shared(Mutex::new(state)));
    (Sender(shared.clone()), Receiver { shared, batch: VecDeque::new(), batch_end: 0, spare: None })
}

impl<T: Default> Sender<T> {
    #[inline]
    pub fn try_send(&self, item: T) -> Result<Position, Refused<T>> {
        self.offer(item, |_, _| None)
    }

    /// [`try_send`](Self::try_send) for an item that is made in its place. Of a large enum only one
    /// variant's bytes then travel between cores. `make` runs under the lock, so it may only move values.
    #[inline(always)]
    pub fn try_send_with(&self, make: impl FnOnce() -> T) -> Result<Position, Refused<T>> {
        let state = self.0.lock();
        let room = state.capacity.min(state.items.capacity());
        if state.is_closed || state.gate.is_some() || state.items.len() >= room {
            drop(state);
            return self.try_send(make());
        }
        Ok(accept(state, make))
    }

    /// Waits for room. Hands the item back if the queue is closed.
    pub async fn send(&self, item: T) -> Result<Position, T> {
        let (mut item, mut waiter) = (Some(item), Waiter { shared: &self.0, place: None });
        poll_fn(|context| {
            let offered = item.take().expect("a finished future is not polled");
            let mut waker = Some(context.waker().clone());
            match self.offer(offered, |state, is_gated| waiter.wait(state, is_gated, &mut waker)) {
                Ok(position) => return Poll::Ready(Ok(position)),
                Err(Refused::Closed(refused)) => return Poll::Ready(Err(refused)),
                Err(Refused::Full(refused)) => item = Some(refused),
            }
            Poll::Pending
        })
        .await
    }

    #[inline]
    fn offer(
        &self,
        item: T,
        when_full: impl FnOnce(&mut State<T>, bool) -> Option<Waker>,
    ) -> Result<Position, Refused<T>> {
        let mut state = self.0.lock();
        if state.is_closed {
            return Err(Refused::Closed(item));
        }
        let has_room = state.items.len() < state.capacity;
        let is_gated = state.gate.as_ref().is_some_and(|gate| gate(&item, has_room));
        if is_gated || !has_room {
            let next = when_full(&mut state, is_gated);
            drop(state);
            next.into_iter().for_each(Waker::wake);
            return Err(Refused::Full(item));
        }
        Ok(accept(state, || item))
    }

    /// Refuses more. What was accepted stays.
    pub fn close(&self) {
        self.0.close();
    }

    pub fn is_closed(&self) -> bool {
        self.0.lock().is_closed
    }
}

#[inline(always)]
fn accept<T: Default>(mut state: MutexGuard<'_, State<T>>, make: impl FnOnce() -> T) -> Position {
    let items = &mut state.items;
    // `extend` makes room first, so the item is not built elsewhere and copied.
    items.extend(std::iter::once_with(make));
    if items.len().is_multiple_of(CLAIMED) {
        claim_ahead(items.spare_capacity_mut());
    }
    state.accepted += 1;
    let (receiver, position) = (state.receiver.take(), state.accepted);
    drop(state);
    receiver.into_iter().for_each(Waker::wake);
    position
}

/// The receiver's core read this memory last, and unlocking waits for each cache line to come
/// back. Written in one go, many lines travel together. A short batch does not pay for that.
fn claim_ahead<T: Default>(places: &mut [MaybeUninit<T>]) {
    places.iter_mut().take(CLAIMED).for_each(|place| _ = place.write(T::default()));
}

impl<T> Clone for Sender<T> {
    fn clone(&self) -> Self {
        self.0.lock().senders += 1;
        Self(self.0.clone())
    }
}

impl<T> Drop for Sender<T> {
    fn drop(&mut self) {
        let mut state = self.0.lock();
        state.senders -= 1;
        if state.senders == 0 {
            drop(state);
            self.0.close();
        }
    }
}

/// A sender's place among those that wait. It keeps that place if it is woken in vain.
struct Waiter<'a, T> {
    shared: &'a Shared<T>,
    place: Option<u64>,
}

impl<T> Waiter<'_, T> {
    /// Swaps `waker` for its last one. Gives the next in line, if this one leaves it the room that it
    /// was woken for.
    fn wait(
        &mut self,
        state: &mut State<T>,
        is_gated: bool,
        waker: &mut Option<Waker>,
    ) -> Option<Waker> {
        state.last_place += 1;
        let place = *self.place.get_or_insert(state.last_place);
        let last = state.waiting.remove(&place).or_else(|| state.gated.remove(&place));
        let list = if is_gated { &mut state.gated } else { &mut state.waiting };
        list.extend(mem::replace(waker, last).map(|waker| (place, waker)));
        if is_gated { state.next_in_line() } else { None }
    }
}

impl<T> Drop for Waiter<'_, T> {
    /// A sender that gives up must not take with it the room that it was woken for.
    fn drop(&mut self) {
        let Some(place) = self.place else { return };
        let mut state = self.shared.lock();
        let own = (state.waiting.remove(&place), state.gated.remove(&place));
        let next = state.next_in_line();
        drop((state, own));
        next.into_iter().for_each(Waker::wake);
    }
}

impl<T> Receiver<T> {
    #[inline(always)]
    pub fn take(&mut self) -> Option<T> {
        if self.batch.is_empty() {
            self.take_batch();
        }
        self.batch.pop_front()
    }

    /// Whether the next [`take`](Self::take) needs no lock.
    #[inline]
    pub fn has_batch(&self) -> bool {
        !self.batch.is_empty()
    }

    /// Replaces the gate, and has those who waited at the old one try again.
    pub fn set_gate(&self, gate: Option<Gate<T>>) {
        let mut state = self.shared.lock();
        let (old, gated) = (mem::replace(&mut state.gate, gate), mem::take(&mut state.gated));
        drop((state, old));
        gated.into_values().for_each(Waker::wake);
    }

    pub fn last_taken(&self) -> Position {
        self.batch_end - self.batch.len() as Position
    }

    /// Wakes the first sender in line. Each wakes the next for as long as there is room.
    fn take_batch(&mut self) {
        let mut state = self.shared.lock();
        if !state.items.is_empty() {
            self.batch = mem::replace(&mut state.items, mem::take(&mut self.batch).into()).into();
            self.batch_end = state.accepted;
        }
        let first = state.waiting.pop_first();
        drop(state);
        first.into_iter().for_each(|(_, waker)| waker.wake());
    }

    /// Whether something waits; `Ready(false)` if nothing ever will. Otherwise `waker` is woken
    /// when that changes.
    pub fn poll_waiting(&mut self, waker: &Waker) -> Poll<bool> {
        let is_it = |other: &Option<Waker>| other.as_ref().is_some_and(|it| it.will_wake(waker));
        if !is_it(&self.spare) {
            self.spare = Some(waker.clone());
        }
        let mut state = self.shared.lock();
        let has_items = !self.batch.is_empty() || !state.items.is_empty();
        if has_items || state.is_closed {
            return Poll::Ready(has_items);
        }
        if !is_it(&state.receiver) {
            mem::swap(&mut state.receiver, &mut self.spare);
        }
        Poll::Pending
    }

    /// Refuses more, and gives what had been accepted.
    pub fn close(&mut self) -> Vec<T> {
        self.shared.close();
        std::iter::from_fn(|| self.take()).collect()
    }
}
