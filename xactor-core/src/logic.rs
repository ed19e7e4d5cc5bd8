use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::{ActorRef, CorrelationId, Metadata, Open, Signal, Turn};

/// Any error, as an actor ends with it.
pub type BoxError = Box<dyn core::error::Error + Send + Sync>;

/// How a turn went. An error ends the actor, and `?` works on any error.
pub type Handled = Result<(), BoxError>;

/// What an actor does. Write it by hand, or with `#[actor]` or `#[state_machine]`.
///
/// `P` is the protocol of the actor's address.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an actor for the messages `{M}`",
    label = "cannot be spawned here",
    note = "a `#[state_machine]` is spawned as `Machine::new(value)`, unless it has a `context` \
            or an `async fn`: then it runs only alone",
    note = "any other type needs `#[actor(message = {M})]` on its impl, or `impl ActorLogic<{M}>`"
)]
pub trait ActorLogic<M, P = Open>: 'static {
    /// Handles one message.
    ///
    /// # Errors
    /// Any error ends the actor.
    fn handle(&mut self, turn: &mut Turn<M>, cause: Envelope<M>) -> Handled;

    /// Runs inside `spawn` or `spawn_child`, as the new actor. It has no sender.
    ///
    /// # Errors
    /// Any error ends the new actor, and not the one that spawned it.
    fn start(&mut self, turn: &mut Turn<M>) -> Handled {
        let _ = turn;
        Ok(())
    }

    /// Handles what the runtime has to say outside the message enum.
    ///
    /// # Errors
    /// Any error ends the actor.
    fn signal(&mut self, turn: &mut Turn<M>, signal: Signal) -> Handled {
        let _ = (turn, signal);
        Ok(())
    }

    /// Runs when this actor is stopped from outside, before its watchers are told. It has ended
    /// by then, so it can only send.
    ///
    /// # Errors
    /// An error becomes [`Outcome::StopFailed`](crate::Outcome::StopFailed).
    fn on_stop(&mut self, turn: &mut Turn<M>) -> Handled {
        let _ = turn;
        Ok(())
    }

    /// [`handle`](Self::handle), for a message that still lies in the mailbox. A logic that looks at
    /// its variant first moves only that variant's fields.
    #[doc(hidden)]
    #[inline(always)]
    fn handle_unopened(&mut self, turn: &mut Turn<M>, message: impl Unopened<M>) -> Handled
    where
        Self: Sized,
    {
        let index = message.index(turn, turn.catalogue.index);
        let cause = message.open(turn, index);
        self.handle(turn, cause)
    }

    /// [`start`](Self::start), for a logic that is the whole actor, and not kept by another logic.
    /// Such a one gets its messages through `handle_unopened`.
    #[doc(hidden)]
    #[inline(always)]
    fn start_as_actor(&mut self, turn: &mut Turn<M>) -> Handled {
        self.start(turn)
    }

    /// [`signal`](Self::signal), for a logic that is the whole actor.
    #[doc(hidden)]
    #[inline(always)]
    fn signal_as_actor(&mut self, turn: &mut Turn<M>, signal: Signal) -> Handled {
        self.signal(turn, signal)
    }

    /// Whether [`start`](Self::start) may do anything. If not, a spawn opens no turn for it.
    #[doc(hidden)]
    #[inline(always)]
    fn has_start() -> bool
    where
        Self: Sized,
    {
        true
    }

    /// A value inside this logic, which [`Scheduler::logic`](crate::Scheduler::logic) finds too.
    fn inner_value(&self) -> Option<&dyn core::any::Any> {
        None
    }

    /// Tells it the time, as [`Scheduler::logic`](crate::Scheduler::logic) is about to show it.
    #[doc(hidden)]
    fn note_time(&self, _now: u64) {}

    /// What tools and failures call this logic.
    fn describe_type(&self) -> &'static str {
        core::any::type_name::<Self>()
    }

    /// What tools and failures show of this logic: its structure, and its active states' names.
    fn describe_states(&self) -> (Metadata, Vec<&'static str>) {
        (Metadata::NONE, Vec::new())
    }
}

/// A turn's message, wherever it lies. Call both methods, in order, before using the turn.
#[doc(hidden)]
pub trait Unopened<M> {
    fn index(&self, turn: &Turn<M>, index_of: impl FnOnce(&M) -> usize) -> usize;

    fn open(self, turn: &mut Turn<M>, index: usize) -> Envelope<M>;
}

impl<M> Unopened<M> for Envelope<M> {
    #[inline(always)]
    fn index(&self, _: &Turn<M>, index_of: impl FnOnce(&M) -> usize) -> usize {
        index_of(&self.payload)
    }

    #[inline(always)]
    fn open(self, _: &mut Turn<M>, _: usize) -> Self {
        self
    }
}

/// A message, as it is delivered.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Envelope<M> {
    /// The receiver.
    pub to: ActorRef,
    /// The sender: `None` for the host, and the receiver itself for one of its timers.
    pub from: Option<ActorRef>,
    /// The execution that the turn belongs to.
    pub correlation: CorrelationId,
    /// Its place, from 1, in the order that messages entered any mailbox.
    pub sequence: u64,
    /// The message.
    pub payload: M,
}

/// An event, and the turn that it arrived in.
///
/// Inside `#[actor]` and `#[state_machine]`, `On<Coin>` is short for `On<'_, Coin, Msg>`.
#[derive(Debug)]
pub struct On<'a, E, M> {
    /// The event.
    pub event: E,
    /// All that the actor can do about it.
    pub turn: &'a mut Turn<M>,
}
