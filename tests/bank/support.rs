//! Waiting, and SQLite files.

use std::thread;
use std::time::{Duration, Instant};

use rusqlite::Connection;
use tempfile::TempDir;

/// Only a test that fails waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Tries until `attempt` succeeds. Its error says what is still wrong.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(why) => assert!(start.elapsed() < PATIENCE, "{why}"),
        }
        thread::sleep(Duration::from_millis(10));
    }
}

/// A path where there is no file yet, and the folder that has to outlive it.
pub fn new_file() -> (TempDir, String) {
    let folder = TempDir::with_prefix("xactor-bank-").unwrap();
    let path = folder.path().join("bank.db").to_str().unwrap().into();
    (folder, path)
}

pub fn sql(file: &str, statements: &str) -> Connection {
    let connection = Connection::open(file).unwrap();
    connection.busy_timeout(PATIENCE).unwrap();
    connection.execute_batch(statements).unwrap();
    connection
}

pub fn count_rows(file: &str, table: &str) -> u32 {
    sql(file, "").query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0)).unwrap()
}
