use std::fmt;

use serde::{Deserialize, Serialize};

/// Why a store could not do something.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct StoreError {
    kind: StoreErrorKind,
    message: String,
}

/// The sorts of [`StoreError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum StoreErrorKind {
    /// It may work later: the disk is full, the file is locked, or the connection is lost.
    Unavailable,
    /// What is stored cannot be read.
    Damaged,
    /// It is something else than a store, or one of a later format.
    Foreign,
    /// Another host owns it now.
    Replaced,
}

impl StoreError {
    /// The message names the store and the cause, and any remedy.
    pub fn new(kind: StoreErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    /// What sort it is.
    pub fn kind(&self) -> StoreErrorKind {
        self.kind
    }
}
