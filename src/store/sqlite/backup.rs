//! Copies a store that is in use.

use std::path::{self, Path};

use rusqlite::Connection;

use super::file::has_log;
use crate::store::StoreErrorKind::Unavailable;
use crate::store::sql::Failure;

pub(super) fn write(connection: &Connection, to: &Path) -> Result<(), Failure> {
    let to = path::absolute(to)?;
    let Some(folder) = to.parent().filter(|_| !to.exists() && !has_log(&to)) else {
        return Err(Failure::new(Unavailable, "a file of that name, or its log, exists already"));
    };
    let copy = tempfile::Builder::new().prefix("xactor-backup-").tempfile_in(folder)?;
    // This is one read transaction, where SQLite's backup API starts again after each commit.
    let name = copy.path().as_os_str().as_encoded_bytes();
    connection.execute("VACUUM INTO CAST(?1 AS TEXT)", [name])?;
    copy.as_file().sync_all()?;
    copy.persist_noclobber(&to).map_err(|failed| failed.error)?;
    #[cfg(unix)]
    std::fs::File::open(folder)?.sync_all()?;
    Ok(())
}
