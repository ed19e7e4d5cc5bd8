//! Every choice that a run makes, and where its answers come from.
//!
//! Each choice is a number from 0, and 0 is the calmest: no fault, the earliest time, the first in
//! line. So a run is its answers that are not 0, and taking one away makes it simpler.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};

/// Named by its subject, not by its place in the run, so that an answer keeps its meaning when
/// others are taken away. Links count their frames, and the run its ties.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Question {
    Strikes { fault: usize },
    Mishap { link: usize, frame: u64 },
    InputTime { input: usize },
    FaultTime { fault: usize },
    FaultLength { fault: usize },
    Cut { fault: usize },
    Delay { link: usize, frame: u64 },
    Lateness { link: usize, frame: u64 },
    WorkTime { job: u64 },
    Commit { commit: u64 },
    Flush { turn: u64 },
    Order { tie: u64 },
}

impl Question {
    /// Whether any answer but 0 is a fault.
    pub fn is_fault(self) -> bool {
        matches!(self, Self::Strikes { .. } | Self::Mishap { .. })
    }
}

/// A run, spelled out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Script {
    /// Those that are not 0.
    pub answers: BTreeMap<Question, u64>,
    pub skipped_inputs: BTreeSet<usize>,
}

/// The answers that are not 0, each after its place among the run's choices, in order.
pub type Path = Vec<(usize, u64)>;

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Seed(u64),
    Path(&'a [(usize, u64)]),
    Script(&'a Script),
    /// A script's inputs, and its faults if `same_faults`, with all else drawn anew.
    Variation {
        script: &'a Script,
        seed: u64,
        same_faults: bool,
    },
}

#[derive(Clone, Copy)]
pub struct Choice {
    pub question: Question,
    pub answer: u64,
    pub highest: u64,
}

pub struct Chooser<'a> {
    source: Source<'a>,
    /// A named generator: its output is fixed for every platform and release.
    random: Pcg64Mcg,
    asked: usize,
    pub log: Option<Vec<Choice>>,
}

impl<'a> Chooser<'a> {
    pub fn new(source: Source<'a>, logs: bool) -> Self {
        let seed = match source {
            Source::Seed(seed) | Source::Variation { seed, .. } => seed,
            Source::Path(_) | Source::Script(_) => 0,
        };
        Self { source, random: Pcg64Mcg::seed_from_u64(seed), asked: 0, log: logs.then(Vec::new) }
    }

    pub fn skips(&self, input: usize) -> bool {
        match self.source {
            Source::Script(script) | Source::Variation { script, .. } => {
                script.skipped_inputs.contains(&input)
            }
            Source::Seed(_) | Source::Path(_) => false,
        }
    }

    /// Any number in the range, each as likely.
    #[inline]
    pub fn within(&mut self, question: Question, range: &RangeInclusive<u64>) -> u64 {
        let highest = range.end() - range.start();
        range.start() + self.choose(question, highest, |bits| scale(bits, highest))
    }

    /// One of `1..=kinds` in `percent` of cases, and otherwise 0.
    #[inline]
    pub fn sometimes(&mut self, question: Question, percent: u8, kinds: u64) -> u64 {
        self.choose(question, kinds, |bits| {
            let lot = scale(bits, 100 * kinds - 1);
            if lot / kinds < percent.into() { 1 + lot % kinds } else { 0 }
        })
    }

    #[inline]
    fn choose(&mut self, question: Question, highest: u64, draw: impl FnOnce(u64) -> u64) -> u64 {
        if highest == 0 {
            return 0;
        }
        if let (Source::Seed(_), None) = (self.source, &self.log) {
            return draw(self.random.next_u64());
        }
        self.choose_with_care(question, highest, draw)
    }

    /// For the runs that are written down, or follow what was.
    #[inline(never)]
    fn choose_with_care(
        &mut self,
        question: Question,
        highest: u64,
        draw: impl FnOnce(u64) -> u64,
    ) -> u64 {
        let scripted = |script: &Script| script.answers.get(&question).copied().unwrap_or(0);
        let answer = match self.source {
            Source::Script(script) => scripted(script),
            Source::Variation { script, same_faults: true, .. } if question.is_fault() => {
                scripted(script)
            }
            Source::Seed(_) | Source::Variation { .. } => draw(self.random.next_u64()),
            Source::Path(path) => {
                path.iter().find(|(place, _)| *place == self.asked).map_or(0, |&(_, answer)| answer)
            }
        };
        let answer = answer.min(highest);
        self.asked += 1;
        if let Some(log) = &mut self.log {
            log.push(Choice { question, answer, highest });
        }
        answer
    }
}

/// 64 random bits as a number in `0..=highest`. Libraries change how they do this between releases.
fn scale(bits: u64, highest: u64) -> u64 {
    ((u128::from(bits) * (u128::from(highest) + 1)) >> 64) as u64
}
