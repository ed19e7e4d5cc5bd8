//! Keeping a pool's messages until a worker is idle.

use alloc::collections::{BTreeMap, BTreeSet, VecDeque};
use alloc::rc::Rc;
use alloc::vec;
use alloc::vec::Vec;
use core::cell::Cell;

use crate::{
    ActorLogic, ActorRef, CorrelationId, Deferred, Envelope, Error, Handled, Metadata, Name,
    Signal, Timeout, Turn,
};

/// The queue gives back its memory above this length.
const KEPT_ROOM: usize = 1024;

/// How far a worker has come with the last message that it was given.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Done,
    /// In this execution, and from this sender.
    Sent(CorrelationId, Option<ActorRef>),
    Begun,
}

type Stages = Rc<[Cell<Stage>]>;

/// The requests that workers have yet to answer. Each message looks them up both ways.
struct Owed {
    workers: BTreeMap<ActorRef, usize>,
    is_owing: Vec<bool>,
}

impl Owed {
    fn add(&mut self, request: ActorRef, worker: usize) {
        self.workers.insert(request, worker);
        self.is_owing[worker] = true;
    }

    /// Gives the worker that owed it.
    fn remove(&mut self, request: ActorRef) -> Option<usize> {
        self.workers.remove(&request).inspect(|&worker| self.is_owing[worker] = false)
    }
}

pub struct Queue {
    waiting: VecDeque<Deferred>,
    stages: Stages,
    owed: Owed,
    idle: BTreeSet<usize>,
}

impl Queue {
    pub fn new(size: usize) -> Self {
        Self {
            waiting: VecDeque::new(),
            stages: vec![Cell::new(Stage::Done); size].into(),
            owed: Owed { workers: BTreeMap::new(), is_owing: vec![false; size] },
            idle: BTreeSet::new(),
        }
    }

    pub fn stages(&self) -> Stages {
        self.stages.clone()
    }

    pub fn take<M>(&mut self, turn: &mut Turn<M>, workers: &[Name], message: M) -> Handled {
        // A worker that has passed its question back no longer owes the answer.
        if let Some(sender) = turn.sender() {
            self.settle(workers, sender);
        }
        if self.waiting.is_empty() && !self.idle.is_empty() {
            self.assign(turn, workers, message);
            return Ok(());
        }
        self.waiting.push_back(turn.queue(message));
        self.serve(turn, workers)
    }

    /// Says whether the signal is about a message's progress, and not for the supervisor.
    pub fn take_signal<M>(&mut self, turn: &Turn<M>, workers: &[Name], signal: Signal) -> bool {
        match signal {
            Signal::Ended(ended) => self.settle(workers, ended.actor),
            // The pool's own timers have it as their sender.
            Signal::Timeout(Timeout(index)) if turn.sender() != Some(turn.me()) => {
                self.review(workers, index as usize);
                true
            }
            _ => false,
        }
    }

    pub fn serve<M>(&mut self, turn: &mut Turn<M>, workers: &[Name]) -> Handled {
        while let Some(next) = self.waiting.pop_front_if(|_| !self.idle.is_empty()) {
            turn.recall(next, |turn, message| {
                message.into_iter().for_each(|message| self.assign(turn, workers, message));
                Ok::<_, Error>(())
            })?;
        }
        if self.waiting.is_empty() {
            self.waiting.shrink_to(KEPT_ROOM);
        }
        Ok(())
    }

    pub fn review_all(&mut self, workers: &[Name]) {
        (0..workers.len()).for_each(|index| self.review(workers, index));
    }

    /// Gives this turn's message to an idle worker. A refusal costs only that message.
    fn assign<M>(&mut self, turn: &mut Turn<M>, workers: &[Name], message: M) {
        let Some(&index) = self.idle.first() else { return turn.unhandled(message) };
        if turn.forward_any::<_, M>(&workers[index], message).is_err() {
            return;
        }
        self.idle.remove(&index);
        self.stages[index].set(Stage::Sent(turn.correlation(), turn.sender()));
        if let Some(request) =
            turn.sender().filter(|&it| turn.is_request(it) && turn.watch(it).is_ok())
        {
            self.owed.add(request, index);
        }
    }

    /// Says whether a worker owed this request an answer.
    fn settle(&mut self, workers: &[Name], request: ActorRef) -> bool {
        let Some(index) = self.owed.remove(request) else { return false };
        self.review(workers, index);
        true
    }

    fn review(&mut self, workers: &[Name], index: usize) {
        let is_running = workers.get(index).is_some_and(|name| name.get().is_some());
        if is_running && self.stages[index].get() == Stage::Done && !self.owed.is_owing[index] {
            self.idle.insert(index);
        } else {
            self.idle.remove(&index);
        }
    }
}

/// A logic that tells its pool when it is done with a message.
pub struct Worker<L> {
    logic: L,
    index: usize,
    stages: Stages,
}

impl<L> Worker<L> {
    pub fn new(logic: L, index: usize, stages: Stages) -> Self {
        Self { logic, index, stages }
    }

    fn stage(&self) -> &Cell<Stage> {
        &self.stages[self.index]
    }

    fn report<M>(&self, turn: &mut Turn<M>) -> Handled {
        if self.stage().get() == Stage::Begun && turn.is_active() && !turn.awaits_outcome() {
            self.stage().set(Stage::Done);
            turn.signal_parent(Timeout(self.index as u32))?;
        }
        Ok(())
    }
}

#[diagnostic::do_not_recommend]
impl<M, P, L: ActorLogic<M, P>> ActorLogic<M, P> for Worker<L> {
    fn handle(&mut self, turn: &mut Turn<M>, cause: Envelope<M>) -> Handled {
        if self.stage().get() == Stage::Sent(cause.correlation, cause.from) {
            self.stage().set(Stage::Begun);
        }
        self.logic.handle_unopened(turn, cause)?;
        self.report(turn)
    }

    fn signal(&mut self, turn: &mut Turn<M>, signal: Signal) -> Handled {
        self.logic.signal_as_actor(turn, signal)?;
        self.report(turn)
    }

    fn start(&mut self, turn: &mut Turn<M>) -> Handled {
        self.logic.start_as_actor(turn)
    }

    fn on_stop(&mut self, turn: &mut Turn<M>) -> Handled {
        self.logic.on_stop(turn)
    }

    fn inner_value(&self) -> Option<&dyn core::any::Any> {
        Some(&self.logic)
    }

    fn note_time(&self, now: u64) {
        self.logic.note_time(now);
    }

    fn describe_type(&self) -> &'static str {
        self.logic.describe_type()
    }

    fn describe_states(&self) -> (Metadata, Vec<&'static str>) {
        self.logic.describe_states()
    }
}

impl<L> Drop for Worker<L> {
    /// A message that it has not begun goes to its successor.
    fn drop(&mut self) {
        if self.stage().get() == Stage::Begun {
            self.stage().set(Stage::Done);
        }
    }
}
