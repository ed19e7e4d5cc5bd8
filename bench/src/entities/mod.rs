//! The bank example's accounts on SQLite, beside bare rusqlite.

#[path = "../../../examples/bank/account.rs"]
mod account;
mod ours;
mod theirs;

use tempfile::TempDir;

use self::ours::Work;
use crate::race::Plan;

/// No fewer than there are clients, so that each client has accounts of its own.
const ACCOUNTS: u64 = 128;

#[derive(Clone, Copy)]
struct Size {
    clients: u64,
    /// Each client's asks before the timing.
    warm_up: u64,
    /// Each client's timed asks.
    rounds: u64,
}

impl Size {
    /// The warm-up brings SQLite's log to its full 1,000 pages. A sync costs more while it grows.
    fn new(plan: &Plan, clients: u64) -> Self {
        let (warm_up, rounds) =
            plan.size(if clients == 1 { (1000, 3000) } else { (300, 500) }, (1, 2));
        Self { clients, warm_up, rounds }
    }

    fn asks(self) -> u64 {
        self.clients * self.rounds
    }

    /// Counts the asks of all clients, round by round.
    fn number(self, round: u64, client: u64) -> u64 {
        round * self.clients + client
    }
}

fn key(account: u64) -> String {
    format!("{account:06}")
}

/// Beside the program, since the system's temporary directory may be in memory.
fn directory() -> TempDir {
    TempDir::new_in(std::env::current_exe().unwrap().parent().unwrap()).unwrap()
}

pub fn report(plan: &Plan) {
    let sizes = [1, 64].map(|clients| Size::new(plan, clients));
    let mut table = plan.table("Durable entities, ns a deposit", &["xactor", "rusqlite"]);
    for (name, size) in ["entities: 1 client", "entities: 64 clients"].into_iter().zip(sizes) {
        let ours = || ours::run(Work::Deposits, size).lap;
        table.race(name, size.asks(), &[&ours, &|| theirs::deposits(size, ours::row_bytes())]);
    }

    let mut table =
        plan.plain_table("Other work of entities, ns an ask", &["1 client", "64 clients"]);
    for (name, work) in [
        ("entities: idempotency keys", Work::KeyedDeposits),
        ("entities: transfers", Work::Transfers),
        ("entities: a cold one for each ask", Work::ColdDeposits),
        ("entities: no store", Work::UnstoredDeposits),
    ] {
        let race = |size: Size| plan.race(size.asks(), &[&|| ours::run(work, size).lap])[0];
        table.row(name, || sizes.map(race).into());
    }

    let mut table = plan.plain_table("Commits of entities", &["1 client", "64 clients"]);
    table.row("entities: deposits in a commit", || {
        let mean = |size: Size| size.asks() as f64 / ours::run(Work::Deposits, size).commits as f64;
        if plan.is_one_lap() { Vec::new() } else { sizes.map(mean).into() }
    });
}
