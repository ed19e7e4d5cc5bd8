//! Telling handles that their host has ended.

use std::sync::{Arc, OnceLock};

use async_channel::{Receiver, Sender};

use crate::ShutdownReport;

/// Nothing is ever sent: closing the channel wakes all who wait.
pub struct EndSender {
    report: Arc<OnceLock<ShutdownReport>>,
    running: Sender<()>,
}

#[derive(Clone)]
pub struct End {
    report: Arc<OnceLock<ShutdownReport>>,
    running: Receiver<()>,
}

impl EndSender {
    pub fn new() -> (Self, End) {
        let (report, (sender, receiver)) =
            (Arc::<OnceLock<_>>::default(), async_channel::bounded(1));
        (Self { report: report.clone(), running: sender }, End { report, running: receiver })
    }

    pub fn announce(&self, report: ShutdownReport) {
        self.report.get_or_init(|| report);
        self.running.close();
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
