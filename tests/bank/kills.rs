//! `kill -9` under load.

use std::sync::RwLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread;

use crate::client::{
    Answer, Client, DAY, Request, balance, deposit, freeze, read, statement, transfer,
};
use crate::process::start;
use crate::support::{count_rows, eventually, new_file};

const ACCOUNTS: [&str; 5] = ["a", "b", "c", "d", "e"];
const CLIENTS: u64 = 8;

struct Load {
    /// Locked while the bank is replaced, so that nobody connects to a port that it has left.
    bank: RwLock<Client>,
    answers: AtomicU64,
    retries: AtomicU64,
    is_over: AtomicBool,
}

/// What acknowledged requests have added to each account.
type Ledger = [i64; ACCOUNTS.len()];

impl Load {
    fn insist(&self, request: &Request) -> Answer {
        let answer = eventually(|| {
            let pending = self.bank.read().unwrap().send(request);
            pending.answer().filter(|answer| answer.0 != 503).ok_or_else(|| {
                self.retries.fetch_add(1, Relaxed);
                "a request has had no answer".into()
            })
        });
        self.answers.fetch_add(1, Relaxed);
        answer
    }

    /// Gives its ledger, and some of its requests with their answers.
    fn client(&self, number: u64) -> (Ledger, Vec<(Request, Answer)>) {
        let (mut random, mut ledger) = (fastrand::Rng::with_seed(number), Ledger::default());
        let mut kept = Vec::new();
        for serial in (0..).take_while(|_| !self.is_over.load(Relaxed)) {
            let [from, to] = [(); 2].map(|()| random.usize(..ACCOUNTS.len()));
            let cents = random.u64(1..1000);
            let (request, debit, credit) = match random.u8(..10) {
                0 => (freeze(ACCOUNTS[from], random.u64(..40)), 0, 0),
                1..4 => (deposit(ACCOUNTS[to], cents), 0, cents),
                _ => (transfer(ACCOUNTS[from], ACCOUNTS[to], cents), cents, cents),
            };
            let request = request.key(&format!("{number}-{serial}"));
            let answer = self.insist(&request);
            if answer.0 == 200 {
                ledger[from] -= debit.cast_signed();
                ledger[to] += credit.cast_signed();
            } else {
                assert!(answer.0 == 409 && debit > 0, "{answer:?}");
            }
            if serial % 10 == 0 {
                kept.push((request, answer));
            }
        }
        (ledger, kept)
    }
}

fn no_cent_is_lost_or_made(store: &str, kills: u64) {
    let (mut process, bank) = start(store);
    let (answers, retries, is_over) = Default::default();
    let load = &Load { bank: RwLock::new(bank), answers, retries, is_over };
    let (process, results) = thread::scope(|scope| {
        let clients = Vec::from_iter((0..CLIENTS).map(|it| scope.spawn(move || load.client(it))));
        for kill in 0..kills {
            let enough = load.answers.load(Relaxed) + 30 + kill * 7 % 40;
            eventually(|| (load.answers.load(Relaxed) >= enough).ok_or("it has stalled".into()));
            let mut bank = load.bank.write().unwrap();
            drop(process);
            (process, *bank) = start(store);
        }
        load.is_over.store(true, Relaxed);
        (process, Vec::from_iter(clients.into_iter().map(|client| client.join().unwrap())))
    });
    assert!(load.retries.load(Relaxed) > 0, "no kill has interrupted a request");

    let total = |at: usize| results.iter().map(|it| it.0[at]).sum::<i64>().try_into().unwrap();
    let bank = *load.bank.read().unwrap();
    ACCOUNTS.iter().enumerate().for_each(|(at, account)| bank.comes_to(account, total(at)));

    // Neither another start nor a late retry has any effect.
    drop(process);
    let (_process, bank) = start(store);
    for (request, answer) in results.iter().flat_map(|it| it.1.clone()) {
        assert_eq!(bank.ask(request), answer);
    }
    for (at, account) in ACCOUNTS.iter().enumerate() {
        assert_eq!(bank.ask(read(account)), statement(total(at), "Open"), "{account}");
    }
}

#[test]
fn no_cent_is_lost_or_made_on_sqlite() {
    no_cent_is_lost_or_made(&new_file().1, 20);
}

/// Each takeover waits a second, so there are fewer.
#[test]
#[cfg(feature = "postgres")]
fn no_cent_is_lost_or_made_on_postgres() {
    no_cent_is_lost_or_made(&crate::server::Server::start().url(), 6);
}

#[test]
fn a_frozen_account_keeps_3000_transfers_across_a_kill() {
    let (_folder, file) = new_file();
    let (process, bank) = start(&file);
    assert_eq!(bank.ask(deposit("payer", 10_000)), balance(10_000));
    assert_eq!(bank.ask(freeze("payee", DAY)), balance(0));
    for batch in 0..60 {
        let request = |serial| transfer("payer", "payee", 3).key(&format!("{batch}-{serial}"));
        let pending = Vec::from_iter((0..50).map(|serial| bank.send(&request(serial))));
        for (serial, pending) in (0..).zip(pending) {
            let answer = pending.answer().filter(|answer| answer.0 != 503);
            assert_eq!(answer.unwrap_or_else(|| bank.ask(request(serial))).0, 200);
        }
    }
    drop(process);

    let (_process, bank) = start(&file);
    assert_eq!(bank.ask(read("payee")), statement(0, "Frozen"));
    assert_eq!(bank.ask(freeze("payee", 1)).0, 200);
    bank.comes_to("payee", 9_000);
    assert_eq!(bank.ask(read("payer")), statement(1_000, "Open"));
    assert_eq!(count_rows(&file, "mail"), 0);
}
