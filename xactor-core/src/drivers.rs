use crate::{Observer, Scheduler};

/// Delivers waiting messages on the calling thread.
#[derive(Debug)]
pub struct FifoDriver<'a, M> {
    scheduler: &'a mut Scheduler<M>,
}

impl<'a, M> FifoDriver<'a, M> {
    /// A driver of this scheduler.
    pub fn new(scheduler: &'a mut Scheduler<M>) -> Self {
        Self { scheduler }
    }

    /// Delivers until nothing waits, and says how many messages that was.
    pub fn run_until_idle(&mut self, observer: &mut (impl Observer<M> + ?Sized)) -> usize {
        self.run_turn(usize::MAX, observer)
    }

    /// Delivers at most `limit` messages, and says how many.
    pub fn run_turn(&mut self, limit: usize, observer: &mut (impl Observer<M> + ?Sized)) -> usize {
        self.scheduler.run(limit, observer)
    }

    /// The scheduler, to read between runs.
    pub fn scheduler(&self) -> &Scheduler<M> {
        self.scheduler
    }
}

/// Delivers one message at a time, so that a test sees what each one changed.
#[derive(Debug)]
pub struct TestDriver<'a, M> {
    scheduler: &'a mut Scheduler<M>,
}

impl<'a, M> TestDriver<'a, M> {
    /// A driver of this scheduler.
    pub fn new(scheduler: &'a mut Scheduler<M>) -> Self {
        Self { scheduler }
    }

    /// Delivers one message, and says whether there was one.
    pub fn step(&mut self, observer: &mut (impl Observer<M> + ?Sized)) -> bool {
        self.scheduler.run_one(observer)
    }

    /// The scheduler, to read between steps.
    pub fn scheduler(&self) -> &Scheduler<M> {
        self.scheduler
    }
}
