use alloc::boxed::Box;

use super::Restart;
use crate::{ActorLogic, ActorRef, Name, Prepaid, Recipient, Result, Turn};

/// Spawns an actor of this rank, as the successor of another.
type Spawn<M> = Box<dyn FnMut(&mut Turn<M>, u64, Option<ActorRef>) -> Result<ActorRef>>;

/// What a start costs: the watch, and the timer of the restart.
pub const START_COST: u32 = 2;

/// One place under a supervisor, which a series of actors fill.
pub struct Child<M> {
    pub restart: Restart,
    /// How many of its ends in a row have counted.
    pub attempts: u32,
    pub running: Option<Running>,
    /// The last actor that was started here.
    last: Option<ActorRef>,
    /// For how long its actors have run since the last end that counted.
    uptime: u64,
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
        let spawn = Box::new(move |turn: &mut Turn<M>, rank, predecessor| {
            turn.spawn_supervised(logic(), rank, predecessor).map(ActorRef::untyped)
        });
        Self { restart, attempts: 0, running: None, last: None, uptime: 0, spawn, name }
    }

    pub fn reserve_name(&self, turn: &mut Turn<M>) {
        self.name.iter().for_each(|name| turn.reserve_name(name));
    }

    pub fn start(&mut self, turn: &mut Turn<M>, rank: u64) -> Result<ActorRef> {
        // Paid first, because the child's `start` may spend all that there is.
        let (watch, restart_timer) = (turn.prepay()?, turn.prepay()?);
        let named = || self.name.as_ref().and_then(Name::mailbox);
        let predecessor = self.last.or_else(named);
        let actor = (self.spawn)(turn, rank, predecessor)?;
        // A first start may have sent to its own name.
        if let Some(early) = named().filter(|_| predecessor.is_none()) {
            turn.pass_mail_on(early, actor);
        }
        turn.redeem(watch, |turn| turn.watch(actor))?;
        self.name.iter().for_each(|name| name.set(Some(actor)));
        self.last = Some(actor);
        self.running = Some(Running { actor, since: turn.now(), restart_timer });
        Ok(actor)
    }

    /// Stops what is left of its actor's family. An uptime of `stable_after` clears its attempts.
    pub fn stop(&mut self, turn: &mut Turn<M>, stable_after: u64) -> Result<Option<Running>> {
        let Some(running) = self.running.take() else { return Ok(None) };
        self.uptime = self.uptime.saturating_add(turn.now().saturating_sub(running.since));
        if self.uptime >= stable_after {
            self.attempts = 0;
        }
        self.name.iter().for_each(|name| name.vacate(running.actor));
        turn.unwatch(running.actor);
        turn.stop_child(running.actor)?;
        Ok(Some(running))
    }

    pub fn reset_uptime(&mut self) {
        self.uptime = 0;
    }
}

impl<M> Drop for Child<M> {
    fn drop(&mut self) {
        if let (Some(name), Some(last)) = (&self.name, self.last) {
            name.vacate(last);
        }
    }
}
