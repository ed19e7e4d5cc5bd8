//! Creating actors, and running their `start`.

use alloc::boxed::Box;

use super::{Acting, Turn};
use crate::store::Slot;
use crate::store::executions::ExecutionId;
use crate::{ActorLogic, ActorRef, Error, Handled, Notice, Panicked, Result};

/// How many `start`s may run inside each other. They recurse, so this bounds the stack.
pub const MAX_START_DEPTH: u32 = 64;

impl<M> Turn<M> {
    /// Runs a logic as a child of this actor. Its `start` runs now, paid by this execution.
    ///
    /// A child whose `start` fails has ended by the time this returns its address.
    ///
    /// # Errors
    /// This actor has ended, or starts are nested [`MAX_START_DEPTH`] deep.
    #[inline]
    pub fn spawn_child<L: ActorLogic<M, P>, P: 'static>(
        &mut self,
        logic: L,
    ) -> Result<ActorRef<P>> {
        self.require_active()?;
        if self.start_depth >= MAX_START_DEPTH {
            return Err(Error::StartDepth(MAX_START_DEPTH));
        }
        let Acting { slot, execution, .. } = self.acting;
        Ok(self.spawn(logic, Some(slot), execution))
    }

    #[inline]
    pub(crate) fn spawn<L: ActorLogic<M, P>, P: 'static>(
        &mut self,
        mut logic: L,
        parent: Option<Slot>,
        execution: ExecutionId,
    ) -> ActorRef<P> {
        let mut start = Start::begin(self, parent, execution);
        let Acting { slot, address, .. } = start.turn.acting;
        match start.turn.start_shield {
            None => start.result = Some(logic.start(start.turn)),
            Some(shield) => shield(&mut || start.result = Some(logic.start(start.turn))),
        }
        drop(start);
        // With no children to be dropped first, a logic that has ended need not be stored.
        if self.records[slot].life.is_active() || self.families.has_children(slot) {
            self.nurseries.admit::<L, P>(slot, logic);
        } else {
            logic.abandon(self, ActorRef::from_address(address));
        }
        ActorRef::from_address(address).assume()
    }
}

/// A running `start`. Dropping it gives the turn back, even if `start` panicked.
struct Start<'a, M> {
    turn: &'a mut Turn<M>,
    spawner: Acting,
    result: Option<Handled>,
}

impl<'a, M> Start<'a, M> {
    #[inline(always)]
    fn begin(turn: &'a mut Turn<M>, parent: Option<Slot>, execution: ExecutionId) -> Self {
        let slot = turn.records.create();
        if let Some(parent) = parent {
            turn.families.add_child(parent, slot);
        }
        let actor = turn.records.actor(slot);
        turn.notify(|turn| Notice::Spawned { actor, parent: parent.map(|_| turn.me()) });
        let newborn = Acting { slot, execution, address: actor.address(), sender: 0 };
        let spawner = core::mem::replace(&mut turn.acting, newborn);
        turn.start_depth += 1;
        turn.pace.add_chores();
        Self { turn, spawner, result: None }
    }
}

impl<M> Drop for Start<'_, M> {
    #[inline(always)]
    fn drop(&mut self) {
        let newborn = core::mem::replace(&mut self.turn.acting, self.spawner).slot;
        self.turn.start_depth -= 1;
        if let Err(error) = self.result.take().unwrap_or_else(|| Err(Box::new(Panicked))) {
            self.turn.fail(newborn, error);
        }
    }
}
