//! Turns as spans, under those of the callers who caused them.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use tracing::span::EnteredSpan;
use tracing::{Level, Span, debug_span, span_enabled};

use super::Monitor;
use crate::runtime::Caller;
use crate::{
    ActorRef, CorrelationId, LogEntry, Message, Notice, Observer, Scheduler, Tracing, payload_name,
};

/// How many older executions are looked at before a host rests.
const AT_REST: usize = 1024;

#[derive(Default)]
pub struct Spans {
    /// The callers of the asks that are open, and the executions that those have caused.
    asks: BTreeMap<ActorRef, (Span, Vec<CorrelationId>)>,
    callers: BTreeMap<CorrelationId, Span>,
    /// The executions of asks that are over. Each keeps its caller for as long as it goes on.
    lingering: VecDeque<CorrelationId>,
    /// How many of those are new in this step.
    new: usize,
    /// The type of the actor whose turn is about to begin.
    logic: Option<&'static str>,
    entered: Option<EnteredSpan>,
}

impl Spans {
    /// A job's result begins a new execution, and still has the ask as its sender.
    fn caller_of(&mut self, entry: &LogEntry) -> Option<Span> {
        if !self.callers.contains_key(&entry.correlation) {
            let (caller, executions) = self.asks.get_mut(&entry.from?)?;
            executions.push(entry.correlation);
            self.callers.insert(entry.correlation, caller.clone());
        }
        self.callers.get(&entry.correlation).cloned()
    }
}

impl<M: Message> Observer<M> for Spans {
    fn delivered(&mut self, entry: &LogEntry, payload: Option<&M>) {
        if let Some(logic) = self.logic.take() {
            let (caller, event) =
                (self.caller_of(entry), payload_name(M::NAMES, entry.payload_index));
            let (parent, actor) = (caller.as_ref().and_then(Span::id), entry.to.address());
            let turn = debug_span!(target: "xactor", parent: parent, "turn", actor, logic, event);
            // What a handler logs belongs to its caller, also where turns are filtered out.
            self.entered = Some(caller.filter(|_| turn.is_disabled()).unwrap_or(turn).entered());
        }
        Tracing.delivered(entry, payload);
    }

    fn noticed(&mut self, notice: &Notice) {
        Observer::<M>::noticed(&mut Tracing, notice);
    }

    fn wants_deliveries(&self) -> bool {
        self.logic.is_some() || Observer::<M>::wants_deliveries(&Tracing)
    }

    fn wants_notices(&self) -> bool {
        Observer::<M>::wants_notices(&Tracing)
    }
}

impl<M: Message> Monitor<M> for Spans {
    fn follows_turns(&self) -> bool {
        !(self.asks.is_empty() && self.callers.is_empty())
            || span_enabled!(target: "xactor", Level::DEBUG)
    }

    fn begin(&mut self, logic: &'static str) {
        self.logic = Some(logic);
    }

    fn end(&mut self, _: Duration) {
        (self.logic, self.entered) = (None, None);
    }

    fn asked(&mut self, ask: ActorRef, Caller(span): &Caller) {
        if !span.is_disabled() {
            self.asks.insert(ask, (span.clone(), Vec::new()));
        }
    }

    fn ask_is_over(&mut self, ask: ActorRef) {
        let (_, executions) = self.asks.remove(&ask).unwrap_or((Span::none(), Vec::new()));
        self.new += executions.len();
        executions.into_iter().for_each(|execution| self.lingering.push_front(execution));
    }

    /// Looks at the new ones, and at one more, so that many long executions do not slow each step.
    fn stepped(&mut self, scheduler: &Scheduler<M>) {
        let all = self.lingering.len();
        let count =
            if scheduler.is_idle() { all.min(self.new + AT_REST) } else { all.min(self.new + 1) };
        self.new = 0;
        for _ in 0..count {
            match self.lingering.pop_front() {
                Some(open) if scheduler.is_open(open) => self.lingering.push_back(open),
                closed => drop(closed.map(|closed| self.callers.remove(&closed))),
            }
        }
    }
}
