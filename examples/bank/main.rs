//! A bank whose accounts survive a crash.
//!
//! `cargo run --release --example bank --features "sqlite tokio" -- 127.0.0.1:8080 bank.db`
//!
//! | Request | Body |
//! |---|---|
//! | `GET /accounts/KEY` | |
//! | `POST /accounts/KEY/deposit` | `{"cents":5}` |
//! | `POST /accounts/KEY/transfer` | `{"to":"b","cents":5}` |
//! | `POST /accounts/KEY/freeze` | `{"ms":2000}` |
//!
//! A `POST` may have an `Idempotency-Key` header. With the feature `postgres`, the file may be a
//! `postgres://` URL. A second process on the same store waits, and takes over when the first dies.

mod account;
mod routes;

use std::process::ExitCode;

use tokio::net::TcpListener;
use xactor::store::{Sqlite, StoreError};
use xactor::{BoxError, EntityKind, Host};

use self::account::{Account, Msg};

type Open = Box<dyn FnOnce(&mut Host<Msg>) -> Result<(), StoreError> + Send>;

/// Checks the store, and gives the call that waits to own it.
fn connect(place: &str) -> Result<Open, BoxError> {
    if !place.starts_with("postgres://") && !place.starts_with("postgresql://") {
        let store = Sqlite::open(place)?;
        return Ok(Box::new(|host| host.open_store(store)));
    }
    cfg_select! {
        feature = "postgres" => {
            let mut store = xactor::store::Postgres::new(place.parse()?, xactor::store::postgres::NoTls, "bank");
            store.connect()?;
            Ok(Box::new(|host| host.open_store(store)))
        }
        _ => Err("a PostgreSQL store needs the feature `postgres`".into()),
    }
}

fn run(arguments: &[String]) -> Result<(), BoxError> {
    let [address, place] = arguments else {
        return Err("usage: bank ADDRESS:PORT FILE".into());
    };
    let tokio = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let listener = tokio.block_on(TcpListener::bind(address));
    let listener = listener.map_err(|error| format!("cannot listen on {address}: {error}"))?;
    let open = connect(place)?;
    println!("listening on {}", listener.local_addr()?);

    let (mut host, bank) = Host::new();
    open(&mut host)?;
    host.add_kind(EntityKind::chart(|_| Account::default()));

    let server = axum::serve(listener, routes::routes(bank.clone()));
    let server = server.with_graceful_shutdown(async { drop(tokio::signal::ctrl_c().await) });
    tokio.spawn(async move {
        drop(server.await);
        bank.shutdown();
    });
    match tokio.block_on(host.run_tokio()).was_replaced {
        true => Err("another process has taken the store over".into()),
        false => Ok(()),
    }
}

fn main() -> ExitCode {
    main_with(&Vec::from_iter(std::env::args().skip(1)))
}

/// The whole program, given the arguments after its name.
pub fn main_with(arguments: &[String]) -> ExitCode {
    run(arguments)
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
