//! How a host ends.

use std::sync::{Arc, OnceLock};

use async_channel::{Receiver, Sender};

use super::Host;
use super::inbox::Input;
use crate::{ActorRef, Message};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Open,
    Closing { by: u64 },
    Over,
}

impl Stage {
    pub fn close_by(&mut self, deadline: u64) {
        match self {
            Self::Open => *self = Self::Closing { by: deadline },
            Self::Closing { by } => *by = deadline.min(*by),
            Self::Over => {}
        }
    }

    pub fn is_overdue(self, now: u64) -> bool {
        matches!(self, Self::Closing { by } if by <= now)
    }
}

/// What a host left undone when it ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShutdownReport {
    /// The receiver and variant of each message that was accepted and never handled.
    pub dropped: Vec<(ActorRef, &'static str)>,
    /// How many other calls from handles were accepted and never ran.
    pub dropped_calls: usize,
    /// How many timers were still armed.
    pub cancelled_timers: usize,
    /// How many pieces of offloaded work had not come back.
    pub cancelled_jobs: usize,
}

/// The host's side of its end. Nothing is ever sent: closing the channel wakes all who wait.
pub struct Finale {
    report: Arc<OnceLock<ShutdownReport>>,
    running: Sender<()>,
}

/// A handle's side.
#[derive(Clone)]
pub struct End {
    report: Arc<OnceLock<ShutdownReport>>,
    running: Receiver<()>,
}

impl Finale {
    pub fn new() -> (Self, End) {
        let (report, (sender, receiver)) =
            (Arc::<OnceLock<ShutdownReport>>::default(), async_channel::bounded(1));
        (Self { report: report.clone(), running: sender }, End { report, running: receiver })
    }

    pub fn report(&self) -> ShutdownReport {
        self.report.get().cloned().unwrap_or_default()
    }
}

impl End {
    pub async fn report(&self) -> ShutdownReport {
        let _closed = self.running.recv().await;
        self.report.get().cloned().unwrap_or_default()
    }
}

impl<M: Message + 'static> Host<M> {
    /// Stops every actor, and tells the handles.
    pub(super) fn finish(&mut self) {
        if std::mem::replace(&mut self.stage, Stage::Over) == Stage::Over {
            return;
        }
        #[cfg(feature = "record")]
        self.end_recording();
        let inputs = self.inbox.inputs.close();
        let controls = self.inbox.controls.close();
        let mut report = ShutdownReport {
            cancelled_timers: self.scheduler.pending_timers(),
            cancelled_jobs: self.scheduler.pending_jobs(),
            ..ShutdownReport::default()
        };
        #[cfg(feature = "remote")]
        self.shielded(Self::leave);
        self.collect_dead_letters(|_, _| ());
        self.report_dead_letters(u64::MAX);
        self.shielded(|host| host.scheduler.stop_all());
        self.reap();
        self.shielded(|host| host.run_observed(0, &mut ()));
        let mut calls = Vec::new();
        for input in inputs {
            // Every actor has ended, so each of these becomes a dead letter.
            match input {
                Input::Send(to, message) => _ = self.scheduler.send(to, message),
                Input::SendByName(to, message) => _ = self.scheduler.send(to, message),
                Input::Ask(ask) => _ = self.scheduler.send(ask.to, ask.message),
                Input::Call(call) => calls.push(call),
            }
        }
        report.dropped_calls = calls.len();
        self.collect_dead_letters(|to, variant| report.dropped.push((to, variant)));
        self.report_dead_letters(u64::MAX);
        // One at a time, because a second panic during the first would abort.
        calls.into_iter().for_each(|call| _ = self.shielded(|_| drop(call)));
        controls.into_iter().for_each(|control| _ = self.shielded(|_| drop(control)));
        self.finale.report.get_or_init(|| report);
        self.finale.running.close();
    }
}

impl<M: Message + 'static> Drop for Host<M> {
    /// Shuts down at once, so that no handle waits for ever.
    fn drop(&mut self) {
        self.finish();
    }
}
