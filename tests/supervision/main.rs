//! Requests, supervisors, names and topics, on a bare scheduler.

mod requests;
mod supervisors;
mod topics;

use std::cell::RefCell;
use std::rc::Rc;

use xactor::prelude::*;

/// What the actors of a test have done, in order.
#[derive(Clone, Default)]
struct Diary(Rc<RefCell<Vec<String>>>);

impl Diary {
    fn write(&self, line: impl ToString) {
        self.0.borrow_mut().push(line.to_string());
    }

    fn take(&self) -> Vec<String> {
        self.0.take()
    }
}

/// Runs as a host would, with time jumping from deadline to deadline, up to `end`.
fn run_until<M>(system: &mut Scheduler<M>, end: u64) {
    system.run_until_idle();
    while let Some(deadline) = system.next_deadline().filter(|&deadline| deadline <= end) {
        system.advance(deadline);
        system.run_until_idle();
    }
    system.advance(end);
}
