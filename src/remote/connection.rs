//! What a carrier gives a host.

use std::fmt;

use async_channel::{Receiver, Sender};

use super::error::check_name;
use super::{Frame, NodeError, NodeIncident, Settings};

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
    Incident(NodeIncident),
}

/// A carrier's way to its host. When the last clone is dropped, the node leaves the network, and
/// [`Connection::closed`] resolves.
#[derive(Clone, Debug)]
pub struct Arrivals {
    pub(super) inbox: Sender<Arrival>,
    _running: Sender<()>,
}

impl Arrivals {
    /// Hands over a frame's bytes, without waiting. If the host is far behind they are dropped, and
    /// the other node sends them again.
    pub fn deliver(&self, frame: Vec<u8>) {
        drop(self.inbox.try_send(Arrival::Frame(frame)));
    }

    /// Has the host report a trouble, as [`NodeIncident::Carrier`].
    pub fn report(&self, trouble: impl fmt::Display) {
        drop(self.inbox.try_send(Arrival::Incident(NodeIncident::Carrier(trouble.to_string()))));
    }

    /// Whether the node has left, so that the carrier can stop.
    pub fn is_closed(&self) -> bool {
        self.inbox.is_closed()
    }
}

/// How many frames wait between a carrier and a host: the full windows of many nodes.
pub(super) const QUEUED_FRAMES: usize = 4096;

impl Connection {
    /// A connection over a carrier of your own, and the carrier's end of it.
    ///
    /// `send` is called on the host's thread with each frame, so it must not wait. A carrier may
    /// lose, repeat, delay and reorder frames. It must give a node that restarts a higher
    /// `incarnation`, and keep two live nodes from sharing a name.
    ///
    /// # Errors
    /// The name is not valid.
    pub fn new(
        name: &str,
        incarnation: u64,
        send: impl FnMut(Frame) + Send + 'static,
    ) -> Result<(Self, Arrivals), NodeError> {
        check_name(name)?;
        let (inbox, arrivals) = async_channel::bounded(QUEUED_FRAMES);
        let (_running, running) = async_channel::bounded(1);
        let connection = Self {
            name: name.into(),
            incarnation,
            settings: Settings::default(),
            frame_bytes: usize::MAX,
            arrivals,
            send: Box::new(send),
            running,
        };
        Ok((connection, Arrivals { inbox, _running }))
    }

    /// Says how large a frame the carrier takes, whatever the settings allow.
    pub fn with_frame_limit(self, bytes: usize) -> Self {
        Self { frame_bytes: bytes, ..self }
    }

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
