//! Messages that will never be handled.

use alloc::collections::VecDeque;
use core::fmt;

use super::{Effect, Turn, sender_at};
use crate::store::executions::ExecutionId;
use crate::store::mail::OWN;
use crate::store::parked::Loose;
use crate::{ActorRef, Error, NoAnswer, Notice};

/// A message that will never be handled. See
/// [`Scheduler::keep_dead_letters`](crate::Scheduler::keep_dead_letters).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeadLetter<M> {
    /// Its receiver; `None` for a reply to nobody, and for a name that nobody has.
    pub to: Option<ActorRef>,
    /// Its sender; `None` for the host.
    pub from: Option<ActorRef>,
    /// Why it will not be handled.
    pub reason: Undelivered,
    /// The message.
    pub payload: M,
}

/// Why a message is a [`DeadLetter`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Undelivered {
    /// Its receiver has ended with no successor, or is a request that is over.
    Ended,
    /// It is a reply, in a turn that has no sender.
    NoSender,
    /// Its receiver has no method or row for it, or it is not the answer that a question declares.
    Unhandled,
    /// It is the outcome of a request or a job whose scope was closed.
    Cancelled,
    /// The call that sent it failed with this error.
    Refused(Error),
    /// Another node was lost before it had confirmed this. It may have been handled there.
    Unconfirmed,
}

impl fmt::Display for Undelivered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ended => "its receiver has ended",
            Self::NoSender => "it is a reply, and nobody asked",
            Self::Unhandled => "its receiver does not handle it",
            Self::Cancelled => "its receiver no longer waits for it",
            Self::Unconfirmed => "its receiver's node was lost, and may or may not have handled it",
            Self::Refused(error) => return error.fmt(f),
        })
    }
}

pub struct DeadLetters<M> {
    /// Those that are not kept wait here for cleanup, where a `Drop` that panics breaks nothing.
    pub letters: VecDeque<DeadLetter<M>>,
    pub are_kept: bool,
    pub count: u64,
}

impl<M> DeadLetters<M> {
    /// Takes the oldest. Once none is left, the memory of a burst is given back.
    #[inline]
    pub fn take(&mut self) -> Option<DeadLetter<M>> {
        if self.letters.is_empty() {
            self.letters.shrink_to(KEPT_ROOM);
        }
        self.letters.pop_front()
    }
}

const KEPT_ROOM: usize = 1024;

impl<M> Turn<M> {
    /// Says that this actor has no use for the message of this turn. It becomes a dead letter,
    /// and if it is a request, that fails at once with [`NoAnswer::Unhandled`].
    #[cold]
    pub fn unhandled(&mut self, message: M) {
        let payload_index = (self.catalogue.index)(&message);
        self.add_dead_letter(Some(self.me()), self.acting.sender, message, Undelivered::Unhandled);
        self.report_unhandled(payload_index);
    }

    /// [`unhandled`](Self::unhandled), for a message of this variant that has been given away.
    #[cold]
    pub fn report_unhandled(&mut self, payload_index: usize) {
        self.notify(|turn| Notice::Unhandled { actor: turn.me(), payload_index });
        self.fail_request(NoAnswer::Unhandled);
    }

    /// Refuses the message of this turn. It becomes a dead letter, and if it is a request, that
    /// fails at once with [`NoAnswer::Refused`].
    #[cold]
    pub fn decline(&mut self, message: M, error: Error) {
        self.refuse(Some(self.me()), self.acting.sender, message, error);
        self.fail_request(NoAnswer::Refused(error));
    }

    fn fail_request(&mut self, why: NoAnswer) {
        let asker = self.sender().filter(|_| !self.is_own());
        if let Some(asker) =
            asker.and_then(|it| self.capture(it, |asker| Effect::Fail { asker, why }))
            && let Some(request) = self.request_at(asker.address())
        {
            self.give_up(request, why, self.acting.execution);
        }
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn refuse(
        &mut self,
        to: Option<ActorRef>,
        from: u64,
        message: M,
        error: Error,
    ) -> Error {
        self.add_dead_letter(to, from, message, Undelivered::Refused(error));
        self.drop_newest_dead_letter();
        error
    }

    /// A sender's own message need not wait for cleanup, so a turn that sends many holds none.
    pub(super) fn drop_newest_dead_letter(&mut self) {
        if !self.dead_letters.are_kept {
            self.dead_letters.letters.pop_back();
        }
    }

    /// Makes a dead letter of a message whose receiver has ended.
    pub(super) fn drop_letter(&mut self, to: ActorRef, letter: Loose<M>) {
        let Loose { message, from, execution } = letter;
        self.report_dropped(to, from, execution, &message);
        self.executions.release(execution);
        self.add_dead_letter(Some(to), from, message, Undelivered::Ended);
    }

    fn report_dropped(&mut self, to: ActorRef, from: u64, execution: ExecutionId, message: &M) {
        self.notify(|turn| Notice::Dropped {
            to,
            from: sender_at(from),
            correlation: turn.executions.name(execution),
            payload_index: (turn.catalogue.index)(message),
        });
    }

    pub(crate) fn add_dead_letter(
        &mut self,
        to: Option<ActorRef>,
        from: u64,
        payload: M,
        reason: Undelivered,
    ) {
        let dead = &mut self.dead_letters;
        dead.count += 1;
        if dead.are_kept || core::mem::needs_drop::<M>() {
            dead.letters.push_back(DeadLetter {
                to,
                from: sender_at(from & !OWN),
                reason,
                payload,
            });
            self.pace.request_cleanup();
        }
    }
}
