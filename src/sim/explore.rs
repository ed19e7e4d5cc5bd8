//! Trying every choice.

use super::choice::{Choice, Path};

/// How far an exhaustive search may go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bound {
    pub(super) runs: u64,
    deviations: usize,
}

impl Bound {
    /// At most this many runs, and at least one.
    pub fn runs(runs: u64) -> Self {
        Self { runs: runs.max(1), deviations: usize::MAX }
    }

    /// Only the runs that leave the calmest one in at most this many choices. The calmest has no
    /// fault, the earliest times, the shortest delays, and lets the first node go first.
    #[must_use]
    pub fn deviations(self, deviations: usize) -> Self {
        Self { deviations, ..self }
    }
}

/// How much of what can happen a search has tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reach {
    /// The runs that its seeds gave, or the one that the environment named.
    Sample,
    /// Every run that the world allows.
    Everything,
    /// Every run with at most this many deviations. There are others.
    Deviations(usize),
    /// It used up its runs before it had finished.
    Unfinished,
}

/// Walks the tree of runs, depth first. A run's children each add one deviation after its last,
/// so every run is met once.
pub struct Explorer {
    bound: Bound,
    /// The run to try now.
    pub path: Path,
    /// For each deviation in `path`: the highest answers of the run that it deviates from.
    highest: Vec<Vec<u64>>,
    pub reach: Reach,
}

impl Explorer {
    pub fn new(bound: Bound) -> Self {
        Self { bound, path: Path::new(), highest: Vec::new(), reach: Reach::Everything }
    }

    /// Given the choices that `path` came to, moves to the next run, and says if there is one.
    pub fn advance(&mut self, choices: &[Choice]) -> bool {
        let first_free = self.path.last().map_or(0, |&(place, _)| place + 1);
        if first_free < choices.len() {
            if self.path.len() < self.bound.deviations {
                self.path.push((first_free, 1));
                self.highest.push(choices.iter().map(|choice| choice.highest).collect());
                return true;
            }
            self.reach = Reach::Deviations(self.bound.deviations);
        }
        while let (Some(last), Some(highest)) = (self.path.last_mut(), self.highest.last()) {
            let (place, answer) = *last;
            *last = if answer < highest[place] { (place, answer + 1) } else { (place + 1, 1) };
            if last.0 < highest.len() {
                return true;
            }
            self.path.pop();
            self.highest.pop();
        }
        false
    }
}
