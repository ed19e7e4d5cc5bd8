//! Making a host, here or on a thread of its own.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::{io, thread};

use super::shutdown::{Finale, Stage};
use super::{Clock, Handle, Host, inbox};
use crate::{Budgets, Message, Scheduler};

/// The limits of a [`Host`].
#[derive(Clone, Copy, Debug)]
pub struct HostBuilder {
    budgets: Budgets,
    inbox: usize,
    turns_per_step: usize,
}

impl Default for HostBuilder {
    fn default() -> Self {
        Self { budgets: Budgets::default(), inbox: 1024, turns_per_step: 256 }
    }
}

impl HostBuilder {
    /// The default budgets, an inbox of 1,024 and steps of 256 turns.
    pub fn new() -> Self {
        Self::default()
    }

    /// The scheduler's limits.
    #[must_use]
    pub fn budgets(self, budgets: Budgets) -> Self {
        Self { budgets, ..self }
    }

    /// How many inputs may wait for the host, at least one.
    #[must_use]
    pub fn inbox(self, capacity: usize) -> Self {
        Self { inbox: capacity.max(1), ..self }
    }

    /// How many turns a step may run, at least one. Timers and the event loop wait for that long.
    #[must_use]
    pub fn turns_per_step(self, turns: usize) -> Self {
        Self { turns_per_step: turns.max(1), ..self }
    }

    /// A host for this thread, and its first handle.
    pub fn build<M: Message + 'static>(self) -> (Host<M>, Handle<M>) {
        let mut scheduler = Scheduler::new(self.budgets);
        scheduler.shield_starts(|start| drop(catch_unwind(AssertUnwindSafe(start))));
        scheduler.keep_dead_letters(true);
        let (inbox, inputs) = inbox::open(self.inbox);
        let (finale, end) = Finale::new();
        let handle = Handle::new(inputs, inbox.control(), end);
        let mut host = Host {
            scheduler,
            inbox,
            turns_per_step: self.turns_per_step,
            turns_until_intake: 0,
            clock: Clock::start(),
            observer: Box::new(()),
            records_notices: false,
            on_incident: Box::new(|incident| incident.print()),
            endings: Default::default(),
            dead_letters: Default::default(),
            asks: Default::default(),
            slow: Default::default(),
            stage: Stage::Open,
            finale,
            #[cfg(feature = "remote")]
            membership: None,
            #[cfg(feature = "record")]
            tape: Default::default(),
        };
        host.follow_observers();
        (host, handle)
    }

    /// Builds a host on a new thread, calls `set_up` there, and [runs](Host::run) it. Gives its
    /// handle, and what `set_up` returned: usually addresses.
    ///
    /// # Errors
    /// The thread could not be started.
    ///
    /// # Panics
    /// `set_up` panicked.
    pub fn on_thread<M: Message + Send + 'static, T: Send + 'static>(
        self,
        set_up: impl FnOnce(&mut Host<M>) -> T + Send + 'static,
    ) -> io::Result<(Handle<M>, T)> {
        let (ready, started) = oneshot::channel();
        let thread = thread::Builder::new().name("xactor".into()).spawn(move || {
            let (mut host, handle) = self.build();
            if ready.send((handle, set_up(&mut host))).is_ok() {
                host.run();
            }
        })?;
        started.recv().map_err(|_| match thread.join() {
            Err(panic) => resume_unwind(panic),
            Ok(()) => io::Error::other("the host's thread ended before it was set up"),
        })
    }
}

impl<M: Message + 'static> Host<M> {
    /// [`HostBuilder::build`], with the default limits.
    pub fn new() -> (Self, Handle<M>) {
        HostBuilder::new().build()
    }

    /// [`HostBuilder::on_thread`], with the default limits.
    ///
    /// # Errors
    /// The thread could not be started.
    pub fn on_thread<T: Send + 'static>(
        set_up: impl FnOnce(&mut Self) -> T + Send + 'static,
    ) -> io::Result<(Handle<M>, T)>
    where
        M: Send,
    {
        HostBuilder::new().on_thread(set_up)
    }
}
