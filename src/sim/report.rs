//! What a search gives back.

use std::path::{Path, PathBuf};
use std::{fmt, mem, thread};

use super::origin::Origin;
use super::trace::Verdict;
use super::{Coverage, Reach, StepDifference, Trace};
use crate::ActorRef;
use crate::remote::NodeIncident;
use crate::wording::counted;

/// A failure prints the end of a longer story. Its trace has the rest.
const STORY_STEPS: usize = 100;

/// A longer run's page takes many seconds and over 40 MB, so it is written only on request.
const PAGE_STEPS: usize = 200_000;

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

/// A run that failed, shrunk. It prints what was wrong, the story, how to rerun it and the path of
/// its page, and does so under `Debug` too, for `unwrap` in a test.
#[derive(Clone)]
pub struct Failure(Box<Details>);

#[derive(Clone)]
struct Details {
    violation: Violation,
    origin: Origin,
    trace: Trace,
    shrinking: Shrinking,
    test: Option<String>,
    /// Or why it was not written.
    page: Result<PathBuf, String>,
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

impl Shrinking {
    fn remark(self) -> Option<String> {
        match self {
            Self::NotTried => None,
            Self::Unrepeatable => Some(
                "It did not fail again, so the system is not deterministic. \
                 `Simulation::check_determinism` shows where runs part. These steps are of another run"
                    .into(),
            ),
            Self::Done { from, to, is_finished: true } if from == to => Some(format!("It needs all of its {to}")),
            Self::Done { from, to, is_finished } => {
                let rest = if is_finished { "" } else { ", where its budget ran out" };
                Some(format!("Shrunk from {from} to {to}{rest}"))
            }
        }
    }
}

impl Failure {
    /// Writes its page too.
    pub(super) fn new(
        violation: Violation,
        origin: Origin,
        mut trace: Trace,
        shrinking: Shrinking,
    ) -> Self {
        // The test harness names each test's thread after it.
        let test = thread::current().name().filter(|&name| name != "main").map(String::from);
        trace.verdict = Verdict {
            failure: Some(violation.to_string()),
            run: Some(origin.title()),
            remark: shrinking.remark(),
            command: Some(origin.command(test.as_deref())),
        };
        let name = format!("{} {}", test.as_deref().unwrap_or(""), origin.title().to_lowercase());
        let page = match trace.len() {
            ..=PAGE_STEPS => trace.write_page(&name).map_err(|error| error.to_string()),
            _ => Err(format!(
                "it has over {PAGE_STEPS} steps; lower `Simulation::step_limit`, or call \
                 `failure.trace().write_page(name)`"
            )),
        };
        Self(Box::new(Details { violation, origin, trace, shrinking, test, page }))
    }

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

    /// Where [the run's page](Trace::write_page) is; `None` if it could not be written, or the run
    /// has over 200,000 steps.
    pub fn page(&self) -> Option<&Path> {
        self.0.page.as_deref().ok()
    }

    /// The size of the shrunk run; `None` if it was not shrunk.
    pub fn shrunk_to(&self) -> Option<Size> {
        if let Shrinking::Done { to, .. } = self.0.shrinking { Some(to) } else { None }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { violation, origin, trace, shrinking, test, page } = &*self.0;
        match origin {
            Origin::Seed(seed) => writeln!(f, "seed {seed} fails: {violation}")?,
            Origin::Path(_) => writeln!(f, "a run of the exhaustive search fails: {violation}")?,
        }
        if let Some(remark) = shrinking.remark() {
            writeln!(f, "{remark}:")?;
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
            Some(test) => writeln!(f, "the test `{test}`.")?,
            None => writeln!(f, "the same command.")?,
        }
        match page {
            Ok(path) => write!(f, "Its page is {}", path.display()),
            Err(error) => write!(f, "Its page was not written: {error}"),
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
