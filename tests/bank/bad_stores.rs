//! Files and records that the bank cannot use.

use std::fs;

use rustix::process::Signal;
use xactor::store::{EntityId, Sqlite, Store};

use crate::client::{balance, deposit, is_refused, read, statement, transfer};
use crate::process::{Process, start};
use crate::support::{new_file, sql};

#[track_caller]
fn is_refused_untouched(file: &str, cause: &str) {
    let before = fs::read(file).unwrap();
    Process::spawn(&["127.0.0.1:0", file]).fails_with(&[file, cause]);
    assert!(fs::read(file).unwrap() == before);
}

/// Leaves 10 cents in each of `a` and `b`, by a clean shutdown.
fn fill(file: &str) {
    let (mut process, bank) = start(file);
    assert_eq!(bank.ask(deposit("a", 10)), balance(10));
    assert_eq!(bank.ask(deposit("b", 10)), balance(10));
    process.signal(Signal::INT);
    assert_eq!(process.end(), (Some(0), String::new()));
}

#[test]
fn a_foreign_file_is_refused() {
    let (_folder, file) = new_file();
    sql(&file, "CREATE TABLE recipes (name); INSERT INTO recipes VALUES ('soup')");
    is_refused_untouched(&file, "not a store");
    fs::write(&file, "Dear diary. ".repeat(99)).unwrap();
    is_refused_untouched(&file, "not a SQLite database");
}

#[test]
fn a_damaged_file_is_refused() {
    let (_folder, file) = new_file();
    fill(&file);
    let mut bytes = fs::read(&file).unwrap();
    fs::write(&file, &bytes[..bytes.len() / 2]).unwrap();
    is_refused_untouched(&file, "is damaged");

    // All but the schema and the table `store`.
    bytes[2 * 4096..].fill(0x55);
    fs::write(&file, &bytes).unwrap();
    is_refused_untouched(&file, "is damaged");
}

#[test]
fn a_later_format_is_refused() {
    let (_folder, file) = new_file();
    fill(&file);
    sql(&file, "PRAGMA user_version = 2");
    is_refused_untouched(&file, "format 2");
}

#[test]
fn a_record_of_a_newer_version_fails_alone_and_is_kept() {
    let (_folder, file) = new_file();
    fill(&file);
    let id = EntityId::new("account", "a");
    let record = || Sqlite::open(&file).unwrap().load(&id).unwrap().unwrap();
    sql(&file, "UPDATE entities SET version = 2 WHERE key = CAST('a' AS BLOB)");
    let before = record();

    let (process, bank) = start(&file);
    is_refused(bank.ask(read("a")), 500, "cannot be read");
    is_refused(bank.ask(deposit("a", 1).key("1")), 500, "cannot be read");
    process.says(&[&id.to_string(), "has version 2"]);
    assert_eq!(bank.ask(transfer("b", "a", 4)), balance(6));
    is_refused(bank.ask(read("a")), 500, "cannot be read");
    assert_eq!(bank.ask(read("b")), statement(6, "Open"));
    drop(process);
    assert_eq!(record(), before);

    // A program that can read the record gets the credit, and finds the refused key unused.
    sql(&file, "UPDATE entities SET version = 1");
    let (_process, bank) = start(&file);
    bank.comes_to("a", 14);
    assert_eq!(bank.ask(deposit("a", 1).key("1")), balance(15));
}
