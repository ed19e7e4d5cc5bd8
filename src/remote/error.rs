use crate::{ActorRef, BoxError};

/// Why a node could not start, export or import.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NodeError {
    /// Names go into NATS subjects, where other characters have a meaning.
    #[error("{0:?} is not a valid name: use 1 to {LONGEST_NAME} of A-Z, a-z, 0-9, `_` and `-`")]
    InvalidName(String),
    /// A live node has this name.
    #[error("a live node is already named `{0}`")]
    NameTaken(String),
    /// A node tried to import from itself.
    #[error("`{0}` is this node; use the actor's own address")]
    OwnName(String),
    /// Only an active actor can be exported.
    #[error("address {0} names no active actor")]
    NotActive(ActorRef),
    /// The node already knows as many others as it may.
    #[error("this node already knows its limit of {0} others; see `Settings::peers`")]
    TooManyPeers(usize),
    /// The host has not joined a network, or the node has left it.
    #[error("this host is on no network: it has not called `join`, or it has left")]
    NotJoined,
    /// A host can be one node only.
    #[error("this host is already the node `{0}`")]
    AlreadyJoined(String),
    /// The carrier could not do its part.
    #[error("could not {doing}: {error}")]
    Carrier {
        /// What it tried.
        doing: &'static str,
        /// What went wrong.
        error: BoxError,
    },
}

pub const LONGEST_NAME: usize = 64;

pub fn check_name(name: &str) -> Result<(), NodeError> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
    if (1..=LONGEST_NAME).contains(&name.len()) && name.bytes().all(is_plain) {
        Ok(())
    } else {
        Err(NodeError::InvalidName(name.into()))
    }
}
