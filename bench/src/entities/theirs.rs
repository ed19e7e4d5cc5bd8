//! The least that SQLite can do for a deposit: one upsert, in a table with no other index.

use rusqlite::Connection;

use super::{ACCOUNTS, Size, directory, key};
use crate::race::{Lap, lap};

/// Each commit has one deposit for each client.
pub fn deposits(size: Size, row_bytes: usize) -> Lap {
    let directory = directory();
    let connection = Connection::open(directory.path().join("bank.db")).unwrap();
    let set_up = "
        PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
        CREATE TABLE accounts (key TEXT PRIMARY KEY, cents INTEGER, rest TEXT) WITHOUT ROWID";
    connection.execute_batch(set_up).unwrap();
    let upsert = "
        INSERT INTO accounts VALUES (?1, 1, ?2)
        ON CONFLICT DO UPDATE SET cents = cents + 1, rest = ?2";
    let [mut begin, mut upsert, mut commit] =
        ["BEGIN", upsert, "COMMIT"].map(|sql| connection.prepare(sql).unwrap());
    let keys = Vec::from_iter((0..ACCOUNTS).map(key));
    let rest = "x".repeat(row_bytes - keys[0].len());

    let mut run = |rounds| {
        for round in 0..rounds {
            begin.execute([]).unwrap();
            for client in 0..size.clients {
                let key = &keys[(size.number(round, client) % ACCOUNTS) as usize];
                upsert.execute((key, &rest)).unwrap();
            }
            commit.execute([]).unwrap();
        }
        0
    };
    run(size.warm_up);
    let Lap { time, .. } = lap(|| run(size.rounds));
    let sum =
        connection.query_row("SELECT sum(cents) FROM accounts", [], |row| row.get::<_, i64>(0));
    Lap { time, sum: sum.unwrap() as u64 }
}
