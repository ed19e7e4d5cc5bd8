//! Tokens going round a ring, varied one way at a time. An operation is a message.

use xactor::prelude::*;
use xactor::{EnvelopeLog, FifoDriver, Observer};

use self::msg::*;
use super::{Workload, populate};
use crate::race::{Lap, lap};

type Large = [u64; 23];

pub const ALL: &[(&str, Workload)] = &[
    ("ActorLogic", plain::<ByHand, _, ()>),
    ("#[actor]", plain::<Methods<0>, _, ()>),
    ("chart as an actor", plain::<Machine<Table>, _, ()>),
    ("200-byte enum, ActorLogic", plain::<ByHand, _, Large>),
    ("200-byte enum, #[actor]", plain::<Methods<0>, _, Large>),
    ("200-byte enum, chart", plain::<Machine<Table>, _, Large>),
    ("heap payload, ActorLogic", plain::<ByHand, _, String>),
    ("heap payload, #[actor]", plain::<Methods<0>, _, String>),
    ("heap payload, chart", plain::<Machine<Table>, _, String>),
    ("fifty logic types", fifty_types),
    ("wired at random", at_random),
    ("an execution for each actor", |size, operations| {
        circulate::<()>(in_order::<Methods<0>, _, _>(size), size, size, operations, &mut ())
    }),
    ("the log on", |size, operations| {
        circulate::<()>(
            in_order::<Methods<0>, _, _>(size),
            size,
            TOKENS,
            operations,
            &mut EnvelopeLog::default(),
        )
    }),
    ("reused slots", reused_slots),
];

const TOKENS: u64 = 10;

trait Cargo: Default + 'static {
    fn new() -> Self {
        Self::default()
    }
}

impl Cargo for () {}
impl Cargo for Large {}
impl Cargo for String {
    fn new() -> Self {
        "a payload on the heap".into()
    }
}

#[derive(Message)]
enum Msg<C> {
    Token { left: u64, cargo: C },
    Pause,
    Text(String),
    Order(crate::messages::Order),
}

fn pass<C>(turn: &mut Turn<Msg<C>>, next: ActorRef, token: Token<C>) -> xactor::Result<()> {
    if token.left > 1 { turn.send(next, Token { left: token.left - 1, ..token }) } else { Ok(()) }
}

struct ByHand {
    next: ActorRef,
    paused: bool,
}

impl<C> ActorLogic<Msg<C>> for ByHand {
    fn handle(&mut self, turn: &mut Turn<Msg<C>>, cause: Envelope<Msg<C>>) -> Handled {
        match cause.payload {
            Msg::Token { left, cargo } if !self.paused => {
                pass(turn, self.next, Token { left, cargo })?
            }
            Msg::Pause => self.paused = !self.paused,
            _ => {}
        }
        Ok(())
    }
}

struct Methods<const TYPE: u64>(ActorRef);

#[actor(message = Msg<C>)]
impl<C, const TYPE: u64> Methods<TYPE> {
    fn pass(&mut self, on: On<Token<C>>) -> xactor::Result<()> {
        // Keeps the compiler from merging the types' code.
        if on.event.left == u64::MAX - TYPE {
            on.turn.stop()
        } else {
            pass(on.turn, self.0, on.event)
        }
    }
}

struct Table(ActorRef);

#[state_machine(message = Msg<C>)]
impl<C> Table {
    states! { initial Running, Paused }

    transitions! {
        Running + Token<C> / pass,
        Running + Pause => Paused,
        Paused  + Pause => Running,
    }

    fn pass(&mut self, on: On<Token<C>>) -> xactor::Result<()> {
        pass(on.turn, self.0, on.event)
    }
}

trait Node {
    fn before(next: ActorRef) -> Self;
}

impl Node for ByHand {
    fn before(next: ActorRef) -> Self {
        Self { next, paused: false }
    }
}

impl<const TYPE: u64> Node for Methods<TYPE> {
    fn before(next: ActorRef) -> Self {
        Self(next)
    }
}

impl Node for Machine<Table> {
    fn before(next: ActorRef) -> Self {
        Self::new(Table(next))
    }
}

fn in_order<L: Node + ActorLogic<Msg<C>, P>, P: 'static, C>(size: u64) -> Scheduler<Msg<C>> {
    populate(size, |at| L::before(ActorRef::from_address((at + 1) % size + 1))).0
}

fn plain<L: Node + ActorLogic<Msg<C>, P>, P: 'static, C: Cargo>(size: u64, operations: u64) -> Lap {
    circulate(in_order::<L, P, C>(size), size, TOKENS, operations, &mut ())
}

fn circulate<C: Cargo>(
    system: Scheduler<Msg<C>>,
    size: u64,
    tokens: u64,
    operations: u64,
    observer: &mut impl Observer<Msg<C>>,
) -> Lap {
    let starts = (0..tokens).map(|token| ActorRef::from_address(token * (size / tokens) + 1));
    release(system, Vec::from_iter(starts), operations, observer)
}

fn release<C: Cargo>(
    mut system: Scheduler<Msg<C>>,
    starts: Vec<ActorRef>,
    operations: u64,
    observer: &mut impl Observer<Msg<C>>,
) -> Lap {
    let left = operations / starts.len() as u64;
    lap(|| {
        starts
            .iter()
            .for_each(|&start| system.send(start, Token { left, cargo: C::new() }).unwrap());
        FifoDriver::new(&mut system).run_until_idle(observer) as u64
    })
}

fn fifty_types(size: u64, operations: u64) -> Lap {
    macro_rules! spawners {
        ($($tens:literal)*) => { [$(spawners!(@ $tens: 0 1 2 3 4 5 6 7 8 9)),*].concat() };
        (@ $tens:literal: $($units:literal)*) => {
            [$((|system, next| _ = system.spawn(Methods::<{ $tens * 10 + $units }>(next))) as fn(&mut Scheduler<Msg<()>>, ActorRef)),*]
        };
    }
    let (spawners, mut system, mut random) =
        (spawners!(0 1 2 3 4), crate::actors::scheduler(), fastrand::Rng::with_seed(4));
    (0..size).for_each(|at| {
        spawners[random.usize(..50)](&mut system, ActorRef::from_address((at + 1) % size + 1))
    });
    circulate(system, size, TOKENS, operations, &mut ())
}

fn at_random(size: u64, operations: u64) -> Lap {
    let (mut order, mut next) = (Vec::from_iter(0..size), vec![0; size as usize]);
    fastrand::Rng::with_seed(5).shuffle(&mut order);
    order
        .iter()
        .zip(order.iter().cycle().skip(1))
        .for_each(|(&from, &to)| next[from as usize] = to);
    let system = populate(size, |at| Methods::<0>(ActorRef::from_address(next[at as usize] + 1))).0;
    circulate::<()>(system, size, TOKENS, operations, &mut ())
}

/// The ring of a system that has already spawned and reaped as many actors.
fn reused_slots(size: u64, operations: u64) -> Lap {
    let mut system = in_order::<Methods<0>, _, ()>(size);
    system.stop_all();
    system.reap();
    let nodes = Vec::from_iter((0..size).map(|at| {
        system.spawn(Methods::<0>(ActorRef::from_address(size + (at + 1) % size + 1))).untyped()
    }));
    release(
        system,
        nodes.into_iter().step_by((size / TOKENS) as usize).collect(),
        operations,
        &mut (),
    )
}
