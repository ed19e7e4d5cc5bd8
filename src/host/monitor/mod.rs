//! What a host tells `tracing` and `metrics`. Without those features it has no monitor.

#[cfg(feature = "metrics")]
mod metrics;
#[cfg(feature = "tracing")]
mod spans;

use std::time::Duration;

use crate::runtime::Caller;
use crate::{ActorRef, LogEntry, Message, Notice, Observer, Scheduler};

pub trait Monitor<M>: Observer<M> {
    /// Whether it wants each turn by itself, between `begin` and `end`.
    fn follows_turns(&self) -> bool;

    /// `logic` is the type of the next turn's actor.
    fn begin(&mut self, logic: &'static str);

    fn end(&mut self, took: Duration);

    fn asked(&mut self, _ask: ActorRef, _by: &Caller) {}

    fn ask_is_over(&mut self, _ask: ActorRef) {}

    fn stepped(&mut self, scheduler: &Scheduler<M>);
}

pub struct Monitors<M>(Vec<Box<dyn Monitor<M>>>);

impl<M> Monitors<M> {
    pub fn new() -> Self
    where
        M: Message,
    {
        Self(vec![
            #[cfg(feature = "tracing")]
            Box::new(spans::Spans::default()),
            #[cfg(feature = "metrics")]
            Box::new(metrics::Metrics::default()),
        ])
    }

    #[inline]
    pub fn follow_turns(&self) -> bool {
        self.0.iter().any(|monitor| monitor.follows_turns())
    }

    #[inline]
    pub fn tell(&mut self, mut tell: impl FnMut(&mut dyn Monitor<M>)) {
        self.0.iter_mut().for_each(|monitor| tell(&mut **monitor));
    }
}

impl<M> Observer<M> for Monitors<M> {
    fn delivered(&mut self, entry: &LogEntry, payload: Option<&M>) {
        self.tell(|monitor| monitor.delivered(entry, payload));
    }

    fn noticed(&mut self, notice: &Notice) {
        self.tell(|monitor| monitor.noticed(notice));
    }

    fn wants_deliveries(&self) -> bool {
        self.0.iter().any(|monitor| monitor.wants_deliveries())
    }

    fn wants_notices(&self) -> bool {
        self.0.iter().any(|monitor| monitor.wants_notices())
    }
}
