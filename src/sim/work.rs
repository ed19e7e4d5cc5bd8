//! Offloaded work, held back until the simulator runs it.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use super::world::Times;
use crate::{Executor, Host, Message, Offload, Scheduler, Work};

/// A future that yields this often is waiting for something.
const MOST_POLLS: u32 = 1_000_000;

type Queue = Rc<RefCell<Vec<(Times, Work)>>>;

pub struct Workshop<M: Message + 'static> {
    /// Only a host can make an `Offload`. This one keeps the jobs, and never steps.
    open: Option<Box<(Host<M>, Queue)>>,
}

struct Shelf(Times, Queue);

impl Executor for Shelf {
    fn spawn(&self, work: Work) {
        self.1.borrow_mut().push((self.0.clone(), work));
    }

    fn spawn_blocking(&self, work: Box<dyn FnOnce() + Send>) {
        self.spawn(Box::pin(async { work() }));
    }
}

/// A future may yield, but nothing else runs that could wake it.
fn run_until_stalled(mut work: Work) -> Poll<()> {
    let (parker, unparker) = parking::pair();
    let waker = Waker::from(unparker);
    for _ in 0..MOST_POLLS {
        let progress = work.as_mut().poll(&mut Context::from_waker(&waker));
        if progress.is_ready() || !parker.park_timeout(Duration::ZERO) {
            return progress;
        }
    }
    Poll::Pending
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

    pub fn take_new_jobs(&mut self) -> Option<Vec<(Times, Work)>> {
        self.open.as_ref().map(|open| open.1.take())
    }

    /// Runs a job, unless its actor has ended, and gives the actor what came of it.
    pub fn finish(&mut self, job: Work, scheduler: &mut Scheduler<M>) {
        if let Some((host, _)) = self.open.as_deref_mut() {
            let mut progress = Ok(Poll::Ready(()));
            host.work_for(scheduler, || {
                progress = catch_unwind(AssertUnwindSafe(|| run_until_stalled(job)))
            });
            assert!(
                !matches!(progress, Ok(Poll::Pending)),
                "an offloaded future waits for something outside the simulation; give the actor \
                 a stand-in for that work, and let the range of `offload` be the time it takes"
            );
        }
    }
}
