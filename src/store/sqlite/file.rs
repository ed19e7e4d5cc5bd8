//! Creates a store's file, or checks that a file is one, and connects to it.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{self, Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, OpenFlags, ffi};

use crate::store::FORMAT;
use crate::store::StoreErrorKind::{Foreign, Unavailable};
use crate::store::sql::{Failure, check_format};

const APPLICATION_ID: [u8; 4] = *b"xact";
/// Long enough for another connection's commit on a slow disk.
const LOCK_WAIT: Duration = Duration::from_secs(5);

/// The file whose name is that of `path` and a suffix.
pub(super) fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Whether there is a log that SQLite would apply to a database of this name.
pub(super) fn has_log(path: &Path) -> bool {
    ["-wal", "-journal"].iter().any(|suffix| beside(path, suffix).exists())
}

/// After a failed sync, part of the log may be readable and yet never reach the disk, and a power
/// cut would then take all later commits with it. A checkpoint would mend that too, but has to wait
/// for any backup. The caller must have the write lock.
pub(super) fn rewrite_log(path: &Path) -> io::Result<()> {
    let log = beside(path, "-wal");
    let mut target = File::options().write(true).open(&log)?;
    let mut source = File::open(&log)?;
    // `io::copy` would leave it to the file system, which may see that nothing changes.
    let mut part = vec![0; 1 << 16];
    while let length @ 1.. = source.read(&mut part)? {
        target.write_all(&part[..length])?;
    }
    target.sync_all()
}

/// Also gives the canonical path.
pub(super) fn open(path: &Path) -> Result<(PathBuf, Connection), Failure> {
    // SQLite would give a meaning to a path such as `:memory:` or `file:a?b`.
    let path = path::absolute(path)?;
    if let Ok(path) = fs::canonicalize(&path) {
        check_without_recovery(&path)?;
    }
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
    let connection = connect(&path, flags)?;
    let path = fs::canonicalize(path)?;
    create_if_empty(&connection, &path)?;
    Ok((path, prepare(connection)?))
}

/// A file that has gone is not made again, since its entities would seem to be new.
pub(super) fn reopen(path: &Path) -> Result<Connection, Failure> {
    check_without_recovery(path)?;
    prepare(connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?)
}

fn connect(path: &Path, flags: OpenFlags) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(LOCK_WAIT)?;
    Ok(connection)
}

fn prepare(connection: Connection) -> Result<Connection, Failure> {
    check(&connection)?;
    // A log that grew during a backup shrinks to 64 MiB, far above its usual 4 MiB.
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA journal_size_limit = 67108864",
    )?;
    // Room for all of them.
    connection.set_prepared_statement_cache_capacity(32);
    use_wal(&connection)?;
    connection.query_row("SELECT epoch FROM store", [], |row| row.get::<_, i64>(0))?;
    Ok(connection)
}

fn pragma(connection: &Connection, name: &str) -> rusqlite::Result<i64> {
    connection.pragma_query_value(None, name, |row| row.get(0))
}

fn check(connection: &Connection) -> Result<(), Failure> {
    if pragma(connection, "application_id")? != i64::from(i32::from_be_bytes(APPLICATION_ID)) {
        return Err(foreign());
    }
    check_format(pragma(connection, "user_version")?)
}

fn foreign() -> Failure {
    Failure::new(Foreign, "it is another program's file, and not a store of xactor")
}

/// A connection that may write would apply another program's log to its file.
fn check_without_recovery(path: &Path) -> Result<(), Failure> {
    if !has_log(path) || fs::metadata(path)?.len() == 0 {
        return Ok(());
    }
    let connection = connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    match pragma(&connection, "application_id") {
        // A writer died. SQLite reads nothing before a rollback, but the header tells whose it is.
        Err(rusqlite::Error::SqliteFailure(error, _))
            if i32::from(error.extended_code) == ffi::SQLITE_READONLY_ROLLBACK =>
        {
            let mut header = [0; 72];
            File::open(path)?.read_exact(&mut header)?;
            if header.ends_with(&APPLICATION_ID) { Ok(()) } else { Err(foreign()) }
        }
        Err(error) => Err(error.into()),
        Ok(_) => check(&connection),
    }
}

fn create_if_empty(connection: &Connection, path: &Path) -> Result<(), Failure> {
    // This read also rolls back a creation that a crash cut short.
    if pragma(connection, "page_count")? > 0 {
        return Ok(());
    }
    connection.execute_batch("PRAGMA fullfsync = ON; BEGIN IMMEDIATE")?;
    // Another process may have been first. And SQLite takes a file of one byte for empty.
    if fs::metadata(path)?.len() > 0 {
        return Ok(connection.execute_batch("ROLLBACK")?);
    }
    connection.pragma_update(None, "application_id", i32::from_be_bytes(APPLICATION_ID))?;
    connection.pragma_update(None, "user_version", FORMAT)?;
    connection.execute_batch(include_str!("schema.sql"))?;
    Ok(connection.execute_batch("COMMIT")?)
}

fn use_wal(connection: &Connection) -> Result<(), Failure> {
    let start = Instant::now();
    loop {
        match connection.query_row("PRAGMA journal_mode = WAL", [], |row| row.get::<_, String>(0)) {
            Ok(mode) if mode == "wal" => return Ok(()),
            Ok(_) => return Err(Failure::new(Unavailable, "its file system does not allow WAL")),
            // When two make this change at once, SQLite fails one of them without waiting.
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                    && start.elapsed() < LOCK_WAIT =>
            {
                thread::sleep(Duration::from_millis(5));
            }
            Err(error) => return Err(error.into()),
        }
    }
}
