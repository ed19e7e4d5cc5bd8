/// A node's limits and times. Times are in the scheduler's unit; the defaults suit milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    pub(super) schema: u32,
    pub(super) frame_bytes: usize,
    pub(super) buffer_bytes: usize,
    /// In place of `buffer_bytes`, for a node that is being heard.
    pub(super) burst_bytes: usize,
    pub(super) peers: usize,
    pub(super) resend_after: u64,
    pub(super) heartbeat: u64,
    pub(super) give_up_after: u64,
    pub(super) keep_balances: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            schema: 0,
            frame_bytes: 1_000_000,
            buffer_bytes: 64 << 20,
            burst_bytes: 1 << 30,
            peers: 4096,
            resend_after: 500,
            heartbeat: 1000,
            give_up_after: 3_600_000,
            keep_balances: 60_000,
        }
    }
}

impl Settings {
    /// The size of a buffer above which those who feed it wait.
    pub(super) fn congested_above(&self) -> usize {
        self.buffer_bytes / 16
    }

    /// A number that nodes must share; 0 by default. Raise it when the messages change their
    /// meaning and not their form.
    #[must_use]
    pub fn schema(self, schema: u32) -> Self {
        Self { schema, ..self }
    }

    /// The largest frame sent or accepted; a million bytes by default, and at least 1,024. Two
    /// nodes that differ use the less.
    #[must_use]
    pub fn frame_bytes(self, bytes: usize) -> Self {
        Self { frame_bytes: bytes.clamp(1024, u32::MAX as usize), ..self }
    }

    /// How much unconfirmed mail may wait for each other node. By default it is 1 GiB, and
    /// 64 MiB for a node that cannot be reached.
    #[must_use]
    pub fn buffer_bytes(self, bytes: usize) -> Self {
        Self { buffer_bytes: bytes, burst_bytes: bytes, ..self }
    }

    /// How many other nodes this one may know at once; 4,096 by default.
    #[must_use]
    pub fn peers(self, peers: usize) -> Self {
        Self { peers, ..self }
    }

    /// How long a frame may go unconfirmed before it is sent again; 500 by default. A frame
    /// waits at most a 500th of this to be filled.
    #[must_use]
    pub fn resend_after(self, time: u64) -> Self {
        Self { resend_after: time.max(1), ..self }
    }

    /// The longest that this node stays silent towards another; 1,000 by default.
    #[must_use]
    pub fn heartbeat(self, time: u64) -> Self {
        Self { heartbeat: time.max(1), ..self }
    }

    /// How long a node that was met may be silent before it counts as dead; an hour by default.
    /// `u64::MAX` is never.
    #[must_use]
    pub fn give_up_after(self, time: u64) -> Self {
        Self { give_up_after: time.max(1), ..self }
    }

    /// How long an execution's balance is kept after its last remote message, at the least; a
    /// minute by default.
    #[must_use]
    pub fn keep_balances(self, time: u64) -> Self {
        Self { keep_balances: time.max(1), ..self }
    }
}
