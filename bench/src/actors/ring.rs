//! Tokens, evenly spaced, go round a ring of actors.

use crate::race::Plan;
use crate::system::Place;

#[derive(Clone, Copy)]
pub struct Size {
    pub actors: usize,
    pub tokens: usize,
    pub hops: u64,
}

pub const TINY: Size = Size { actors: 100, tokens: 10, hops: 50 };

pub fn run(plan: &Plan) -> Vec<f64> {
    let size = plan.size(Size { actors: 100_000, tokens: 1000, hops: 5000 }, TINY);
    plan.race(
        size.tokens as u64 * size.hops,
        &[&|| ours::run(Place::Bare, size), &|| theirs::run(size)],
    )
}

pub mod ours {
    use xactor::prelude::*;

    use super::Size;
    use crate::race::{Lap, lap};
    use crate::system::{Place, System};
    use msg::*;

    crate::messages::messages! {
        Link(ActorRef<Node>),
        Token(u64),
    }

    pub struct Node {
        next: ActorRef<Node>,
        sum: u64,
    }

    #[actor(message = Msg)]
    impl Node {
        fn link(&mut self, on: On<Link>) {
            self.next = on.event.0;
        }

        fn pass(&mut self, on: On<Token>) -> xactor::Result<()> {
            let Token(left) = on.event;
            self.sum += left;
            if left > 1 { on.turn.send(self.next, Token(left - 1)) } else { Ok(()) }
        }
    }

    pub fn run(place: Place, size: Size) -> Lap {
        let mut system = System::<Msg>::new(place);
        let unlinked = ActorRef::from_address(0).assume();
        let nodes =
            Vec::from_iter((0..size.actors).map(|_| system.spawn(Node { next: unlinked, sum: 0 })));
        for (at, &node) in nodes.iter().enumerate() {
            system.send(node, Link(nodes[(at + 1) % size.actors])).unwrap();
        }
        system.settle();
        let timed = lap(|| {
            for &node in nodes.iter().step_by(size.actors / size.tokens) {
                system.send(node, Token(size.hops)).unwrap();
            }
            system.settle();
            0
        });
        Lap {
            sum: nodes.iter().map(|&node| system.logic::<Node>(node).unwrap().sum).sum(),
            ..timed
        }
    }
}

mod theirs {
    use std::time::Instant;

    use stakker::*;

    use super::Size;
    use crate::race::{Lap, lap};

    struct Node {
        next: Actor<Node>,
        sum: u64,
    }

    impl Node {
        fn init(_: CX![], next: Actor<Node>) -> Option<Self> {
            Some(Self { next, sum: 0 })
        }

        fn pass(&mut self, _: CX![], left: u64) {
            self.sum += left;
            if left > 1 {
                call!([self.next], pass(left - 1));
            }
        }
    }

    pub fn run(size: Size) -> Lap {
        let now = Instant::now();
        let s = &mut Stakker::new(now);
        let nodes = Vec::from_iter((0..size.actors).map(|_| actor_new!(s, Node, ret_nop!())));
        for (at, node) in nodes.iter().enumerate() {
            call!([node], Node::init(nodes[(at + 1) % size.actors].clone()));
        }
        s.run(now, false);
        let timed = lap(|| {
            for node in nodes.iter().step_by(size.actors / size.tokens) {
                call!([node], pass(size.hops));
            }
            s.run(now, false).into()
        });
        let sum = nodes.iter().map(|node| node.query(s, |node, _| node.sum).unwrap()).sum();
        drop(nodes);
        s.run(now, false);
        Lap { sum, ..timed }
    }
}
