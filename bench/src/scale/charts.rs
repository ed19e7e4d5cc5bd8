//! The features of charts, as actors and alone. An operation is an event.

use xactor::prelude::*;

use self::msg::*;
use super::{Workload, populate};
use crate::race::{Lap, lap};

crate::messages::messages! {
    #![message(derive(Clone))]
    Go,
    Job,
}

macro_rules! chart {
    ($chart:ident, $module:ident, { $($states:tt)* }, { $($rows:tt)* }) => {
        #[derive(Default)]
        struct $chart(u64);

        #[state_machine(message = Msg)]
        impl $chart {
            states! { $($states)* }
            transitions! { $($rows)* }

            fn count(&mut self) {
                self.0 += 1;
            }
        }

        mod $module {
            use super::*;

            pub fn alone(size: u64, operations: u64) -> Lap {
                let mut machines = Vec::from_iter((0..size).map(|_| Machine::new($chart(0))));
                lap(|| {
                    for _ in 0..operations / size {
                        machines.iter_mut().for_each(|machine| assert!(machine.dispatch(Go).unwrap()));
                    }
                    machines.iter().map(|machine| machine.data().0).sum()
                })
            }

            pub fn as_actors(size: u64, operations: u64) -> Lap {
                let (mut system, actors) = populate(size, |_| Machine::new($chart(0)));
                let timed = lap(|| {
                    for _ in 0..operations / size {
                        actors.iter().for_each(|&actor| system.send(actor, Go).unwrap());
                        system.run_until_idle();
                    }
                    0
                });
                let sum = actors.iter().map(|&actor| system.logic::<Machine<$chart>>(actor).unwrap().data().0).sum();
                Lap { sum, ..timed }
            }
        }
    };
}

chart!(Regions, regions,
    { initial parallel All { A { initial A1, A2 }, B { initial B1, B2 }, C { initial C1, C2 } } },
    { A1 + Go / count => A2, A2 + Go / count => A1, B1 + Go => B2, B2 + Go => B1, C1 + Go => C2, C2 + Go => C1 });
chart!(History, history,
    { initial Lit { initial Outer { initial First, Second }, deep history Last }, Off },
    { First + Go / count => Second, Second + Go / count => Off, Off + Go / count => Last });
chart!(Timeouts, timeouts,
    { initial Near, Far, final Over },
    { Near + Go / count => Far, Far + Go / count => Near, Near + after(100) => Over, Far + after(5000) => Over });

chart!(Expressions, expressions,
    { initial Low(u64), High(u64) },
    { Low + Go [{ *low < 3 }] / { *low += 1 } / count, Low + Go [else] / count => High, High + Go / count => Low });
chart!(Forks, forks,
    { Off, parallel On { A { A1, A2 }, B { initial B1, B2 } } },
    { _ + initial => Off, A + initial / {} => A1, Off + Go / count => A2 & B2, A2 + Go / count => reenter B1, A1 + Go / count => Off });

pub const ALL: &[(&str, Workload)] = &[
    ("three regions, alone", regions::alone),
    ("three regions, as actors", regions::as_actors),
    ("deep history, alone", history::alone),
    ("deep history, as actors", history::as_actors),
    ("after, alone", timeouts::alone),
    ("after, as actors", timeouts::as_actors),
    ("expressions and else, alone", expressions::alone),
    ("expressions and else, as actors", expressions::as_actors),
    ("forks and reenter, alone", forks::alone),
    ("forks and reenter, as actors", forks::as_actors),
    ("defer and replay, alone", backlog_alone),
    ("defer and replay, as an actor", backlog_as_actor),
];

/// Takes one held job for each `Go`. An operation is a job and its `Go`.
struct Backlog(u64);

#[state_machine(message = Msg)]
impl Backlog {
    states! { initial Busy, Free }

    transitions! {
        Busy + Job / defer,
        Busy + Go          => Free,
        Free + Job / count => Busy,
    }

    fn count(&mut self) {
        self.0 += 1;
    }
}

fn backlogs(size: u64, operations: u64) -> impl Iterator<Item = Msg> {
    (0..operations / size)
        .flat_map(move |_| (0..2 * size).map(move |at| if at < size { Msg::Job } else { Msg::Go }))
}

fn backlog_alone(size: u64, operations: u64) -> Lap {
    let mut machine = Machine::new(Backlog(0));
    lap(|| {
        backlogs(size, operations).for_each(|event| assert!(machine.dispatch(event).unwrap()));
        machine.data().0
    })
}

fn backlog_as_actor(size: u64, operations: u64) -> Lap {
    let (mut system, actors) = populate(1, |_| Machine::new(Backlog(0)));
    lap(|| {
        for event in backlogs(size, operations) {
            system.send(actors[0].untyped(), event).unwrap();
            system.run_until_idle();
        }
        system.logic::<Machine<Backlog>>(actors[0]).unwrap().data().0
    })
}
