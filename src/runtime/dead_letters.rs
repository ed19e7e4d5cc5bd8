//! Counting dead letters, and reporting them at a bounded rate.

use super::{Incident, Output, Runtime};
use crate::{DeadLetter, Undelivered};

/// The least time between two reports, in milliseconds.
const REPORT_INTERVAL: u64 = 1000;

#[derive(Default)]
pub struct Tally {
    unreported: Option<Incident>,
    earliest_report: u64,
}

impl Tally {
    pub fn next_report(&self) -> Option<u64> {
        self.unreported.as_ref().map(|_| self.earliest_report)
    }

    fn count<M>(&mut self, letter: &DeadLetter<M>, message: &'static str) {
        let DeadLetter { to, from, reason, .. } = *letter;
        self.unreported = Some(match (&self.unreported, from, reason) {
            (None, None, Undelivered::Refused(error)) => Incident::Undeliverable(error),
            (earlier, ..) => {
                let before = match earlier {
                    Some(Incident::DeadLetters { count, .. }) => *count,
                    other => u64::from(other.is_some()),
                };
                Incident::DeadLetters { count: before + 1, message, to, reason }
            }
        });
    }
}

impl<M: 'static> Runtime<M> {
    /// The next dead letter, and after the last, their report if it is due.
    #[inline]
    pub(super) fn next_dead_letter(&mut self) -> Option<Output<M>> {
        if let Some(letter) = self.scheduler.next_dead_letter() {
            return Some(self.count_dead_letter(letter));
        }
        let (tally, now) = (&mut self.dead_letters, self.scheduler.now());
        let is_due = |_: &mut _| now >= tally.earliest_report || self.stage.is_over();
        let incident = tally.unreported.take_if(is_due)?;
        tally.earliest_report = now.saturating_add(REPORT_INTERVAL);
        Some(Output::Incident(incident))
    }

    pub(super) fn count_dead_letter(&mut self, letter: DeadLetter<M>) -> Output<M> {
        let variant = (self.variant)(&letter.payload);
        self.dead_letters.count(&letter, variant);
        if self.stage.is_over() {
            self.report.dropped.extend(letter.to.map(|to| (to, variant)));
        }
        Output::DeadLetter(letter)
    }
}
