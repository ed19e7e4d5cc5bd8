//! What happens inside a node, and watching it.

use std::fmt::Debug;

use super::{Checked, Run};
use crate::runtime::Runtime;
use crate::sim::trace::Place;
use crate::sim::{Coverage, Trace, Violation, panics};
use crate::{
    ActorRef, ChartInfo, FifoDriver, LogEntry, Message, Notice, Observer, Panicked, Status,
};

pub struct Monitor<'a> {
    coverage: &'a mut Coverage,
    pub trace: Option<&'a mut Trace>,
    spawned: Vec<ActorRef>,
    failed: Vec<ActorRef>,
    has_seen_panic: bool,
}

impl<'a> Monitor<'a> {
    pub fn new(coverage: &'a mut Coverage, trace: Option<&'a mut Trace>) -> Self {
        Self { coverage, trace, spawned: Vec::new(), failed: Vec::new(), has_seen_panic: false }
    }

    /// Says whether the turn ended with no panic.
    #[inline]
    fn watch_turn<M: Message + Debug>(&mut self, runtime: &mut Runtime<M>) -> bool {
        // Quicker with no observer. Collecting fetches the notices.
        let turns = if self.trace.is_some() {
            runtime.run_turns(1, self)
        } else {
            runtime.run_turns(1, &mut ())
        };
        turns.is_some()
    }

    /// Whether the last turn left nothing to collect, as most do.
    fn has_nothing(&self) -> bool {
        self.spawned.is_empty() && self.failed.is_empty()
    }
}

impl<M: Message + Debug> Observer<M> for Monitor<'_> {
    fn delivered(&mut self, entry: &LogEntry, payload: Option<&M>) {
        if let Some(trace) = &mut self.trace {
            trace.delivered(entry, payload);
        }
    }

    fn wants_deliveries(&self) -> bool {
        self.trace.is_some()
    }

    fn noticed(&mut self, notice: &Notice) {
        match *notice {
            Notice::Spawned { actor, .. } => self.spawned.push(actor),
            Notice::Ended { actor, status: Status::Error } => self.failed.push(actor),
            _ => Observer::<M>::noticed(self.coverage, notice),
        }
        if let Some(trace) = &mut self.trace {
            Observer::<M>::noticed(trace, notice);
        }
    }
}

impl<M: Message + Debug + 'static> Run<'_, '_, M> {
    #[inline]
    pub(super) fn take_turn(&mut self, node: usize) -> Checked {
        self.outcome.turns += 1;
        self.focus(node);
        let Some(life) = &mut self.world.view.nodes[node].life else { return Ok(()) };
        let is_whole = self.monitor.watch_turn(&mut life.runtime);
        if let (Some(trace), Some(protocol)) = (&mut self.monitor.trace, life.runtime.node()) {
            trace.name_execution(protocol);
        }
        let has_news = life.has_news();
        self.monitor.has_seen_panic = false;
        self.collect(node)?;
        // A panic in a `Drop` is no actor's error.
        if !is_whole && !self.monitor.has_seen_panic {
            let panic = panics::last();
            if !(self.world.rules.allows)(&panic) {
                return Err(panic.into());
            }
        }
        if has_news {
            self.consider_polling(node)?;
        }
        self.check_invariants()
    }

    /// Sees to all that a node's last action left: outputs, notices, new charts and failures.
    #[inline(always)]
    pub(super) fn collect(&mut self, index: usize) -> Checked {
        let node = &mut self.world.view.nodes[index];
        if let Some(life) = node.life.as_mut().filter(|_| !node.outside.held.is_nobody()) {
            life.runtime.review_load();
        }
        while let Some(life) = &mut self.world.view.nodes[index].life {
            life.runtime.maintain_entities(true);
            if let Some(output) = life.runtime.next_output() {
                self.carry_out(index, output)?;
                continue;
            }
            if self.monitor.trace.is_none() {
                FifoDriver::new(life.runtime.scheduler_mut()).run_turn(0, &mut self.monitor);
                if self.monitor.has_nothing() {
                    self.activity.update(index, Some(&life.runtime));
                    return Ok(());
                }
            }
            break;
        }
        self.collect_all(index)
    }

    #[inline(never)]
    fn collect_all(&mut self, index: usize) -> Checked {
        self.focus(index);
        let node = &mut self.world.view.nodes[index];
        let Some(life) = &mut node.life else { return Ok(()) };
        self.activity.update(index, Some(&life.runtime));
        let (scheduler, monitor) = (life.runtime.scheduler_mut(), &mut self.monitor);
        if let Some(trace) = &mut monitor.trace {
            trace.meet_new_actors(scheduler, false);
        }
        FifoDriver::new(scheduler).run_turn(0, monitor);
        if let Some(trace) = &mut monitor.trace {
            trace.look_at_runtime(&mut life.runtime);
        }
        let scheduler = life.runtime.scheduler();
        while let Some(actor) = monitor.spawned.pop() {
            if let Some(chart) = scheduler.describe(actor).and_then(|it| ChartInfo::of(it.table)) {
                monitor.coverage.counts(chart);
            }
        }
        for actor in monitor.failed.drain(..) {
            // A proxy has no error of its own.
            let Some(error) = scheduler.error_of(actor) else { continue };
            monitor.has_seen_panic |= error.is::<Panicked>();
            if (self.world.rules.allows)(error) {
                continue;
            }
            if error.is::<Panicked>() {
                return Err(panics::last().into());
            }
            let (node, error) = (node.name.clone(), error.to_string());
            return Err(Violation::ActorFailed { node, actor, error }.into());
        }
        Ok(())
    }

    #[inline]
    pub(super) fn focus(&mut self, node: usize) {
        if let Some(trace) = &mut self.monitor.trace {
            let view = &self.world.view;
            trace.focus(Place { node, life: view.nodes[node].lives }, view.now);
        }
    }
}
