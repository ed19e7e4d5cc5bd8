//! Supervised actors, whose mail outlives them.

use alloc::collections::VecDeque;
use alloc::collections::btree_map::Entry;
use alloc::vec;

use super::Turn;
use crate::store::Slot;
use crate::store::directory::Flag;
use crate::store::mail::Mail;
use crate::store::parked::{Loose, Mailbox};
use crate::{ActorLogic, ActorRef, Error, Name, NoAnswer, Recipient, Result, Status};

impl<M> Turn<M> {
    /// [`spawn_child`](Self::spawn_child), for a supervisor.
    ///
    /// When the child ends, its mail waits until this actor spawns its successor, calls
    /// [`release_mail`](Self::release_mail) or ends. The child takes over the mail of
    /// `predecessor`. When this actor ends, its children are stopped, the highest `rank` first.
    ///
    /// # Errors
    /// As `spawn_child`. No limit refuses a successor.
    pub fn spawn_supervised<L: ActorLogic<M, P>, P: 'static>(
        &mut self,
        logic: L,
        rank: u64,
        predecessor: Option<ActorRef>,
    ) -> Result<ActorRef<P>> {
        let predecessor = predecessor.filter(|&actor| self.parked.keeper_of(actor).is_some());
        self.check_start()?;
        if predecessor.is_none() {
            self.check_spawn()?;
        }
        let supervisor = self.acting.slot;
        self.records[supervisor].set(Flag::Supervisor, true);
        self.records[supervisor].set(Flag::EndsFamily, true);
        let outer = self.successor;
        if predecessor.is_some_and(|actor| self.parked.has_ended(actor)) {
            self.successor = self.records.last_address() + 1;
        }
        let child = self.spawn(logic, Some(supervisor), Some(rank));
        self.successor = outer;
        if let Some(predecessor) = predecessor {
            self.hand_over(predecessor, child.untyped());
        }
        Ok(child)
    }

    /// Whether this is the `start` of a supervised actor that takes over from one that has ended.
    /// It is about to get the mail which that one had deferred or not yet taken.
    #[doc(hidden)]
    pub fn is_restart(&self) -> bool {
        self.successor == self.acting.address
    }

    /// Gives `successor` the mail that this actor keeps for `predecessor`.
    pub fn pass_mail_on(&mut self, predecessor: ActorRef, successor: ActorRef) {
        if self.parked.keeper_of(predecessor) == Some(self.me()) {
            self.hand_over(predecessor, successor);
        }
    }

    /// Says that a child of this actor will have no successor. Its mail becomes dead letters, and
    /// those who asked it are told.
    pub fn release_mail<P>(&mut self, child: ActorRef<P>) {
        if self.parked.keeper_of(child.untyped()) == Some(self.me()) {
            self.release(child.untyped());
        }
    }

    /// Says that this actor is about to start a child of this name. Mail for the name waits from
    /// now on, and goes to the child that has the name's [`mailbox`](Recipient::mailbox) as its
    /// predecessor.
    pub fn reserve_name<P>(&mut self, name: &Name<P>) {
        let is_parked = |actor| self.parked.keeper_of(actor).is_some();
        match name.mailbox() {
            Some(actor) if self.is_alive(actor) => {}
            Some(actor) if is_parked(actor) => self.change_keeper(actor, self.me()),
            _ => name.reserve(self.me()),
        }
        self.records[self.acting.slot].set(Flag::EndsFamily, true);
    }

    #[inline(always)]
    pub(crate) fn resolve<P>(&mut self, to: &impl Recipient<P>) -> Result<ActorRef> {
        self.resolve_for(to, |_| None)
    }

    /// For the message of the next request.
    #[inline(always)]
    pub(crate) fn resolve_asked<P>(&mut self, to: &impl Recipient<P>) -> Result<ActorRef> {
        self.resolve_for(to, |turn| Some(turn.next_address()))
    }

    #[inline(always)]
    pub(super) fn resolve_for<P>(
        &mut self,
        to: &impl Recipient<P>,
        request: impl FnOnce(&Self) -> Option<ActorRef>,
    ) -> Result<ActorRef> {
        match (to.mailbox(), to.lookup()) {
            (Some(address), _) => Ok(address),
            (None, Some(lookup)) => (self.durables.finder)(self, lookup, request(self)),
            (None, None) => self.open_reserved_mailbox(to.name()),
        }
    }

    /// Such a mailbox takes an address, so it is opened only when there is mail for it.
    #[cold]
    fn open_reserved_mailbox(&mut self, name: Option<Name>) -> Result<ActorRef> {
        let name = name.ok_or(Error::Unnamed)?;
        let keeper = name.reserved_by().filter(|&keeper| self.keeps_mail(keeper));
        let keeper = keeper.ok_or(Error::Unnamed)?;
        let address = self.records.issue();
        self.parked.insert(address, Mailbox { letters: VecDeque::new(), keeper, status: None });
        name.set(Some(address));
        name.vacate(address);
        Ok(address)
    }

    /// Opens the mailbox in which an ending actor's mail will wait.
    pub(super) fn park(&mut self, slot: Slot, status: Option<Status>) {
        self.families.ranks.remove(&slot);
        if let Some(parent) = self.families.parent(slot) {
            let mailbox =
                Mailbox { letters: VecDeque::new(), keeper: self.records.actor(parent), status };
            self.parked.insert(self.records.actor(slot), mailbox);
        }
    }

    /// Whether an actor is alive, or a successor may yet take its place.
    pub(super) fn keeps_mail(&self, actor: ActorRef) -> bool {
        core::iter::successors(Some(actor), |&actor| self.parked.keeper_of(actor))
            .any(|actor| self.is_alive(actor))
    }

    fn change_keeper(&mut self, actor: ActorRef, keeper: ActorRef) {
        if let Some(mailbox) = self.parked.remove(actor) {
            self.parked.insert(actor, Mailbox { keeper, ..mailbox });
        }
    }

    fn hand_over(&mut self, predecessor: ActorRef, successor: ActorRef) {
        let Some(mut mailbox) = self.parked.remove(predecessor) else { return };
        // A name's first mailbox has had no actor.
        self.restarts += u64::from(mailbox.status.is_some());
        let slot = self.records.find_active(successor).map(|(slot, _)| slot);
        // A supervisor that has started has claimed the names that it still uses.
        while let Some(kept) = self.parked.first_kept_by(predecessor) {
            match slot {
                Some(_) => self.release(kept),
                None => self.change_keeper(kept, successor),
            }
        }
        let Some(slot) = slot else {
            // It has ended in its start, so the mail goes on waiting.
            let Some(mut newer) = self.parked.remove(successor) else {
                self.parked.insert(successor, mailbox);
                return self.release(successor);
            };
            mailbox.letters.append(&mut newer.letters);
            return self.parked.insert(successor, Mailbox { letters: mailbox.letters, ..newer });
        };
        let Some(more) = mailbox.letters.len().checked_sub(1) else { return };
        match self.parked.inherited.get(&successor) {
            None if self.records[slot].is(Flag::Supervised) => {
                self.enqueue(slot, 0, 0, Mail::Inherited);
                self.mail.count_inherited(more);
                self.parked.inherited.insert(successor, mailbox.letters);
            }
            _ => mailbox.letters.into_iter().for_each(|letter| {
                self.aim_request(letter.from, slot);
                self.route(successor, Some(slot), letter);
            }),
        }
    }

    /// Turns the [`Mail::Inherited`] at the head of the queue into the first letter that it stands for.
    #[cold]
    pub(super) fn take_inherited(&mut self, slot: Slot) {
        let Entry::Occupied(mut letters) = self.parked.inherited.entry(self.records.actor(slot))
        else {
            unreachable!("an actor inherits at least one letter")
        };
        let (Some(Loose { message, from, execution }), Some(head)) =
            (letters.get_mut().pop_front(), self.mail.front())
        else {
            unreachable!("an actor inherits at least one letter")
        };
        (head.mail, head.from, head.execution) = (Mail::Message(message), from, execution);
        let next = head.sequence + 1;
        if letters.get().is_empty() {
            letters.remove();
        } else {
            self.mail.keep_inherited_next(slot, &mut self.records[slot], next);
        }
        self.aim_request(from, slot);
    }

    /// Passes on what an ending actor has not yet taken of the mail that it inherited.
    pub(super) fn leave_inherited(&mut self, actor: ActorRef) {
        let letters = self.parked.inherited.remove(&actor).unwrap_or_default();
        self.mail.withdraw_inherited(letters.len().saturating_sub(1));
        self.parked
            .append(actor, letters)
            .into_iter()
            .for_each(|letter| self.drop_letter(actor, letter));
    }

    /// Has the request that sent a letter, if one did, fail when the actor in `target` ends.
    fn aim_request(&mut self, from: u64, target: Slot) {
        if let Some(request) = self.request_at(from) {
            self.pending.clear_target(request);
            self.pending.set_target(request, target);
        }
    }

    /// Makes dead letters of the mail that waits for an actor's successor, and for those of its
    /// own children.
    pub(crate) fn release(&mut self, actor: ActorRef) {
        let mut actors = vec![actor];
        while let Some(&actor) = actors.last() {
            if let Some(Mailbox { letters, status, .. }) = self.parked.remove(actor) {
                for letter in letters {
                    if let Some(request) = self.request_at(letter.from) {
                        self.give_up(request, NoAnswer::Ended(status), self.acting.execution);
                    }
                    self.drop_letter(actor, letter);
                }
            }
            match self.parked.first_kept_by(actor) {
                Some(kept) => actors.push(kept),
                None => drop(actors.pop()),
            }
        }
    }
}
