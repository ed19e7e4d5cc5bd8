//! Following another actor's end.

use super::{Outcome, Turn, Undelivered};
use crate::store::Slot;
use crate::store::directory::{Flag, Life};
use crate::store::mail::OWN;
use crate::store::pending::{Awaited, EntryId};
use crate::timer_key::Key;
use crate::{ActorLogic, ActorRef, Ended, Error, NoAnswer, Result, Signal, Status};

impl<M> Turn<M> {
    /// Asks for one [`Ended`] signal when `actor` ends, even if it has already. It costs one unit
    /// of fuel, which pays for the signal. Watching again before the signal is handled adds none.
    ///
    /// The signal comes after all that the actor sent, in the execution that ended it. After an
    /// error under [`Budgets::fuel`](crate::Budgets::fuel) it is released like a timer due now, so
    /// that it does not arrive in an execution that has run dry.
    ///
    /// # Errors
    /// The address names no actor, or as [`wake_at`](Self::wake_at).
    pub fn watch<P>(&mut self, actor: ActorRef<P>) -> Result<()> {
        self.follow(actor.untyped(), Key::Watch(actor.address()), Awaited::Watch)
    }

    /// Undoes [`watch`](Self::watch). A signal that is on its way is never delivered.
    pub fn unwatch<P>(&mut self, actor: ActorRef<P>) {
        self.cancel_under(&Key::Watch(actor.address()));
    }

    /// Stops this actor and its descendants when `leader` ends, or now if it has. It costs one
    /// unit of fuel.
    ///
    /// # Errors
    /// The address names no actor, or as [`wake_at`](Self::wake_at).
    pub fn couple<P>(&mut self, leader: ActorRef<P>) -> Result<()> {
        if self.transaction.is_some() {
            return Err(crate::EntityError::Coupled.into());
        }
        self.follow(leader.untyped(), Key::Couple(leader.address()), Awaited::Couple)
    }

    /// [`spawn_child`](Self::spawn_child), with the child and its descendants stopped when this
    /// actor ends. A child that ends first leaves its own children running, as any actor does.
    ///
    /// # Errors
    /// As `spawn_child`.
    pub fn spawn_coupled<L: ActorLogic<M, P>, P: 'static>(
        &mut self,
        logic: L,
    ) -> Result<ActorRef<P>> {
        let child = self.spawn_child(logic)?;
        if self.scope.is_none() {
            self.couple_child(child.untyped());
        }
        Ok(child)
    }

    #[inline(never)]
    pub(super) fn couple_child(&mut self, child: ActorRef) {
        let parent = self.acting.slot;
        if let Some((slot, _)) = self.records.find_active(child) {
            self.count_growth();
            let id =
                self.pending.insert(&mut self.records, slot, (None, None), OWN, || Awaited::Couple);
            self.pending.set_target(id, parent);
            if self.scope.is_some() {
                let id = self.add_entry(parent, None, OWN, || Awaited::Child);
                self.pending.set_target(id, slot);
            }
        }
    }

    /// [`spawn_coupled`](Self::spawn_coupled), for a child that does one piece of this actor's
    /// work. This actor [awaits an outcome](Self::awaits_outcome) for as long as the child lives.
    ///
    /// The child gives it with [`finish_delegate`](Self::finish_delegate). If it fails, or is
    /// stopped other than with its scope, this actor fails with [`Error::DelegateLost`].
    ///
    /// # Errors
    /// As `spawn_child`, or the child's start failed.
    pub fn spawn_delegate<L: ActorLogic<M, P>, P: 'static>(
        &mut self,
        logic: L,
    ) -> Result<ActorRef<P>> {
        let child = self.spawn_coupled(logic)?;
        if let Some((slot, _)) = self.records.find_active(child.untyped()) {
            let id = self.add_entry(self.acting.slot, None, self.caller(), || Awaited::Delegate);
            self.pending.set_target(id, slot);
        } else if let Some(Outcome::Error { .. }) = self.outcome_of(child.untyped()) {
            return Err(Error::DelegateLost(child.untyped()));
        }
        Ok(child)
    }

    /// Stops this delegate, and gives its parent the outcome, as that of a job: no limit refuses
    /// it, it has the sender of the turn that spawned this one, and closing the scope makes it void.
    ///
    /// # Errors
    /// This actor has ended, or is still in its start. The outcome is a dead letter.
    pub fn finish_delegate(&mut self, outcome: M) -> Result<()> {
        let (slot, execution) = (self.acting.slot, self.acting.execution);
        // Its owner does not wait for it until its start is over.
        let in_start = (self.start_depth > 0).then_some(Error::DelegateLost(self.me()));
        if let Some(error) = self.require_active().err().or(in_start) {
            return Err(self.refuse(self.parent(), self.acting.address, outcome, error));
        }
        let is_it = |&id: &EntryId| matches!(self.pending[id].awaited, Awaited::Delegate);
        let entry = self.pending.all_for_target(slot).find(is_it);
        match entry {
            Some(id) => {
                self.pending.clear_target(id);
                self.pending[id].awaited = Awaited::Result(outcome);
                self.executions.get_mut(execution).hold();
                self.post_entry(id, execution);
                self.report_outcome(Some(self.me()));
            }
            None => self.add_dead_letter(
                self.parent(),
                self.acting.address,
                outcome,
                Undelivered::Cancelled,
            ),
        }
        self.stop()
    }

    fn follow(&mut self, leader: ActorRef, key: Key, awaited: Awaited<M>) -> Result<()> {
        let slot = self.locate(leader)?;
        self.pay_for_entry()?;
        if self.find_entry(&key).is_none() {
            let id =
                self.add_entry(self.acting.slot, Some(key), leader.address() | OWN, || awaited);
            match slot.filter(|&slot| self.records[slot].life.is_alive()) {
                Some(slot) => self.pending.set_target(id, slot),
                None => self.tell(id, leader, slot),
            }
        }
        Ok(())
    }

    /// Acts on the end of the next actor in the list of endings. Those that this stops join the
    /// list, so a chain of couples takes no stack. `was_stopped` says if the end came from outside.
    #[inline]
    pub(crate) fn announce(&mut self, slot: Slot, was_stopped: bool) {
        self.endings.mark_announced();
        let actor = self.records.actor(slot);
        while let Some(id) = self.pending.first_for_target(slot) {
            self.pending.clear_target(id);
            let (entry, has_failed) = (&self.pending[id], self.records[slot].life == Life::Failed);
            let would_wait_for_ever = match entry.awaited {
                Awaited::Delegate => was_stopped || has_failed,
                Awaited::Child => has_failed && self.is_lost_on(entry.owner(), slot),
                _ => false,
            };
            if would_wait_for_ever {
                self.fail(entry.owner(), Error::DelegateLost(actor).into());
            } else {
                self.tell(id, actor, Some(slot));
            }
        }
        let record = &self.records[slot];
        let (ends_family, is_supervised) =
            (record.is(Flag::EndsFamily), record.is(Flag::Supervised));
        if ends_family {
            self.stop_family(slot);
        }
        if (ends_family || is_supervised) && !self.keeps_mail(actor) {
            self.release(actor);
        }
    }

    /// Tells an entry that its target has ended.
    fn tell(&mut self, id: EntryId, actor: ActorRef, slot: Option<Slot>) {
        let record = slot.map(|slot| &self.records[slot]);
        let status = record.and_then(|record| record.life.status());
        let on_mail = record.is_some_and(|record| record.is(Flag::EndedOnMail));
        let failure =
            record.filter(|record| record.life == Life::Failed).map(|record| record.place);
        let (entry, execution) = (&mut self.pending[id], self.acting.execution);
        match entry.awaited {
            Awaited::Watch => {
                entry.awaited = Awaited::Signal(Signal::Ended(Ended { actor, status, on_mail }));
                self.post_or_arm(id, status == Some(Status::Error), execution);
            }
            Awaited::Request(..) | Awaited::RemoteRequest => {
                self.give_up(id, NoAnswer::Ended(status), execution)
            }
            _ => {
                let owner = entry.owner();
                if let Awaited::Couple = self.cancel(id) {
                    self.stop_family(owner);
                }
                return;
            }
        }
        if let Some(place) = failure
            && let Outcome::Error { watched, .. } = &mut self.outcomes[place as usize]
        {
            *watched = true;
        }
    }
}
