//! A run, written down for people.

mod capture;
mod mermaid;
mod nodes;
mod page;
mod requests;
mod runtime;
mod step;
mod story;
mod verdict;

use std::fmt;
use std::panic::{self, AssertUnwindSafe};

pub(super) use self::nodes::Place;
pub(super) use self::step::EventKind;
use self::step::{Lifeline, States, Step};
pub use self::story::StepDifference;
pub(super) use self::verdict::Verdict;
use super::panics;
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
    opening: Vec<(usize, States)>,
    pub(super) verdict: Verdict,
    capture: capture::Capture,
}

impl Trace {
    /// Runs a scheduler until it is idle, and adds its turns. Call it again after each input or
    /// move of the clock.
    ///
    /// # Panics
    /// As [`Scheduler::run_one`]. The trace keeps the turn that panicked.
    pub fn run<M: Message + fmt::Debug>(&mut self, scheduler: &mut Scheduler<M>) {
        self.look(scheduler);
        let run = panic::catch_unwind(AssertUnwindSafe(|| {
            while scheduler.run_one(self) {
                self.look(scheduler);
            }
        }));
        self.verdict = Verdict::default();
        if let Err(panic) = run {
            self.look(scheduler);
            self.verdict.failure = Some(format!("a panic: {}", panics::message(&*panic)));
            panic::resume_unwind(panic);
        }
    }

    /// [`Replay::run`], adding its turns, up to the one that differs if one does. The page
    /// then says what differed.
    ///
    /// # Errors
    /// As `Replay::run`.
    pub fn replay<M: Message + fmt::Debug + 'static>(
        &mut self,
        replay: Replay<'_, M>,
    ) -> Result<Replayed<M>, ReplayError> {
        let replayed = replay.run_watched(self, Self::see_output, Self::look_at_runtime);
        self.verdict = Verdict {
            failure: replayed.as_ref().err().map(ToString::to_string),
            run: Some("Replay".into()),
            remark: replayed.as_ref().ok().map(ToString::to_string),
            command: None,
        };
        replayed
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
