//! Carrying out what the runtime asks for.

use super::Host;
use crate::runtime::{Output, shielded};

impl<M: 'static> Host<M> {
    pub(super) fn carry_out(&mut self) {
        self.carry_out_seen(|_| ());
    }

    /// Shows each output to `see` first.
    #[inline]
    pub(crate) fn carry_out_seen(&mut self, mut see: impl FnMut(&Output<M>)) {
        if let Some(carrier) = &mut self.carrier {
            carrier.send(&mut self.runtime);
        }
        self.carrier.take_if(|carrier| carrier.is_done());
        while let Some(output) = self.runtime.next_output() {
            see(&output);
            self.carry(output);
        }
    }

    /// Users' functions and `Drop`s run here, and no panic of theirs comes through.
    fn carry(&mut self, output: Output<M>) {
        shielded(|| match output {
            Output::Answer { ask, outcome } => {
                self.monitors.tell(|monitor| monitor.ask_is_over(ask));
                // The ask is over, so this is a dead letter, as a later answer would be.
                if let Some(unwanted) =
                    self.asks.answer(ask, outcome).filter(|_| !self.is_replaying)
                {
                    _ = self.runtime.send(ask, unwanted);
                }
            }
            Output::StartJob(..) if self.is_replaying => {}
            Output::StartJob(job, task) => self.jobs.start(job, task, self.inbox.control()),
            Output::CancelJob(job) => self.jobs.forget(job),
            Output::Mail { outlet, message } => self.outlets.deliver(outlet, *message),
            Output::OutletClosed { outlet, is_cut_off } => self.outlets.close(outlet, is_cut_off),
            Output::Stopped(actor) => self.endings.record_stop(actor),
            Output::Ended { actor, outcome } => {
                self.endings.record(actor, *outcome, &mut self.on_incident);
            }
            Output::DeadLetter(letter) => (self.on_dead_letter)(*letter),
            Output::Incident(incident) => (self.on_incident)(*incident),
            Output::Hold(held) => self.inbox.hold(*held),
            #[cfg(feature = "entities")]
            Output::Store(call) => {
                _ = self.storage.thread.as_ref().map(|thread| thread.call(*call))
            }
            #[cfg(feature = "entities")]
            Output::Deleted(entity) => self.storage.note_deleted(&entity),
        });
    }
}
