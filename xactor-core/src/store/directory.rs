use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::mem;
use core::ops::{Index, IndexMut};

use super::{Moves, NONE, Slot, Usage, append};
use crate::{ActorRef, Status};

/// All that a turn needs of an actor, in half a cache line.
pub struct Record {
    /// 0 while the slot is vacant.
    pub address: u64,
    /// Its logic's index in the arena `kind`, or a request's entry.
    pub logic: u32,
    /// While it is active, its first letter, if any. Once it has ended, its outcome, if any.
    /// While vacant, the next vacant slot. For a request, the index of its declared answer, if any.
    pub place: u32,
    /// While it has mail, its newest letter.
    pub newest: u32,
    /// The first of its timers without a key.
    pub timers: u32,
    /// The first of its pending entries.
    pub pending: u32,
    pub kind: u16,
    pub life: Life,
    flags: u8,
}

#[derive(Clone, Copy)]
pub enum Flag {
    /// Neither it nor any descendant is active, so a stop has nothing to find here.
    Swept,
    /// It was stopped from outside, and its logic has not been told.
    OwedStop,
    /// Its descendants stop when it ends.
    EndsFamily,
    /// It has spawned supervised children.
    Supervisor,
    /// Its mail outlives it.
    Supervised,
    /// It ended on a message from elsewhere.
    EndedOnMail,
    /// Its family has filled a limit by multiplying.
    Runaway,
    /// Its state is kept elsewhere, so it outlives a failure or a stop from outside.
    Durable,
}

impl Record {
    #[inline]
    pub fn is(&self, flag: Flag) -> bool {
        self.flags & 1 << flag as u8 != 0
    }

    /// Says whether the flag was set before.
    #[inline]
    pub fn set(&mut self, flag: Flag, on: bool) -> bool {
        let was = self.is(flag);
        self.flags = self.flags & !(1 << flag as u8) | u8::from(on) << flag as u8;
        was
    }

    #[inline]
    pub fn has_mail(&self) -> bool {
        self.life.is_active() && self.place != NONE
    }

    /// Whether its end has anything to clear away. A timer that has fired may still count.
    #[inline]
    pub fn has_pending_work(&self) -> bool {
        self.has_mail() || self.timers != NONE || self.pending != NONE || self.is(Flag::Supervised)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Life {
    Active,
    /// No actor, but the address of a request that waits for its answer.
    Request,
    Done,
    Failed,
    Stopped,
    /// It stood for an actor elsewhere, and nobody knows how that ended.
    Vanished,
    /// Reaped, and kept only as a link in its family.
    Forgotten,
}

impl Life {
    #[inline]
    pub fn is_active(self) -> bool {
        self == Self::Active
    }

    /// Whether its end is still to come.
    #[inline]
    pub fn is_alive(self) -> bool {
        matches!(self, Self::Active | Self::Request)
    }

    #[inline]
    pub fn status(self) -> Option<Status> {
        match self {
            Self::Active | Self::Request => Some(Status::Active),
            Self::Done => Some(Status::Done),
            Self::Failed => Some(Status::Error),
            Self::Stopped => Some(Status::Stopped),
            Self::Vanished | Self::Forgotten => None,
        }
    }
}

/// The actors' records, and the way from an address to its slot.
///
/// Until slots are reused, address `n` is in slot `n - 1` and needs no index. Any other address
/// has the cell of `index` that its low bits name, or, if that was taken, is in `collided`.
pub struct Directory {
    records: Vec<Record>,
    vacant: Slot,
    index: Vec<Slot>,
    collided: BTreeMap<u64, Slot>,
    last_address: u64,
    used: usize,
}

impl Directory {
    pub const fn new() -> Self {
        Self {
            records: Vec::new(),
            vacant: NONE,
            index: Vec::new(),
            collided: BTreeMap::new(),
            last_address: 0,
            used: 0,
        }
    }

    #[inline(always)]
    pub fn create(&mut self, life: Life) -> Slot {
        let address = self.last_address + 1;
        (self.last_address, self.used) = (address, self.used + 1);
        let record = Record {
            address,
            logic: NONE,
            place: NONE,
            newest: NONE,
            timers: NONE,
            pending: NONE,
            kind: 0,
            life,
            flags: 0,
        };
        let slot = match self.records.get_mut(self.vacant as usize) {
            Some(place) => mem::replace(&mut self.vacant, mem::replace(place, record).place),
            None => append(&mut self.records, record),
        };
        if !is_home(address, slot) {
            self.register(address, slot);
        }
        slot
    }

    #[inline(always)]
    pub fn remove(&mut self, slot: Slot) {
        self.used -= 1;
        let record = &mut self.records[slot as usize];
        let address = mem::take(&mut record.address);
        (record.life, record.place) = (Life::Forgotten, mem::replace(&mut self.vacant, slot));
        if !is_home(address, slot) {
            let cell = self.cell(address);
            if self.index[cell] == slot {
                self.index[cell] = NONE;
            } else {
                self.remove_collided(address);
            }
        }
    }

    #[inline(always)]
    pub fn find(&self, actor: ActorRef) -> Option<Slot> {
        let home = actor.address().wrapping_sub(1) as Slot;
        if self.holds(home, actor) { Some(home) } else { self.find_indexed(actor) }
    }

    #[inline(always)]
    pub fn find_active(&mut self, actor: ActorRef) -> Option<(Slot, &mut Record)> {
        self.find_record(actor).filter(|(_, record)| record.life.is_active())
    }

    #[inline(always)]
    pub fn find_record(&mut self, actor: ActorRef) -> Option<(Slot, &mut Record)> {
        let home = actor.address().wrapping_sub(1) as Slot;
        if self.holds(home, actor) {
            Some((home, &mut self[home]))
        } else {
            self.find_indexed(actor).map(|slot| (slot, &mut self[slot]))
        }
    }

    #[inline(always)]
    fn find_indexed(&self, actor: ActorRef) -> Option<Slot> {
        match self.index.get(self.cell(actor.address())) {
            Some(&slot) if self.holds(slot, actor) => Some(slot),
            _ => self.find_collided(actor),
        }
    }

    #[cold]
    fn find_collided(&self, actor: ActorRef) -> Option<Slot> {
        self.collided.get(&actor.address()).copied()
    }

    #[inline(always)]
    fn holds(&self, slot: Slot, actor: ActorRef) -> bool {
        self.records.get(slot as usize).is_some_and(|record| record.address == actor.address())
    }

    /// The slots that are in use.
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        (0..self.records.len() as Slot).filter(|&slot| self[slot].address != 0)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Record> {
        self.records.iter_mut()
    }

    /// One more than the last slot.
    pub fn len(&self) -> usize {
        self.records.len()
    }

    pub fn last_address(&self) -> u64 {
        self.last_address
    }

    /// Issues an address that has no record.
    pub fn issue(&mut self) -> ActorRef {
        self.last_address += 1;
        ActorRef::from_address(self.last_address)
    }

    #[inline]
    pub fn usage(&self) -> Usage {
        Usage { used: self.used, capacity: self.records.capacity() }
    }

    pub fn shrink(&mut self, moves: &Moves) {
        moves.slots.close_up(&mut self.records);
        self.vacant = NONE;
        for record in &mut self.records {
            record.pending = moves.entries.of(record.pending);
            if record.life == Life::Request {
                record.logic = moves.entries.of(record.logic);
            }
        }
        self.rebuild_index();
    }

    /// Whether an actor has ever had this address.
    #[inline]
    pub fn was_issued(&self, actor: ActorRef) -> bool {
        (1..=self.last_address).contains(&actor.address())
    }

    #[inline]
    pub fn actor(&self, slot: Slot) -> ActorRef {
        ActorRef::from_address(self[slot].address)
    }

    #[inline]
    fn cell(&self, address: u64) -> usize {
        address as usize & self.index.len().wrapping_sub(1)
    }

    #[inline(always)]
    fn register(&mut self, address: u64, slot: Slot) {
        if self.index.len() >= self.records.len() * 2 {
            self.place(address, slot);
        } else {
            self.rebuild_index();
        }
    }

    #[cold]
    fn rebuild_index(&mut self) {
        self.index = alloc::vec![NONE; (self.records.len() * 2).next_power_of_two()];
        self.collided.clear();
        for slot in 0..self.records.len() as Slot {
            let address = self[slot].address;
            if address != 0 && !is_home(address, slot) {
                self.place(address, slot);
            }
        }
    }

    #[inline(always)]
    fn place(&mut self, address: u64, slot: Slot) {
        let cell = self.cell(address);
        if self.index[cell] == NONE {
            self.index[cell] = slot;
        } else {
            self.add_collided(address, slot);
        }
    }

    #[cold]
    fn add_collided(&mut self, address: u64, slot: Slot) {
        self.collided.insert(address, slot);
    }

    #[cold]
    fn remove_collided(&mut self, address: u64) {
        self.collided.remove(&address);
    }
}

#[inline]
fn is_home(address: u64, slot: Slot) -> bool {
    address == u64::from(slot) + 1
}

impl Index<Slot> for Directory {
    type Output = Record;

    #[inline]
    fn index(&self, slot: Slot) -> &Record {
        &self.records[slot as usize]
    }
}

impl IndexMut<Slot> for Directory {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut Record {
        &mut self.records[slot as usize]
    }
}
