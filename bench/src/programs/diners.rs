//! Diners round a table ask one waiter for the two forks beside them, eat, and give them back.

use crate::race::Plan;

pub fn run(plan: &Plan, times: usize) -> Vec<f64> {
    let diners = 20 * times as u32;
    let meals = plan.size(2_000_000, 1000) / u64::from(diners);
    let messages = 3 * meals * u64::from(diners);
    plan.race(messages, &[&|| ours::run(diners, meals), &|| theirs::run(diners, meals)])
}

#[derive(Clone, Copy, PartialEq)]
enum Seat {
    Thinking,
    Hungry,
    Eating,
}

struct Table {
    seats: Vec<Seat>,
    meals: u64,
}

impl Table {
    fn new(diners: u32) -> Self {
        Self { seats: vec![Seat::Thinking; diners as usize], meals: 0 }
    }

    fn neighbours(&self, seat: usize) -> [usize; 2] {
        let last = self.seats.len() - 1;
        [seat.checked_sub(1).unwrap_or(last), if seat == last { 0 } else { seat + 1 }]
    }

    /// Says whether this diner may now begin.
    fn serve(&mut self, seat: usize) -> bool {
        let may_eat = self.seats[seat] == Seat::Hungry
            && self.neighbours(seat).iter().all(|&other| self.seats[other] != Seat::Eating);
        if may_eat {
            (self.seats[seat], self.meals) = (Seat::Eating, self.meals + 1);
        }
        may_eat
    }
}

mod ours {
    use xactor::prelude::*;

    use super::{Seat, Table};
    use crate::programs::Msg;
    use crate::programs::msg::*;
    use crate::race::{Lap, lap};

    struct Waiter {
        table: Table,
        diners: Vec<ActorRef>,
    }

    #[actor(message = Msg)]
    impl Waiter {
        fn hungry(&mut self, on: On<Hungry>) -> xactor::Result<()> {
            let seat = on.event.0 as usize;
            self.diners[seat] = on.turn.sender().unwrap();
            self.table.seats[seat] = Seat::Hungry;
            if self.table.serve(seat) { on.turn.reply(Eat) } else { Ok(()) }
        }

        fn sated(&mut self, on: On<Sated>) -> xactor::Result<()> {
            self.table.seats[on.event.0 as usize] = Seat::Thinking;
            for seat in self.table.neighbours(on.event.0 as usize) {
                if self.table.serve(seat) {
                    on.turn.send(self.diners[seat], Eat)?;
                }
            }
            Ok(())
        }
    }

    struct Diner {
        waiter: ActorRef<Waiter>,
        seat: u32,
        left: u64,
    }

    #[actor(message = Msg)]
    impl Diner {
        #[start]
        fn ask(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
            turn.send(self.waiter, Hungry(self.seat))
        }

        fn eat(&mut self, on: On<Eat>) -> xactor::Result<()> {
            on.turn.send(self.waiter, Sated(self.seat))?;
            self.left -= 1;
            if self.left > 0 { self.ask(on.turn) } else { Ok(()) }
        }
    }

    pub fn run(diners: u32, meals: u64) -> Lap {
        let (mut system, nobody) = (Scheduler::<Msg>::default(), ActorRef::from_address(0));
        let waiter = system
            .spawn(Waiter { table: Table::new(diners), diners: vec![nobody; diners as usize] });
        (0..diners).for_each(|seat| _ = system.spawn(Diner { waiter, seat, left: meals }));
        lap(|| {
            system.run_until_idle();
            system.logic::<Waiter>(waiter).unwrap().table.meals
        })
    }
}

mod theirs {
    use std::time::Instant;

    use stakker::*;

    use super::{Seat, Table};
    use crate::race::{Lap, lap};

    struct Waiter {
        table: Table,
        diners: Vec<ActorOwn<Diner>>,
    }

    impl Waiter {
        fn init(cx: CX![], diners: u32, meals: u64) -> Option<Self> {
            let seat = |seat| actor!(cx, Diner::init(cx.this().clone(), seat, meals), ret_nop!());
            Some(Self { table: Table::new(diners), diners: (0..diners).map(seat).collect() })
        }

        fn hungry(&mut self, _: CX![], seat: u32) {
            self.table.seats[seat as usize] = Seat::Hungry;
            if self.table.serve(seat as usize) {
                call!([self.diners[seat as usize]], eat());
            }
        }

        fn sated(&mut self, _: CX![], seat: u32) {
            self.table.seats[seat as usize] = Seat::Thinking;
            for seat in self.table.neighbours(seat as usize) {
                if self.table.serve(seat) {
                    call!([self.diners[seat]], eat());
                }
            }
        }
    }

    struct Diner {
        waiter: Actor<Waiter>,
        seat: u32,
        left: u64,
    }

    impl Diner {
        fn init(_: CX![], waiter: Actor<Waiter>, seat: u32, left: u64) -> Option<Self> {
            call!([waiter], hungry(seat));
            Some(Self { waiter, seat, left })
        }

        fn eat(&mut self, _: CX![]) {
            call!([self.waiter], sated(self.seat));
            self.left -= 1;
            if self.left > 0 {
                call!([self.waiter], hungry(self.seat));
            }
        }
    }

    pub fn run(diners: u32, meals: u64) -> Lap {
        let now = Instant::now();
        let s = &mut Stakker::new(now);
        let waiter = actor!(s, Waiter::init(diners, meals), ret_nop!());
        lap(|| {
            s.run(now, false);
            waiter.query(s, |waiter, _| waiter.table.meals).unwrap()
        })
    }
}
