//! A request with a timeout and its answer, beside three plain messages between the same actors.

use xactor::NoAnswer;
use xactor::prelude::*;

use self::msg::*;
use super::Total;
use crate::race::{Lap, Plan, lap};

crate::messages::messages! {
    Question(u64),
    Answer(u64),
    Unanswered(NoAnswer),
}

struct Server;

#[actor(message = Msg)]
impl Server {
    fn question(&mut self, on: On<Question>) -> xactor::Result<()> {
        on.turn.reply(Answer(on.event.0 - 1))
    }
}

struct Client<const REQUESTS: bool> {
    server: ActorRef<Server>,
    finished: Total,
}

#[actor(message = Msg)]
impl<const REQUESTS: bool> Client<REQUESTS> {
    fn answer(&mut self, on: On<Answer>) -> xactor::Result<()> {
        match on.event {
            Answer(0) => self.finished.set(self.finished.get() + 1),
            Answer(left) if REQUESTS => {
                on.turn.request(self.server, Question(left), 1000, Unanswered)?;
            }
            Answer(left) => on.turn.send(self.server, Question(left))?,
        }
        Ok(())
    }
}

fn run<const REQUESTS: bool>(clients: u64, round_trips: u64) -> Lap {
    let (mut system, finished) = (Scheduler::default(), Total::default());
    let server = system.spawn(Server);
    for _ in 0..clients {
        let client = system.spawn(Client::<REQUESTS> { server, finished: finished.clone() });
        system.send(client, Answer(round_trips / clients)).unwrap();
    }
    lap(|| {
        system.run_until_idle();
        finished.get()
    })
}

pub fn report(plan: &Plan) {
    let mut table = plan.table("Requests, ns", &["request and answer", "three messages"]);
    let requests = plan.size(4_000_000, 200);
    for (name, clients) in [("requests of one client", 1), ("requests of 100 clients", 100)] {
        // A plain round trip is two messages.
        let plain = || run::<false>(clients, requests * 3 / 2);
        table.race(name, requests, &[&|| run::<true>(clients, requests), &plain]);
    }
}
