//! A run, written down for people.

mod capture;
mod mermaid;
mod nodes;
mod page;
mod story;

use std::fmt;

pub(super) use self::nodes::Place;
pub use self::story::StepDifference;
use crate::{Message, Replay, ReplayError, Replayed, Scheduler};

/// Every step of a run: who sent what, which rows fired, and each chart's states. It displays as
/// a numbered story, and exports a [sequence diagram](Self::mermaid) and a [page](Self::html).
///
/// A simulation gives one, and so do [`run`](Self::run) and [`replay`](Self::replay). As a plain
/// [`Observer`](crate::Observer), of a host for one, it cannot see times, types or active states.
#[derive(Clone, Default)]
pub struct Trace {
    actors: Vec<Lifeline>,
    steps: Vec<Step>,
    /// The states of the charts that there were before the first step.
    opening: Vec<Remark>,
    capture: capture::Capture,
}

/// One actor, in one life of its node.
#[derive(Clone)]
struct Lifeline {
    /// With its slash; empty for a lone scheduler.
    node: String,
    address: u64,
    kind: Option<String>,
    /// The states that it was last seen in.
    states: String,
}

/// A turn, or something that happened between turns.
#[derive(Clone, PartialEq)]
struct Step {
    time: u64,
    delivery: Option<Delivery>,
    /// The payload, or what happened.
    text: String,
    /// Rows that fired, ends and drops.
    notes: Vec<Remark>,
    /// The charts whose states it changed.
    states: Vec<Remark>,
}

#[derive(Clone, PartialEq)]
struct Delivery {
    from: Option<usize>,
    to: usize,
    execution: String,
    fuel: u32,
}

/// An actor's place in `Trace::actors`, and something about it.
type Remark = (usize, String);

impl Trace {
    /// Runs a scheduler until it is idle, and adds its turns. Call it again after each input or
    /// move of the clock.
    ///
    /// # Panics
    /// As [`Scheduler::run_one`]. The trace keeps the turn that panicked.
    pub fn run<M: Message + fmt::Debug>(&mut self, scheduler: &mut Scheduler<M>) {
        self.look(scheduler);
        while scheduler.run_one(self) {
            self.look(scheduler);
        }
    }

    /// [`Replay::run`], adding its turns, up to the one that differs if one does.
    ///
    /// # Errors
    /// As `Replay::run`.
    pub fn replay<M: Message + fmt::Debug + 'static>(
        &mut self,
        replay: Replay<'_, M>,
    ) -> Result<Replayed<M>, ReplayError> {
        replay.run_watched(self, Self::look)
    }

    pub(super) fn truncate(&mut self, steps: usize) {
        self.steps.truncate(steps);
    }

    /// How many steps it has: turns, and whatever happened between them.
    pub fn len(&self) -> usize {
        self.steps.len()
    }

    /// Whether it has no step.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trace").field("steps", &self.len()).finish_non_exhaustive()
    }
}

impl fmt::Display for Lifeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}#{}", self.node, self.kind.as_deref().unwrap_or("actor"), self.address)
    }
}

/// Text on one line, with no control character, and cut after `limit` characters.
fn excerpt(text: &str, limit: usize) -> String {
    let mut line = String::new();
    for (count, character) in text.chars().enumerate() {
        if count == limit {
            return line + "…";
        }
        match character.is_control() {
            true => line.extend(character.escape_debug()),
            false => line.push(character),
        }
    }
    line
}
