//! How actors end, and what is left of them until they are reaped.

use alloc::vec::Vec;

use super::Turn;
use crate::store::Slot;
use crate::store::directory::Life;
use crate::store::mail::Mail;
use crate::store::timers::Content;
use crate::{ActorRef, BoxError, Error, Notice, Result, Status};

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
        /// Whether an actor that watched it was told.
        watched: bool,
    },
    /// It was stopped.
    Stopped,
    /// It stood for an actor elsewhere, which ended so. The output or error stays there.
    Elsewhere(Status),
}

impl<M> Outcome<M> {
    /// The status that this outcome stands for.
    pub fn status(&self) -> Status {
        match self {
            Self::Done(_) => Status::Done,
            Self::Error { .. } => Status::Error,
            Self::Stopped => Status::Stopped,
            Self::Elsewhere(status) => *status,
        }
    }
}

/// The actors that have ended and are not forgotten, in order, and how far each stage has come.
#[derive(Default)]
pub struct Endings {
    slots: Vec<Slot>,
    announced: usize,
    buried: usize,
    forgotten: usize,
}

impl Endings {
    /// The next whose watchers have not been told.
    #[inline]
    pub fn next_to_announce(&mut self) -> Option<Slot> {
        step(&self.slots, &mut self.announced)
    }

    /// The next whose logic has not been dropped.
    #[inline]
    pub fn next_to_bury(&mut self) -> Option<Slot> {
        step(&self.slots, &mut self.buried)
    }

    #[inline]
    fn next_to_forget(&mut self) -> Option<Slot> {
        let next = step(&self.slots, &mut self.forgotten);
        if next.is_none() {
            self.slots.clear();
            (self.announced, self.buried, self.forgotten) = (0, 0, 0);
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
    pub fn finish(&mut self, output: impl Into<M>) -> Result<()> {
        self.require_active()?;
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
        self.end(self.acting.slot, Life::Stopped);
        Ok(())
    }

    /// Stops a child and its descendants, each after its own and siblings in spawn order. Gives
    /// those that were still active, in that order.
    ///
    /// # Errors
    /// The address is not that of a child of this actor.
    pub fn stop_child<P>(&mut self, child: ActorRef<P>) -> Result<Vec<ActorRef>> {
        match self.locate(child.untyped())? {
            Some(slot) if self.families.parent(slot) == Some(self.acting.slot) => {
                Ok(self.stop_family(slot))
            }
            Some(slot) if self.records[slot].life != Life::Forgotten => {
                Err(Error::NotAChild(child.untyped()))
            }
            _ => Ok(Vec::new()),
        }
    }

    pub(crate) fn stop_family(&mut self, root: Slot) -> Vec<ActorRef> {
        let (mut stopped, mut slots) = (Vec::new(), Vec::new());
        self.families.sweep(&mut self.records, root, |records, slot| {
            if records[slot].life.is_active() {
                stopped.push(records.actor(slot));
                slots.push(slot);
            }
        });
        slots.into_iter().for_each(|slot| self.end(slot, Life::Stopped));
        stopped
    }

    pub(crate) fn stop_every_family(&mut self) {
        let mut roots = Vec::from_iter(
            self.records.slots().filter(|&slot| self.families.parent(slot).is_none()),
        );
        roots.sort_unstable_by_key(|&slot| core::cmp::Reverse(self.records[slot].address));
        roots.into_iter().for_each(|root| _ = self.stop_family(root));
    }

    /// An actor ends once, so an error after `finish` or `stop` changes nothing.
    #[cold]
    pub(crate) fn fail(&mut self, slot: Slot, error: BoxError) {
        if self.records[slot].life.is_active() {
            self.end_with(slot, Life::Failed, Outcome::Error { error, watched: false });
        }
    }

    pub(crate) fn end_with(&mut self, slot: Slot, life: Life, outcome: Outcome<M>) {
        self.end(slot, life);
        self.records[slot].place = self.outcomes.insert(outcome);
    }

    #[inline]
    pub(crate) fn end(&mut self, slot: Slot, life: Life) {
        self.notify(|turn| {
            let status = life.status().unwrap_or(Status::Stopped);
            Notice::Ended { actor: turn.records.actor(slot), status }
        });
        let record = &self.records[slot];
        if record.life == Life::Queued || record.may_have_timers() {
            self.discard_mail_and_timers(slot);
        }
        self.records[slot].life = life;
        self.endings.slots.push(slot);
        self.pace.add_chores();
    }

    #[inline(never)]
    fn discard_mail_and_timers(&mut self, slot: Slot) {
        while self.records[slot].life == Life::Queued {
            let letter = self.withdraw_first(slot);
            self.report_dropped_mail(
                self.records.actor(slot),
                letter.from,
                letter.execution,
                &letter.mail,
            );
            self.executions.release(letter.execution);
            if let Mail::Message(message) = letter.mail {
                self.discard(message);
            }
        }
        while let Some(content) = self.timers.take_any(&mut self.records[slot]) {
            if let Content::Message(message) = content {
                self.discard(message);
            }
        }
    }

    fn discard(&mut self, message: M) {
        if core::mem::needs_drop::<M>() {
            self.discarded.push_back(message);
        }
    }

    pub(crate) fn outcome_of(&self, actor: ActorRef) -> Option<&Outcome<M>> {
        let record = &self.records[self.records.find(actor)?];
        matches!(record.life, Life::Done | Life::Failed).then(|| &self.outcomes[record.place])
    }

    /// Forgets the ended actor that has waited longest. All chores must be done.
    #[inline]
    pub(crate) fn forget_next(&mut self) -> Option<(ActorRef, Outcome<M>)> {
        let slot = self.endings.next_to_forget()?;
        let actor = self.records.actor(slot);
        let outcome = match self.records[slot].life {
            Life::Stopped => Outcome::Stopped,
            _ => self.outcomes.remove(self.records[slot].place),
        };
        self.families.forget(&mut self.records, slot);
        Some((actor, outcome))
    }
}
