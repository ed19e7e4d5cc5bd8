//! The stores: what all of them promise, and the faults of each.

mod conformance;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(feature = "postgres")]
#[path = "../support/postgres.rs"]
mod server;
#[cfg(feature = "sqlite")]
mod sqlite;
#[cfg(feature = "sqlite")]
mod sqlite_faults;
mod support;

use xactor::store::Memory;

#[test]
fn memory_conforms() {
    conformance::check(|_| {
        let store = Memory::new();
        move || store.clone()
    });
}
