//! Counting dead letters, and reporting them at a bounded rate.

use super::{Incident, Output, Runtime};
use crate::{ActorRef, DeadLetter, Undelivered};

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
        match (&self.unreported, letter.from, letter.reason) {
            // Its receiver chose to stop waiting, so nothing has gone wrong.
            (_, _, Undelivered::Cancelled) => {}
            (None, None, Undelivered::Refused(error)) => {
                self.unreported = Some(Incident::Undeliverable(error));
            }
            _ => self.add(1, message, letter.to, letter.reason),
        }
    }

    fn add(&mut self, more: u64, message: &'static str, to: Option<ActorRef>, reason: Undelivered) {
        let before = match &self.unreported {
            Some(Incident::DeadLetters { count, .. }) => *count,
            other => u64::from(other.is_some()),
        };
        self.unreported = Some(Incident::DeadLetters { count: before + more, message, to, reason });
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
        if let Some((count, to, error)) = self.protocol.as_mut().and_then(|it| it.take_undecoded())
        {
            tally.add(count, "another node's message", Some(to), Undelivered::Refused(error));
        }
        let is_due = |_: &mut _| now >= tally.earliest_report || self.stage.is_over();
        let incident = tally.unreported.take_if(is_due)?;
        tally.earliest_report = now.saturating_add(REPORT_INTERVAL);
        Some(incident.into())
    }

    pub(super) fn count_dead_letter(&mut self, letter: DeadLetter<M>) -> Output<M> {
        let variant = self.names[(self.index)(&letter.payload)];
        self.dead_letters.count(&letter, variant);
        if self.stage.is_over() {
            self.report.dropped.extend(letter.to.map(|to| (to, variant)));
        }
        Output::DeadLetter(Box::new(letter))
    }
}
