//! What a search gives back.

use std::{fmt, mem};

use super::origin::Origin;
use super::{Coverage, Reach, StepDifference, Trace};
use crate::ActorRef;
use crate::remote::NodeIncident;
use crate::wording::counted;

/// A failure prints the end of a longer story. Its trace has the rest.
const STORY_STEPS: usize = 100;

/// A search in which no run failed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// How many runs it made.
    pub runs: u64,
    /// Their turns, with those that hand a message to another node.
    pub turns: u64,
    /// Their crashes and partitions, and the frames that were lost, repeated or late.
    pub faults: u64,
    /// The rows that they fired.
    pub coverage: Coverage,
    /// Whether it tried everything.
    pub reach: Reach,
}

/// What a run is made of. Shrinking lowers the inputs first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Size {
    /// Its sends, asks and stops from outside.
    pub inputs: usize,
    /// Its crashes and partitions, and the frames that were lost, repeated or late.
    pub faults: usize,
}

/// What was wrong with a run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Violation {
    /// The invariant of this name gave `false`.
    #[error("the invariant \"{0}\" does not hold")]
    Invariant(String),
    /// An actor, an invariant or the set-up panicked.
    #[error("a panic at {}: {message}", .location.as_deref().unwrap_or("an unknown place"))]
    #[non_exhaustive]
    Panic {
        /// What it said.
        message: String,
        /// Its file, line and column.
        location: Option<String>,
    },
    /// An actor ended with an error.
    #[error("actor {actor} of node `{node}` failed: {error}")]
    #[non_exhaustive]
    ActorFailed {
        /// Where.
        node: String,
        /// Who.
        actor: ActorRef,
        /// Why.
        error: String,
    },
    /// An entity's turn failed.
    #[error("a turn of {entity} of node `{node}` failed: {error}")]
    #[non_exhaustive]
    EntityFailed {
        /// The node's name.
        node: String,
        /// Which.
        entity: crate::store::EntityId,
        /// Its error, as text.
        error: String,
    },
    /// A node could not send a message, or refused one.
    #[error("at node `{node}`, {incident}")]
    #[non_exhaustive]
    Mail {
        /// Which.
        node: String,
        /// What it reported.
        incident: Box<NodeIncident>,
    },
    /// The run reached this limit of steps.
    #[error(
        "the run did not come to rest in {0} steps; give a system that never rests a \
         `Simulation::run_for`, or raise `Simulation::step_limit`"
    )]
    Restless(u64),
    /// Two runs of one seed differed.
    #[error("the system is not deterministic: {0}")]
    Nondeterministic(Box<StepDifference>),
}

impl Violation {
    /// Shrinking must not slip from one bug to another.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Invariant(one), Self::Invariant(other)) => one == other,
            (Self::Panic { location: one, .. }, Self::Panic { location: other, .. }) => {
                one == other
            }
            // The same error may name other numbers in a shorter run.
            (Self::ActorFailed { error: one, .. }, Self::ActorFailed { error: other, .. })
            | (Self::EntityFailed { error: one, .. }, Self::EntityFailed { error: other, .. }) => {
                let is_letter = |character: &char| character.is_alphabetic();
                one.chars().filter(is_letter).eq(other.chars().filter(is_letter))
            }
            _ => mem::discriminant(self) == mem::discriminant(other),
        }
    }
}

/// A run that failed, shrunk. It prints what was wrong, the story, and how to rerun it, and does
/// so under `Debug` too, for `unwrap` in a test.
#[derive(Clone)]
pub struct Failure(pub(super) Box<Details>);

#[derive(Clone)]
pub struct Details {
    pub violation: Violation,
    pub origin: Origin,
    pub trace: Trace,
    pub shrinking: Shrinking,
    /// The test harness names each test's thread after it.
    pub test: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Shrinking {
    NotTried,
    /// The run did not fail again.
    Unrepeatable,
    Done {
        from: Size,
        to: Size,
        is_finished: bool,
    },
}

impl Failure {
    /// What was wrong.
    pub fn violation(&self) -> &Violation {
        &self.0.violation
    }

    /// The seed of the run before it was shrunk. An exhaustive search has none.
    pub fn seed(&self) -> Option<u64> {
        if let Origin::Seed(seed) = self.0.origin { Some(seed) } else { None }
    }

    /// The shrunk run.
    pub fn trace(&self) -> &Trace {
        &self.0.trace
    }

    /// The size of the shrunk run; `None` if it was not shrunk.
    pub fn shrunk_to(&self) -> Option<Size> {
        if let Shrinking::Done { to, .. } = self.0.shrinking { Some(to) } else { None }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { violation, origin, trace, shrinking, test } = &*self.0;
        match origin {
            Origin::Seed(seed) => writeln!(f, "seed {seed} fails: {violation}")?,
            Origin::Path(_) => writeln!(f, "a run of the exhaustive search fails: {violation}")?,
        }
        match *shrinking {
            Shrinking::NotTried => {}
            Shrinking::Unrepeatable => writeln!(
                f,
                "It did not fail again, so the system is not deterministic, and the story below is \
                 of another run. `Simulation::check_determinism` shows where runs part."
            )?,
            Shrinking::Done { from, to, is_finished } => {
                let rest = if is_finished { "" } else { ", where its budget ran out" };
                writeln!(f, "Shrunk from {from} to {to}{rest}:")?;
            }
        }
        trace.write_story(f, STORY_STEPS)?;
        if let Violation::ActorFailed { .. } | Violation::EntityFailed { .. } = violation {
            writeln!(
                f,
                "If the system is meant to survive that, use `Simulation::allow_errors_if`."
            )?;
        }
        write!(f, "To rerun just this, set {origin} and run ")?;
        match test {
            Some(test) => write!(f, "the test `{test}`."),
            None => write!(f, "the same command."),
        }
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failure {}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} and {}",
            counted(self.inputs as u64, "input"),
            counted(self.faults as u64, "fault")
        )
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (turns, faults) = (counted(self.turns, "turn"), counted(self.faults, "fault"));
        write!(f, "{} passed, with {turns} and {faults}", counted(self.runs, "run"))?;
        match self.reach {
            Reach::Sample => Ok(()),
            Reach::Everything => write!(f, "; the search finished, and tried every choice"),
            Reach::Deviations(bound) => write!(
                f,
                "; the search finished every run with at most {bound} deviations, and there are more"
            ),
            Reach::Unfinished => write!(f, "; the search did not finish"),
        }
    }
}
