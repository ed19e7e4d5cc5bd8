//! Requests that get exactly one outcome.
//!
//! A request is a pending entry with an address of its own. An answer can so be told from any other
//! message, and a late one has nowhere to go.

use alloc::boxed::Box;
use core::{fmt, mem};

use super::limits::Purpose;
use super::{Effect, Turn, sender_at};
use crate::store::directory::Life;
use crate::store::executions::ExecutionId;
use crate::store::mail::{Kept, Letter, LetterId, Mail, OWN};
use crate::store::parked::Loose;
use crate::store::pending::{Asker, Awaited, EntryId, Takes};
use crate::store::{NONE, Slot};
use crate::{
    ActorRef, Error, Handles, IntoMessage, Notice, Recipient, Result, Status, Undelivered,
};

/// Why a request has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum NoAnswer {
    /// Its time ran out.
    Timeout,
    /// Its target ended first. The status is `None` if the target had been reaped.
    Ended(Option<Status>),
    /// It could not be sent.
    Refused(Error),
    /// Its target has no method or row for it.
    Unhandled,
    /// Its target replied with another variant than the one that it declares.
    WrongAnswer,
}

impl fmt::Display for NoAnswer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Timeout => "no answer came in time",
            Self::Ended(_) => "the actor ended without answering",
            Self::Unhandled => "the actor has no method or row for this message",
            Self::WrongAnswer => "the actor replied with something other than the declared answer",
            Self::Refused(error) => return error.fmt(f),
        })
    }
}

impl core::error::Error for NoAnswer {}

/// What a request costs: its message, its timer, its watch, and its outcome's way back.
const COST: u32 = 4;

/// Requests between actors. The prelude brings these methods to [`Turn`].
pub trait Requests<M> {
    /// Sends `event`, and has exactly one message come back: the target's reply as it is, or what
    /// `unanswered` makes of a [`NoAnswer`], in a turn of this actor. It costs four units of fuel.
    ///
    /// That message has this turn's sender, so a `reply` to it answers whoever caused the request.
    /// If that is this actor itself, as for a timer, it has none.
    ///
    /// # Errors
    /// This actor has ended or has filled the limit on waiting mail, or the execution cannot pay.
    fn request<P: Handles<E>, E: IntoMessage<M>, F: IntoMessage<M>>(
        &mut self,
        to: impl Recipient<P>,
        event: E,
        timeout: u64,
        unanswered: impl FnOnce(NoAnswer) -> F + 'static,
    ) -> Result<()>;

    /// [`request`](Self::request), for an event that carries its reply address, or an outcome
    /// that has to say which request it belongs to.
    ///
    /// # Errors
    /// As `request`.
    fn request_with<P: Handles<E>, E: IntoMessage<M>, F: IntoMessage<M>>(
        &mut self,
        to: impl Recipient<P>,
        event: impl FnOnce(ActorRef) -> E + 'static,
        timeout: u64,
        outcome: impl FnOnce(Result<M, NoAnswer>) -> F + 'static,
    ) -> Result<()>;
}

impl<M: 'static> Requests<M> for Turn<M> {
    #[inline]
    fn request<P: Handles<E>, E: IntoMessage<M>, F: IntoMessage<M>>(
        &mut self,
        to: impl Recipient<P>,
        event: E,
        timeout: u64,
        unanswered: impl FnOnce(NoAnswer) -> F + 'static,
    ) -> Result<()> {
        self.request_answer(to, event, None, timeout, unanswered)
    }

    #[inline]
    fn request_with<P: Handles<E>, E: IntoMessage<M>, F: IntoMessage<M>>(
        &mut self,
        to: impl Recipient<P>,
        event: impl FnOnce(ActorRef) -> E + 'static,
        timeout: u64,
        outcome: impl FnOnce(Result<M, NoAnswer>) -> F + 'static,
    ) -> Result<()> {
        self.request_converted(to, event, None, timeout, outcome)
    }
}

impl<M> Turn<M> {
    /// [`Requests::request_with`], for an answer with this index alone, if there is one.
    #[inline(always)]
    pub(super) fn request_converted<P, E: IntoMessage<M>, F: IntoMessage<M>>(
        &mut self,
        to: impl Recipient<P>,
        event: impl FnOnce(ActorRef) -> E,
        index: Option<usize>,
        timeout: u64,
        outcome: impl FnOnce(Result<M, NoAnswer>) -> F + 'static,
    ) -> Result<()>
    where
        M: 'static,
    {
        self.pay_for_request()?;
        let asker = || Asker::Actor {
            convert: Box::new(|got| outcome(got).into()),
            takes: Takes::Converted,
        };
        let to = self.resolve_asked(&to);
        self.open_request(to, event(self.next_address()).into(), index, timeout, asker);
        Ok(())
    }

    /// [`Requests::request`], for an answer with this index alone, if there is one.
    #[inline(always)]
    pub(super) fn request_answer<P, F: IntoMessage<M>>(
        &mut self,
        to: impl Recipient<P>,
        event: impl IntoMessage<M>,
        index: Option<usize>,
        timeout: u64,
        unanswered: impl FnOnce(NoAnswer) -> F + 'static,
    ) -> Result<()>
    where
        M: 'static,
    {
        if let Err(error) = self.pay_for_request() {
            return Err(self.refuse(to.mailbox(), self.acting.address, event.into(), error));
        }
        let asker = || {
            let convert = |got: Result<M, NoAnswer>| got.unwrap_or_else(|no| unanswered(no).into());
            let takes = index.map_or(Takes::Any, |index| Takes::Only(index as u32));
            Asker::Actor { convert: Box::new(convert), takes }
        };
        let to = self.resolve_asked(&to);
        self.open_request(to, event.into(), index, timeout, asker);
        Ok(())
    }

    #[inline(always)]
    fn pay_for_request(&mut self) -> Result<()> {
        self.require_active()?;
        self.check_room(2, Purpose::Entry)?;
        self.spend(COST)
    }

    /// The address that the next request gets. Its message is made first, since that may panic.
    #[doc(hidden)]
    pub fn next_address(&self) -> ActorRef {
        ActorRef::from_address(self.records.last_address() + 1)
    }

    /// The `from` of the outcome of this turn's request or job. A timer's sender is its own actor,
    /// which would answer itself for ever.
    #[inline]
    pub(super) fn caller(&self) -> u64 {
        let sender = self.acting.sender & !OWN;
        OWN | if sender == self.acting.address { 0 } else { sender }
    }

    /// Sends a request that has been paid for, and gives its address. With an `index`, a reply of
    /// another variant is a wrong answer.
    #[inline(always)]
    pub(crate) fn open_request(
        &mut self,
        to: Result<ActorRef>,
        message: M,
        index: Option<usize>,
        timeout: u64,
        asker: impl FnOnce() -> Asker<M>,
    ) -> ActorRef {
        let message = Kept::new(message);
        let reachable = to.ok().filter(|_| self.transaction.is_none());
        let target = reachable.and_then(|to| self.records.find_active(to)).map(|(slot, _)| slot);
        let slot = self.records.create(Life::Request);
        self.open_requests += 1;
        let (from, execution) = (self.records.last_address(), self.acting.execution);
        // The host has no record, so its ask belongs to the ask's own.
        let owner = if self.acting.slot == NONE { slot } else { self.acting.slot };
        let id = self.add_entry(owner, None, self.caller(), || Awaited::Request(slot, asker()));
        self.timers.arm(&mut self.pending, id, self.now.saturating_add(timeout));
        self.timers.note_delay(timeout);
        let record = &mut self.records[slot];
        (record.logic, record.place) = (id, index.map_or(NONE, |index| index as u32));
        self.notify(|turn| Notice::Requested {
            request: ActorRef::from_address(from),
            by: sender_at(turn.acting.address),
        });
        match target {
            Some(target) => {
                self.pending.set_target(id, target);
                self.executions.get_mut(execution).hold();
                self.enqueue(target, from, execution, Mail::Message(Kept::into_inner(message)));
            }
            None => {
                let message = Kept::into_inner(message);
                self.request_checked(id, to, Loose { message, from, execution });
            }
        }
        ActorRef::from_address(from)
    }

    #[cold]
    fn request_checked(&mut self, id: EntryId, to: Result<ActorRef>, letter: Loose<M>) {
        let execution = letter.execution;
        let own = letter.from;
        let known = |to: ActorRef| match to.address() == own {
            true => Err(Error::UnknownActor(to)),
            false => Ok((to, self.locate(to)?)),
        };
        match to.and_then(known) {
            Ok((to, _)) if self.transaction.is_some() => {
                let request = ActorRef::from_address(own);
                self.capture(letter.message, |message| Effect::Request { to, request, message });
            }
            Ok((to, slot)) => {
                let status = slot.and_then(|slot| self.records[slot].life.status());
                self.executions.get_mut(execution).hold();
                self.route(to, slot, letter);
                if self.parked.keeper_of(to).is_none() && status != Some(Status::Active) {
                    self.give_up(id, NoAnswer::Ended(status), execution);
                }
            }
            Err(error) => {
                self.refuse(to.ok(), own, letter.message, error);
                self.give_up(id, NoAnswer::Refused(error), execution);
            }
        }
    }

    /// The request that sent a letter, if one did and it still waits.
    pub(crate) fn request_at(&self, from: u64) -> Option<EntryId> {
        let record = &self.records[self.records.find(ActorRef::from_address(from))?];
        if record.life == Life::Request {
            return Some(record.logic);
        }
        let entry = self.pending.get(record.pending)?;
        matches!(entry.awaited, Awaited::RemoteRequest).then_some(record.pending)
    }

    /// Puts an answer straight into its asker's mailbox, so that nothing overtakes it.
    #[inline(always)]
    pub(super) fn answer(
        &mut self,
        id: EntryId,
        from: u64,
        execution: ExecutionId,
        message: Kept<M>,
    ) {
        let entry = &self.pending[id];
        if let Awaited::Request(slot, Asker::Actor { takes, .. }) = entry.awaited
            && takes != Takes::Converted
            && entry.scope.is_none()
        {
            let (owner, sender) = (entry.owner(), entry.sender);
            let previous = self.records[owner].newest;
            self.enqueue(owner, sender, execution, Mail::Message(Kept::into_inner(message)));
            // It is looked at in its letter, since it is in memory there anyway.
            if let Takes::Only(index) = takes
                && let Mail::Message(message) = &self.mail.newest(&self.records[owner]).mail
                && (self.catalogue.index)(message) != index as usize
            {
                return self.take_answer_back(id, from, previous);
            }
            // Nothing can cancel it or needs to convert it, so its entry can go now.
            self.timers.disarm(&mut self.pending[id].stage);
            self.pending.vacate(&mut self.records, id);
            if self.records_notices() {
                self.report_concluded(slot, None);
                self.report_outcome(sender_at(from));
            }
            self.retire(slot);
            // Only its closure is moved, and not all that an entry could hold.
            match mem::replace(&mut self.pending[id].awaited, Awaited::Nothing) {
                Awaited::Request(_, asker) => drop(asker),
                other => mem::forget(other),
            }
            return;
        }
        let message = Kept::into_inner(message);
        self.answer_by_entry(id, Loose { message, from, execution });
    }

    #[cold]
    fn take_answer_back(&mut self, id: EntryId, from: u64, previous: LetterId) {
        let record = &mut self.records[self.pending[id].owner()];
        if let Letter { mail: Mail::Message(message), execution, .. } =
            self.mail.withdraw(record, record.newest, previous)
        {
            self.answer_by_entry(id, Loose { message, from, execution });
        }
    }

    #[inline(never)]
    fn answer_by_entry(&mut self, id: EntryId, letter: Loose<M>) {
        let Loose { message, from, execution } = letter;
        if let Awaited::Request(slot, _) = self.pending[id].awaited
            && self.records[slot].place != NONE
            && (self.catalogue.index)(&message) != self.records[slot].place as usize
        {
            let request = Some(self.records.actor(slot));
            self.add_dead_letter(request, from, message, Undelivered::Unhandled);
            self.give_up(id, NoAnswer::WrongAnswer, execution);
            return self.executions.release(execution);
        }
        if let Awaited::Request(_, Asker::Host(_)) = self.pending[id].awaited {
            let payload_index = (self.catalogue.index)(&message);
            self.notify(|_| Notice::Answered { by: sender_at(from), payload_index });
        }
        if self.conclude(id, Ok(message)) {
            self.post_entry(id, execution);
            self.report_outcome(sender_at(from));
        } else {
            self.executions.release(execution);
        }
    }

    /// Ends a request with no answer.
    #[cold]
    pub(crate) fn give_up(&mut self, id: EntryId, why: NoAnswer, execution: ExecutionId) {
        if let Awaited::RemoteRequest = self.pending[id].awaited {
            self.failed_proxies.push((self.records.actor(self.pending[id].owner()), why));
            self.pending.remove(&mut self.records, id);
        } else if self.conclude(id, Err(why)) {
            self.post_or_arm(id, why == NoAnswer::Ended(Some(Status::Error)), execution);
        }
    }

    /// Turns a request into its outcome. Says whether the entry remains, to be posted.
    #[inline(never)]
    pub(super) fn conclude(&mut self, id: EntryId, result: Result<M, NoAnswer>) -> bool {
        self.pending.clear_target(id);
        let entry = &mut self.pending[id];
        self.timers.disarm(&mut entry.stage);
        let Awaited::Request(slot, asker) = mem::replace(&mut entry.awaited, Awaited::Nothing)
        else {
            unreachable!("only a request has an answer")
        };
        let (remains, unanswered) =
            (matches!(asker, Asker::Actor { .. }), result.as_ref().err().copied());
        match asker {
            Asker::Actor { convert, .. } => entry.awaited = Awaited::Outcome(convert, result),
            Asker::Host(receive) => {
                self.pending.remove(&mut self.records, id);
                self.open_asks -= 1;
                self.answered_asks.push_back((receive, result));
                self.pace.request_cleanup();
            }
        }
        self.report_concluded(slot, unanswered);
        self.retire(slot);
        remains
    }

    #[inline]
    fn report_concluded(&mut self, slot: Slot, unanswered: Option<NoAnswer>) {
        self.notify(move |turn| Notice::Concluded {
            request: turn.records.actor(slot),
            unanswered,
        });
    }

    /// Frees a request's address. If that is watched, it ends as an actor does.
    #[inline(always)]
    pub(super) fn retire(&mut self, slot: Slot) {
        self.open_requests -= 1;
        if self.pending.first_for_target(slot).is_none() {
            self.records.remove(slot);
        } else {
            let record = &mut self.records[slot];
            (record.life, record.logic, record.place) = (Life::Stopped, NONE, NONE);
            self.list_ending(slot);
        }
    }

    /// Says who really sent the outcome that was just queued.
    #[inline]
    pub(super) fn report_outcome(&mut self, by: Option<ActorRef>) {
        self.notify(|turn| Notice::Relayed { sequence: turn.mail.last_sequence(), by });
    }
}
