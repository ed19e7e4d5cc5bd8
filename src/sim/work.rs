//! Offloaded work, held back until the simulator runs it.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use super::world::Times;
use crate::{Executor, Host, Message, Offload, Scheduler, Work};

pub type Job = Box<dyn FnOnce() + Send>;

type Queue = Rc<RefCell<Vec<(Times, Job)>>>;

pub struct Workshop<M: Message + 'static> {
    /// Only a host can make an `Offload`. This one keeps the jobs, and never steps.
    open: Option<Box<(Host<M>, Queue)>>,
}

struct Shelf(Times, Queue);

impl Executor for Shelf {
    fn spawn(&self, work: Work) {
        self.spawn_blocking(Box::new(|| futures_lite::future::block_on(work)));
    }

    fn spawn_blocking(&self, work: Job) {
        self.1.borrow_mut().push((self.0.clone(), work));
    }
}

impl<M: Message + 'static> Workshop<M> {
    pub fn new() -> Self {
        Self { open: None }
    }

    pub fn offload(&mut self, taking: Times) -> Offload<M> {
        let open = self.open.get_or_insert_with(|| Box::new((Host::new().0, Queue::default())));
        open.0.offload(Shelf(taking, open.1.clone()))
    }

    pub fn is_closed(&self) -> bool {
        self.open.is_none()
    }

    pub fn take_new_jobs(&mut self) -> Option<Vec<(Times, Job)>> {
        self.open.as_ref().map(|open| open.1.take())
    }

    /// Runs a job, unless its actor has ended, and gives the actor what came of it.
    pub fn finish(&mut self, job: Job, scheduler: &mut Scheduler<M>) {
        if let Some((host, _)) = self.open.as_deref_mut() {
            host.work_for(scheduler, || drop(catch_unwind(AssertUnwindSafe(job))));
        }
    }
}
