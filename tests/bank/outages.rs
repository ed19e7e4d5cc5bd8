//! A store that fails under a running bank, and comes back.

use crate::client::{Client, Pending, Request, balance, deposit, read, statement, transfer};
use crate::process::{Process, start};
use crate::support::{new_file, sql};

/// A bank with money in it, before or during an outage.
struct Outage {
    store: String,
    process: Process,
    bank: Client,
    pending: Vec<Pending>,
}

fn payment() -> Request {
    transfer("a", "b", 3).key("payment")
}

impl Outage {
    fn prepare(store: &str) -> Self {
        let (process, bank) = start(store);
        assert_eq!(bank.ask(deposit("a", 10)), balance(10));
        Self { store: store.into(), process, bank, pending: Vec::new() }
    }

    /// Gives the bank's standard error.
    fn acknowledges_nothing(&mut self, cause: &str) -> String {
        self.pending.push(self.bank.send(&payment()));
        let said = self.process.says(&["the store failed", cause]);
        self.pending.extend([payment(), read("a")].map(|request| self.bank.send(&request)));
        assert!(!self.pending.iter().any(Pending::is_acknowledged));
        said
    }

    fn has_lost_nothing(self) {
        assert_eq!(self.bank.ask(payment()), balance(7));
        for pending in self.pending {
            let answer = pending.answer().unwrap();
            let is_right = [balance(7), statement(7, "Open"), statement(10, "Open")];
            assert!(answer.0 == 503 || is_right.contains(&answer), "{answer:?}");
        }
        drop(self.process);
        let (_process, bank) = start(&self.store);
        bank.comes_to("b", 3);
        assert_eq!(bank.ask(read("a")), statement(7, "Open"));
    }
}

#[test]
#[cfg(feature = "postgres")]
fn a_lost_connection_loses_nothing() {
    let mut server = crate::server::Server::start();
    let mut outage = Outage::prepare(&server.url());
    server.kill();
    let said = outage.acknowledges_nothing("connect");
    assert!(said.contains("PostgreSQL") && !said.contains("secret"), "{said}");
    server.revive();
    outage.has_lost_nothing();
}

#[test]
fn a_locked_file_loses_nothing() {
    let (_folder, file) = new_file();
    let mut outage = Outage::prepare(&file);
    let lock = sql(&file, "BEGIN IMMEDIATE");
    assert!(outage.acknowledges_nothing("locked").contains(&file));
    drop(lock);
    outage.has_lost_nothing();
}

#[test]
fn a_full_disk_loses_nothing() {
    let (_folder, file) = new_file();
    let mut outage = Outage::prepare(&file);
    // A table that has run out of row numbers gives the error of a full disk.
    sql(
        &file,
        "CREATE TABLE t (n INTEGER PRIMARY KEY AUTOINCREMENT);
         INSERT INTO t VALUES (9223372036854775807);
         CREATE TRIGGER fill AFTER INSERT ON mail BEGIN INSERT INTO t VALUES (NULL); END",
    );
    assert!(outage.acknowledges_nothing("the disk is full").contains(&file));
    sql(&file, "DROP TRIGGER fill");
    outage.has_lost_nothing();
}
