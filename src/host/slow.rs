//! Timing turns, and counting strikes against slow actors.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{Host, Incident};
use crate::{ActorRef, LogEntry, Message, Observer, Status};

/// What a host does about an actor whose turns take too long. No turn is ever cut short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlowPolicy {
    limit: Duration,
    strikes: u32,
    stops: bool,
}

impl SlowPolicy {
    /// No limit: for an actor that is exempt from the host's default.
    pub const IGNORE: Self = Self::report(Duration::MAX, 1);

    /// Reports an [`Incident::Slow`] each time that `strikes` turns have taken longer than `limit`.
    pub const fn report(limit: Duration, strikes: u32) -> Self {
        Self { limit, strikes, stops: false }
    }

    /// As [`report`](Self::report), and stops the actor and its descendants.
    pub const fn stop(limit: Duration, strikes: u32) -> Self {
        Self { limit, strikes, stops: true }
    }
}

#[derive(Default)]
pub struct Referee {
    default: Option<SlowPolicy>,
    policies: BTreeMap<ActorRef, SlowPolicy>,
    strikes: BTreeMap<ActorRef, u32>,
}

impl Referee {
    /// With no policy, the host reads no clock between turns.
    pub fn is_off(&self) -> bool {
        self.default.is_none() && self.policies.is_empty()
    }

    pub fn forget(&mut self, actor: ActorRef) {
        self.policies.remove(&actor);
        self.strikes.remove(&actor);
    }
}

/// Notes whose turn it is.
pub struct Receiver(pub Option<ActorRef>);

impl<M> Observer<M> for Receiver {
    fn delivered(&mut self, entry: &LogEntry, _: Option<&M>) {
        self.0 = Some(entry.to);
    }

    fn wants_notices(&self) -> bool {
        false
    }
}

impl<M: Message + 'static> Host<M> {
    /// Sets the policy of every actor that has none of its own.
    pub fn set_default_slow_policy(&mut self, policy: SlowPolicy) {
        self.slow.default = Some(policy);
    }

    /// Sets one actor's policy.
    pub fn set_slow_policy<P>(&mut self, actor: ActorRef<P>, policy: SlowPolicy) {
        if self.scheduler.status_of(actor) == Ok(Status::Active) {
            self.slow.policies.insert(actor.untyped(), policy);
        }
    }

    pub(super) fn judge(&mut self, actor: ActorRef, took: Duration) {
        let policy = self.slow.policies.get(&actor).copied().or(self.slow.default);
        let Some(policy) = policy.filter(|policy| took > policy.limit) else { return };
        let strikes = self.slow.strikes.entry(actor).or_default();
        *strikes += 1;
        if *strikes >= policy.strikes {
            *strikes = 0;
            (self.on_incident)(Incident::Slow { actor, took, stopped: policy.stops });
            if policy.stops {
                drop(self.stop(actor));
            }
        }
    }
}
