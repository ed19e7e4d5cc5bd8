//! What a carrier gives a host.

use std::fmt;

use async_channel::Receiver;

use super::{Frame, NodeIncident, Settings};

/// A name on a network, and the means to use it. Give it to [`Host::join`](crate::Host::join).
///
/// It can go to another thread. Dropping it frees the name.
#[must_use = "a connection does nothing until a host joins with it"]
pub struct Connection {
    pub(crate) name: String,
    pub(crate) incarnation: u64,
    pub(crate) settings: Settings,
    /// The largest frame that the carrier takes.
    pub(crate) frame_bytes: usize,
    pub(crate) arrivals: Receiver<Arrival>,
    /// Never waits. It drops what it has no room for, which the protocol sends again.
    pub(crate) send: Box<dyn FnMut(Frame) + Send>,
    /// Closed when the carrier is done.
    pub(crate) running: Receiver<()>,
}

pub(crate) enum Arrival {
    Frame(Vec<u8>),
    #[cfg_attr(not(feature = "nats"), expect(dead_code, reason = "only that carrier has any"))]
    Incident(NodeIncident),
}

/// How many frames wait between a carrier and a host: the full windows of many nodes.
pub(super) const QUEUED_FRAMES: usize = 4096;

impl Connection {
    /// Replaces the default settings.
    pub fn with_settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// Resolves once the node has left, its last frames have gone and its name is free. Await it
    /// before the process exits, or other nodes take the exit for a crash.
    pub fn closed(&self) -> impl Future<Output = ()> + Send + use<> {
        let running = self.running.clone();
        async move { _ = running.recv().await }
    }

    /// The settings, within the carrier's limits.
    pub(crate) fn fitted_settings(&self) -> Settings {
        self.settings.frame_bytes(self.settings.frame_bytes.min(self.frame_bytes))
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Connection")
            .field("name", &self.name)
            .field("incarnation", &self.incarnation)
            .finish_non_exhaustive()
    }
}
