//! Refusing the calls of those who have filled a limit.
//!
//! A send only compares its sequence number with a checkpoint. Who filled a limit is worked out
//! once it is full, by a census that then stands for a while.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec;
use alloc::vec::Vec;

use super::{Turn, sender_at};
use crate::store::census::{Census, Shares, Verdict};
use crate::store::directory::{Flag, Life};
use crate::store::mail::OWN;
use crate::store::{NONE, Slot};
use crate::{ActorRef, Budgets, Error, Result};

/// The most that can be added between two checkpoints.
pub const STRIDE: usize = 16_384;

pub struct Limits {
    pub budgets: Budgets,
    /// The sequence number at which a limit could be full. What waits outside a mailbox lowers it.
    pub checkpoint: u64,
    pub live_actors: usize,
    /// While a prepaid unit is being spent.
    pub is_exempt: bool,
    /// The turn whose cause has had the one reply that no limit refuses.
    pub replied_in: Option<u64>,
    findings: [Option<Finding>; 2],
    overload: Option<Overload>,
}

/// How many messages a suspect may add while the reserve is in use.
const ALLOWANCE: usize = 256;

/// What is known since the limit on waiting mail was last found full. The *reserve* is the room
/// from one and a half times the limit to twice, and is for small shares.
struct Overload {
    /// Actors after this one were spawned since.
    last_address: u64,
    /// The parents of those that were refused; 0 for the host.
    parents: BTreeSet<u64>,
    /// What each suspect has added to the reserve.
    sent: BTreeMap<u64, usize>,
}

impl Overload {
    fn since(last_address: u64) -> Self {
        Self { last_address, parents: BTreeSet::new(), sent: BTreeMap::new() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Limit {
    Waiting,
    Actors,
}

struct Finding {
    census: Census,
    /// Actors after this one were spawned since.
    last_address: u64,
    /// How much had ever been added by then.
    added: u64,
    /// How much waited, if that was into the reserve.
    reserve: Option<usize>,
    /// By slot.
    shares: Vec<u64>,
}

#[derive(Clone, Copy)]
pub enum Purpose {
    Reply,
    /// Something to wait for.
    Entry,
    Other,
    /// A message from the host, perhaps in an actor's name.
    Outside(Option<ActorRef>),
}

impl Limits {
    pub const fn new(budgets: Budgets) -> Self {
        let findings = [None, None];
        Self {
            budgets,
            checkpoint: 0,
            live_actors: 0,
            is_exempt: false,
            replied_in: None,
            findings,
            overload: None,
        }
    }

    pub fn forget_findings(&mut self) {
        self.findings = [None, None];
    }
}

impl<M> Turn<M> {
    /// Says whether this actor may send `count` messages now, so that it can send all or none.
    ///
    /// # Errors
    /// The execution cannot pay for them, or they would pass the limit on waiting mail and this
    /// actor may be refused.
    pub fn check_sends(&mut self, count: usize) -> Result<()> {
        let (needed, left) = (u32::try_from(count).unwrap_or(u32::MAX), self.fuel());
        if needed > left {
            return Err(Error::OutOfFuel { needed, left });
        }
        self.check_room(count, Purpose::Other)?;
        self.set_checkpoint(self.limits.checkpoint.max(self.mail.last_sequence() + count as u64));
        Ok(())
    }

    fn set_checkpoint(&mut self, checkpoint: u64) {
        self.limits.checkpoint = if self.transaction.is_some() { 0 } else { checkpoint };
    }

    #[inline(always)]
    pub(super) fn is_at_checkpoint(&self) -> bool {
        self.mail.last_sequence() >= self.limits.checkpoint
    }

    #[inline(always)]
    pub(super) fn count_growth(&mut self) {
        self.limits.checkpoint = self.limits.checkpoint.saturating_sub(1);
    }

    #[inline(always)]
    pub(crate) fn check_room(&mut self, count: usize, purpose: Purpose) -> Result<()> {
        if self.mail.last_sequence().saturating_add(count as u64) <= self.limits.checkpoint {
            return Ok(());
        }
        self.pass_checkpoint(count, purpose)
    }

    #[cold]
    fn pass_checkpoint(&mut self, count: usize, purpose: Purpose) -> Result<()> {
        if matches!(purpose, Purpose::Entry) && self.is_outside_work() {
            return Err(super::transaction::NOT_INVOKED);
        }
        let limit = self.limits.budgets.waiting;
        let waiting = self.mail.waiting()
            + self.parked.len()
            + self.pending.len()
            + self.timers.plain.armed();
        let wanted = waiting.saturating_add(count);
        if wanted <= limit {
            self.set_checkpoint(self.mail.last_sequence() + STRIDE.min(limit - waiting) as u64);
            self.limits.overload = None;
            self.note_growth();
            return Ok(());
        }
        let turn = Some(self.mail.turn_number());
        let caller = match purpose {
            Purpose::Reply if core::mem::replace(&mut self.limits.replied_in, turn) != turn => {
                return Ok(());
            }
            Purpose::Outside(from) => from.and_then(|from| self.records.find(from)).unwrap_or(NONE),
            _ => self.acting.slot,
        };
        // Twice the limit bounds memory, whatever a census has missed.
        if wanted > limit.saturating_mul(2) {
            return Err(Error::Overloaded(limit));
        }
        if self.limits.is_exempt {
            return Ok(());
        }
        let born_since = self.records.last_address();
        let overload = self.limits.overload.get_or_insert_with(|| Overload::since(born_since));
        let in_reserve = wanted - limit > limit / 2;
        if !in_reserve {
            overload.sent.clear();
        }
        let refusal = if self.has_filled(Limit::Waiting, caller, in_reserve.then_some(waiting)) {
            Error::WaitingLimit(limit)
        } else if in_reserve && self.is_next_offender(caller, count, wanted) {
            Error::Overloaded(limit)
        } else {
            return Ok(());
        };
        let parent = self.families.parent(caller).map_or(0, |slot| self.records[slot].address);
        self.limits.overload.iter_mut().for_each(|it| _ = it.parents.insert(parent));
        Err(refusal)
    }

    /// A runaway's mail outlives it, so a series of them would fill the reserve. There, a new actor
    /// whose sibling was refused gets only a small allowance, and none in the last half.
    fn is_next_offender(&mut self, caller: Slot, count: usize, wanted: usize) -> bool {
        let Some(overload) = self.limits.overload.as_mut().filter(|_| caller != NONE) else {
            return false;
        };
        let (address, limit) = (self.records[caller].address, self.limits.budgets.waiting);
        let parent = self.families.parent(caller).map_or(0, |slot| self.records[slot].address);
        address > overload.last_address && overload.parents.contains(&parent) && {
            let sent = overload.sent.entry(address).or_default();
            *sent += count;
            *sent > ALLOWANCE || wanted - limit > limit - limit / 4
        }
    }

    /// Says whether the limit on live actors lets this actor spawn one now.
    ///
    /// # Errors
    /// Its family has filled that limit.
    #[inline(always)]
    pub fn check_spawn(&mut self) -> Result<()> {
        if self.limits.live_actors >= self.limits.budgets.actors {
            self.judge_spawn()?;
        }
        if self.records[self.acting.slot].is(Flag::Runaway) { Err(Error::Runaway) } else { Ok(()) }
    }

    #[cold]
    fn judge_spawn(&mut self) -> Result<()> {
        let limit = self.limits.budgets.actors;
        let is_allowed = self.limits.live_actors < limit.saturating_mul(2)
            && (self.limits.is_exempt || !self.has_filled(Limit::Actors, self.acting.slot, None));
        if is_allowed { Ok(()) } else { Err(Error::ActorLimit(limit)) }
    }

    /// Whether an actor, or the host for `NONE`, is among those who filled the limit. `reserve` is
    /// how much waits, if that is into the reserve.
    fn has_filled(&mut self, limit: Limit, caller: Slot, reserve: Option<usize>) -> bool {
        let (size, added) = match limit {
            Limit::Waiting => (self.limits.budgets.waiting, self.ever_added()),
            Limit::Actors => (self.limits.budgets.actors, self.records.last_address()),
        };
        // A census takes time in proportion to the limit, so it has to last in proportion too.
        let finding = self.limits.findings[limit as usize].take();
        let finding = finding.filter(|finding| added - finding.added <= size as u64 / 4);
        let finding = finding.filter(|finding| {
            reserve.is_none_or(|now| finding.reserve.is_some_and(|then| now <= then + size / 16))
        });
        let finding = finding.unwrap_or_else(|| self.take_census(limit, added, reserve));
        let is_known = caller != NONE && self.records[caller].address <= finding.last_address;
        let is_large = is_known && finding.shares[caller as usize] > size as u64 / 100;
        let has_filled = reserve.is_some() && is_large || self.is_blamed(&finding, limit, caller);
        self.limits.findings[limit as usize] = Some(finding);
        has_filled
    }

    fn ever_added(&self) -> u64 {
        let outside_mailboxes = self.pending.last_serial() + self.parked.ever_added();
        self.mail.last_sequence() + self.timers.last_order() + outside_mailboxes
    }

    fn is_blamed(&self, finding: &Finding, limit: Limit, caller: Slot) -> bool {
        if caller == NONE {
            return finding.census.host_is_filler;
        }
        // An actor that the census missed is judged by its parent, unless it replaces another.
        let mut slot = caller;
        while self.records[slot].address > finding.last_address {
            match self.families.parent(slot) {
                Some(parent) if !self.records[slot].is(Flag::Supervised) => slot = parent,
                _ => return false,
            }
        }
        match finding.census.verdicts[slot as usize] {
            Verdict::Bystander => false,
            Verdict::Ancestor => slot != caller && limit == Limit::Waiting,
            Verdict::Filler | Verdict::Runaway => true,
        }
    }

    fn take_census(&mut self, limit: Limit, added: u64, reserve: Option<usize>) -> Finding {
        let mut shares = Shares { actors: vec![0; self.records.len()], host: 0, unknown: 0 };
        match limit {
            Limit::Waiting => self.count_waiting(&mut shares),
            Limit::Actors => self.count_actors(&mut shares),
        }
        let census = Census::take(&self.records, &self.families, &shares);
        for (record, &verdict) in self.records.iter_mut().zip(&census.verdicts) {
            // It lasts, or the family would grow back whenever there was room.
            if verdict == Verdict::Runaway {
                record.set(Flag::Runaway, true);
            }
        }
        Finding {
            census,
            last_address: self.records.last_address(),
            added,
            reserve,
            shares: shares.actors,
        }
    }

    /// An actor counts against whoever spawned it.
    fn count_actors(&self, shares: &mut Shares) {
        for slot in self.records.slots().filter(|&slot| self.records[slot].life.is_active()) {
            match self.families.parent(slot) {
                Some(parent) => shares.actors[parent as usize] += 1,
                None => shares.host += 1,
            }
        }
    }

    /// A message counts against its sender, and all else against its owner.
    fn count_waiting(&self, shares: &mut Shares) {
        let mut count = |from: u64, receiver: Slot| {
            let sender = sender_at(from).map(|sender| self.records.find(sender));
            let mut slot = match sender {
                _ if from & OWN != 0 => receiver,
                None => return shares.host += 1,
                Some(None) => return shares.unknown += 1,
                Some(Some(slot)) => slot,
            };
            if self.records[slot].life == Life::Request {
                slot = self.pending[self.records[slot].logic].owner();
            }
            match self.records[slot].life {
                Life::Request => shares.host += 1,
                _ => shares.actors[slot as usize] += 1,
            }
        };
        for slot in self.records.slots() {
            self.mail.letters(&self.records[slot]).for_each(|letter| count(letter.from, slot));
        }
        self.parked.letters().for_each(|letter| count(letter.from, NONE));
        self.pending.iter().for_each(|entry| count(entry.sender, entry.owner()));
        self.timers.plain.owners().for_each(|owner| count(OWN, owner));
    }
}
