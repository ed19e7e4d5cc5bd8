//! Carrying out what a node's runtime asks for, at times that the run chooses.

use std::fmt::Debug;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use super::{Checked, Event, Run};
use crate::runtime::{Input, Output, Returned, TaskKind, shielded};
use crate::sim::choice::Question;
use crate::sim::outside::Times;
use crate::sim::trace::EventKind;
use crate::sim::{Violation, panics};
use crate::{ActorRef, Incident, Job, Message, Panicked};

/// A future that yields this often is waiting for something.
const MOST_POLLS: u32 = 1_000_000;

impl<M: Message + Debug + 'static> Run<'_, '_, M> {
    pub(super) fn carry_out(&mut self, index: usize, output: Output<M>) -> Checked {
        let node = &mut self.world.view.nodes[index];
        let Some(life) = &mut node.life else { return Ok(()) };
        if let Some(trace) = &mut self.monitor.trace {
            trace.see_output(&output);
        }
        match output {
            Output::Answer { ask, outcome } => {
                let outcome = Some(outcome.map_err(Into::into));
                node.outside.answers.extend(life.asks.remove(&ask).map(|id| (id, outcome)));
            }
            Output::StartJob(job, task) => {
                let own = task.executor.as_deref().and_then(|it| it.downcast_ref::<Times>());
                let (taking, lives) = (own.unwrap_or(&life.job_time).clone(), node.lives);
                self.plan_work(
                    index,
                    &taking,
                    Event::Work { node: index, lives, job, task: task.kind },
                );
            }
            Output::Mail { outlet, message } => match life.readers.get_mut(&outlet) {
                Some(reader) => {
                    reader.unread.push_back(*message);
                    if reader.unread.len() == 1 {
                        self.plan_read(index, outlet);
                    }
                }
                None => node.outside.outlets.entry(outlet).or_default().push(*message),
            },
            Output::Incident(incident) => {
                let incident = match *incident {
                    Incident::Node(incident) => return self.report(index, incident),
                    other => other,
                };
                if let Incident::EntityFailed { entity, error, .. } = &incident
                    && !(self.world.rules.allows)(&**error)
                {
                    let (node, entity) = (node.name.clone(), entity.clone());
                    return Err(Box::new(match error.is::<Panicked>() {
                        true => panics::last(),
                        false => Violation::EntityFailed { node, entity, error: error.to_string() },
                    }));
                }
                node.outside.incidents.push(incident.clone());
                if matches!(incident, Incident::Slow { .. } | Incident::SlowShutdown { .. }) {
                    self.tell_cause(EventKind::Fault, index, |nodes| {
                        format!("{} reports: {incident}", nodes[index].name)
                    });
                }
            }
            Output::Hold(held) => node.outside.held = *held,
            Output::Store(call) => self.call_store(index, *call),
            // A job that was cancelled is passed over when its time comes.
            other => _ = shielded(|| drop(other)),
        }
        Ok(())
    }

    pub(super) fn finish_work(
        &mut self,
        index: usize,
        lives: u64,
        job: Job,
        task: TaskKind,
    ) -> Checked {
        let node = &mut self.world.view.nodes[index];
        if let Some(life) =
            node.life.as_mut().filter(|it| node.lives == lives && it.scheduler().is_pending(job))
        {
            let result = shielded(|| run_until_stalled(task)).map(|result| {
                result.expect(
                    "an offloaded future waits for something outside the simulation; give the actor \
                     a substitute for that work, and let the range of `offload` be the time it takes",
                )
            });
            life.runtime.give(Input::returned(job, result));
        }
        self.collect(index)
    }

    /// A slow reader takes its next message.
    pub(super) fn read(&mut self, index: usize, lives: u64, outlet: ActorRef) -> Checked {
        let node = &mut self.world.view.nodes[index];
        let Some(life) = node.life.as_mut().filter(|_| node.lives == lives) else { return Ok(()) };
        let Some(reader) = life.readers.get_mut(&outlet) else { return Ok(()) };
        node.outside.outlets.entry(outlet).or_default().extend(reader.unread.pop_front());
        let count = reader.unread.len();
        life.runtime.give(Input::Unread { outlet, count });
        if count > 0 {
            self.plan_read(index, outlet);
        }
        self.collect(index)
    }

    fn plan_read(&mut self, index: usize, outlet: ActorRef) {
        let node = &self.world.view.nodes[index];
        if let Some(life) = &node.life {
            let taking = life.readers[&outlet].taking.clone();
            self.plan_work(index, &taking, Event::Read { node: index, lives: node.lives, outlet });
        }
    }

    pub(super) fn plan_work(&mut self, index: usize, taking: &Times, event: Event<M>) {
        self.jobs += 1;
        let time = self.chooser.within(Question::WorkTime { job: self.jobs }, taking);
        self.plan(self.world.view.now.saturating_add(time), self.link_lane(index, index), event);
    }
}

/// A future may yield, but nothing else runs that could wake it.
fn run_until_stalled(task: TaskKind) -> Option<Returned> {
    let mut future = match task {
        TaskKind::Blocking(work) => return Some(work()),
        TaskKind::Future(future) => future,
    };
    let (parker, unparker) = parking::pair();
    let waker = Waker::from(unparker);
    for _ in 0..MOST_POLLS {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(result) => return Some(result),
            Poll::Pending if parker.park_timeout(Duration::ZERO) => {}
            Poll::Pending => break,
        }
    }
    None
}
