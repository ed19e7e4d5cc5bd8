//! What can be wrong with SQLite's file or disk.

use std::fs;
use std::path::Path;

use rusqlite::Connection;
use xactor::store::StoreErrorKind::{Damaged, Foreign, Unavailable};
use xactor::store::{Batch, Sqlite, Store};

use crate::sqlite::{open, place};
use crate::support::{batch, body, everything, fails, id, mail, owner, put, timed};

fn sql(path: &Path, statements: &str) -> Connection {
    let connection = Connection::open(path).unwrap();
    connection.execute_batch(statements).unwrap();
    connection
}

#[track_caller]
fn is_refused_untouched(path: &Path, cause: &str) {
    let read = || ["db", "db-wal", "db-journal"].map(|end| fs::read(path.with_extension(end)).ok());
    let before = read();
    fails(Sqlite::open(path), Foreign, &["bank.db", cause]);
    assert!(read() == before);
    assert!(!path.with_extension("db-lock").exists());
}

#[test]
fn a_file_that_is_no_database_is_left_alone() {
    let (_folder, path) = place();
    fs::write(&path, "Dear diary. ".repeat(99)).unwrap();
    is_refused_untouched(&path, "not a SQLite database");
    fs::write(&path, "\n").unwrap();
    is_refused_untouched(&path, "not a store");
}

#[test]
fn another_programs_database_is_left_alone_even_after_its_crash() {
    for (mode, log) in [("delete", "db-journal"), ("wal", "db-wal")] {
        let ((_folder, path), (_other, crashed)) = (place(), place());
        let program = sql(&path, &format!("PRAGMA journal_mode = {mode}; CREATE TABLE t (a)"));
        let spill = "PRAGMA cache_size = 1; BEGIN; INSERT INTO t VALUES (zeroblob(500000))";
        program.execute_batch(spill).unwrap();
        fs::copy(&path, &crashed).unwrap();
        fs::copy(path.with_extension(log), crashed.with_extension(log)).unwrap();
        drop(program);
        is_refused_untouched(&path, "not a store");
        is_refused_untouched(&crashed, "not a store");
    }
}

#[test]
fn a_store_that_crashed_with_a_rollback_journal_recovers() {
    let ((_folder, path), (_other, crashed)) = (place(), place());
    owner(open(&path)).commit(&put(1, "a", "1")).unwrap();
    let _writer = sql(
        &path,
        "PRAGMA journal_mode = delete; PRAGMA cache_size = 1;
         BEGIN; UPDATE entities SET body = zeroblob(500000)",
    );
    for end in ["db", "db-journal"] {
        fs::copy(path.with_extension(end), crashed.with_extension(end)).unwrap();
    }
    assert_eq!(body(&mut open(&crashed), "a").unwrap(), "1");
}

#[test]
fn a_later_format_is_left_alone() {
    let (_folder, path) = place();
    drop(open(&path));
    sql(&path, "PRAGMA user_version = 2");
    is_refused_untouched(&path, "format 2");
}

#[test]
fn a_path_that_cannot_be_opened_is_named() {
    let (folder, path) = place();
    fails(Sqlite::open(path.join("inner.db")), Unavailable, &["inner.db", "check the path"]);
    fails(Sqlite::open(folder.path()), Unavailable, &["check the path"]);
}

#[test]
fn a_damaged_file_is_reported() {
    let (_folder, path) = place();
    owner(open(&path)).commit(&everything(1, "1")).unwrap();
    let mut bytes = fs::read(&path).unwrap();
    fs::write(&path, &bytes[..bytes.len() / 2]).unwrap();
    fails(Sqlite::open(&path), Damaged, &["bank.db", "is damaged"]);

    // All but the schema and the table `store`.
    bytes[2 * 4096..].fill(0x55);
    fs::write(&path, &bytes).unwrap();
    let mut store = open(&path);
    fails(store.load(&id("a")), Damaged, &["bank.db", "is damaged"]);
    fails(store.due(None, 9), Damaged, &[]);
    fails(store.acquire(), Damaged, &[]);

    sql(&path, "ALTER TABLE store RENAME TO other");
    fails(Sqlite::open(&path), Damaged, &["no such table"]);
}

#[test]
fn a_row_of_wrong_types_fails_alone() {
    let (_folder, path) = place();
    let mut store = owner(open(&path));
    let damage = [
        ("a", "version = 'one'"),
        ("b", "version = -1"),
        ("c", "states = x'00'"),
        ("d", "body = CAST(x'ff' AS TEXT)"),
        ("e", "deadline = 'soon'"),
        ("f", "deadline = 1.5"),
        ("g", "deadline = -1"),
    ];
    let records = "abcdefghiz".chars().map(|key| (id(&key.to_string()), Some(timed(5))));
    store.commit(&Batch { records: records.collect(), ..batch(1) }).unwrap();
    let change = |key, change| {
        sql(&path, &format!("UPDATE entities SET {change} WHERE key = CAST('{key}' AS BLOB)"))
    };
    for (key, damage) in damage {
        change(key, damage);
        fails(store.load(&id(key)), Damaged, &["bank.db", &id(key).to_string()]);
    }
    change("h", "key = 7");
    change("i", "key = x'69ff'");

    assert_eq!(store.load(&id("z")), Ok(Some(timed(5))));
    let due = store.due(None, 5).unwrap();
    assert_eq!(due.iter().map(|due| &*due.entity.key).collect::<String>(), "abcdz");
    assert_eq!(store.due(due.last(), 5), Ok(vec![]));
    assert_eq!(store.list("account", None, None, 8).unwrap().concat(), "abcdefgz");
    assert_eq!(store.list("account", Some("Open"), None, 3).unwrap().concat(), "abd");
    store.commit(&put(2, "e", "mended")).unwrap();
    assert_eq!(body(&mut store, "e").unwrap(), "mended");
}

#[test]
fn a_locked_file_fails_commits_until_it_is_free() {
    let (_folder, path) = place();
    let mut store = owner(open(&path));
    let other = sql(&path, "BEGIN IMMEDIATE");
    fails(store.commit(&put(1, "a", "1")), Unavailable, &["bank.db", "locked"]);
    assert_eq!(body(&mut open(&path), "a"), None);
    drop(other);
    store.commit(&put(1, "a", "1")).unwrap();
    assert_eq!(body(&mut store, "a").unwrap(), "1");
}

/// What a failed sync has left in the system's cache reaches the disk only if it is written again.
#[test]
#[cfg(target_os = "linux")]
fn the_whole_log_is_written_again_for_a_repeated_batch_and_a_new_owner_even_during_a_backup() {
    let written = || -> u64 {
        let counts = fs::read_to_string("/proc/thread-self/io").unwrap();
        counts.lines().find_map(|line| line.strip_prefix("wchar: ")).unwrap().parse().unwrap()
    };
    let (_folder, path) = place();
    let mut first = owner(open(&path));
    let _backup = sql(&path, "BEGIN; SELECT count(*) FROM entities");
    first.commit(&put(1, "a", &"x".repeat(100_000))).unwrap();
    first.commit(&put(2, "b", "2")).unwrap();
    let log = fs::metadata(path.with_extension("db-wal")).unwrap().len();

    let before = written();
    first.commit(&put(2, "b", "2")).unwrap();
    let repeated = written();
    drop(first);
    let mut second = owner(open(&path));
    assert!(repeated - before >= log && written() - repeated >= log);
    assert_eq!(body(&mut second, "a").unwrap().len(), 100_000);
}

#[test]
fn a_disk_that_fills_during_a_commit_keeps_none_of_it() {
    let (_folder, path) = place();
    let mut store = owner(open(&path));
    // A table that has run out of row numbers gives the error of a full disk. Mail is written last.
    sql(
        &path,
        "CREATE TABLE t (n INTEGER PRIMARY KEY AUTOINCREMENT);
         INSERT INTO t VALUES (9223372036854775807);
         CREATE TRIGGER fill AFTER INSERT ON mail BEGIN INSERT INTO t VALUES (NULL); END",
    );
    fails(store.commit(&everything(1, "1")), Unavailable, &["bank.db", "the disk is full"]);
    assert_eq!(body(&mut store, "a"), None);
    assert_eq!(store.load_key(&id("a"), "1"), Ok(None));
    assert_eq!(open(&path).acquire(), Ok(None));
    sql(&path, "DROP TRIGGER fill");
    store.commit(&everything(1, "1")).unwrap();
    assert_eq!(store.acquire().unwrap().unwrap().mail, [mail(1)]);
}

/// A limit is for a whole process, so this runs itself in another, which then dies as the owner.
#[test]
#[cfg(unix)]
fn writes_that_the_system_refuses_lose_nothing() {
    use std::{env, process};

    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    let large = "x".repeat(1 << 20);
    if let Some(path) = env::var_os("LIMITED_STORE") {
        let (mut store, usual) = (owner(open(path.as_ref())), getrlimit(Resource::Fsize));
        store.commit(&put(1, "a", "1")).unwrap();
        setrlimit(Resource::Fsize, Rlimit { current: Some(1 << 18), ..usual }).unwrap();
        for _ in 0..2 {
            fails(store.commit(&everything(2, &large)), Unavailable, &["bank.db", "full"]);
            assert_eq!(body(&mut store, "a").unwrap(), "1");
        }
        setrlimit(Resource::Fsize, usual).unwrap();
        store.commit(&everything(2, &large)).unwrap();
        process::exit(17);
    }
    let (_folder, path) = place();
    let mut child = process::Command::new("sh");
    child.args(["-c", r#"trap '' XFSZ; exec "$0" "$1""#]).arg(env::current_exe().unwrap());
    child.arg("writes_that_the_system_refuses").env("LIMITED_STORE", &path);
    let output = child.output().unwrap();
    assert_eq!(output.status.code(), Some(17), "{output:?}");
    let mut store = open(&path);
    assert_eq!(store.acquire().unwrap().unwrap().mail, [mail(2)]);
    assert!(body(&mut store, "a") == Some(large));
}

#[test]
#[cfg(unix)]
fn a_file_that_has_gone_is_not_made_again() {
    let (_folder, path) = place();
    let mut store = owner(open(&path));
    // An error makes it connect again.
    store.commit(&batch(9)).unwrap_err();
    fs::remove_file(&path).unwrap();
    fails(store.load(&id("a")), Unavailable, &["bank.db"]);
    assert!(!path.exists());
}
