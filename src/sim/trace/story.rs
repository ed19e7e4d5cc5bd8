//! A trace as text, and where two differ.

use std::fmt;

use super::step::{Role, Step};
use super::{Trace, excerpt};

/// A story is for reading. The page has every payload whole.
const PAYLOAD_LENGTH: usize = 200;

/// The first step at which two runs differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepDifference {
    /// Its number, from 1.
    pub step: usize,
    /// That step of the first run; `None` if it had ended.
    pub left: Option<String>,
    /// That step of the second run; `None` if it had ended.
    pub right: Option<String>,
}

impl Trace {
    /// The first step whose time, envelope, payload or rows differ from another run's, if any.
    pub fn first_difference(&self, other: &Self) -> Option<StepDifference> {
        let steps = self.len().max(other.len());
        let at = (0..steps).find(|&at| self.steps.get(at) != other.steps.get(at))?;
        let [left, right] = [self, other].map(|trace| {
            let step = trace.steps.get(at)?;
            let paid = step.delivery().map(|delivery| {
                format!(", execution {}, fuel {}", delivery.execution, delivery.fuel)
            });
            let told = trace.tell(step, usize::MAX);
            Some(format!("at {} ms, {told}{}", step.time, paid.unwrap_or_default()))
        });
        Some(StepDifference { step: at + 1, left, right })
    }

    /// The last `limit` steps, one a line.
    pub(in crate::sim) fn write_story(
        &self,
        f: &mut fmt::Formatter<'_>,
        limit: usize,
    ) -> fmt::Result {
        let skipped = self.len().saturating_sub(limit);
        if skipped > 0 {
            writeln!(f, "      ({skipped} earlier steps)")?;
        }
        for (number, step) in (1..).zip(&self.steps).skip(skipped) {
            writeln!(f, "{number:>4}. {:>5} ms  {}", step.time, self.tell(step, PAYLOAD_LENGTH))?;
        }
        Ok(())
    }

    fn tell(&self, step: &Step, length: usize) -> String {
        let mut line = match step.delivery() {
            None => String::new(),
            Some(delivery) => match (delivery.from, &self.actors[delivery.to]) {
                (_, to) if matches!(delivery.role, Role::Dequeued(_)) => {
                    format!("{to}, from its queue: ")
                }
                (None, to) => format!("outside -> {to}: "),
                (Some(from), to) if from == delivery.to => format!("{to} -> itself: "),
                (Some(from), to) => format!("{} -> {to}: ", self.actors[from]),
            },
        };
        line += &excerpt(&step.text, length);
        let receiver = step.delivery().map(|delivery| delivery.to);
        for (actor, note) in step.main_notes() {
            let note = excerpt(&note.to_string(), length);
            line += &match receiver == Some(*actor) {
                true => format!("  [{note}]"),
                false => format!("  [{}: {note}]", self.actors[*actor]),
            };
        }
        line
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_story(f, usize::MAX)
    }
}

impl fmt::Display for StepDifference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [left, right] =
            [&self.left, &self.right].map(|step| step.as_deref().unwrap_or("the run has ended"));
        write!(f, "the runs differ at step {}:\n  first:  {left}\n  second: {right}", self.step)
    }
}
