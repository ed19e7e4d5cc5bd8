//! What is known of where an actor failed.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;

use super::{Outcome, Turn};
use crate::store::directory::{Flag, Life};
use crate::store::mail::OWN;
use crate::store::{NONE, Slot};
use crate::{BoxError, Description, payload_name};

/// What an actor was, and what it was doing, when it failed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FailureContext {
    /// The type of its logic, as [`core::any::type_name`] gives it.
    pub logic: &'static str,
    /// The variant or signal that it was handling; `None` in its start, or between turns.
    pub message: Option<&'static str>,
    /// A chart's active leaves.
    pub states: Vec<&'static str>,
    /// The file and line of a chart's row.
    pub row: Option<(&'static str, u32)>,
}

impl fmt::Display for FailureContext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.logic)?;
        if let Some(message) = self.message {
            write!(f, ", on {message}")?;
        }
        if !self.states.is_empty() {
            write!(f, ", in {}", self.states.join(" and "))?;
        }
        self.row.map_or(Ok(()), |(file, line)| write!(f, ", at {file}:{line}"))
    }
}

impl<M> Turn<M> {
    /// Says which row of a table is about to run, so that a failure in this turn can name it.
    #[inline(always)]
    #[doc(hidden)]
    pub fn mark_row(&mut self, row: &'static (&'static str, u32)) {
        self.acting.row = Some(row);
    }

    /// An actor ends once, so an error after `finish` or `stop` changes nothing.
    #[cold]
    pub(crate) fn fail(&mut self, slot: Slot, error: BoxError) {
        if !self.records[slot].life.is_active() {
            return;
        }
        if self.records[slot].is(Flag::Durable) {
            self.survive(slot, error);
        } else {
            let context = self.context_of(slot);
            self.end_with(slot, Life::Failed, Outcome::Error { error, context, watched: false });
        }
    }

    pub(crate) fn fail_stop(&mut self, slot: Slot, error: BoxError) {
        let outcome = Outcome::StopFailed { error, context: self.context_of(slot) };
        self.records[slot].place = self.outcomes.insert(outcome) as u32;
    }

    pub(super) fn context_of(&self, slot: Slot) -> Box<FailureContext> {
        let mut context = Box::<FailureContext>::default();
        if slot == self.acting.slot {
            let (_, index) = self.input();
            context.message =
                (index != NONE).then(|| payload_name(self.catalogue.names, index as _));
            context.row = self.acting.row.copied();
        }
        context
    }

    /// The `from` and the payload index of what is being handled.
    fn input(&self) -> (u64, u32) {
        match self.recalled().filter(|_| self.start_depth == 0) {
            Some(recalled) if self.acting.payload_index != NONE => {
                (recalled.sender, recalled.payload_index)
            }
            _ => (self.acting.sender, self.acting.payload_index),
        }
    }

    /// Whether the actor is handling a message from elsewhere.
    #[inline]
    pub(super) fn is_on_mail(&self, slot: Slot) -> bool {
        slot == self.acting.slot && {
            let (from, index) = self.input();
            index != NONE && from & OWN == 0 && from != self.acting.address
        }
    }

    /// Adds what only the logic knows, which cannot be reached during a turn.
    pub(crate) fn complete_context(&mut self, slot: Slot, describe: impl FnOnce() -> Description) {
        if let Some(Outcome::Error { context, .. } | Outcome::StopFailed { context, .. }) =
            self.outcomes.get_mut(self.records[slot].place as usize)
        {
            let Description { logic, states, .. } = describe();
            (context.logic, context.states) = (logic, states);
        }
    }
}
