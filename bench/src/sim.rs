//! The simulator beside turmoil: two nodes return countdowns to each other, and add up what they
//! see. A link takes one millisecond, which is one tick of turmoil's, so it spends none waiting.

#[path = "../../examples/two_phase_commit/charts.rs"]
mod charts;
#[path = "../../examples/two_phase_commit/world.rs"]
mod world;

use xactor::sim::Simulation;

use crate::race::{Plan, lap};

pub fn report(plan: &Plan) {
    let messages = plan.size(320_000, 320);
    let mut table = plan.table("Simulation, ns a message", &["xactor", "turmoil"]);
    for (name, balls) in [("simulated exchange", 1), ("simulated exchange, 32 in flight", 32)] {
        let hits = messages / balls;
        table.race(name, messages, &[&|| ours::apart(balls, hits), &|| theirs::apart(balls, hits)]);
    }
    let turns = plan.size(5_000_000, 100);
    let mut table = plan.plain_table("Simulation, ns a turn", &["xactor"]);
    table.race("simulated turn, one node", turns, &[&|| ours::together(turns)]);

    // Each run builds four nodes, has them meet, and takes a few dozen turns under faults.
    let name = "simulated turn, two-phase commit";
    if plan.wants(name) {
        let simulation = Simulation::new(|world| world::build(world, false));
        let search = || simulation.search(0..plan.size(5000, 5)).unwrap().turns;
        table.race(name, search(), &[&|| lap(search)]);
    }
}

mod ours {
    use std::cell::Cell;
    use std::rc::Rc;

    use serde::{Deserialize, Serialize};
    use xactor::prelude::*;
    use xactor::sim::{Link, Simulation, World};

    use crate::race::{Lap, lap};
    use msg::*;

    crate::messages::messages! {
        #![derive(Debug, Serialize, Deserialize)]
        Ball(u64),
    }

    type Total = Rc<Cell<u64>>;

    struct Player {
        other: ActorRef,
        total: Total,
    }

    #[actor(message = Msg)]
    impl Player {
        fn hit(&mut self, on: On<Ball>) -> xactor::Result<()> {
            let Ball(left) = on.event;
            self.total.set(self.total.get() + left);
            if left > 1 { on.turn.send(self.other, Ball(left - 1)) } else { Ok(()) }
        }
    }

    /// With an invariant after every turn, and coverage on, as in a test.
    fn search(build: impl Fn(&mut World<Msg>, &Total)) -> Lap {
        let total = Total::default();
        let simulation = Simulation::new(|world| {
            build(world, &total);
            let total = total.clone();
            world.invariant("no overflow", move |_| total.get() < u64::MAX);
        });
        let simulation = simulation.step_limit(u64::MAX);
        lap(|| simulation.search(0..1).map(|_| total.get()).unwrap())
    }

    pub fn apart(balls: u64, hits: u64) -> Lap {
        search(|world, total| {
            let [_, (b, player)] = [("a", "b"), ("b", "a")].map(|(name, other)| {
                let total = total.clone();
                world.node(name, move |node| {
                    let other = node.import(other, "player");
                    let player = node.spawn(Player { other, total: total.clone() });
                    node.export("player", player);
                    player
                })
            });
            world.links(Link::reliable(1..=1));
            (0..balls).for_each(|_| world.send(0..=0, b, player, Ball(hits)));
        })
    }

    pub fn together(hits: u64) -> Lap {
        search(|world, total| {
            let total = total.clone();
            let (node, player) = world.node("a", move |node| {
                let other = ActorRef::from_address(2);
                let other = node.spawn(Player { other, total: total.clone() }).untyped();
                node.spawn(Player { other, total: total.clone() })
            });
            world.send(0..=0, node, player, Ball(hits));
        })
    }
}

mod theirs {
    use std::cell::Cell;
    use std::net::Ipv4Addr;
    use std::rc::Rc;
    use std::time::Duration;

    use turmoil::net::UdpSocket;

    use crate::race::{Lap, lap};

    /// Over turmoil's UDP, which exists only inside the simulation.
    pub fn apart(balls: u64, hits: u64) -> Lap {
        let (total, latency) = (Rc::new(Cell::new(0)), Duration::from_millis(1));
        let mut simulation = turmoil::Builder::new()
            .simulation_duration(Duration::from_secs(1_000_000))
            .min_message_latency(latency)
            .max_message_latency(latency)
            .build();
        for (name, other, served) in [("a", "b", 0), ("b", "a", balls)] {
            let total = total.clone();
            simulation.client(name, async move {
                let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 1)).await?;
                let other = (turmoil::lookup(other), 1);
                // An even count of hits gives each side half.
                for turn in 0..balls * hits / 2 {
                    let mut ball = hits.to_le_bytes();
                    if turn >= served {
                        socket.recv_from(&mut ball).await?;
                    }
                    let left = u64::from_le_bytes(ball);
                    total.set(total.get() + left);
                    if left > 1 {
                        socket.send_to(&(left - 1).to_le_bytes(), other).await?;
                    }
                }
                Ok(())
            });
        }
        lap(|| simulation.run().map(|()| total.get()).unwrap())
    }
}
