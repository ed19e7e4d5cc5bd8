use alloc::boxed::Box;

use super::{Name, Restart};
use crate::{ActorLogic, ActorRef, Prepaid, Result, Turn};

type Spawn<M> = Box<dyn FnMut(&mut Turn<M>) -> Result<ActorRef>>;

/// What a start costs: the watch, and the timer of the restart.
pub const START_COST: u32 = 2;

/// One place under a supervisor, which a series of actors fill.
pub struct Child<M> {
    pub restart: Restart,
    /// How often in a row it has ended without having become stable.
    pub attempts: u32,
    pub running: Option<Running>,
    spawn: Spawn<M>,
    name: Option<Name>,
}

pub struct Running {
    pub actor: ActorRef,
    since: u64,
    /// Pays for the timer of its restart, since its end may come in an execution that is dry.
    pub restart_timer: Prepaid,
}

impl<M> Child<M> {
    pub fn new<L: ActorLogic<M, P>, P: 'static>(
        restart: Restart,
        name: Option<Name>,
        mut logic: impl FnMut() -> L + 'static,
    ) -> Self {
        let spawn =
            Box::new(move |turn: &mut Turn<M>| turn.spawn_coupled(logic()).map(ActorRef::untyped));
        Self { restart, attempts: 0, running: None, spawn, name }
    }

    pub fn start(&mut self, turn: &mut Turn<M>) -> Result<ActorRef> {
        // Paid first, because the child's `start` may spend all that there is.
        let (watch, restart_timer) = (turn.prepay()?, turn.prepay()?);
        let actor = (self.spawn)(turn)?;
        turn.redeem(watch, |turn| turn.watch(actor))?;
        self.name.iter().for_each(|name| name.set(Some(actor)));
        self.running = Some(Running { actor, since: turn.now(), restart_timer });
        Ok(actor)
    }

    /// Stops what is left of its actor's family. A life of `stable_after` clears its attempts.
    pub fn stop(&mut self, turn: &mut Turn<M>, stable_after: u64) -> Result<Option<Running>> {
        let Some(running) = self.running.take() else { return Ok(None) };
        if turn.now().saturating_sub(running.since) >= stable_after {
            self.attempts = 0;
        }
        self.release_name(running.actor);
        turn.unwatch(running.actor);
        turn.stop_child(running.actor)?;
        Ok(Some(running))
    }

    /// A restarted supervisor may have given the name to its own child already.
    fn release_name(&self, actor: ActorRef) {
        self.name.iter().filter(|name| name.get() == Some(actor)).for_each(|name| name.set(None));
    }
}

impl<M> Drop for Child<M> {
    fn drop(&mut self) {
        if let Some(running) = &self.running {
            self.release_name(running.actor);
        }
    }
}
