//! Lending a host's bookkeeping of offloaded work to a simulated node.

use std::mem;

use super::Host;
use super::inbox::Control;
use crate::{Message, Scheduler};

impl<M: Message + 'static> Host<M> {
    /// Runs offloaded `work` here and now, as if `scheduler` were this host's.
    pub(crate) fn work_for(&mut self, scheduler: &mut Scheduler<M>, work: impl FnOnce()) {
        work();
        mem::swap(&mut self.scheduler, scheduler);
        while let Some(Control::Finished(job, result)) = self.inbox.controls.take() {
            self.shielded(|host| host.finish_job(job, result));
        }
        mem::swap(&mut self.scheduler, scheduler);
    }
}
