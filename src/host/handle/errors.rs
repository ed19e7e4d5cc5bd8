use std::fmt;

use crate::NoAnswer;

/// The host has shut down, or has begun to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the host has shut down")]
pub struct Closed;

/// A message that the host did not accept.
#[derive(Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum SendError<M> {
    /// The inbox is full or the receiver has too much to do, and the call may not wait.
    #[error("the host's inbox is full, or the receiver has too much to do")]
    Full(M),
    /// The host has shut down, or has begun to.
    #[error("the host has shut down")]
    Closed(M),
}

impl<M> SendError<M> {
    /// The message.
    pub fn into_message(self) -> M {
        let (Self::Full(message) | Self::Closed(message)) = self;
        message
    }
}

// A message need not be `Debug`.
impl<M> fmt::Debug for SendError<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if matches!(self, Self::Full(_)) { "Full(..)" } else { "Closed(..)" })
    }
}

/// Why an `ask` has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AskError {
    /// The time ran out, or the actor ended.
    #[error(transparent)]
    NoAnswer(#[from] NoAnswer),
    /// The host shut down first.
    #[error("the host has shut down")]
    Closed,
}
