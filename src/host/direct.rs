//! Inputs from the host's own thread. A recording holds these, unlike calls on the scheduler.

#[cfg(feature = "record")]
use super::record::Entry;
use super::{Host, WorkLost};
use crate::{ActorRef, Error, Handles, Job, Message, Name, Open, Recipient, Result};

impl<M: Message + 'static> Host<M> {
    /// Queues a message in a fresh execution. Step afterwards.
    ///
    /// # Errors
    /// As [`Scheduler::send`](crate::Scheduler::send).
    #[inline]
    pub fn send<P: Handles<E>, E: Into<M>>(
        &mut self,
        to: impl Recipient<P>,
        event: E,
    ) -> Result<()> {
        let message = event.into();
        let Some(to) = to.mailbox() else { return Err(self.refuse_unnamed(message)) };
        #[cfg(feature = "record")]
        self.tape.write(Entry::Send { to, message: &message });
        self.scheduler.send::<_, M>(to, message)
    }

    /// Has the scheduler make a dead letter of a message for a name that has no mailbox.
    #[cold]
    fn refuse_unnamed(&mut self, message: M) -> Error {
        _ = self.scheduler.send::<Open, M>(Name::new(), message);
        Error::Unnamed
    }

    /// Stops an actor and its descendants, and gives those that were active. Step afterwards.
    ///
    /// # Errors
    /// The address names no actor.
    pub fn stop<P>(&mut self, actor: ActorRef<P>) -> Result<Vec<ActorRef>> {
        #[cfg(feature = "record")]
        self.tape.write(Entry::Stop(actor.untyped()));
        self.scheduler.stop(actor)
    }

    pub(super) fn finish_job(&mut self, job: Job, result: Option<M>) {
        match result {
            Some(message) => {
                #[cfg(feature = "record")]
                self.tape.write(Entry::Job { job, message: &message });
                self.scheduler.finish_job(job, message);
            }
            None if self.scheduler.is_pending(job) => self.lose_work(job.actor()),
            None => {}
        }
    }

    pub(super) fn lose_work(&mut self, actor: ActorRef) {
        #[cfg(feature = "record")]
        self.tape.write(Entry::WorkLost(actor));
        _ = self.scheduler.fail(actor, WorkLost);
    }
}
