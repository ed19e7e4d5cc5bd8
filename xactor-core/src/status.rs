use core::fmt;

/// Where an actor is in its life. The numbers never change, so they can be stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Status {
    /// It receives messages. The other statuses are final.
    Active = 1,
    /// It finished with an output.
    Done = 2,
    /// Its logic returned an error, or panicked.
    Error = 3,
    /// It stopped itself, or was stopped.
    Stopped = 4,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Active => "active",
            Self::Done => "done",
            Self::Error => "error",
            Self::Stopped => "stopped",
        })
    }
}
