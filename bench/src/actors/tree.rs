//! Each actor spawns ten, down to the leaves, adds up their answers, answers and ends. The time
//! includes freeing them.

use crate::race::Plan;
use crate::system::Place;

pub const CHILDREN: u32 = 10;

pub fn actors(depth: u32) -> u64 {
    (0..=depth).map(|level| u64::from(CHILDREN).pow(level)).sum()
}

pub fn run(plan: &Plan) -> Vec<f64> {
    let depth = plan.size(6, 2);
    plan.race(actors(depth), &[&|| ours::run(Place::Bare, depth), &|| theirs::run(depth)])
}

pub mod ours {
    use xactor::prelude::*;

    use super::CHILDREN;
    use crate::race::{Lap, lap};
    use crate::system::{Place, System};
    use msg::*;

    crate::messages::messages! {
        Answer(u64),
    }

    struct Node {
        number: u32,
        depth: u16,
        waiting: u16,
        sum: u64,
    }

    #[actor(message = Msg)]
    impl Node {
        fn new(number: u32, depth: u16) -> Self {
            Self { number, depth, waiting: CHILDREN as u16, sum: 0 }
        }

        #[start]
        fn start(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
            if self.depth == 0 {
                return Self::end(turn, self.number.into());
            }
            for place in 0..CHILDREN {
                turn.spawn_child(Self::new(self.number * CHILDREN + place, self.depth - 1))?;
            }
            Ok(())
        }

        fn answer(&mut self, on: On<Answer>) -> xactor::Result<()> {
            self.sum += on.event.0;
            self.waiting -= 1;
            if self.waiting == 0 { Self::end(on.turn, self.sum) } else { Ok(()) }
        }

        fn end(turn: &mut Turn<Msg>, sum: u64) -> xactor::Result<()> {
            let Some(parent) = turn.parent() else { return Ok(()) };
            turn.send(parent, Answer(sum))?;
            turn.stop()
        }
    }

    pub fn run(place: Place, depth: u32) -> Lap {
        let mut system = System::<Msg>::new(place);
        lap(|| {
            let root = system.spawn(Node::new(0, depth as u16));
            system.settle();
            system.logic::<Node>(root).unwrap().sum
        })
    }
}

mod theirs {
    use std::time::Instant;

    use stakker::*;

    use super::CHILDREN;
    use crate::race::{Lap, lap};

    struct Node {
        parent: Option<Actor<Node>>,
        children: Vec<ActorOwn<Node>>,
        waiting: u32,
        sum: u64,
    }

    impl Node {
        fn init(cx: CX![], parent: Option<Actor<Node>>, number: u32, depth: u32) -> Option<Self> {
            if let (0, Some(parent)) = (depth, &parent) {
                call!([parent], answer(number.into()));
                stop!(cx);
                return None;
            }
            let spawn = |place| {
                actor!(
                    cx,
                    Node::init(Some(cx.this().clone()), number * CHILDREN + place, depth - 1),
                    ret_nop!()
                )
            };
            Some(Self {
                parent,
                children: (0..CHILDREN).map(spawn).collect(),
                waiting: CHILDREN,
                sum: 0,
            })
        }

        fn answer(&mut self, cx: CX![], value: u64) {
            self.sum += value;
            self.waiting -= 1;
            if self.waiting == 0 {
                self.children.clear();
                if let Some(parent) = &self.parent {
                    call!([parent], answer(self.sum));
                    stop!(cx);
                }
            }
        }
    }

    pub fn run(depth: u32) -> Lap {
        let now = Instant::now();
        let s = &mut Stakker::new(now);
        lap(|| {
            let root = actor!(s, Node::init(None, 0, depth), ret_nop!());
            s.run(now, false);
            root.query(s, |root, _| root.sum).unwrap()
        })
    }
}
