//! PostgreSQL's takeovers and faults.

use std::sync::Barrier;
use std::thread;
use std::time::Duration;

use xactor::store::StoreErrorKind::{Damaged, Foreign, Replaced, Unavailable};
use xactor::store::postgres::{Client, Config, NoTls};
use xactor::store::{Batch, Postgres, Store};

use crate::conformance;
use crate::server::Server;
use crate::support::{batch, body, everything, fails, id, mail, owner, put};

/// Its lease outlasts any test.
fn open(server: &Server, name: &str) -> Postgres {
    Postgres::new(config(server), NoTls, name).lease(Duration::from_hours(1))
}

fn config(server: &Server) -> Config {
    server.url().parse().unwrap()
}

fn sql(server: &Server, statements: &str) -> Client {
    let mut client = config(server).connect(NoTls).unwrap();
    client.batch_execute(statements).unwrap();
    client
}

fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let found = (0..3000).find_map(|_| {
        thread::sleep(Duration::from_millis(10));
        attempt()
    });
    found.expect("it never happened")
}

fn cut_off_owner(server: &Server) {
    sql(server, "SELECT pg_terminate_backend(backend, 30000) FROM xactor_stores");
}

/// All of its stores share one database, so this also shows that they are apart.
#[test]
fn conforms() {
    let server = &Server::start();
    conformance::check(|number| move || open(server, &format!("store '{number}\0")));
}

#[test]
fn of_several_that_start_together_one_is_the_owner() {
    let server = Server::start();
    for _ in 0..5 {
        let start = Barrier::new(4);
        let run = || {
            let mut store = open(&server, "bank");
            start.wait();
            (store.acquire().unwrap(), store)
        };
        let all = thread::scope(|scope| [(); 4].map(|()| scope.spawn(run)).map(|run| run.join()));
        assert_eq!(all.iter().filter(|one| one.as_ref().unwrap().0.is_some()).count(), 1);
        sql(&server, "DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    }
}

#[test]
fn a_standby_replaces_a_silent_owner_which_then_commits_nothing() {
    let server = Server::start();
    let mut old = owner(open(&server, "bank").lease(Duration::from_millis(50)));
    old.commit(&everything(1, "1")).unwrap();
    let mut new = open(&server, "bank");
    assert_eq!(eventually(|| new.acquire().unwrap()).mail, [mail(1)]);
    fails(old.commit(&everything(2, "old")), Replaced, &["\"bank\"", "replaced"]);
    fails(old.commit(&batch(2)), Replaced, &[]);
    fails(old.renew(), Replaced, &[]);
    assert_eq!(old.acquire(), Ok(None));
    assert_eq!(body(&mut old, "a").unwrap(), "1");
    drop(old);
    assert_eq!(open(&server, "bank").acquire(), Ok(None));

    // Each of these renews a lease that has run out.
    let age = "UPDATE xactor_stores SET renewed = renewed - interval '2 hours'";
    for next in [None, Some(batch(2)), Some(put(2, "a", "new"))] {
        sql(&server, age);
        match next {
            Some(batch) => new.commit(&batch).unwrap(),
            None => new.renew().unwrap(),
        }
        assert_eq!(open(&server, "bank").acquire(), Ok(None));
    }

    // Within its lease, an owner is safe for as long as it has a backend.
    sql(&server, "UPDATE xactor_stores SET renewed = renewed - interval '1 minute'");
    let mut third = open(&server, "bank");
    assert_eq!(third.acquire(), Ok(None));
    cut_off_owner(&server);
    assert_eq!(eventually(|| third.acquire().unwrap()).number, 2);
}

#[test]
fn a_takeover_waits_for_a_commit_and_sees_all_of_it() {
    let server = Server::start();
    let mut old = owner(open(&server, "bank").lease(Duration::ZERO));
    let mut new = open(&server, "bank");
    let mut watcher = sql(&server, "");
    let mut wait_for = |waiting: i64| {
        let count = "SELECT count(*) FROM pg_locks WHERE NOT granted";
        eventually(|| {
            (watcher.query_one(count, &[]).unwrap().get::<_, i64>(0) == waiting).then_some(())
        });
    };
    let obstacle = sql(&server, "BEGIN; INSERT INTO xactor_mail VALUES ('bank', 1, '', '', '')");
    thread::scope(|scope| {
        let commit = scope.spawn(|| old.commit(&everything(1, "1")));
        wait_for(1);
        let takeover = scope.spawn(|| new.acquire());
        wait_for(2);
        drop(obstacle);
        assert_eq!(commit.join().unwrap(), Ok(()));
        let opening = takeover.join().unwrap().unwrap().unwrap();
        assert_eq!((opening.number, opening.mail), (1, vec![mail(1)]));
    });
}

#[test]
fn an_owner_goes_on_after_a_lost_connection_or_server() {
    let mut server = Server::start();
    // With these settings, a crash loses a commit that does not ask to be synchronous.
    sql(&server, "ALTER ROLE test SET synchronous_commit = off");
    sql(&server, "ALTER SYSTEM SET wal_writer_delay = '10s'");
    sql(&server, "SELECT pg_reload_conf()");
    let mut store = owner(open(&server, "bank"));
    cut_off_owner(&server);
    fails(store.commit(&put(1, "a", "1")), Unavailable, &["\"bank\"", "127.0.0.1"]);
    store.commit(&put(1, "a", "1")).unwrap();

    server.kill();
    fails(store.commit(&put(2, "a", "2")), Unavailable, &[]);
    fails(store.renew(), Unavailable, &["error connecting", "refused"]);
    server.revive();
    assert_eq!(body(&mut store, "a").unwrap(), "1");
    store.commit(&put(2, "a", "2")).unwrap();
    assert_eq!(open(&server, "bank").acquire(), Ok(None));
}

#[test]
fn a_full_disk_or_a_damaged_row_harms_nothing_else() {
    let server = Server::start();
    let mut store = owner(open(&server, "bank"));
    sql(
        &server,
        "CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql
             AS $$ BEGIN RAISE disk_full USING MESSAGE = 'No space left on device'; END $$;
         CREATE TRIGGER fill AFTER INSERT ON xactor_mail EXECUTE FUNCTION fill()",
    );
    fails(store.commit(&everything(1, "1")), Unavailable, &["\"bank\"", "No space left"]);
    assert_eq!(body(&mut store, "a"), None);
    sql(&server, "DROP FUNCTION fill CASCADE");
    store.commit(&everything(1, "1")).unwrap();

    store.commit(&Batch { mail_handled: vec![1], ..put(2, "b", "2") }).unwrap();
    sql(&server, "UPDATE xactor_entities SET version = -1 WHERE key = 'a'");
    fails(store.load(&id("a")), Damaged, &["account \"a\""]);
    assert_eq!(body(&mut store, "b").unwrap(), "2");
    assert_eq!(store.list("account", None, None, 9).unwrap(), ["a", "b"]);
    sql(&server, "DROP TABLE xactor_mail");
    fails(store.acquire(), Damaged, &["xactor_mail"]);
}

#[test]
fn connect_finds_what_is_wrong_and_shows_no_password() {
    let server = Server::start();
    sql(&server, "CREATE TABLE xactor_mail (letter text)");
    fails(open(&server, "bank").connect(), Foreign, &["other tables"]);
    sql(&server, "DROP TABLE xactor_mail");

    // A task of tokio may connect, and drop what is connected.
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(async { open(&server, "bank").connect() }).unwrap();

    sql(&server, "UPDATE xactor_format SET version = 2");
    fails(open(&server, "bank").connect(), Foreign, &["format 2", "later release"]);

    sql(&server, "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");
    let latin = config(&server).dbname("latin").clone();
    fails(Postgres::new(latin, NoTls, "bank").connect(), Foreign, &["LATIN1", "needs UTF8"]);

    let mut store = Postgres::new(config(&server).password("hunter2").clone(), NoTls, "bank");
    let refusal = store.connect();
    assert!(!format!("{store:?} {refusal:?}").contains("hunter2"));
    fails(refusal, Unavailable, &["password authentication failed"]);
}
