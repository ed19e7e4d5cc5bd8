//! Keeping a turn's cause, to act under it later.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::fmt;

use super::{Turn, sender_at};
use crate::store::NONE;
use crate::store::executions::ExecutionId;
use crate::{ActorRef, Error, Result};

/// The executions of causes that were dropped instead of resumed, waiting to be released.
pub type Abandoned = Rc<RefCell<Vec<ExecutionId>>>;

/// A turn's sender and execution, kept for a later turn of the same actor. See [`Turn::keep`].
///
/// The execution stays open until the cause is resumed or dropped.
#[must_use = "a cause does nothing until it is given to `Turn::resume`"]
pub struct Cause {
    held: Held,
    keeper: ActorRef,
    abandoned: Abandoned,
}

/// A letter's `from`, and one hold on its execution.
pub struct Held {
    pub sender: u64,
    pub execution: ExecutionId,
}

impl Cause {
    /// Whom `reply` reaches under this cause.
    pub fn sender(&self) -> Option<ActorRef> {
        sender_at(self.held.sender)
    }
}

impl Drop for Cause {
    #[inline]
    fn drop(&mut self) {
        if self.held.execution != NONE {
            self.abandoned.borrow_mut().push(self.held.execution);
        }
    }
}

impl fmt::Debug for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cause").field("sender", &self.sender()).finish_non_exhaustive()
    }
}

impl<M> Turn<M> {
    /// Keeps this turn's sender and execution, for [`resume`](Self::resume). It costs nothing.
    ///
    /// Store it with a queued job, and the job's answer reaches whoever asked for it.
    pub fn keep(&mut self) -> Cause {
        self.release_abandoned_causes();
        Cause {
            held: self.hold_cause(),
            keeper: self.me(),
            abandoned: self.abandoned_causes.clone(),
        }
    }

    /// Runs `act` under a kept cause: `reply` reaches its sender, and its execution pays. `act`
    /// may keep it again.
    ///
    /// # Errors
    /// Another actor kept the cause, or `act` fails.
    pub fn resume<T, E: From<Error>>(
        &mut self,
        mut cause: Cause,
        act: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        if cause.keeper != self.me() || !Rc::ptr_eq(&cause.abandoned, &self.abandoned_causes) {
            return Err(Error::ForeignCause.into());
        }
        let execution = core::mem::replace(&mut cause.held.execution, NONE);
        self.under_cause(Held { sender: cause.held.sender, execution }, act)
    }

    pub(super) fn hold_cause(&mut self) -> Held {
        let execution = self.executions.get_mut(self.acting.execution);
        execution.hold();
        execution.kept += 1;
        Held { sender: self.acting.sender, execution: self.acting.execution }
    }

    pub(super) fn under_cause<T>(
        &mut self,
        mut cause: Held,
        act: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.executions.get_mut(cause.execution).kept -= 1;
        self.swap_cause(&mut cause);
        let resumed = Resumed { turn: self, own: cause };
        act(resumed.turn)
    }

    fn swap_cause(&mut self, cause: &mut Held) {
        self.limits.replied_in = None;
        core::mem::swap(&mut self.acting.sender, &mut cause.sender);
        core::mem::swap(&mut self.acting.execution, &mut cause.execution);
    }

    pub(crate) fn release_abandoned_causes(&mut self) {
        while let Some(execution) = self.abandoned_causes.borrow_mut().pop() {
            self.executions.get_mut(execution).kept -= 1;
            self.executions.release(execution);
        }
    }
}

/// Puts the turn's own cause back, even after a panic.
struct Resumed<'a, M> {
    turn: &'a mut Turn<M>,
    own: Held,
}

impl<M> Drop for Resumed<'_, M> {
    fn drop(&mut self) {
        self.turn.swap_cause(&mut self.own);
        self.turn.executions.release(self.own.execution);
    }
}
