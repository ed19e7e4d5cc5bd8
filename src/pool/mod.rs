//! Several supervised workers behind one address.

mod idle;

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::fmt;
use core::hash::Hash;
use core::marker::PhantomData;

use self::idle::{Queue, Worker};
use crate::hashing::hash;
use crate::{
    ActorLogic, Envelope, Handled, Message, Name, Restart, Signal, Strategy, Supervisor, Turn,
};

/// An actor that passes each message on to one of its workers, whose answer goes to the first
/// caller. Its address has the workers' type `P`.
///
/// A worker that ends is restarted, as under a [`Supervisor`]. That costs only what it was doing:
/// its other mail waits for its successor.
pub struct Pool<M, P> {
    supervisor: Supervisor<M>,
    workers: Vec<Name>,
    choice: Choice<M>,
    protocol: PhantomData<fn() -> P>,
}

enum Choice<M> {
    ByTurns { next: usize },
    ByKey(Box<dyn FnMut(&M) -> u64>),
    WhenIdle(Queue),
}

impl<M: 'static, P: 'static> Pool<M, P> {
    /// Gives each worker a message in turn.
    ///
    /// # Panics
    /// `size` is 0.
    pub fn by_turns<L: ActorLogic<M, P>>(
        size: usize,
        mut worker: impl FnMut() -> L + 'static,
    ) -> Self {
        Self::new(size, Choice::ByTurns { next: 0 }, move |_| worker())
    }

    /// Gives all messages with one key to one worker, in order.
    ///
    /// # Panics
    /// `size` is 0.
    pub fn by_key<L: ActorLogic<M, P>, K: Hash>(
        size: usize,
        mut key: impl FnMut(&M) -> K + 'static,
        mut worker: impl FnMut() -> L + 'static,
    ) -> Self {
        let choice = Choice::ByKey(Box::new(move |message| hash(0, key(message))));
        Self::new(size, choice, move |_| worker())
    }

    /// Gives each worker one message at a time, and queues the rest in order.
    ///
    /// A worker is busy while it has a job, a request or a retry of its own, and while the request or ask
    /// that it was given has no outcome.
    ///
    /// # Panics
    /// `size` is 0.
    pub fn when_idle<L: ActorLogic<M, P>>(
        size: usize,
        mut worker: impl FnMut() -> L + 'static,
    ) -> Self {
        let queue = Queue::new(size);
        let stages = queue.stages();
        let worker = move |index| Worker::new(worker(), index, stages.clone());
        Self::new(size, Choice::WhenIdle(queue), worker)
    }

    /// Sets the wait before a worker's restart, as [`Supervisor::backoff`] does.
    #[must_use]
    pub fn backoff(self, first: u64, longest: u64) -> Self {
        Self { supervisor: self.supervisor.backoff(first, longest), ..self }
    }

    fn new<L: ActorLogic<M, P>>(
        size: usize,
        choice: Choice<M>,
        worker: impl FnMut(usize) -> L + 'static,
    ) -> Self {
        assert!(size > 0, "a pool needs at least one worker");
        let (worker, mut workers) = (Rc::new(RefCell::new(worker)), Vec::new());
        let mut supervisor = Supervisor::new(Strategy::OneForOne);
        for index in 0..size {
            let (name, worker) = (Name::new(), worker.clone());
            supervisor =
                supervisor.named_child(&name, Restart::Always, move || worker.borrow_mut()(index));
            workers.push(name.untyped());
        }
        Self { supervisor, workers, choice, protocol: PhantomData }
    }
}

#[diagnostic::do_not_recommend]
impl<M: Message + 'static, P: 'static> ActorLogic<M, P> for Pool<M, P> {
    fn start(&mut self, turn: &mut Turn<M>) -> Handled {
        self.supervisor.start(turn)?;
        if let Choice::WhenIdle(queue) = &mut self.choice {
            queue.review_all(&self.workers);
        }
        Ok(())
    }

    fn handle(&mut self, turn: &mut Turn<M>, cause: Envelope<M>) -> Handled {
        let (message, size) = (cause.payload, self.workers.len());
        let index = match &mut self.choice {
            Choice::ByTurns { next } => core::mem::replace(next, (*next + 1) % size),
            Choice::ByKey(key) => (key(&message) % size as u64) as usize,
            Choice::WhenIdle(queue) => return queue.take(turn, &self.workers, message),
        };
        // A refusal costs this message, and its caller is told.
        _ = turn.forward_any::<_, M>(&self.workers[index], message);
        Ok(())
    }

    fn signal(&mut self, turn: &mut Turn<M>, signal: Signal) -> Handled {
        let Choice::WhenIdle(queue) = &mut self.choice else {
            return self.supervisor.signal(turn, signal);
        };
        if !queue.take_signal(turn, &self.workers, signal) {
            self.supervisor.signal(turn, signal)?;
            queue.review_all(&self.workers);
        }
        queue.serve(turn, &self.workers)
    }
}

impl<M, P> fmt::Debug for Pool<M, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pool").field("workers", &self.workers).finish_non_exhaustive()
    }
}
