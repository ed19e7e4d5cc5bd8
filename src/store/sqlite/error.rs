//! Sorts SQLite's errors.

use std::io;

use rusqlite::{Error, ErrorCode};

use crate::store::StoreErrorKind::{Foreign, Unavailable};
use crate::store::sql::Failure;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let unavailable = |cause| Self::new(Unavailable, format_args!("{cause} ({error})"));
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => unavailable("the disk is full"),
            Some(ErrorCode::SystemIoFailure) => {
                unavailable("the disk is failing, full, or at a limit")
            }
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
                unavailable("another connection has it locked")
            }
            Some(ErrorCode::CannotOpen) => {
                unavailable("check the path, and the permissions of the file and its folder")
            }
            Some(ErrorCode::NotADatabase) => Self::new(Foreign, "it is not a SQLite database"),
            // The last two are a table or a column that is missing, or that holds something else.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) | None => {
                Self::damaged("it", error)
            }
            Some(_) => Self::new(Unavailable, error),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::new(Unavailable, error)
    }
}
