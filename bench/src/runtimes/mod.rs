//! xactor beside the actor libraries that run on tokio, each on a runtime of one thread.

mod boundary;
mod credit;
mod node;
mod peers;

use self::node::Peer;
use self::peers::{Actix, Kameo, Ractor};
use crate::actors::{fan_in, idle, ping_pong, ring, tree};
use crate::race::Plan;
use crate::system::Place;

/// xactor's side, then each peer's.
macro_rules! sides {
    ($ours:expr, $theirs:ident($($argument:expr),*)) => {
        &[&|| $ours, &|| Actix::run(node::$theirs::<Actix>($($argument),*)), &|| Ractor::run(node::$theirs::<Ractor>($($argument),*)), &|| Kameo::run(node::$theirs::<Kameo>($($argument),*))]
    };
}

pub fn report(plan: &Plan) {
    let mut table =
        plan.table("Beside tokio's actors, ns", &["xactor", "actix", "ractor", "kameo"]);
    let balls = plan.size(500_000, 100);
    table.race(
        "ping-pong on tokio",
        balls,
        sides!(ping_pong::ours::run::<0>(Place::OnTokio, balls), ping_pong(balls)),
    );
    let size = plan.size(ring::Size { actors: 100_000, tokens: 1000, hops: 300 }, ring::TINY);
    table.race(
        "ring on tokio",
        size.tokens as u64 * size.hops,
        sides!(ring::ours::run(Place::OnTokio, size), ring(size)),
    );
    let size = plan.size(fan_in::LARGE, fan_in::Size { rounds: 1, ..fan_in::TINY });
    table.race(
        "fan-in on tokio",
        size.senders * size.burst,
        sides!(fan_in::ours::run(Place::OnTokio, size), fan_in(size)),
    );
    let depth = plan.size(5, 2);
    table.race(
        "tree on tokio",
        tree::actors(depth),
        sides!(tree::ours::run(Place::OnTokio, depth), tree(depth)),
    );
    table.row("bytes per idle actor on tokio", || {
        let count = plan.size(100_000, 100);
        if plan.is_one_lap() {
            return Vec::new();
        }
        let bytes = [
            idle::ours(count),
            Actix::run(node::idle::<Actix>(count)),
            Ractor::run(node::idle::<Ractor>(count)),
            Kameo::run(node::idle::<Kameo>(count)),
        ];
        bytes.map(|bytes| bytes as f64 / count as f64).into()
    });

    let mut table =
        plan.table("From outside, ns", &["xactor", "actix", "ractor", "kameo", "stakker"]);
    let count = plan.size(1_000_000, 100);
    let sides: &[&dyn Fn() -> _] = sides!(boundary::send_to_xactor(count), send_from_thread(count));
    table.race(
        "send from another thread",
        count,
        &[sides, &[&|| boundary::send_to_stakker(count)]].concat(),
    );
    let count = plan.size(256_000, 128);
    for (name, tasks) in [("ask from a task", 1), ("ask from 64 tasks", 64)] {
        table.race(
            name,
            count,
            sides!(boundary::ask_xactor::<true>(tasks, count), ask(tasks, count)),
        );
    }

    let mut table = plan.table("Questions, ns", &["typed", "untyped"]);
    for (name, tasks) in [("question from a task", 1), ("question from 64 tasks", 64)] {
        let typed = || boundary::ask_xactor::<true>(tasks, count);
        table.race(name, count, &[&typed, &|| boundary::ask_xactor::<false>(tasks, count)]);
    }
}
