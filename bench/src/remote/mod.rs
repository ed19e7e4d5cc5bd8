//! Nodes beside bare JetStream, and two schedulers beside one.

mod bare;
mod over_nats;
mod scaling;
#[path = "../../../tests/nats/server.rs"]
mod server;

use async_nats::Client;

use self::server::Server;
use crate::race::{Lap, Plan};

pub fn report(plan: &Plan) {
    let mut table = plan.table("Over NATS, ns", &["xactor", "bare JetStream"]);
    let count = plan.size(1_000_000, 100);
    table.race(
        "nodes: small messages",
        count,
        &[&|| served(count, over_nats::stream), &|| served(count, bare::stream)],
    );
    let count = plan.size(3000, 10);
    table.race(
        "nodes: a lone round trip",
        count,
        &[&|| served(count, over_nats::round_trips), &|| served(count, bare::round_trips)],
    );
    table.race(
        "nodes: a lone ask",
        count,
        &[&|| served(count, over_nats::requests), &|| served(count, bare::round_trips)],
    );

    let mut table = plan.table("Two cores, ns a turn", &["two nodes", "one host"]);
    let hops = plan.size(4000, 4);
    for (name, stride) in [
        ("nodes: 1 message in 1,000 crosses", 1000),
        ("nodes: 1 message in 100 crosses", 100),
        ("nodes: every message crosses", 1),
    ] {
        let (two, one) = (|| scaling::two_nodes(hops, stride), || scaling::one_host(hops, stride));
        table.race(name, scaling::TOKENS * hops, &[&two, &one]);
    }
}

/// Gives a side a new server, two clients and one thread.
fn served(count: u64, side: impl AsyncFnOnce([Client; 2], u64) -> Lap) -> Lap {
    let server = Server::start();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        let connect = async || async_nats::connect(&server.address).await.unwrap();
        side([connect().await, connect().await], count).await
    })
}
