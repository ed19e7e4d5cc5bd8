//! Where logics live: one vector for each type, so that spawning seldom allocates, and a run of
//! turns for one type makes no indirect call.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::marker::PhantomData;

use crate::store::directory::{Directory, Flag, Life};
use crate::store::{NONE, Renumbering, Slot, append};
use crate::turn::AtHead;
use crate::{ActorLogic, Description, Handled, Signal, Turn};

/// A [`Logics`], whatever its type.
pub trait Arena<M> {
    /// Runs turns for as long as they are plain messages for this arena, which is `kind`.
    fn run(&mut self, turn: &mut Turn<M>, kind: u16) -> Pause;

    fn start(&mut self, turn: &mut Turn<M>, logic: u32) -> Handled;

    fn signal(&mut self, turn: &mut Turn<M>, logic: u32, signal: Signal) -> Handled;

    fn on_stop(&mut self, turn: &mut Turn<M>, logic: u32) -> Handled;

    /// Moves every logic of `staged`, which has this arena's type, into this one.
    fn take_over(&mut self, staged: &mut dyn Any, records: &mut Directory, kind: u16);

    /// Drops an ended actor's logic.
    fn remove(&mut self, records: &mut Directory, slot: Slot);

    fn shrink(&mut self, slots: &Renumbering);

    /// The logic, and the value inside it.
    fn logic(&self, index: u32, now: u64) -> (&dyn Any, Option<&dyn Any>);

    fn describe(&self, index: u32) -> Description;
}

/// Why an arena stopped running turns.
pub enum Pause {
    /// The next message is for this kind.
    For(u16),
    /// No plain message is next.
    BetweenTurns,
    /// The last turn is still open: it needs cleanup, or no more are allowed.
    InTurn,
}

struct Logics<L, P> {
    logics: Vec<L>,
    owners: Vec<Slot>,
    protocol: PhantomData<fn() -> P>,
}

/// Logics that were spawned during this turn, when their arena may be in use.
struct Staged<L, P>(Vec<(Slot, L)>, PhantomData<fn() -> P>);

/// A staging vector that one busy turn grew past this is shrunk again.
const STAGING_ROOM: usize = 256;

impl<L, P: 'static> Logics<L, P> {
    /// Spares a short-lived actor the way through the scheduler. Says whether the run can go on.
    #[inline(never)]
    fn clean_up<M>(&mut self, turn: &mut Turn<M>) -> bool
    where
        L: ActorLogic<M, P>,
    {
        if turn.take_quiet_end() {
            self.remove(&mut turn.records, turn.acting.slot);
        }
        turn.can_go_on()
    }
}

impl<M, L: ActorLogic<M, P>, P: 'static> Arena<M> for Logics<L, P> {
    fn run(&mut self, turn: &mut Turn<M>, kind: u16) -> Pause {
        while let Some(slot) = turn.next_plain_receiver() {
            let record = &turn.records[slot];
            if record.kind != kind {
                return Pause::For(record.kind);
            }
            if let Err(error) = self.logics[record.logic as usize].handle_unopened(turn, AtHead) {
                turn.fail(turn.acting.slot, error);
            }
            turn.note_dropped_leases();
            if !turn.can_go_on() && !self.clean_up(turn) {
                return Pause::InTurn;
            }
            turn.executions.release(turn.acting.execution);
        }
        Pause::BetweenTurns
    }

    fn start(&mut self, turn: &mut Turn<M>, logic: u32) -> Handled {
        self.logics[logic as usize].start_as_actor(turn)
    }

    fn signal(&mut self, turn: &mut Turn<M>, logic: u32, signal: Signal) -> Handled {
        self.logics[logic as usize].signal_as_actor(turn, signal)
    }

    fn on_stop(&mut self, turn: &mut Turn<M>, logic: u32) -> Handled {
        self.logics[logic as usize].on_stop(turn)
    }

    fn take_over(&mut self, staged: &mut dyn Any, records: &mut Directory, kind: u16) {
        let Staged::<L, P>(staged, _) =
            staged.downcast_mut().expect("a kind has one type of logic");
        for (slot, logic) in staged.drain(..) {
            let record = &mut records[slot];
            record.kind = kind;
            // One that has stopped itself already needs no place, unless its drop must wait its turn.
            let is_over = record.life == Life::Stopped && !record.is(Flag::OwedStop);
            if !is_over || core::mem::needs_drop::<L>() {
                append(&mut self.owners, slot);
                record.logic = append(&mut self.logics, logic);
            }
        }
        staged.shrink_to(STAGING_ROOM);
    }

    fn remove(&mut self, records: &mut Directory, slot: Slot) {
        let index = core::mem::replace(&mut records[slot].logic, NONE);
        let _dropped_last = self.logics.swap_remove(index as usize);
        self.owners.swap_remove(index as usize);
        if let Some(&moved) = self.owners.get(index as usize) {
            records[moved].logic = index;
        }
    }

    fn shrink(&mut self, slots: &Renumbering) {
        self.owners.iter_mut().for_each(|owner| *owner = slots.of(*owner));
        self.logics.shrink_to_fit();
        self.owners.shrink_to_fit();
    }

    fn describe(&self, index: u32) -> Description {
        let logic = &self.logics[index as usize];
        let (table, states) = logic.describe_states();
        Description { logic: logic.describe_type(), table, states }
    }

    fn logic(&self, index: u32, now: u64) -> (&dyn Any, Option<&dyn Any>) {
        let logic = &self.logics[index as usize];
        logic.note_time(now);
        (logic, logic.inner_value())
    }
}

/// A staging vector for each type of logic that has been spawned. Its index is the type's *kind*.
pub struct Staging<M> {
    kinds: Vec<Kind<M>>,
    by_type: BTreeMap<TypeId, u16>,
    /// The kind that was spawned last, which is most often the next.
    latest: u16,
    occupied: Vec<u16>,
}

struct Kind<M> {
    staged: Box<dyn Any>,
    new_arena: fn() -> Box<dyn Arena<M>>,
}

impl<M> Staging<M> {
    pub const fn new() -> Self {
        Self { kinds: Vec::new(), by_type: BTreeMap::new(), latest: 0, occupied: Vec::new() }
    }

    #[inline]
    pub fn push<L: ActorLogic<M, P>, P: 'static>(&mut self, slot: Slot, logic: L) {
        loop {
            let latest = self.kinds.get_mut(usize::from(self.latest));
            if let Some(Staged::<L, P>(staged, _)) = latest.and_then(|it| it.staged.downcast_mut())
            {
                if staged.is_empty() {
                    self.occupied.push(self.latest);
                }
                return staged.push((slot, logic));
            }
            let staged = || Box::new(Staged::<L, P>(Vec::new(), PhantomData)) as _;
            self.select(TypeId::of::<Logics<L, P>>(), staged, new_arena::<M, L, P>);
        }
    }

    #[inline(never)]
    fn select(
        &mut self,
        logics: TypeId,
        staged: fn() -> Box<dyn Any>,
        new_arena: fn() -> Box<dyn Arena<M>>,
    ) {
        self.latest = *self.by_type.entry(logics).or_insert_with(|| {
            self.kinds.push(Kind { staged: staged(), new_arena });
            u16::try_from(self.kinds.len() - 1)
                .expect("a scheduler has at most 65,536 types of logic")
        });
    }

    /// Moves every new logic to its arena.
    #[inline(always)]
    pub fn flush(&mut self, arenas: &mut Vec<Box<dyn Arena<M>>>, records: &mut Directory) {
        if !self.occupied.is_empty() {
            self.flush_occupied(arenas, records);
        }
    }

    fn flush_occupied(&mut self, arenas: &mut Vec<Box<dyn Arena<M>>>, records: &mut Directory) {
        while let Some(kind) = self.occupied.pop() {
            arenas.extend(self.kinds[arenas.len()..].iter().map(|kind| (kind.new_arena)()));
            let staged = &mut *self.kinds[usize::from(kind)].staged;
            arenas[usize::from(kind)].take_over(staged, records, kind);
        }
    }
}

fn new_arena<M, L: ActorLogic<M, P>, P: 'static>() -> Box<dyn Arena<M>> {
    Box::new(Logics::<L, P> { logics: Vec::new(), owners: Vec::new(), protocol: PhantomData })
}
