//! A chat server, with one chart for each connection.
//!
//! `cargo run --example chat_server --features tokio -- 127.0.0.1:0 [IDLE_MILLISECONDS]`
//!
//! A client's first line is its name. Each later line reaches every other client as `name: line`.

mod actors;
mod socket;

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use xactor::Host;

const USAGE: &str = "usage: chat_server ADDRESS:PORT [IDLE_MILLISECONDS]";

#[tokio::main]
async fn main() -> std::process::ExitCode {
    let Err(error) = run().await;
    eprintln!("{error}");
    std::process::ExitCode::FAILURE
}

async fn run() -> Result<std::convert::Infallible, Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let address = arguments.next().ok_or(USAGE)?;
    let idle = Duration::from_millis(
        arguments.next().map_or(Ok(300_000), |idle| idle.parse()).map_err(|_| USAGE)?,
    );
    let listener = TcpListener::bind(&address)
        .await
        .map_err(|error| format!("cannot listen on {address}: {error}"))?;
    println!("listening on {}", listener.local_addr()?);

    let (host, room) = Host::on_thread(|host| host.spawn(actors::Room::default()))?;
    let server =
        socket::Server { host, room, idle, in_flight: Arc::new(Semaphore::new(socket::IN_FLIGHT)) };
    loop {
        match listener.accept().await {
            Ok((client, _)) => drop(tokio::spawn(server.clone().serve(client))),
            // Usually out of file descriptors, until some client leaves.
            Err(error) => {
                eprintln!("cannot accept a client: {error}");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}
