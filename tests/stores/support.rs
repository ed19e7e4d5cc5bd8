//! Short ways to make batches, and to check errors.

use std::fmt::Debug;

use xactor::store::{Batch, EntityId, KeyRecord, Mail, Record, Store, StoreError, StoreErrorKind};

pub fn id(key: &str) -> EntityId {
    EntityId::new("account", key)
}

pub fn record(body: &str) -> Record {
    Record { version: 1, states: "Open".into(), deadline: None, body: body.into() }
}

pub fn timed(deadline: u64) -> Record {
    Record { deadline: Some(deadline), ..record("{}") }
}

pub fn key(expires: u64) -> KeyRecord {
    KeyRecord { answer: Some("5".into()), expires }
}

pub fn mail(number: u64) -> Mail {
    Mail { number, to: id("b"), body: format!("[{number}]") }
}

pub fn batch(number: u64) -> Batch {
    Batch { number, ..Batch::default() }
}

/// A batch that writes one record.
pub fn put(number: u64, key: &str, body: &str) -> Batch {
    Batch { records: vec![(id(key), Some(record(body)))], ..batch(number) }
}

/// A batch that writes the record `a`, a key of it, and a piece of mail.
pub fn everything(number: u64, body: &str) -> Batch {
    let keys = vec![(id("a"), number.to_string().into(), Some(key(9)))];
    Batch { keys, mail_sent: vec![mail(number)], ..put(number, "a", body) }
}

pub fn body(store: &mut impl Store, key: &str) -> Option<String> {
    store.load(&id(key)).unwrap().map(|record| record.body)
}

#[track_caller]
pub fn owner<S: Store>(mut store: S) -> S {
    assert!(store.acquire().unwrap().is_some());
    store
}

#[track_caller]
pub fn fails(result: Result<impl Debug, StoreError>, kind: StoreErrorKind, words: &[&str]) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    for word in words {
        assert!(error.to_string().contains(word), "no {word:?} in: {error}");
    }
}
