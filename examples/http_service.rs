//! An HTTP service whose work is done by a pool of actors.
//!
//! `cargo run --example http_service --features tokio -- 127.0.0.1:0`
//!
//! `GET /factors/91` gives `7 13`. After Ctrl-C it answers the requests that it has, and ends.

use std::process::ExitCode;
use std::time::Duration;

use axum::Router;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::get;
use msg::*;
use tokio::net::TcpListener;
use xactor::prelude::*;
use xactor::{BoxError, Handle, Host, Pool, Reply};

/// How many numbers are worked on at once.
const WORKERS: usize = 4;

/// The largest prime below this takes about a second.
const LARGEST: u64 = 10_u64.pow(17);

const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Message)]
enum Msg {
    #[message(reply = Factors)]
    Factorise(u64),
    /// A refusal is part of the answer: an error would end the worker.
    Factors(Result<Vec<u64>, OutOfRange>),
    Found {
        factors: Vec<u64>,
        reply: Reply<Factors>,
    },
}

struct OutOfRange;

struct Worker;

#[actor(message = Msg)]
impl Worker {
    fn factorise(
        on: On<Factorise>,
        reply: Reply<Factors>,
        me: ActorRef<Self>,
    ) -> xactor::Result<()> {
        match on.event.0 {
            number @ 2..=LARGEST => {
                me.run_blocking(on.turn, move || Found { factors: factors_of(number), reply })
            }
            _ => reply.send(on.turn, Factors(Err(OutOfRange))),
        }
    }

    fn found(on: On<Found>) -> xactor::Result<()> {
        on.event.reply.send(on.turn, Factors(Ok(on.event.factors)))
    }
}

fn factors_of(mut number: u64) -> Vec<u64> {
    let (mut factors, mut divisor) = (Vec::new(), 2);
    while divisor * divisor <= number {
        if number.is_multiple_of(divisor) {
            factors.push(divisor);
            number /= divisor;
        } else {
            divisor += 1;
        }
    }
    factors.push(number);
    factors
}

async fn factors(
    State((host, pool)): State<(Handle<Msg>, ActorRef<Worker>)>,
    Path(number): Path<u64>,
) -> (StatusCode, String) {
    match host.ask(pool, Factorise(number), TIMEOUT).await {
        Ok(Factors(Ok(factors))) => {
            (StatusCode::OK, Vec::from_iter(factors.iter().map(u64::to_string)).join(" ") + "\n")
        }
        Ok(Factors(Err(OutOfRange))) => {
            (StatusCode::BAD_REQUEST, format!("give a number from 2 to {LARGEST}\n"))
        }
        Err(error) => (StatusCode::SERVICE_UNAVAILABLE, format!("{error}\n")),
    }
}

async fn serve() -> Result<(), BoxError> {
    let address = std::env::args().nth(1).ok_or("usage: http_service ADDRESS:PORT")?;
    let listener = TcpListener::bind(&address)
        .await
        .map_err(|error| format!("cannot listen on {address}: {error}"))?;
    let (host, pool) = Host::on_thread(|host| host.spawn(Pool::when_idle(WORKERS, || Worker)))?;
    let routes = Router::new().route("/factors/{number}", get(factors));

    println!("listening on {}", listener.local_addr()?);
    axum::serve(listener, routes.with_state((host.clone(), pool)))
        .with_graceful_shutdown(async { drop(tokio::signal::ctrl_c().await) })
        .await?;

    host.shutdown();
    println!("stopped, with {} messages dropped", host.join().await.dropped.len());
    Ok(())
}

#[tokio::main]
async fn main() -> ExitCode {
    serve()
        .await
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
