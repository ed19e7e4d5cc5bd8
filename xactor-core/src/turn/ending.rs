//! How actors end, and what is left of them until they are reaped.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::{Effect, FailureContext, Turn, Undelivered};
use crate::store::directory::{Flag, Life};
use crate::store::mail::Mail;
use crate::store::parked::Loose;
use crate::store::pending::Awaited;
use crate::store::{NONE, Renumbering, Slot};
use crate::{ActorRef, BoxError, Error, IntoMessage, Notice, Result, Status};

/// How an actor ended, as [`Scheduler::reap_with`](crate::Scheduler::reap_with) hands it over.
#[derive(Debug)]
#[non_exhaustive]
pub enum Outcome<M> {
    /// It finished with this output.
    Done(M),
    /// It failed.
    #[non_exhaustive]
    Error {
        /// What its logic returned, or [`Panicked`](crate::Panicked).
        error: BoxError,
        /// What it was, and what it was doing.
        context: Box<FailureContext>,
        /// Whether an actor that watched or asked it was told.
        watched: bool,
    },
    /// It was stopped.
    Stopped,
    /// It was stopped, and its `on_stop` failed.
    #[non_exhaustive]
    StopFailed {
        /// What that returned, or [`Panicked`](crate::Panicked).
        error: BoxError,
        /// What it was.
        context: Box<FailureContext>,
    },
    /// It stood for an actor elsewhere, which ended so. The output or error stays there.
    Elsewhere(Status),
}

impl<M> Outcome<M> {
    /// The status that this outcome stands for.
    pub fn status(&self) -> Status {
        match self {
            Self::Done(_) => Status::Done,
            Self::Error { .. } => Status::Error,
            Self::Stopped | Self::StopFailed { .. } => Status::Stopped,
            Self::Elsewhere(status) => *status,
        }
    }
}

/// The actors that have ended and are not forgotten, in order, and how far each stage has come.
#[derive(Default)]
pub struct Endings {
    slots: Vec<Slot>,
    announced: usize,
    dropped: usize,
    forgotten: usize,
}

impl Endings {
    /// The next whose watchers have not been told.
    #[inline]
    pub fn next_to_announce(&self) -> Option<Slot> {
        self.slots.get(self.announced).copied()
    }

    #[inline]
    pub fn mark_announced(&mut self) {
        self.announced += 1;
    }

    pub fn shrink(&mut self, slots: &Renumbering) {
        self.slots.iter_mut().for_each(|slot| *slot = slots.of(*slot));
        self.slots.shrink_to_fit();
    }

    /// The next whose logic has not been dropped.
    #[inline]
    pub fn next_to_drop(&mut self) -> Option<Slot> {
        step(&self.slots, &mut self.dropped)
    }

    #[inline]
    fn next_to_forget(&mut self) -> Option<Slot> {
        let next = step(&self.slots, &mut self.forgotten);
        if next.is_none() {
            self.slots.clear();
            (self.announced, self.dropped, self.forgotten) = (0, 0, 0);
        }
        next
    }
}

#[inline]
fn step(slots: &[Slot], cursor: &mut usize) -> Option<Slot> {
    let slot = *slots.get(*cursor)?;
    *cursor += 1;
    Some(slot)
}

impl<M> Turn<M> {
    /// Ends this actor as [`Status::Done`], with an output. Its children go on.
    ///
    /// # Errors
    /// It has already ended.
    pub fn finish(&mut self, output: impl IntoMessage<M>) -> Result<()> {
        self.require_active()?;
        if self.transaction.is_some() {
            self.add_dead_letter(None, self.acting.address, output.into(), Undelivered::NoSender);
            return self.stop();
        }
        self.end_with(self.acting.slot, Life::Done, Outcome::Done(output.into()));
        Ok(())
    }

    /// Ends this actor as [`Status::Stopped`]. Its children go on.
    ///
    /// # Errors
    /// It has already ended.
    #[inline]
    pub fn stop(&mut self) -> Result<()> {
        self.require_active()?;
        if let Some(slot) = self.capture(self.acting.slot, |_| Effect::Stop) {
            self.end(slot, Life::Stopped);
        }
        Ok(())
    }

    /// Stops a child and its descendants, each after its own: siblings in spawn order, and a
    /// supervisor's children in reverse. Gives those that were still active, in that order.
    ///
    /// # Errors
    /// The address is not that of a child of this actor.
    pub fn stop_child<P>(&mut self, child: ActorRef<P>) -> Result<Vec<ActorRef>> {
        match self.locate(child.untyped())? {
            Some(slot) if self.families.parent(slot) == Some(self.acting.slot) => {
                let is_it = |&id: &_| matches!(self.pending[id].awaited, Awaited::Child);
                let entry = self
                    .transaction
                    .as_ref()
                    .and_then(|_| self.pending.all_for_target(slot).find(is_it));
                // In a transaction, it stops only if the turn is kept.
                let Some(entry) = entry else { return Ok(self.stop_family(slot)) };
                self.cancel_for_owner(entry);
                Ok(alloc::vec![child.untyped()])
            }
            Some(slot) if self.records[slot].life != Life::Forgotten => {
                Err(Error::NotAChild(child.untyped()))
            }
            _ => Ok(Vec::new()),
        }
    }

    pub(crate) fn stop_family(&mut self, root: Slot) -> Vec<ActorRef> {
        if self.records[root].life == Life::Request {
            // Only the host's own asks are its to stop.
            if self.records[root].pending != NONE {
                let callback = self.cancel(self.records[root].pending);
                self.discard(callback);
            }
            return Vec::new();
        }
        let slots = self.families.sweep(&mut self.records, root);
        let stop = |slot| {
            self.end(slot, Life::Stopped);
            self.records[slot].set(Flag::OwedStop, true);
            self.note_stopped(self.records.actor(slot));
            self.records.actor(slot)
        };
        slots.into_iter().map(stop).collect()
    }

    /// Asks go first, so that each learns of the shutdown and not of its target's end.
    pub(crate) fn stop_every_family(&mut self, is_spared: &dyn Fn(ActorRef) -> bool) {
        let roots = self.records.slots().filter(|&slot| {
            self.families.parent(slot).is_none() && !is_spared(self.records.actor(slot))
        });
        let (asks, mut roots): (Vec<_>, Vec<_>) =
            roots.partition(|&slot| self.records[slot].life == Life::Request);
        roots.sort_unstable_by_key(|&slot| core::cmp::Reverse(self.records[slot].address));
        asks.into_iter().chain(roots).for_each(|root| _ = self.stop_family(root));
    }

    pub(crate) fn end_with(&mut self, slot: Slot, life: Life, outcome: Outcome<M>) {
        self.end(slot, life);
        self.records[slot].place = self.outcomes.insert(outcome) as u32;
    }

    #[inline(always)]
    pub(crate) fn end(&mut self, slot: Slot, life: Life) {
        self.notify(|turn| {
            let status = life.status().unwrap_or(Status::Stopped);
            Notice::Ended { actor: turn.records.actor(slot), status }
        });
        let on_mail = self.is_on_mail(slot);
        if self.records[slot].has_pending_work() {
            self.clear_pending_work(slot, life);
        }
        let record = &mut self.records[slot];
        (record.life, record.place) = (life, NONE);
        record.set(Flag::EndedOnMail, on_mail);
        self.limits.live_actors -= 1;
        self.list_ending(slot);
    }

    #[inline]
    pub(super) fn list_ending(&mut self, slot: Slot) {
        self.endings.slots.push(slot);
        self.pace.note_ending();
    }

    /// Whether all that this turn leaves to clean up is the logic of its own actor, which has
    /// stopped with nobody to tell. If so, the caller must drop that.
    #[inline]
    pub(crate) fn take_quiet_end(&mut self) -> bool {
        let Endings { slots, announced, dropped, .. } = &mut self.endings;
        let (slot, record) = (self.acting.slot, &self.records[self.acting.slot]);
        let is_quiet = self.pace.has_only_endings()
            && matches!(slots.get(*dropped..), Some(&[only]) if only == slot)
            && record.life != Life::Failed
            && !(record.is(Flag::OwedStop)
                | record.is(Flag::EndsFamily)
                | record.is(Flag::Supervised))
            && self.pending.first_for_target(slot).is_none();
        if is_quiet {
            (*announced, *dropped) = (slots.len(), slots.len());
            self.pace.finish_cleanup();
        }
        is_quiet
    }

    /// Passes on an ending actor's mail, oldest first, and cancels all that it waits for.
    #[inline(never)]
    fn clear_pending_work(&mut self, slot: Slot, life: Life) {
        let actor = self.records.actor(slot);
        if self.records[slot].is(Flag::Supervised) {
            self.park(slot, life.status());
        }
        let entries = self.pending.owned_by(&self.records[slot]);
        let mut in_order = Vec::from_iter(entries.filter_map(|(id, entry)| match entry.awaited {
            Awaited::Deferred { arrival, .. } => Some((arrival, entry.serial, id)),
            Awaited::Request(..) => Some((entry.serial, entry.serial, id)),
            _ => None,
        }));
        in_order.sort_unstable();
        for (_, _, id) in in_order {
            let awaited = self.cancel(id);
            self.discard(awaited);
        }

        while self.records[slot].has_mail() {
            let letter = self.mail.withdraw_first(&mut self.records[slot]);
            let (from, execution) = (letter.from, letter.execution);
            let awaited = match letter.mail {
                Mail::Message(message) => Awaited::Message(message),
                Mail::Pending { entry, .. } => self.pending.remove(&mut self.records, entry),
                Mail::Inherited => {
                    self.leave_inherited(actor);
                    continue;
                }
                Mail::Void => unreachable!("a queued actor has a letter"),
            };
            match awaited {
                Awaited::Message(message) | Awaited::Result(message) => {
                    self.leave(actor, Loose { message, from, execution });
                }
                Awaited::Outcome(convert, Ok(message)) => {
                    self.leave(actor, Loose { message, from, execution });
                    self.discard(Awaited::Outcome(convert, Err(crate::NoAnswer::Timeout)));
                }
                other => {
                    self.executions.release(execution);
                    self.discard(other);
                }
            }
        }
        while let Some(message) = self.timers.take_plain(&mut self.records[slot]) {
            self.discard(Awaited::Message(message));
        }
        while let Some(entry) = self.pending.get(self.records[slot].pending) {
            // Its leader has ended first, and that has yet to be announced.
            let has_ended = |leader: Slot| !self.records[leader].life.is_alive();
            if matches!(entry.awaited, Awaited::Couple) && entry.target().is_some_and(has_ended) {
                self.records[slot].set(Flag::EndsFamily, true);
            }
            let awaited = self.cancel(self.records[slot].pending);
            self.discard(awaited);
        }
    }

    /// Leaves what has users' `Drop`s in it for cleanup.
    fn discard(&mut self, awaited: Awaited<M>) {
        match awaited {
            Awaited::Message(_) if !core::mem::needs_drop::<M>() => {}
            Awaited::Signal(_)
            | Awaited::Watch
            | Awaited::Couple
            | Awaited::Child
            | Awaited::Delegate
            | Awaited::RemoteRequest
            | Awaited::Nothing => {}
            _ => {
                self.discarded.push_back(awaited);
                self.pace.request_cleanup();
            }
        }
    }

    pub(crate) fn outcome_of(&self, actor: ActorRef) -> Option<&Outcome<M>> {
        let record = &self.records[self.records.find(actor)?];
        matches!(record.life, Life::Done | Life::Failed)
            .then(|| &self.outcomes[record.place as usize])
    }

    /// Forgets the actors that have ended, in that order. No cleanup may be needed.
    #[inline]
    pub(crate) fn forget_ended(&mut self, mut receive: impl FnMut(ActorRef, Outcome<M>)) {
        while let Some(slot) = self.endings.next_to_forget() {
            let (actor, place) = (self.records.actor(slot), self.records[slot].place);
            self.families.forget(&mut self.records, slot);
            // In two calls, the commoner one moves and drops nothing of a message's size.
            match place {
                NONE => receive(actor, Outcome::Stopped),
                _ => receive(actor, self.outcomes.remove(place as usize)),
            }
        }
    }
}
