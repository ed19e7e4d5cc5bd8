//! Mail that waits for the successors of supervised actors.

use alloc::collections::{BTreeMap, BTreeSet, VecDeque};

use super::executions::ExecutionId;
use crate::{ActorRef, Status};

/// A message outside any mailbox. It holds its execution.
pub struct Loose<M> {
    pub message: M,
    pub from: u64,
    pub execution: ExecutionId,
}

pub struct Mailbox<M> {
    pub letters: VecDeque<Loose<M>>,
    /// The supervisor that decides what becomes of it.
    pub keeper: ActorRef,
    /// How its actor ended.
    pub status: Option<Status>,
}

/// The mailboxes, by the address that their mail was sent to.
pub struct Parked<M> {
    mailboxes: BTreeMap<ActorRef, Mailbox<M>>,
    by_keeper: BTreeSet<(ActorRef, ActorRef)>,
    /// The mail that active actors have from their predecessors. It counts as in their mailboxes.
    pub inherited: BTreeMap<ActorRef, VecDeque<Loose<M>>>,
    letters: usize,
    ever_added: u64,
}

impl<M> Parked<M> {
    pub const fn new() -> Self {
        Self {
            mailboxes: BTreeMap::new(),
            by_keeper: BTreeSet::new(),
            inherited: BTreeMap::new(),
            letters: 0,
            ever_added: 0,
        }
    }

    /// How many messages wait.
    pub fn len(&self) -> usize {
        self.letters
    }

    /// Whether mail waits here for the successor of an actor, and not for the first of a name.
    pub fn has_ended(&self, actor: ActorRef) -> bool {
        self.mailboxes.get(&actor).is_some_and(|mailbox| mailbox.status.is_some())
    }

    pub fn ever_added(&self) -> u64 {
        self.ever_added
    }

    pub fn letters(&self) -> impl Iterator<Item = &Loose<M>> {
        self.mailboxes
            .values()
            .flat_map(|mailbox| &mailbox.letters)
            .chain(self.inherited.values().flatten())
    }

    /// How many letters each address has here.
    pub fn lengths(&self) -> impl Iterator<Item = (ActorRef, usize)> {
        let parked = self.mailboxes.iter().map(|(actor, mailbox)| (actor, &mailbox.letters));
        parked.chain(&self.inherited).map(|(&actor, letters)| (actor, letters.len()))
    }

    /// Adds letters to an actor's mailbox, in time that follows those that it has. Hands them back
    /// if it has none.
    pub fn append(
        &mut self,
        actor: ActorRef,
        mut letters: VecDeque<Loose<M>>,
    ) -> VecDeque<Loose<M>> {
        let Some(mailbox) = self.mailboxes.get_mut(&actor) else { return letters };
        self.letters += letters.len();
        mailbox.letters.drain(..).rev().for_each(|earlier| letters.push_front(earlier));
        core::mem::replace(&mut mailbox.letters, letters)
    }

    /// The first actor whose successor is waited for.
    pub fn first(&self) -> Option<ActorRef> {
        self.mailboxes.keys().next().copied()
    }

    pub fn keeper_of(&self, actor: ActorRef) -> Option<ActorRef> {
        self.mailboxes.get(&actor).map(|mailbox| mailbox.keeper)
    }

    pub fn first_kept_by(&self, keeper: ActorRef) -> Option<ActorRef> {
        let next = self.by_keeper.range((keeper, ActorRef::from_address(0))..).next();
        next.filter(|pair| pair.0 == keeper).map(|pair| pair.1)
    }

    pub fn insert(&mut self, actor: ActorRef, mailbox: Mailbox<M>) {
        self.letters += mailbox.letters.len();
        self.by_keeper.insert((mailbox.keeper, actor));
        self.mailboxes.insert(actor, mailbox);
    }

    pub fn remove(&mut self, actor: ActorRef) -> Option<Mailbox<M>> {
        let mailbox = self.mailboxes.remove(&actor)?;
        self.letters -= mailbox.letters.len();
        self.by_keeper.remove(&(mailbox.keeper, actor));
        Some(mailbox)
    }

    /// Hands the letter back if the actor has no mailbox here.
    pub fn push(&mut self, actor: ActorRef, letter: Loose<M>) -> Result<(), Loose<M>> {
        let Some(mailbox) = self.mailboxes.get_mut(&actor) else { return Err(letter) };
        mailbox.letters.push_back(letter);
        self.letters += 1;
        self.ever_added += 1;
        Ok(())
    }
}
