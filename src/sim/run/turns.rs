//! What happens inside a node, and watching it.

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Checked, Event, Run};
use crate::sim::choice::Question;
use crate::sim::trace::Place;
use crate::sim::world::{Act, Input};
use crate::sim::{Coverage, Trace, Violation, panics};
use crate::{
    ActorRef, ChartInfo, FifoDriver, LogEntry, Message, Notice, Observer, Panicked, Scheduler,
    Status, Work,
};

pub struct Witness<'a> {
    coverage: &'a mut Coverage,
    pub trace: Option<&'a mut Trace>,
    spawned: Vec<ActorRef>,
    failed: Vec<ActorRef>,
    has_seen_panic: bool,
}

impl<'a> Witness<'a> {
    pub fn new(coverage: &'a mut Coverage, trace: Option<&'a mut Trace>) -> Self {
        Self { coverage, trace, spawned: Vec::new(), failed: Vec::new(), has_seen_panic: false }
    }

    #[inline]
    fn watch_turn<M: Message + Debug>(&mut self, scheduler: &mut Scheduler<M>) {
        if self.trace.is_some() {
            scheduler.run_one(self);
        } else {
            // Quicker with no observer. Taking stock fetches the notices.
            scheduler.run_one(&mut ());
        }
    }

    /// Whether the last turn left nothing to take stock of, as most do.
    fn has_nothing(&self) -> bool {
        self.spawned.is_empty() && self.failed.is_empty()
    }
}

impl<M: Message + Debug> Observer<M> for Witness<'_> {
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
        let turn = catch_unwind(AssertUnwindSafe(|| self.witness.watch_turn(&mut life.scheduler)));
        if let (Some(trace), Some(protocol)) = (&mut self.witness.trace, &life.protocol) {
            trace.name_execution(protocol);
        }
        let has_news = life.has_news();
        self.witness.has_seen_panic = false;
        self.take_stock(node)?;
        // A panic in a `Drop` is no actor's error.
        if turn.is_err() && !self.witness.has_seen_panic {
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

    pub(super) fn give_input(&mut self, Input { node, to, act }: Input<M>) -> Checked {
        if let Act::Stop = act {
            self.tell_cause(|nodes| {
                format!("actor {to} of {} is stopped from outside", nodes[node].name)
            });
        }
        let target = &mut self.world.view.nodes[node];
        let life = target.life.as_mut().expect("the inputs of a node that is down are held");
        let given = match act {
            Act::Send(message) => life.scheduler.send::<_, M>(to, message),
            Act::Ask(ask) => {
                life.scheduler.status_of(to).map(|_| life.tray.ask(&mut life.scheduler, to, *ask))
            }
            Act::Stop => life.scheduler.stop(to).map(drop),
        };
        if let Err(error) = given {
            panic!("an input for node `{}` cannot be given: {error}", target.name);
        }
        let has_news = life.has_news();
        self.take_stock(node)?;
        if has_news { self.consider_polling(node) } else { Ok(()) }
    }

    pub(super) fn finish_work(&mut self, node: usize, crashes: u64, job: Work) -> Checked {
        let worker = &mut self.world.view.nodes[node];
        if let Some(life) = worker.life.as_mut().filter(|_| worker.crashes == crashes) {
            life.workshop.finish(job, &mut life.scheduler);
        }
        self.take_stock(node)
    }

    /// Sees to all that a node's last action left: notices, new charts and jobs, and failures.
    #[inline(always)]
    pub(super) fn take_stock(&mut self, index: usize) -> Checked {
        if self.witness.trace.is_none()
            && let Some(life) = &mut self.world.view.nodes[index].life
        {
            FifoDriver::new(&mut life.scheduler).run_turn(0, &mut self.witness);
            if self.witness.has_nothing() && life.workshop.is_closed() && life.tray.is_empty() {
                self.activity.update(index, Some(&life.scheduler));
                return Ok(());
            }
        }
        self.take_full_stock(index)
    }

    #[inline(never)]
    fn take_full_stock(&mut self, index: usize) -> Checked {
        self.focus(index);
        let node = &mut self.world.view.nodes[index];
        let (Some(life), crashes) = (&mut node.life, node.crashes) else { return Ok(()) };
        life.tray.empty_into(&mut node.outside);
        let (scheduler, witness) = (&mut life.scheduler, &mut self.witness);
        if let Some(trace) = &mut witness.trace {
            trace.meet_new_actors(scheduler, false);
        }
        FifoDriver::new(scheduler).run_turn(0, witness);
        if let Some(trace) = &mut witness.trace {
            trace.look(scheduler);
        }
        self.activity.update(index, Some(scheduler));
        while let Some(actor) = witness.spawned.pop() {
            if let Some(chart) = scheduler.describe(actor).and_then(|it| ChartInfo::of(it.table)) {
                witness.coverage.counts(chart);
            }
        }
        for actor in witness.failed.drain(..) {
            // A stand-in has no error of its own.
            let Some(error) = scheduler.error_of(actor) else { continue };
            witness.has_seen_panic |= error.is::<Panicked>();
            if (self.world.rules.allows)(error) {
                continue;
            }
            if error.is::<Panicked>() {
                return Err(panics::last().into());
            }
            let (node, error) = (node.name.clone(), error.to_string());
            return Err(Violation::ActorFailed { node, actor, error }.into());
        }
        if let Some(jobs) = life.workshop.take_new_jobs() {
            for (taking, job) in jobs {
                self.jobs += 1;
                let time = self.chooser.within(Question::WorkTime { job: self.jobs }, &taking);
                let event = Event::Work { node: index, crashes, job };
                self.plan(
                    self.world.view.now.saturating_add(time),
                    self.link_lane(index, index),
                    event,
                );
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn focus(&mut self, node: usize) {
        if let Some(trace) = &mut self.witness.trace {
            let view = &self.world.view;
            trace.focus(Place { node, life: view.nodes[node].crashes }, view.now);
        }
    }
}
