//! Requests, supervisors, names and topics, on a bare scheduler.

mod delegates;
mod pools;
mod questions;
mod requests;
mod retries;
mod supervisors;
mod topics;

use std::cell::RefCell;
use std::rc::Rc;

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
