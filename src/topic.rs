//! Fanning an event out.

use alloc::collections::BTreeSet;
use core::fmt;

use crate::{ActorRef, Handles, IntoMessage, Only, Result, Turn};

/// The subscribers to one event. An actor keeps it as part of its state.
///
/// Subscribers that have ended leave by themselves, and the rest are served in address order.
pub struct Topic<E> {
    subscribers: BTreeSet<ActorRef<Only<E>>>,
    /// How many were alive at the last look.
    alive: usize,
}

impl<E> Topic<E> {
    /// A topic with no subscriber.
    pub const fn new() -> Self {
        Self { subscribers: BTreeSet::new(), alive: 0 }
    }

    /// Adds a subscriber, and says whether it is new.
    pub fn subscribe<P: Handles<E>, M>(&mut self, turn: &Turn<M>, subscriber: ActorRef<P>) -> bool {
        // So that memory follows the living even if nothing is ever published.
        if self.subscribers.len() > self.alive * 2 {
            self.forget_ended(turn);
        }
        self.subscribers.insert(subscriber.only())
    }

    /// Removes a subscriber, and says whether it was one.
    pub fn unsubscribe<P>(&mut self, subscriber: ActorRef<P>) -> bool {
        self.subscribers.remove(&subscriber.untyped().assume())
    }

    /// Sends a clone to each live subscriber, for one unit of fuel each, and says how many.
    ///
    /// # Errors
    /// As [`Turn::check_sends`]. None is sent.
    pub fn publish<M>(&mut self, turn: &mut Turn<M>, event: E) -> Result<usize>
    where
        E: Clone + IntoMessage<M>,
    {
        self.publish_except(turn, event, None)
    }

    /// [`publish`](Self::publish), leaving one subscriber out: usually the event's own source.
    ///
    /// # Errors
    /// As `publish`.
    pub fn publish_except<M>(
        &mut self,
        turn: &mut Turn<M>,
        event: E,
        except: Option<ActorRef>,
    ) -> Result<usize>
    where
        E: Clone + IntoMessage<M>,
    {
        self.forget_ended(turn);
        let receivers =
            self.subscribers.iter().filter(|subscriber| Some(subscriber.untyped()) != except);
        let count = receivers.clone().count();
        turn.check_sends(count)?;
        for (&subscriber, event) in receivers.zip(core::iter::repeat_n(event, count)) {
            turn.send(subscriber, event)?;
        }
        Ok(count)
    }

    fn forget_ended<M>(&mut self, turn: &Turn<M>) {
        self.subscribers.retain(|&subscriber| turn.is_alive(subscriber));
        self.alive = self.subscribers.len();
    }
}

impl<E> Default for Topic<E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<E> fmt::Debug for Topic<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Topic").field(&self.subscribers).finish()
    }
}
