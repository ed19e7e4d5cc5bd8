//! Clients make one request after another of a server, each with a timeout.

use crate::race::Plan;

const TIMEOUT: u64 = 1000;

pub fn run(plan: &Plan, times: usize) -> Vec<f64> {
    let clients = 100 * times as u64;
    let requests = plan.size(2_000_000, 2000) / clients;
    plan.race(
        clients * requests,
        &[&|| ours::run(clients, requests), &|| theirs::run(clients, requests)],
    )
}

mod ours {
    use xactor::prelude::*;

    use super::TIMEOUT;
    use crate::programs::Msg;
    use crate::programs::msg::*;
    use crate::race::{Lap, lap};

    struct Server(u64);

    #[actor(message = Msg)]
    impl Server {
        fn question(&mut self, on: On<Question>) -> Answer {
            self.0 += on.event.0;
            Answer(on.event.0 - 1)
        }
    }

    struct Client(ActorRef<Server>);

    #[actor(message = Msg)]
    impl Client {
        fn answer(&mut self, on: On<Answer>, me: ActorRef<Self>) -> xactor::Result<()> {
            let Answer(left @ 1..) = on.event else { return Ok(()) };
            me.request(on.turn, self.0, Question(left), TIMEOUT, Unanswered)
        }

        fn unanswered(&mut self, on: On<Unanswered>) -> Result<(), xactor::NoAnswer> {
            Err(on.event.0)
        }
    }

    pub fn run(clients: u64, requests: u64) -> Lap {
        let mut system = Scheduler::<Msg>::default();
        let server = system.spawn(Server(0));
        for _ in 0..clients {
            let client = system.spawn(Client(server));
            system.send(client, Answer(requests)).unwrap();
        }
        lap(|| {
            system.run_until_idle();
            system.logic::<Server>(server).unwrap().0
        })
    }
}

mod theirs {
    use std::time::{Duration, Instant};

    use stakker::*;

    use super::TIMEOUT;
    use crate::race::{Lap, lap};

    struct Server(u64);

    impl Server {
        fn init(_: CX![]) -> Option<Self> {
            Some(Self(0))
        }

        fn question(&mut self, _: CX![], left: u64, answer: Ret<u64>) {
            self.0 += left;
            ret!([answer], left - 1);
        }
    }

    struct Client {
        server: Actor<Server>,
        timer: FixedTimerKey,
    }

    impl Client {
        fn init(_: CX![], server: Actor<Server>) -> Option<Self> {
            Some(Self { server, timer: FixedTimerKey::default() })
        }

        fn answer(&mut self, cx: CX![], left: u64) {
            cx.timer_del(self.timer);
            if left > 0 {
                self.timer = after!(Duration::from_millis(TIMEOUT), [cx], answer(0));
                let answer = ret_some_to!([cx], answer() as (u64));
                call!([self.server], question(left, answer));
            }
        }
    }

    pub fn run(clients: u64, requests: u64) -> Lap {
        let now = Instant::now();
        let s = &mut Stakker::new(now);
        let server = actor!(s, Server::init(), ret_nop!());
        let clients = Vec::from_iter(
            (0..clients).map(|_| actor!(s, Client::init(server.clone()), ret_nop!())),
        );
        s.run(now, false);
        clients.iter().for_each(|client| call!([client], answer(requests)));
        lap(|| {
            s.run(now, false);
            server.query(s, |server, _| server.0).unwrap()
        })
    }
}
