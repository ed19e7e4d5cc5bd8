//! What the two SQL stores have in common.

use std::fmt::Display;

use super::{Batch, FORMAT, StoreError, StoreErrorKind};

/// An error that does not name its store yet.
#[derive(Debug)]
pub(super) struct Failure {
    pub kind: StoreErrorKind,
    cause: String,
}

impl Failure {
    pub fn new(kind: StoreErrorKind, cause: impl Display) -> Self {
        Self { kind, cause: cause.to_string() }
    }

    pub fn replaced() -> Self {
        Self::new(StoreErrorKind::Replaced, "this host is not its owner, or has been replaced")
    }

    pub fn damaged(what: impl Display, cause: impl Display) -> Self {
        Self::new(StoreErrorKind::Damaged, format_args!("{what} is damaged: {cause}"))
    }

    pub fn in_store(self, store: impl Display) -> StoreError {
        StoreError::new(self.kind, format_args!("{store}: {}", self.cause))
    }
}

pub(super) fn check_format(found: i64) -> Result<(), Failure> {
    if found == i64::from(FORMAT) {
        return Ok(());
    }
    let remedy = if found > FORMAT.into() { "; use a later release" } else { "" };
    let cause = format!("it has format {found}, and this release of xactor reads {FORMAT}{remedy}");
    Err(Failure::new(StoreErrorKind::Foreign, cause))
}

/// SQL has no unsigned numbers. Only a limit or a bound can be too large, and it means "all".
pub(super) fn signed(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

/// The least key that comes after `after`.
pub(super) fn first_key(after: Option<&str>) -> Vec<u8> {
    after.map_or_else(Vec::new, |after| [after.as_bytes(), &[0]].concat())
}

/// How many expired keys a commit removes: enough to catch up, and never a long pause.
pub(super) fn keys_to_expire(batch: &Batch) -> usize {
    batch.keys.len() * 2
}
