//! Making a failing run as small as it can be while it fails in the same way.

use super::Size;
use super::choice::{Question, Script, Source};
use super::run::Outcome;

/// Shrinking stops after this many runs or steps, which take seconds in a debug build. They are
/// counts, not a time, so that a seed always gives the same story.
const RUNS: u64 = 20_000;
const STEPS: u64 = 3_000_000;

/// How many other timings are tried before an input or a fault counts as needed.
const VARIATIONS: u64 = 100;

pub struct Shrinker<F> {
    run: F,
    /// The smallest failing run so far.
    best: Outcome,
    runs: u64,
    steps: u64,
}

impl<F: FnMut(Source) -> Outcome> Shrinker<F> {
    /// Gives the smallest run found, and whether that is because nothing more could be tried.
    pub fn shrink(failing: Outcome, run: F) -> (Script, bool) {
        let mut shrinker = Self { run, best: failing, runs: 0, steps: 0 };
        loop {
            let before = shrinker.best.rank();
            shrinker.remove_parts();
            shrinker.remove(|best| best.answers(|question| !question.is_fault()));
            if shrinker.best.rank() == before {
                shrinker.remove_parts_by_varying();
            }
            if shrinker.best.rank() == before {
                shrinker.lower_answers();
            }
            if shrinker.best.rank() == before {
                let is_finished = !shrinker.is_spent();
                return (shrinker.best.script, is_finished);
            }
        }
    }

    fn is_spent(&self) -> bool {
        self.runs >= RUNS || self.steps >= STEPS
    }

    /// Keeps the run if it fails in the same way, and is smaller.
    fn attempt(&mut self, source: Source) -> bool {
        if self.is_spent() {
            return false;
        }
        let outcome = (self.run)(source);
        self.runs += 1;
        self.steps += outcome.steps;
        let is_better = outcome.fails_like(&self.best) && outcome.rank() < self.best.rank();
        if is_better {
            self.best = outcome;
        }
        is_better
    }

    fn remove_parts(&mut self) {
        self.remove(Outcome::inputs_given);
        self.remove(|best| best.answers(Question::is_fault));
    }

    /// Tries without all of the parts, then without each half, and so on down to each one.
    fn remove(&mut self, parts: impl Fn(&Outcome) -> Vec<Part>) {
        let mut left = parts(&self.best);
        let mut length = left.len();
        while length > 0 {
            let mut start = 0;
            while start < left.len() && !self.is_spent() {
                let script = self.without(&left[start..left.len().min(start + length)]);
                match self.attempt(Source::Script(&script)) {
                    true => left = parts(&self.best),
                    false => start += length,
                }
            }
            length /= 2;
        }
    }

    /// Taking a part away shifts all that follows it, so the failure may need other timing.
    fn remove_parts_by_varying(&mut self) {
        let parts = [self.best.inputs_given(), self.best.answers(Question::is_fault)].concat();
        for part in parts {
            let script = &self.without(&[part]);
            let vary = |seed| Source::Variation { script, seed, same_faults: seed % 2 == 0 };
            if (0..VARIATIONS).any(|seed| self.attempt(vary(seed))) || self.is_spent() {
                return;
            }
        }
    }

    /// Finds the earliest time and the shortest delay that will do, by bisection.
    fn lower_answers(&mut self) {
        for question in Vec::from_iter(self.best.script.answers.keys().copied()) {
            let mut too_low = 0;
            while let Some(&answer) = self.best.script.answers.get(&question)
                && answer - too_low > 1
                && !self.is_spent()
            {
                let (mut script, middle) = (self.best.script.clone(), too_low.midpoint(answer));
                script.answers.insert(question, middle);
                if !self.attempt(Source::Script(&script)) {
                    too_low = middle;
                }
            }
        }
    }

    fn without(&self, parts: &[Part]) -> Script {
        let mut script = self.best.script.clone();
        for part in parts {
            match part {
                Part::Input(input) => _ = script.skipped_inputs.insert(*input),
                Part::Answer(question) => _ = script.answers.remove(question),
            }
        }
        script
    }
}

/// Something that a run could do without.
#[derive(Clone, Copy)]
enum Part {
    Input(usize),
    Answer(Question),
}

impl Outcome {
    fn inputs_given(&self) -> Vec<Part> {
        let given = (0..self.inputs).filter(|input| !self.script.skipped_inputs.contains(input));
        given.map(Part::Input).collect()
    }

    fn answers(&self, wanted: impl Fn(Question) -> bool) -> Vec<Part> {
        self.script.answers.keys().copied().filter(|&it| wanted(it)).map(Part::Answer).collect()
    }

    pub(super) fn size(&self) -> Size {
        Size { inputs: self.inputs_given().len(), faults: self.answers(Question::is_fault).len() }
    }

    /// Each improvement lowers this, so shrinking ends.
    fn rank(&self) -> (Size, usize, u128) {
        let answers = self.script.answers.values();
        (self.size(), answers.len(), answers.map(|&answer| u128::from(answer)).sum())
    }
}
