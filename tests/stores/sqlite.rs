//! SQLite's ownership, backups and cost.

use std::path::{Path, PathBuf};
use std::sync::{Barrier, mpsc};
use std::{fs, thread};

use tempfile::TempDir;
use xactor::store::StoreErrorKind::{Replaced, Unavailable};
use xactor::store::{Batch, Record, Sqlite, Store};

use crate::conformance;
use crate::support::{batch, body, everything, fails, id, owner, put, record, timed};

/// The path of a file, and the folder that has to outlive it.
pub fn place() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("bank.db");
    (folder, path)
}

pub fn open(path: &Path) -> Sqlite {
    Sqlite::open(path).unwrap()
}

#[test]
fn conforms() {
    let folder = TempDir::new().unwrap();
    conformance::check(|number| {
        let path = folder.path().join(format!("file:{number} '%41?mode=memory"));
        move || open(&path)
    });
}

#[test]
fn of_several_that_start_together_one_is_the_owner() {
    for round in 0..10 {
        let ((_folder, path), start) = (place(), Barrier::new(4));
        if round % 2 == 0 {
            fs::write(&path, "").unwrap();
        }
        let run = || {
            start.wait();
            let mut store = open(&path);
            (store.acquire().unwrap(), store)
        };
        let all = thread::scope(|scope| [(); 4].map(|()| scope.spawn(run)).map(|run| run.join()));
        assert_eq!(all.iter().filter(|one| one.as_ref().unwrap().0.is_some()).count(), 1);
    }
}

#[test]
#[cfg(unix)]
fn a_link_leads_to_the_same_lock() {
    let (folder, path) = place();
    let link = folder.path().join("link");
    std::os::unix::fs::symlink(&path, &link).unwrap();
    let _owner = owner(open(&link));
    assert_eq!(open(&path).acquire(), Ok(None));
}

#[test]
#[cfg(unix)]
fn an_owner_whose_lock_was_removed_commits_nothing_once_replaced() {
    let (_folder, path) = place();
    let mut old = owner(open(&path));
    fs::remove_file(path.with_extension("db-lock")).unwrap();
    let mut new = owner(open(&path));
    fails(old.commit(&put(1, "a", "old")), Replaced, &["bank.db"]);
    fails(old.commit(&batch(1)), Replaced, &[]);
    fails(old.renew(), Replaced, &[]);
    assert_eq!(body(&mut new, "a"), None);
    new.commit(&put(1, "a", "new")).unwrap();
}

#[test]
fn a_commit_writes_only_the_pages_that_it_must() {
    let (_folder, path) = place();
    let mut store = owner(open(&path));
    let mut pages = |batch: Batch| {
        let size = || fs::metadata(path.with_extension("db-wal")).unwrap().len();
        let before = size();
        store.commit(&batch).unwrap();
        (size() - before) / 4096
    };
    let write = |number, deadline, body: &str| {
        let record = Record { body: body.into(), ..timed(deadline) };
        Batch { records: vec![(id("a"), Some(record))], ..batch(number) }
    };
    assert_eq!(pages(write(1, 5, "1")), 4);
    assert_eq!(pages(write(2, 5, "22")), 2);
    assert_eq!(pages(write(3, 6, "3")), 3);
    assert_eq!(pages(batch(4)), 0);
}

#[test]
#[cfg(target_os = "linux")]
fn no_call_reads_more_than_a_few_pages_of_a_large_store() {
    use xactor::store::Due;

    use crate::support::key;

    let bytes_read = || -> u64 {
        let counts = fs::read_to_string("/proc/thread-self/io").unwrap();
        counts.split_whitespace().nth(1).unwrap().parse().unwrap()
    };
    let (_folder, path) = place();
    let mut large = batch(1);
    for n in 0..20_000 {
        let entity = id(&format!("{n:050}"));
        large.records.push((entity.clone(), Some(timed(n))));
        large.keys.push((entity, "k".into(), Some(key(n))));
    }
    owner(open(&path)).commit(&large).unwrap();

    let before = bytes_read();
    let mut store = owner(open(&path));
    store.commit(&Batch { time: 9, ..everything(2, "2") }).unwrap();
    let late = Due { deadline: 19_000, entity: id("") };
    let due = store.due(Some(&late), 9).unwrap();
    assert!(store.load(&due[0].entity).unwrap().is_some());
    assert!(store.load_key(&due[0].entity, "k").unwrap().is_some());
    assert_eq!(store.list("account", Some("Open"), Some(&due[0].entity.key), 9).unwrap().len(), 9);
    // Each table and index has some hundreds.
    let pages = (bytes_read() - before) / 4096;
    assert!(pages < 80, "{pages}");
}

#[test]
fn a_backup_under_writes_has_whole_commits() {
    let (folder, path) = place();
    let mut store = owner(open(&path));
    let (written, progress) = mpsc::channel();
    let writer = thread::spawn(move || {
        for number in 1.. {
            let mut next = everything(number, &number.to_string());
            next.records.push((id("z"), Some(record(&number.to_string().repeat(5000)))));
            store.commit(&next).unwrap();
            if written.send(number).is_err() {
                break;
            }
        }
    });
    let mut operator = open(&path);
    for name in ["1.db", "2.db", "it's ?3.db"] {
        let least = progress.try_iter().last().unwrap_or_else(|| progress.recv().unwrap());
        operator.backup(folder.path().join(name)).unwrap();
        let mut copy = open(&folder.path().join(name));
        let opening = copy.acquire().unwrap().unwrap();
        assert!(opening.number >= least);
        assert_eq!(opening.mail.len() as u64, opening.number);
        assert_eq!(body(&mut copy, "a").unwrap(), opening.number.to_string());
        assert!(body(&mut copy, "z").unwrap() == opening.number.to_string().repeat(5000));
    }
    drop(progress);
    writer.join().unwrap();
}

#[test]
fn a_backup_overwrites_nothing() {
    let (folder, path) = place();
    let mut store = open(&path);
    for (name, text, to) in [("a", "", "a"), ("b", "mine", "b"), ("c-wal", "a log", "c")] {
        fs::write(folder.path().join(name), text).unwrap();
        fails(store.backup(folder.path().join(to)), Unavailable, &["no backup to", "exists"]);
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), text);
    }
    fails(store.backup(&path), Unavailable, &["exists"]);
    fails(store.backup(folder.path().join("missing/copy.db")), Unavailable, &["copy.db"]);
}
