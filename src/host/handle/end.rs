//! Telling handles that their host has begun to shut down, and has ended.

use std::sync::{Arc, OnceLock};

use async_channel::{Receiver, Sender};

use crate::ShutdownReport;

/// Nothing is ever sent: closing a channel wakes all who wait.
pub struct EndSender {
    report: Arc<OnceLock<ShutdownReport>>,
    open: Sender<()>,
    running: Sender<()>,
}

#[derive(Clone)]
pub struct End {
    report: Arc<OnceLock<ShutdownReport>>,
    open: Receiver<()>,
    running: Receiver<()>,
}

impl EndSender {
    pub fn new() -> (Self, End) {
        let report = Arc::<OnceLock<_>>::default();
        let (open, running) = (async_channel::bounded(1), async_channel::bounded(1));
        let end = End { report: report.clone(), open: open.1, running: running.1 };
        (Self { report, open: open.0, running: running.0 }, end)
    }

    pub fn announce(&self, report: ShutdownReport) {
        self.report.get_or_init(|| report);
        self.open.close();
        self.running.close();
    }

    pub fn report(&self) -> ShutdownReport {
        self.report.get().cloned().unwrap_or_default()
    }
}

impl End {
    pub fn announce_shutdown(&self) {
        self.open.close();
    }

    /// Waits until the host refuses new input.
    pub async fn shutdown(&self) {
        let _closed = self.open.recv().await;
    }

    pub async fn report(&self) -> ShutdownReport {
        let _closed = self.running.recv().await;
        self.report.get().cloned().unwrap_or_default()
    }
}
