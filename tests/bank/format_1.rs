//! A file in format 1, which every later release has to read. Never make it anew.
//!
//! The bank wrote `format_1.db` for these requests:
//!
//! 1. A deposit of 1,000 cents to `open`, with the key `first`.
//! 2. A deposit of 7 cents to `frozen`, which was then frozen for 1,000 years.
//! 3. 34 transfers of 10 cents from `open` to `frozen`. Its record holds 32, and two are still mail.

use std::fs;

use xactor::store::{Sqlite, Store};

use crate::client::{balance, deposit, freeze, read, statement};
use crate::process::start;
use crate::support::{count_rows, new_file, sql};

#[test]
fn the_sample_keeps_its_accounts_credits_key_and_mail() {
    let (_folder, file) = new_file();
    fs::write(&file, include_bytes!("format_1.db")).unwrap();
    assert_eq!(["entities", "keys", "mail"].map(|table| count_rows(&file, table)), [2, 1, 2]);
    // A key lasts a day, so it gets the time that it had left when the sample was made.
    sql(&file, "UPDATE keys SET expires = expires + unixepoch() * 1000 - (SELECT time FROM store)");
    let list = |state| Sqlite::open(&file).unwrap().list("account", Some(state), None, 9).unwrap();
    assert_eq!([list("Open").concat(), list("Frozen").concat()], ["open", "frozen"]);

    let (_process, bank) = start(&file);
    assert_eq!(bank.ask(deposit("open", 1000).key("first")), balance(1000));
    assert_eq!(bank.ask(read("open")), statement(660, "Open"));
    assert_eq!(bank.ask(read("frozen")), statement(7, "Frozen"));
    assert_eq!(bank.ask(freeze("frozen", 1)), balance(7));
    bank.comes_to("frozen", 347);
    assert_eq!(count_rows(&file, "mail"), 0);
}
