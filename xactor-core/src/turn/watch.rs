//! Following another actor's end.

use super::{Outcome, Turn};
use crate::store::Slot;
use crate::store::directory::Life;
use crate::store::executions::ExecutionId;
use crate::store::links::Link;
use crate::store::timers::Content;
use crate::timer_key::Key;
use crate::{ActorLogic, ActorRef, Ended, Result, Signal, Status};

impl<M> Turn<M> {
    /// Asks for one [`Ended`] signal when `actor` ends, even if it has already. It costs one unit
    /// of fuel, which pays for the signal. Watching again before the signal is handled adds none.
    ///
    /// The signal comes after all that the actor sent, in the execution that ended it. After an
    /// error it is released like a timer due now, so that it does not arrive in an execution that
    /// has run dry.
    ///
    /// # Errors
    /// The address names no actor, this actor has ended, or the execution is out of fuel.
    pub fn watch<P>(&mut self, actor: ActorRef<P>) -> Result<()> {
        self.follow(actor.untyped(), Link::Signals)
    }

    /// Undoes [`watch`](Self::watch). A signal that is on its way is never delivered.
    pub fn unwatch<P>(&mut self, actor: ActorRef<P>) {
        if let Some(slot) = self.records.find(actor.untyped()) {
            self.links.remove(slot, self.acting.slot, Link::Signals);
        }
        self.cancel(self.acting.slot, &Key::Ended(actor.address()));
    }

    /// Stops this actor and its descendants when `leader` ends, or now if it has. It costs one
    /// unit of fuel.
    ///
    /// # Errors
    /// The address names no actor, this actor has ended, or the execution is out of fuel.
    pub fn couple<P>(&mut self, leader: ActorRef<P>) -> Result<()> {
        self.follow(leader.untyped(), Link::Stops)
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
        if let Some(slot) = self.records.find(child.untyped()) {
            self.links.add(self.acting.slot, slot, Link::Stops);
        }
        Ok(child)
    }

    fn follow(&mut self, leader: ActorRef, link: Link) -> Result<()> {
        let slot = self.locate(leader)?;
        self.pay_as_active()?;
        match slot.filter(|&slot| self.records[slot].life.is_active()) {
            Some(slot) => self.links.add(slot, self.acting.slot, link),
            None => self.tell(self.acting.slot, link, leader, self.acting.execution),
        }
        Ok(())
    }

    /// Acts on the links of every actor that has just ended. Those that this stops join the list,
    /// so a chain of couples takes no stack.
    #[inline]
    pub(crate) fn announce_endings(&mut self, execution: ExecutionId) {
        while let Some(slot) = self.endings.next_to_announce() {
            if self.links.involve(slot) {
                self.announce(slot, execution);
            }
        }
    }

    fn announce(&mut self, leader: Slot, execution: ExecutionId) {
        self.links.stop_following(leader);
        while let Some((follower, link)) = self.links.take_follower(leader) {
            self.tell(follower, link, self.records.actor(leader), execution);
        }
    }

    fn tell(&mut self, follower: Slot, link: Link, leader: ActorRef, execution: ExecutionId) {
        if link == Link::Stops {
            self.stop_family(follower);
            return;
        }
        if !self.records[follower].life.is_active() {
            return;
        }
        let record = self.records.find(leader).map(|slot| &self.records[slot]);
        if let Some(record) = record.filter(|record| record.life == Life::Failed)
            && let Outcome::Error { watched, .. } = &mut self.outcomes[record.place]
        {
            *watched = true;
        }
        let status = record.and_then(|record| record.life.status());
        let content = Content::Signal(Signal::Ended(Ended { actor: leader, status }));
        let key = Key::Ended(leader.address());
        if self.timers.find(&self.records[follower], follower, &key).is_some() {
            return;
        }
        let id = self.timers.insert(&mut self.records[follower], follower, key, content);
        if status == Some(Status::Error) {
            self.timers.arm_keyed(id, self.now);
        } else {
            self.executions.get_mut(execution).hold();
            self.enqueue_keyed(follower, execution, id);
        }
    }
}
