//! Where logics live: one vector for each type, so that spawning seldom allocates, and a run of
//! turns for one type makes no indirect call.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::marker::PhantomData;

use crate::store::directory::Directory;
use crate::store::{NONE, Slot, append};
use crate::{ActorLogic, Description, Handled, Signal, Turn};

/// A [`Logics`], whatever its type.
pub trait Arena<M> {
    /// Runs turns for as long as they are plain messages for this arena, which is `kind`.
    fn run(&mut self, turn: &mut Turn<M>, kind: u16) -> Pause;

    fn signal(&mut self, turn: &mut Turn<M>, logic: u32, signal: Signal) -> Handled;

    /// Moves every logic of `nursery`, which has this arena's type, into this one.
    fn adopt(&mut self, nursery: &mut dyn Any, records: &mut Directory, kind: u16);

    /// Drops an ended actor's logic.
    fn bury(&mut self, turn: &mut Turn<M>, slot: Slot);

    /// The logic, and its own data if it is a chart.
    fn logic(&self, index: u32) -> (&dyn Any, Option<&dyn Any>);

    fn describe(&self, index: u32) -> Description;
}

/// Why an arena stopped running turns.
pub enum Pause {
    /// The next message is for this kind.
    For(u16),
    /// No plain message is next.
    BetweenTurns,
    /// The last turn is still open: it left chores, or no more are allowed.
    InTurn,
}

struct Logics<L, P> {
    logics: Vec<L>,
    owners: Vec<Slot>,
    protocol: PhantomData<fn() -> P>,
}

/// Logics that were spawned during this turn, when their arena may be in use.
type Nursery<L> = Vec<(Slot, L)>;

/// A nursery that one busy turn grew past this is shrunk again.
const NURSERY_ROOM: usize = 256;

impl<M, L: ActorLogic<M, P>, P: 'static> Arena<M> for Logics<L, P> {
    fn run(&mut self, turn: &mut Turn<M>, kind: u16) -> Pause {
        while let Some(slot) = turn.next_receiver() {
            if turn.records[slot].kind != kind {
                return Pause::For(turn.records[slot].kind);
            }
            let (logic, envelope) = turn.begin_message(slot);
            if let Err(error) = self.logics[logic].handle(turn, envelope) {
                turn.fail(turn.acting.slot, error);
            }
            if !turn.pace.count_turn() {
                return Pause::InTurn;
            }
            turn.executions.release(turn.acting.execution);
        }
        Pause::BetweenTurns
    }

    fn signal(&mut self, turn: &mut Turn<M>, logic: u32, signal: Signal) -> Handled {
        self.logics[logic as usize].signal(turn, signal)
    }

    fn adopt(&mut self, nursery: &mut dyn Any, records: &mut Directory, kind: u16) {
        let nursery = typed::<L>(nursery);
        for (slot, logic) in nursery.drain(..) {
            append(&mut self.owners, slot);
            let record = &mut records[slot];
            (record.kind, record.logic) = (kind, append(&mut self.logics, logic));
        }
        nursery.shrink_to(NURSERY_ROOM);
    }

    fn bury(&mut self, turn: &mut Turn<M>, slot: Slot) {
        let index = core::mem::replace(&mut turn.records[slot].logic, NONE);
        let mut logic = self.logics.swap_remove(index as usize);
        self.owners.swap_remove(index as usize);
        if let Some(&moved) = self.owners.get(index as usize) {
            turn.records[moved].logic = index;
        }
        logic.abandon(turn, turn.records.actor(slot));
    }

    fn describe(&self, index: u32) -> Description {
        let (table, states) = self.logics[index as usize].chart();
        Description { logic: core::any::type_name::<L>(), table, states }
    }

    fn logic(&self, index: u32) -> (&dyn Any, Option<&dyn Any>) {
        let logic = &self.logics[index as usize];
        (logic, logic.chart_data())
    }
}

#[inline]
fn typed<L: 'static>(nursery: &mut dyn Any) -> &mut Nursery<L> {
    nursery.downcast_mut().expect("a kind has one type of logic")
}

/// A nursery for each type of logic that has been spawned. Its index is the type's *kind*.
pub struct Nurseries<M> {
    kinds: Vec<Kind<M>>,
    by_type: BTreeMap<TypeId, u16>,
    /// The kind that was spawned last, which is most often the next.
    latest: u16,
    occupied: Vec<u16>,
}

struct Kind<M> {
    logics: TypeId,
    nursery: Box<dyn Any>,
    new_arena: fn() -> Box<dyn Arena<M>>,
}

impl<M> Nurseries<M> {
    pub const fn new() -> Self {
        Self { kinds: Vec::new(), by_type: BTreeMap::new(), latest: 0, occupied: Vec::new() }
    }

    #[inline]
    pub fn admit<L: ActorLogic<M, P>, P: 'static>(&mut self, slot: Slot, logic: L) {
        let logics = TypeId::of::<Logics<L, P>>();
        if self.kinds.get(usize::from(self.latest)).is_none_or(|kind| kind.logics != logics) {
            self.select(logics, || Box::new(Nursery::<L>::new()), new_arena::<M, L, P>);
        }
        let nursery = typed::<L>(&mut *self.kinds[usize::from(self.latest)].nursery);
        if nursery.is_empty() {
            self.occupied.push(self.latest);
        }
        nursery.push((slot, logic));
    }

    fn select(
        &mut self,
        logics: TypeId,
        nursery: fn() -> Box<dyn Any>,
        new_arena: fn() -> Box<dyn Arena<M>>,
    ) {
        self.latest = *self.by_type.entry(logics).or_insert_with(|| {
            self.kinds.push(Kind { logics, nursery: nursery(), new_arena });
            u16::try_from(self.kinds.len() - 1)
                .expect("a scheduler has at most 65,536 types of logic")
        });
    }

    /// Moves every newborn logic to its arena.
    #[inline]
    pub fn graduate(&mut self, arenas: &mut Vec<Box<dyn Arena<M>>>, records: &mut Directory) {
        while let Some(kind) = self.occupied.pop() {
            arenas.extend(self.kinds[arenas.len()..].iter().map(|kind| (kind.new_arena)()));
            let nursery = &mut *self.kinds[usize::from(kind)].nursery;
            arenas[usize::from(kind)].adopt(nursery, records, kind);
        }
    }
}

fn new_arena<M, L: ActorLogic<M, P>, P: 'static>() -> Box<dyn Arena<M>> {
    Box::new(Logics::<L, P> { logics: Vec::new(), owners: Vec::new(), protocol: PhantomData })
}
