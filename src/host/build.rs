//! Making a host, here or on a thread of its own.

use std::io::Write;
use std::panic::resume_unwind;
use std::{io, thread};

use super::handle::EndSender;
use super::monitor::Monitors;
use super::outlet::Outlets;
use super::pace::Pace;
use super::{Handle, Host, inbox};
use crate::runtime::{Backlog, Runtime};
use crate::{Budgets, Message};

/// The limits of a [`Host`].
#[derive(Clone, Copy, Debug)]
pub struct HostBuilder {
    budgets: Budgets,
    inbox: usize,
    backlog: usize,
    turns_per_step: usize,
}

impl Default for HostBuilder {
    fn default() -> Self {
        Self {
            budgets: Budgets::default(),
            inbox: 1024,
            backlog: Backlog::DEFAULT.limit,
            turns_per_step: 256,
        }
    }
}

impl HostBuilder {
    /// The default budgets, an inbox and a backlog of 1,024, and steps of 256 turns.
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

    /// How many messages and jobs may wait on account of one actor's inputs, at least one. Past that,
    /// those who send to that actor wait.
    #[must_use]
    pub fn backlog(self, limit: usize) -> Self {
        Self { backlog: limit.max(1), ..self }
    }

    /// How many turns a step may run, at least one. Timers and the event loop wait for that long.
    #[must_use]
    pub fn turns_per_step(self, turns: usize) -> Self {
        Self { turns_per_step: turns.max(1), ..self }
    }

    /// A host for this thread, and its first handle.
    pub fn build<M: Message + 'static>(self) -> (Host<M>, Handle<M>) {
        // Whoever wants a small inbox wants short mailboxes too. Jobs may wait for later input.
        let mail_weight = (self.backlog.min(Backlog::DEFAULT.limit) / self.inbox.max(64)).max(1);
        let mut runtime = Runtime::new(self.budgets, Backlog { limit: self.backlog, mail_weight });
        let ((inbox, requests), (end, ended)) = (inbox::open(self.inbox), EndSender::new());
        let handle = Handle::new(requests, inbox.control(), ended);
        let mut host = Host {
            pace: Pace::new(&mut runtime),
            runtime,
            is_replaying: false,
            is_untouched: true,
            commit_delay: 0,
            membership: None,
            #[cfg(feature = "entities")]
            storage: Default::default(),
            inbox,
            carrier: None,
            turns_per_step: self.turns_per_step,
            observer: Box::new(()),
            monitors: Monitors::new(),
            records_notices: false,
            // Unlike `eprintln!`, this does not panic when standard error is closed.
            on_incident: Box::new(|incident| drop(writeln!(io::stderr(), "xactor: {incident}"))),
            on_dead_letter: Box::new(drop),
            endings: Default::default(),
            asks: Default::default(),
            jobs: Default::default(),
            outlets: Outlets::new(),
            end,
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

impl<M: 'static> Host<M> {
    /// [`HostBuilder::build`], with the default limits.
    pub fn new() -> (Self, Handle<M>)
    where
        M: Message,
    {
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
        M: Message + Send,
    {
        HostBuilder::new().on_thread(set_up)
    }
}
