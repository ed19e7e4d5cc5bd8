//! Tasks that ask accounts through a handle, on the host's thread. Each waits for its answer.

use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::Connection;
use tokio::runtime::Builder;
use tokio::task::JoinSet;
use xactor::store::Sqlite;
use xactor::{EntityKind, EntityRef, Handle, Host};

use super::account::{Account, Balance, Deposit, Msg, Read, Transfer};
use super::{ACCOUNTS, Size, directory, key};
use crate::race::Lap;

const TIMEOUT: Duration = Duration::from_secs(60);

/// In setting up and checking: enough to share commits, and few enough not to overload the host.
const ASKS_AT_ONCE: usize = 512;

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Deposits,
    /// Each has a new idempotency key.
    KeyedDeposits,
    Transfers,
    /// Each is to an account that is in the store, and not in memory.
    ColdDeposits,
    UnstoredDeposits,
}

pub struct Outcome {
    /// Its sum is the cents that were added, as a later host finds them in the store.
    pub lap: Lap,
    /// In the timed part.
    pub commits: u32,
}

pub fn run(work: Work, size: Size) -> Outcome {
    let directory = directory();
    let file = directory.path().join("bank.db");
    let store = (work != Work::UnstoredDeposits).then_some(&*file);
    let rounds = size.warm_up + size.rounds;
    let asks = size.clients * rounds;
    let accounts = if work == Work::ColdDeposits { asks } else { ACCOUNTS };
    // So that no transfer is refused.
    let opening = if work == Work::Transfers { rounds } else { 0 };
    with_bank(store, async |bank| open_accounts(bank, accounts, opening).await);

    let commits = || store.map_or(0, |file| query(file, "SELECT number FROM store"));
    let (time, commits, in_memory) = with_bank(store, async |bank| {
        ask_in_rounds(bank, work, size, 0..size.warm_up).await;
        let (before, start) = (commits(), Instant::now());
        ask_in_rounds(bank, work, size, size.warm_up..rounds).await;
        (start.elapsed(), commits() - before, total(bank, accounts).await)
    });
    let kept = match store {
        Some(_) => with_bank(store, async |bank| total(bank, accounts).await),
        None => in_memory,
    };
    let sum = kept - accounts * opening;
    assert_eq!(sum, if work == Work::Transfers { 0 } else { asks }, "the bank's total is wrong");
    Outcome { lap: Lap { time, sum }, commits }
}

/// The size of an account's row in the store.
pub fn row_bytes() -> usize {
    let directory = directory();
    let file = directory.path().join("bank.db");
    with_bank(Some(&file), async |bank| open_accounts(bank, 1, 1).await);
    query(&file, "SELECT length(kind || key || states || body) FROM entities") as usize
}

fn query(file: &Path, sql: &str) -> u32 {
    Connection::open(file).unwrap().query_row(sql, [], |row| row.get(0)).unwrap()
}

/// Runs a host for as long as `client` takes.
fn with_bank<T>(store: Option<&Path>, client: impl AsyncFnOnce(&Handle<Msg>) -> T) -> T {
    let (mut host, bank) = Host::new();
    if let Some(file) = store {
        host.open_store(Sqlite::open(file).unwrap()).unwrap();
    }
    host.add_kind(EntityKind::chart(|_| Account::default()));
    let client = async {
        let result = client(&bank).await;
        bank.shutdown();
        result
    };
    let runtime = Builder::new_current_thread().enable_time().build().unwrap();
    runtime.block_on(async { tokio::join!(client, host.run_tokio()).0 })
}

fn account(number: u64) -> EntityRef<Account> {
    EntityRef::new(key(number))
}

async fn open_accounts(bank: &Handle<Msg>, accounts: u64, cents: u64) {
    for_each_account(bank, accounts, move |bank, account| async move {
        bank.ask(account, Deposit { cents }, TIMEOUT).await.unwrap().0.unwrap()
    })
    .await;
}

async fn total(bank: &Handle<Msg>, accounts: u64) -> u64 {
    for_each_account(bank, accounts, |bank, account| async move {
        bank.ask(account, Read, TIMEOUT).await.unwrap().cents
    })
    .await
}

/// Adds up the balances that `ask` gives.
async fn for_each_account<F: Future<Output = u128> + Send + 'static>(
    bank: &Handle<Msg>,
    accounts: u64,
    ask: impl Fn(Handle<Msg>, EntityRef<Account>) -> F,
) -> u64 {
    let mut sum = 0;
    for first in (0..accounts).step_by(ASKS_AT_ONCE) {
        let numbers = (first..accounts).take(ASKS_AT_ONCE);
        let asks = JoinSet::from_iter(numbers.map(|number| ask(bank.clone(), account(number))));
        sum += asks.join_all().await.into_iter().sum::<u128>() as u64;
    }
    sum
}

async fn ask_in_rounds(bank: &Handle<Msg>, work: Work, size: Size, rounds: Range<u64>) {
    let clients = (0..size.clients).map(|client| {
        let (bank, rounds) = (bank.clone(), rounds.clone());
        async move {
            for round in rounds {
                ask(&bank, work, size.number(round, client)).await;
            }
        }
    });
    JoinSet::from_iter(clients).join_all().await;
}

async fn ask(bank: &Handle<Msg>, work: Work, number: u64) {
    let asked = account(if work == Work::ColdDeposits { number } else { number % ACCOUNTS });
    let deposit = Deposit { cents: 1 };
    let answer = match work {
        Work::KeyedDeposits => bank.ask(asked.idempotent(key(number)), deposit, TIMEOUT).await,
        Work::Transfers => {
            let to = account((number + 1) % ACCOUNTS);
            bank.ask(asked, Transfer { to, cents: 1 }, TIMEOUT).await
        }
        _ => bank.ask(asked, deposit, TIMEOUT).await,
    };
    let Balance(balance) = answer.unwrap();
    balance.unwrap();
}
