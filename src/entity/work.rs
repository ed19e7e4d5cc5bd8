//! An entity's invoked work: when it has ended, and which of it outlasts a failed turn.

use xactor_core::Invocation;

use super::kind::Kind;
use super::table::{Live, Slot, Table};
use crate::backoff::Backoff;
use crate::{ActorRef, Handled, Turn};

/// How long work that has failed waits to begin again.
const PAUSES: Backoff = Backoff { first: 1000, longest: 300_000 };

/// Work as it was before a turn, and whether an outcome of it is lost if that turn fails.
pub type Before = Vec<(Invocation, bool)>;

/// `serial` is 0 unless the work has begun before.
pub fn begin_work<M>(
    turn: &mut Turn<M>,
    kind: &Kind<M>,
    live: &Live<M>,
    scope: u64,
    mut serial: u64,
) -> Handled {
    let Some((_, work)) = kind.work_in(scope) else { return Ok(()) };
    turn.as_work(scope, &mut serial, |turn| work(live.logic.data(), turn))
}

impl<M> Live<M> {
    pub fn waits_for(&self, turn: &Turn<M>, invocation: &Invocation) -> bool {
        invocation.scope.is_some_and(|it| turn.waits_in(it) || self.logic.holds_outcome_in(it))
    }

    /// A record has no outcome: neither that of this turn, nor one that a chart holds.
    pub fn work_before(&self, turn: &Turn<M>) -> Before {
        let has_outcome =
            |scope| turn.outcome_scope() == Some(scope) || self.logic.holds_outcome_in(scope);
        self.invocations.iter().filter_map(|&it| Some((it, has_outcome(it.scope?)))).collect()
    }
}

impl<M> Slot<M> {
    /// Says until when.
    pub fn pause_work(&mut self, now: u64) -> u64 {
        self.paused_until = now.saturating_add(PAUSES.delay(self.failures));
        self.failures = self.failures.saturating_add(1);
        self.paused_until
    }

    /// Cancels all its work, and gives up what it holds.
    pub fn cancel_all(&mut self, turn: &mut Turn<M>) -> Vec<xactor_core::HeldMail<M>> {
        self.going_on.clear();
        turn.close_all_scopes();
        turn.take_held()
    }
}

impl<M: 'static> Table<M> {
    /// Before it is decoded again. Work that has lost an outcome is cancelled and paused, and the
    /// rest goes on. `sender` is that of a message that has been lost.
    pub fn carry_work_over(&mut self, turn: &mut Turn<M>, work: Before, sender: Option<ActorRef>) {
        // A child that has ended may have sent its result as a plain message.
        let is_plain = |sender| !turn.is_request(sender) && self.pin(sender).is_none();
        let may_be_result = !turn.is_own() && sender.is_some_and(is_plain);
        let (slot, count) = (self.slot(turn.me()), work.len());
        for (invocation, has_outcome) in work {
            let may_have_ended = may_be_result && invocation.has_child;
            match invocation.scope {
                Some(scope) if has_outcome || may_have_ended && !turn.waits_in(scope) => {
                    turn.close_scope(scope);
                }
                _ => slot.going_on.push(invocation),
            }
        }
        if slot.going_on.len() < count {
            slot.pause_work(turn.now());
        }
    }

    /// A child may have sent its result as a plain message. So work has ended only once the entity has
    /// taken all that was waiting when it was first found to be over.
    pub fn drop_ended_work(&self, turn: &Turn<M>, live: &mut Live<M>) {
        if live.invocations.is_empty() {
            return;
        }
        let (last, in_mailbox) = turn.sequences();
        let queued = self.slots[&turn.me()].queue.front().map(|first| first.1.sequence);
        let mut invocations = std::mem::take(&mut live.invocations);
        invocations.retain_mut(|it| {
            live.waits_for(turn, it)
                || it.has_child && {
                    let ended_by = *it.ended_by.get_or_insert(last);
                    queued.or(in_mailbox).is_some_and(|first| first <= ended_by)
                }
        });
        live.invocations = invocations;
    }
}
