//! What a host that runs for ever needs, beyond a test's calls.

use super::Scheduler;
use crate::store::executions::Executions;
use crate::{ActorRef, BoxError, Result};

impl<M> Scheduler<M> {
    /// How many messages wait in all mailboxes. A cancelled timer may still count.
    #[inline]
    pub fn waiting(&self) -> usize {
        self.turn.mail.waiting()
    }

    /// [`send`](Self::send), with `sender` as the one whom a `reply` reaches.
    #[doc(hidden)]
    pub fn relay(&mut self, to: ActorRef, sender: ActorRef, message: M) -> Result<()> {
        self.turn.accept(to, sender.address(), message, Executions::hold_fresh)?;
        self.turn.report_relay(to, None);
        Ok(())
    }

    /// Ends an actor alone with this error, as if its logic had returned it.
    ///
    /// # Errors
    /// The address names no actor.
    pub fn fail<P>(&mut self, actor: ActorRef<P>, error: impl Into<BoxError>) -> Result<()> {
        let slot = self.turn.locate(actor.untyped())?;
        self.in_fresh_execution(|turn| slot.map(|slot| turn.fail(slot, error.into())));
        Ok(())
    }

    /// Stops every actor: each family as [`stop`](Self::stop) does, the youngest family first.
    pub fn stop_all(&mut self) {
        self.in_fresh_execution(|turn| turn.stop_every_family());
    }

    /// Has every `start` run inside `shield`, which may catch its panic. Then the panic ends the
    /// new actor alone, and not the one that spawned it too.
    pub fn shield_starts(&mut self, shield: fn(&mut dyn FnMut())) {
        self.turn.start_shield = Some(shield);
    }
}
