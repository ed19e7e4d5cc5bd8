//! Two banks on one store.

use crate::client::{balance, deposit, freeze, read, statement, transfer};
use crate::process::start;
use crate::support::new_file;

fn a_standby_takes_over(store: &str) {
    let (owner, first) = start(store);
    assert_eq!(first.ask(deposit("a", 10).key("1")), balance(10));
    let (standby, second) = start(store);
    let early = second.send(&read("a"));
    standby.says(&["another host owns the store"]);
    assert!(!early.is_acknowledged());
    assert_eq!(first.ask(freeze("b", 500)), balance(0));
    assert_eq!(first.ask(transfer("a", "b", 3)), balance(7));

    drop(owner);
    assert_eq!(early.answer(), Some(statement(7, "Open")));
    assert_eq!(second.ask(deposit("a", 10).key("1")), balance(10));
    second.comes_to("b", 3);
    assert_eq!(second.ask(read("a")), statement(7, "Open"));
}

#[test]
fn a_standby_takes_over_on_sqlite() {
    a_standby_takes_over(&new_file().1);
}

#[test]
#[cfg(feature = "postgres")]
fn a_standby_takes_over_on_postgres() {
    a_standby_takes_over(&crate::server::Server::start().url());
}

/// Wakes a replaced owner with these requests waiting in its sockets.
#[cfg(feature = "postgres")]
fn a_replaced_owner_acknowledges_none_of(requests: &[crate::client::Request]) {
    use rustix::process::Signal;
    use xactor::store::postgres::{Client, NoTls};

    let server = crate::server::Server::start();
    let (owner, first) = start(&server.url());
    assert_eq!(first.ask(deposit("a", 10).key("1")), balance(10));
    owner.signal(Signal::STOP);
    let (_standby, second) = start(&server.url());
    assert_eq!(second.ask(deposit("a", 5).key("2")), balance(15));

    let mut database = Client::connect(&server.url(), NoTls).unwrap();
    let mut rows = || {
        let all =
            "SELECT it::text FROM xactor_entities it UNION SELECT it::text FROM xactor_keys it
                   UNION SELECT it::text FROM xactor_mail it ORDER BY 1";
        Vec::<String>::from_iter(database.query(all, &[]).unwrap().iter().map(|row| row.get(0)))
    };
    let before = rows();
    let pending = Vec::from_iter(requests.iter().map(|request| first.send(request)));
    owner.signal(Signal::CONT);
    for answer in pending.into_iter().filter_map(|it| it.answer()) {
        assert_eq!(answer.0, 503, "{answer:?}");
    }
    owner.fails_with(&["another process has taken the store over"]);
    assert_eq!(rows(), before);
    assert_eq!(second.ask(deposit("a", 1)), balance(16));
}

#[test]
#[cfg(feature = "postgres")]
fn a_paused_owner_that_was_replaced_commits_nothing() {
    let requests = [deposit("a", 100), transfer("a", "b", 1), deposit("c", 1).key("3"), read("a")];
    a_replaced_owner_acknowledges_none_of(&requests);
}

/// It has the account in memory, and no change that a commit could fail on.
#[test]
#[cfg(feature = "postgres")]
fn a_paused_owner_that_was_replaced_answers_no_read() {
    a_replaced_owner_acknowledges_none_of(&[read("a"), read("a")]);
}
