//! The lock that an owner holds.

use std::fs::{File, TryLockError};
use std::path::Path;

use super::file::beside;
use crate::store::StoreErrorKind::Unavailable;
use crate::store::sql::Failure;

/// It has a file of its own: to close a second handle of the database would end SQLite's locks.
/// That file is never removed, or two processes could lock two files of one name.
#[derive(Debug)]
pub(super) struct Lock(File);

impl Lock {
    /// `None` while another one has it.
    pub fn take(store: &Path) -> Result<Option<Self>, Failure> {
        let path = beside(store, "-lock");
        let file = File::options().write(true).create(true).truncate(false).open(&path);
        match file.map_err(TryLockError::Error).and_then(|file| file.try_lock().map(|()| file)) {
            Ok(file) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(Failure::new(
                Unavailable,
                format_args!("{} cannot be locked: {error}", path.display()),
            )),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // To close it is not enough while a child that is being spawned shares the handle.
        _ = self.0.unlock();
    }
}
