use alloc::boxed::Box;

use super::{Name, Restart};
use crate::{ActorLogic, ActorRef, Prepaid, Result, Turn};

type Spawn<M> = Box<dyn FnMut(&mut Turn<M>) -> Result<ActorRef>>;

/// One place under a supervisor, which a series of actors fill.
pub struct Child<M> {
    pub restart: Restart,
    /// How often in a row it has ended without having become stable.
    pub attempts: u32,
    pub state: State,
    spawn: Spawn<M>,
    name: Option<Name>,
}

pub enum State {
    Running(Running),
    /// For the supervisor's timer with this number.
    Waiting(u32),
    New,
}

pub struct Running {
    pub actor: ActorRef,
    pub since: u64,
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
        Self { restart, attempts: 0, state: State::New, spawn, name }
    }

    pub fn start(&mut self, turn: &mut Turn<M>) -> Result<ActorRef> {
        // Paid first, because the child's `start` may spend all that there is.
        let (watch, restart_timer) = (turn.prepay()?, turn.prepay()?);
        let actor = (self.spawn)(turn)?;
        turn.redeem(watch, |turn| turn.watch(actor))?;
        self.name.iter().for_each(|name| name.set(Some(actor)));
        self.state = State::Running(Running { actor, since: turn.now(), restart_timer });
        Ok(actor)
    }

    /// Stops what is left of its actor's family.
    pub fn stop(&mut self, turn: &mut Turn<M>) -> Result<Option<Running>> {
        let State::Running(running) = core::mem::replace(&mut self.state, State::New) else {
            return Ok(None);
        };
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
        if let State::Running(running) = &self.state {
            self.release_name(running.actor);
        }
    }
}
