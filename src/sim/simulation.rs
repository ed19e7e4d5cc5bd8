//! Running a world many times.

use std::error::Error;
use std::fmt::{self, Debug};
use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::choice::Source;
use super::explore::Explorer;
use super::origin::{Origin, wanted_path, wanted_seed};
use super::progress::Progress;
use super::report::Shrinking;
use super::rules::Rules;
use super::run::{self, Notes, Outcome};
use super::shrink::Shrinker;
use super::trace::Verdict;
use super::{Bound, Coverage, Failure, Reach, Summary, Trace, Violation, World};
use crate::remote::{Node, Settings};
use crate::{Budgets, Message};

/// A way to build a [`World`], and the searches that run it again and again.
pub struct Simulation<'a, M: Message + 'static> {
    build: Build<'a, M>,
    rules: Rules<M>,
}

type Build<'a, M> = Box<dyn Fn(&mut World<M>) + 'a>;

impl<'a, M: Message + Debug + 'static> Simulation<'a, M> {
    /// `build` is called afresh for every run, and must build the same world each time.
    pub fn new(build: impl Fn(&mut World<M>) + 'a) -> Self
    where
        M: Serialize + DeserializeOwned,
    {
        let mut simulation = Self::one_node(build);
        simulation.rules.protocol = Some(Node::new);
        simulation
    }

    /// [`new`](Self::new) for a world of one node, whose messages need no serde.
    pub fn one_node(build: impl Fn(&mut World<M>) + 'a) -> Self {
        Self { build: Box::new(build), rules: Rules::default() }
    }

    /// Every node's budgets.
    #[must_use]
    pub fn budgets(mut self, budgets: Budgets) -> Self {
        self.rules.budgets = budgets;
        self
    }

    /// Every node's [backlog](crate::HostBuilder::backlog).
    #[must_use]
    pub fn backlog(mut self, limit: usize) -> Self {
        self.rules.backlog.limit = limit.max(1);
        self
    }

    /// Every node's settings for the protocol.
    #[must_use]
    pub fn settings(mut self, settings: Settings) -> Self {
        self.rules.settings = settings;
        self
    }

    /// Ends a run after this time, if it has not come to rest by then.
    #[must_use]
    pub fn run_for(mut self, milliseconds: u64) -> Self {
        self.rules.last_time = milliseconds;
        self
    }

    /// Fails a run that takes more turns, frames and jumps of time than this; a million by default.
    #[must_use]
    pub fn step_limit(mut self, steps: u64) -> Self {
        self.rules.step_limit = steps;
        self
    }

    /// Lets a run go on when an actor fails or panics, or a node cannot send or accept a message:
    /// for a system that is meant to survive those.
    #[must_use]
    pub fn allow_errors(self) -> Self {
        self.allow_errors_if(|_| true)
    }

    /// [`allow_errors`](Self::allow_errors), for only those that `is_allowed` picks: an actor's own
    /// error, [`Panicked`](crate::Panicked), [`WorkLost`](crate::WorkLost) or a
    /// [`NodeIncident`](crate::remote::NodeIncident).
    #[must_use]
    pub fn allow_errors_if(mut self, is_allowed: fn(&(dyn Error + 'static)) -> bool) -> Self {
        self.rules.allows = is_allowed;
        self
    }

    /// Makes one run for each seed, or just the one that `XACTOR_SEED` names.
    ///
    /// # Errors
    /// The first run that fails, shrunk.
    ///
    /// # Panics
    /// There is no seed, or `XACTOR_SEED` is not a number.
    pub fn search(&self, seeds: Range<u64>) -> Result<Summary, Failure> {
        self.for_seeds(seeds, |seed, summary| {
            let outcome = self.count(Source::Seed(seed), Notes::None, summary);
            outcome.violation.map_or(Ok(()), |found| Err(self.shrink(Origin::Seed(seed), found)))
        })
    }

    /// Makes each seed's run twice, and compares them step by step. It catches an actor that
    /// iterates a `HashMap` or reads a clock, if that shows in a message, a time or a row.
    ///
    /// # Errors
    /// Two runs differ, or as [`search`](Self::search).
    ///
    /// # Panics
    /// As `search`.
    pub fn check_determinism(&self, seeds: Range<u64>) -> Result<Summary, Failure> {
        self.for_seeds(seeds, |seed, summary| {
            let (origin, mut trace) = (Origin::Seed(seed), Trace::default());
            let outcome = self.count(origin.source(), Notes::Trace(&mut trace), summary);
            if let Some(difference) = trace.first_difference(&self.trace(seed)) {
                trace.truncate(difference.step);
                let violation = Violation::Nondeterministic(Box::new(difference));
                return Err(Failure::new(violation, origin, trace, Shrinking::NotTried));
            }
            outcome.violation.map_or(Ok(()), |found| Err(self.shrink(origin, found)))
        })
    }

    /// Tries every choice within a bound, or just the run that `XACTOR_CHOICES` names. The
    /// summary's [`reach`](Summary::reach) says whether it finished.
    ///
    /// # Errors
    /// The first run that fails, shrunk.
    ///
    /// # Panics
    /// `XACTOR_CHOICES` is not as a failure prints it.
    pub fn explore(&self, bound: Bound) -> Result<Summary, Failure> {
        let (mut summary, mut progress) = (empty_summary(), Progress::new());
        let (mut explorer, wanted) = (Explorer::new(bound), wanted_path());
        loop {
            let path = wanted.as_ref().unwrap_or(&explorer.path);
            let outcome = self.count(Source::Path(path), Notes::Choices, &mut summary);
            if let Some(found) = outcome.violation {
                drop(progress);
                return Err(self.shrink(Origin::Path(path.clone()), found));
            }
            let reach = match wanted {
                Some(_) => Reach::Sample,
                None if !explorer.advance(&outcome.choices) => explorer.reach,
                None if summary.runs >= bound.runs => Reach::Unfinished,
                None => {
                    progress.show(format_args!("{} of at most {} runs", summary.runs, bound.runs));
                    continue;
                }
            };
            return Ok(Summary { reach, ..summary });
        }
    }

    /// One seed's run, not shrunk, whether it passes or fails.
    pub fn trace(&self, seed: u64) -> Trace {
        let mut trace = Trace::default();
        let outcome = self.run(Source::Seed(seed), Notes::Trace(&mut trace));
        trace.verdict = Verdict {
            failure: outcome.violation.as_ref().map(ToString::to_string),
            run: Some(Origin::Seed(seed).title()),
            ..Verdict::default()
        };
        trace
    }

    fn for_seeds(
        &self,
        seeds: Range<u64>,
        check: impl Fn(u64, &mut Summary) -> Result<(), Failure>,
    ) -> Result<Summary, Failure> {
        assert!(!seeds.is_empty(), "a search needs a seed, and {seeds:?} has none");
        let (first, last) = wanted_seed().map_or((seeds.start, seeds.end - 1), |seed| (seed, seed));
        let (mut summary, mut progress) = (empty_summary(), Progress::new());
        for seed in first..=last {
            check(seed, &mut summary)?;
            let Summary { runs, turns, .. } = summary;
            progress.show(format_args!("{runs} of {} seeds, {turns} turns", last - first + 1));
        }
        Ok(summary)
    }

    fn count(&self, source: Source, notes: Notes, summary: &mut Summary) -> Outcome {
        let outcome = run::run(&self.build, self.rules, source, notes, &mut summary.coverage);
        summary.runs += 1;
        summary.turns += outcome.turns;
        summary.faults += outcome.faults;
        outcome
    }

    fn run(&self, source: Source, notes: Notes) -> Outcome {
        run::run(&self.build, self.rules, source, notes, &mut Coverage::default())
    }

    fn shrink(&self, origin: Origin, found: Violation) -> Failure {
        let (mut progress, mut trace) = (Progress::new(), Trace::default());
        let whole = self.run(origin.source(), Notes::Choices);
        let from = whole.size();
        let (script, is_finished) = Shrinker::shrink(whole, |source| {
            progress.show(format_args!("shrinking the failure of {origin}"));
            self.run(source, Notes::Choices)
        });
        drop(progress);
        let shrunk = self.run(Source::Script(&script), Notes::Story(&mut trace));
        let shrinking = Shrinking::Done { from, to: shrunk.size(), is_finished };
        match shrunk.violation.filter(|violation| violation.is_like(&found)) {
            Some(violation) => Failure::new(violation, origin, trace, shrinking),
            None => Failure::new(found, origin, trace, Shrinking::Unrepeatable),
        }
    }
}

fn empty_summary() -> Summary {
    Summary { runs: 0, turns: 0, faults: 0, coverage: Coverage::default(), reach: Reach::Sample }
}

impl<M: Message + 'static> Debug for Simulation<'_, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Simulation").finish_non_exhaustive()
    }
}
