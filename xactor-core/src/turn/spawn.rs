//! Creating actors, and running their `start`.

use alloc::boxed::Box;
use core::marker::PhantomData;
use core::mem;

use super::limits::STRIDE;
use super::{Acting, Effect, Turn};
use crate::store::Slot;
use crate::store::directory::{Flag, Life};
use crate::{ActorLogic, ActorRef, Error, Handled, Notice, Panicked, Result};

/// How many `start`s may run inside each other. They recurse, so this bounds the stack.
pub const MAX_START_DEPTH: u32 = 64;

impl<M> Turn<M> {
    /// Runs a logic as a child of this actor. Its `start` runs now, in this execution.
    ///
    /// A child whose `start` fails has ended by the time this returns its address. Inside a
    /// [scope](Self::in_scope), the child is [coupled](Self::spawn_coupled).
    ///
    /// # Errors
    /// This actor has ended, its family has filled the limit on live actors, or starts are nested
    /// [`MAX_START_DEPTH`] deep.
    #[inline]
    pub fn spawn_child<L: ActorLogic<M, P>, P: 'static>(
        &mut self,
        logic: L,
    ) -> Result<ActorRef<P>> {
        self.check_start()?;
        self.check_spawn()?;
        let child = self.spawn(logic, Some(self.acting.slot), None);
        if self.scope.is_some() {
            self.couple_child(child.untyped());
        }
        Ok(child)
    }

    #[inline]
    pub(super) fn check_start(&self) -> Result<()> {
        self.require_active()?;
        if self.is_outside_work() {
            Err(super::transaction::NOT_INVOKED)
        } else if self.start_depth < MAX_START_DEPTH {
            Ok(())
        } else {
            Err(Error::StartDepth(MAX_START_DEPTH))
        }
    }

    /// A supervised actor has a `rank`.
    #[inline]
    pub(crate) fn spawn<L: ActorLogic<M, P>, P: 'static>(
        &mut self,
        logic: L,
        parent: Option<Slot>,
        rank: Option<u64>,
    ) -> ActorRef<P> {
        let ((slot, actor), shield) = (self.create(parent, rank), self.shield);
        if !L::has_start() || self.puts_off_start(actor) {
            self.staging.push::<L, P>(slot, logic);
            return actor.assume();
        }
        let newcomer = Acting::outside_turn(slot, actor.address(), self.acting.execution);
        let spawner = (mem::replace(&mut self.acting, newcomer), self.scope.take());
        self.start_depth += 1;
        let mut start = Start::<M, L, P> {
            turn: self,
            spawner,
            logic: Some(logic),
            result: None,
            protocol: PhantomData,
        };
        match shield {
            Some(shield) => start.run_inside(shield),
            None => start.run(),
        }
        start.finish();
        mem::forget(start);
        actor.assume()
    }

    #[inline]
    fn puts_off_start(&mut self, child: ActorRef) -> bool {
        let is_put_off = self.capture(child, Effect::StartChild).is_none();
        if is_put_off {
            self.durables.children.insert(child, super::durable::Child::Unstarted);
        }
        is_put_off
    }

    #[inline(always)]
    pub(super) fn create(&mut self, parent: Option<Slot>, rank: Option<u64>) -> (Slot, ActorRef) {
        let slot = self.records.create(Life::Active);
        if let Some(parent) = parent {
            self.families.add_child(parent, slot);
        }
        if let Some(rank) = rank {
            self.records[slot].set(Flag::Supervised, true);
            self.families.ranks.insert(slot, rank);
        }
        let actor = ActorRef::from_address(self.records.last_address());
        self.notify(|turn| Notice::Spawned { actor, parent: parent.map(|_| turn.me()) });
        self.limits.live_actors += 1;
        if actor.address().is_multiple_of(STRIDE as u64) {
            self.note_growth();
        }
        self.pace.request_cleanup();
        (slot, actor)
    }
}

/// A running `start`. Finishing it gives the turn back and stores the logic, even if `start`
/// panicked: a `Drop` that panicked too would abort.
struct Start<'a, M, L: ActorLogic<M, P>, P: 'static> {
    turn: &'a mut Turn<M>,
    spawner: (Acting, Option<u64>),
    protocol: PhantomData<P>,
    logic: Option<L>,
    result: Option<Handled>,
}

impl<M, L: ActorLogic<M, P>, P: 'static> Start<'_, M, L, P> {
    #[inline(always)]
    fn run(&mut self) {
        self.result = self.logic.as_mut().map(|logic| logic.start_as_actor(self.turn));
    }

    #[inline(never)]
    fn run_inside(&mut self, shield: super::Shield) {
        shield(&mut || self.run());
    }

    #[inline(always)]
    fn finish(&mut self) {
        let slot = self.turn.acting.slot;
        if let Err(error) = self.result.take().unwrap_or_else(|| Err(Box::new(Panicked))) {
            self.turn.fail(slot, error);
        }
        (self.turn.acting, self.turn.scope) = self.spawner;
        self.turn.start_depth -= 1;
        if let Some(logic) = self.logic.take() {
            self.turn.staging.push::<L, P>(slot, logic);
        }
    }
}

/// It is dropped only by a panic, which keeps the other path inline.
impl<M, L: ActorLogic<M, P>, P: 'static> Drop for Start<'_, M, L, P> {
    #[cold]
    fn drop(&mut self) {
        self.finish();
    }
}
