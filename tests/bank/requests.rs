//! What each request does, and what bad ones do not.

use xactor::KEY_BYTES;

use crate::client::{
    DAY, Request, balance, deposit, freeze, is_refused, post, read, statement, transfer,
};
use crate::process::start;
use crate::support::{count_rows, new_file};

#[test]
fn money_is_deposited_and_transferred() {
    let (_folder, file) = new_file();
    let (_process, bank) = start(&file);
    assert_eq!(bank.ask(read("a")), statement(0, "Open"));
    assert_eq!(bank.ask(deposit("a", 5)), balance(5));
    assert_eq!(bank.ask(deposit("a", 5)), balance(10));
    is_refused(bank.ask(transfer("a", "b", 11)), 409, "only 10 cents");
    assert_eq!(bank.ask(transfer("a", "b", 10)), balance(0));
    bank.comes_to("b", 10);
    assert_eq!(bank.ask(transfer("b", "b", 4)), balance(6));
    bank.comes_to("b", 10);
}

#[test]
fn a_frozen_account_pays_nothing_and_defers_credits() {
    let (_folder, file) = new_file();
    let (_process, bank) = start(&file);
    assert_eq!(bank.ask(deposit("a", 10)), balance(10));
    assert_eq!(bank.ask(freeze("b", DAY)), balance(0));
    assert_eq!(bank.ask(transfer("a", "b", 3)), balance(7));
    assert_eq!(bank.ask(deposit("b", 1)), balance(1));
    is_refused(bank.ask(transfer("b", "a", 1)), 409, "frozen");
    assert_eq!(bank.ask(read("b")), statement(1, "Frozen"));
    assert_eq!(bank.ask(freeze("b", 20)).0, 200);
    bank.comes_to("b", 4);
}

#[test]
fn a_retry_gets_the_first_answer_of_its_own_account() {
    let (_folder, file) = new_file();
    let (_process, bank) = start(&file);
    is_refused(bank.ask(transfer("a", "b", 5).key("1")), 409, "only 0 cents");
    let at_once = [(); 8].map(|()| bank.send(&deposit("a", 5).key("2")));
    at_once.into_iter().for_each(|pending| assert_eq!(pending.answer(), Some(balance(5))));
    is_refused(bank.ask(transfer("a", "b", 5).key("1")), 409, "only 0 cents");
    assert_eq!(bank.ask(deposit("b", 7).key("2")), balance(7));
    assert_eq!(bank.ask(read("a")), statement(5, "Open"));
}

#[test]
fn the_largest_numbers_survive_a_kill() {
    let (_folder, file) = new_file();
    let (process, bank) = start(&file);
    let twice = u128::from(u64::MAX) * 2;
    let second = || deposit("a", u64::MAX).key("2");
    assert_eq!(bank.ask(deposit("a", u64::MAX)), balance(u64::MAX));
    assert_eq!(bank.ask(second()), (200, format!(r#"{{"cents":{twice}}}"#)));
    assert_eq!(bank.ask(freeze("a", u64::MAX)).0, 200);
    drop(process);
    let (_process, bank) = start(&file);
    assert_eq!(bank.ask(second()), (200, format!(r#"{{"cents":{twice}}}"#)));
    assert_eq!(bank.ask(read("a")), (200, format!(r#"{{"cents":{twice},"state":"Frozen"}}"#)));
}

#[test]
fn bad_input_gets_the_reason_and_changes_nothing() {
    let (_folder, file) = new_file();
    let (_process, bank) = start(&file);
    assert_eq!(bank.ask(deposit("a", 10)), balance(10));
    let long = "x".repeat(KEY_BYTES + 1);
    let bodies = [
        ("deposit", "", "EOF"),
        ("deposit", "cents=5", "expected value"),
        ("deposit", "{}", "missing field `cents`"),
        ("deposit", r#"{"cents":-5}"#, "-5"),
        ("deposit", r#"{"cents":1.5}"#, "1.5"),
        ("deposit", r#"{"cents":"5"}"#, "string"),
        ("deposit", r#"{"cents":18446744073709551616}"#, "expected u64"),
        ("deposit", r#"{"cents":5,"cents":6}"#, "duplicate field"),
        ("transfer", r#"{"cents":5}"#, "missing field `to`"),
        ("transfer", r#"{"to":7,"cents":5}"#, "expected a string"),
        ("transfer", r#"{"to":"b","cents":-5}"#, "-5"),
        ("freeze", r#"{"ms":-1}"#, "-1"),
        ("freeze", r#"{"cents":5}"#, "missing field `ms`"),
    ];
    for (action, body, reason) in bodies {
        is_refused(bank.ask(post("a", action, body).key("1")), 400, reason);
    }
    let requests = [
        (transfer("a", "", 5), 400, "1 to 512 bytes"),
        (transfer("a", &long, 5), 400, "1 to 512 bytes"),
        (read(&long), 400, "1 to 512 bytes"),
        (deposit(&long, 5), 400, "1 to 512 bytes"),
        (deposit("", 5), 400, "1 to 512 bytes"),
        (deposit("a", 5).key(""), 400, "Idempotency-Key"),
        (deposit("a", 5).key(&"x".repeat(1025)), 400, "longer than 1024 bytes"),
        (Request::new("GET", "/accounts/%FF", ""), 400, "UTF-8"),
        (post("a", "withdraw", r#"{"cents":5}"#), 404, "no such path"),
        (Request::new("DELETE", "/accounts/a", ""), 405, "method"),
    ];
    for (request, status, reason) in requests {
        is_refused(bank.ask(request), status, reason);
    }
    assert_eq!(bank.ask(read("a")), statement(10, "Open"));
    assert_eq!(["entities", "keys", "mail"].map(|table| count_rows(&file, table)), [1, 0, 0]);
}

fn any_text_is_a_key(store: &str) {
    let mut random = fastrand::Rng::with_seed(1);
    // Random, so that an index cannot compress them.
    let mut text = |bytes| String::from_iter((0..bytes).map(|_| random.alphanumeric()));
    let (longest, longest_retry) = (text(KEY_BYTES), text(1024));
    let sql = "'; DROP TABLE entities; DROP TABLE xactor_entities; --";
    let keys = [
        "a",
        "A",
        "a ",
        "a\0",
        "a\0b",
        "\0",
        "\"",
        "'",
        "\\",
        "%",
        "%61",
        "$1",
        "?",
        "a/deposit",
        "..",
        "/",
        "\r\n",
        "🦀",
        "\u{e9}",
        "e\u{301}",
        "null",
        sql,
        &longest,
    ];
    let retries = [sql, "\"🦀\"", &longest_retry].into_iter().cycle();
    let cases = Vec::from_iter(keys.into_iter().zip(retries).zip(1..));

    let (process, bank) = start(store);
    assert_eq!(bank.ask(deposit("payer", 10_000)), balance(10_000));
    for &((key, retry), cents) in &cases {
        assert_eq!(bank.ask(deposit(key, cents).key(retry)), balance(cents), "{key:?}");
        assert_eq!(bank.ask(transfer("payer", key, 100)).0, 200, "{key:?}");
    }
    drop(process);
    let (_process, bank) = start(store);
    for ((key, retry), cents) in cases {
        assert_eq!(bank.ask(deposit(key, cents).key(retry)), balance(cents), "{key:?}");
        bank.comes_to(key, cents + 100);
    }
}

#[test]
fn any_text_is_a_key_on_sqlite() {
    any_text_is_a_key(&new_file().1);
}

#[test]
#[cfg(feature = "postgres")]
fn any_text_is_a_key_on_postgres() {
    any_text_is_a_key(&crate::server::Server::start().url());
}
