//! The bank example as a real process, on real stores.

#![cfg(unix)]

mod bad_stores;
mod client;
#[expect(dead_code, reason = "`process` calls `main_with` in place of `main`")]
#[path = "../../examples/bank/main.rs"]
mod example;
mod format_1;
mod kills;
mod outages;
mod process;
mod requests;
#[cfg(feature = "postgres")]
#[path = "../support/postgres.rs"]
mod server;
mod support;
mod takeover;
