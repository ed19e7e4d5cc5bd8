//! Counting strikes against slow actors.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{Incident, Input, Runtime};
use crate::{ActorRef, Result, Status};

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
pub struct Strikes {
    default: Option<SlowPolicy>,
    policies: BTreeMap<ActorRef, SlowPolicy>,
    strikes: BTreeMap<ActorRef, u32>,
}

impl Strikes {
    pub fn forget(&mut self, actor: ActorRef) {
        self.policies.remove(&actor);
        self.strikes.remove(&actor);
    }
}

impl<M: 'static> Runtime<M> {
    /// Sets one actor's policy, or with `None` that of every actor that has none of its own.
    pub fn set_slow_policy(&mut self, actor: Option<ActorRef>, policy: SlowPolicy) {
        match actor {
            None => self.slow.default = Some(policy),
            Some(actor) if self.scheduler.status_of(actor) == Ok(Status::Active) => {
                self.slow.policies.insert(actor, policy);
            }
            Some(_) => {}
        }
    }

    /// Whether the driver should time each turn, and say how long it [took](Self::turn_took).
    #[inline]
    pub fn times_turns(&self) -> bool {
        self.slow.default.is_some() || !self.slow.policies.is_empty()
    }

    /// Only the verdict is an input, so a recording need not hold the length of every turn.
    pub fn turn_took(&mut self, actor: ActorRef, took: Duration) {
        let policy = self.slow.policies.get(&actor).copied().or(self.slow.default);
        let Some(policy) = policy.filter(|policy| took > policy.limit) else { return };
        let strikes = self.slow.strikes.entry(actor).or_default();
        *strikes += 1;
        if *strikes >= policy.strikes {
            *strikes = 0;
            self.give(Input::Slow { actor, took, stops: policy.stops });
        }
    }

    pub(super) fn handle_slow(
        &mut self,
        actor: ActorRef,
        took: Duration,
        stops: bool,
    ) -> Result<Vec<ActorRef>> {
        self.emit(Incident::Slow { actor, took, stopped: stops }.into());
        if stops { self.scheduler.stop(actor) } else { Ok(Vec::new()) }
    }
}
