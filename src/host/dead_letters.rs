//! Reporting dead letters, and handing them over.

use super::{Host, Incident};
use crate::{ActorRef, DeadLetter, Message, Undelivered};

/// The least time between two reports, in milliseconds.
const REPORT_INTERVAL: u64 = 1000;

pub struct DeadLetters<M> {
    receive: Option<Box<dyn FnMut(DeadLetter<M>)>>,
    unreported: Option<Incident>,
    next_report: u64,
}

impl<M> Default for DeadLetters<M> {
    fn default() -> Self {
        Self { receive: None, unreported: None, next_report: 0 }
    }
}

impl<M: Message> DeadLetters<M> {
    /// When there is a report to make.
    pub fn due(&self) -> Option<u64> {
        self.unreported.as_ref().map(|_| self.next_report)
    }

    fn count(&mut self, letter: &DeadLetter<M>) {
        let DeadLetter { to, from, reason, .. } = *letter;
        let message = M::NAMES[letter.payload.index()];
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

impl<M: Message + 'static> Host<M> {
    /// Gives each dead letter to `receive`, with its payload, instead of dropping it. They are
    /// reported as [incidents](Self::on_incident) either way.
    pub fn on_dead_letter(&mut self, receive: impl FnMut(DeadLetter<M>) + 'static) {
        self.dead_letters.receive = Some(Box::new(receive));
    }

    /// Takes the scheduler's dead letters, and shows `note` each one's receiver and variant.
    pub(super) fn collect_dead_letters(&mut self, mut note: impl FnMut(ActorRef, &'static str)) {
        while let Some(letter) = self.scheduler.next_dead_letter() {
            self.dead_letters.count(&letter);
            letter.to.inspect(|&to| note(to, M::NAMES[letter.payload.index()]));
            self.shielded(|host| {
                host.dead_letters.receive.as_mut().map_or((), |take| take(letter))
            });
        }
    }

    pub(super) fn report_dead_letters(&mut self, now: u64) {
        let DeadLetters { unreported, next_report, .. } = &mut self.dead_letters;
        if let Some(incident) = unreported.take_if(|_| now >= *next_report) {
            *next_report = now.saturating_add(REPORT_INTERVAL);
            self.shielded(|host| (host.on_incident)(incident));
        }
    }
}
