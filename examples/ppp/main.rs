//! Two PPP peers open a link over a line that loses a third of its packets.
//!
//! `cargo run --example ppp -- 7` runs it with the seed 7.

pub(crate) mod automaton;

use std::cell::RefCell;
use std::rc::Rc;

use xactor::prelude::*;

use self::automaton::{Action, Actions, Event, Ppp, PppState};
use self::msg::{Carry, Connect, Expired, Receive};

/// The RFC's defaults for the restart timer, in milliseconds, and for Max-Configure.
const RESTART: u64 = 3000;
const MAX_REQUESTS: u8 = 10;
const LATENCY: u64 = 40;

#[derive(Message)]
enum Msg {
    Connect { to: ActorRef<Peer> },
    Carry { to: ActorRef<Peer>, packet: Event },
    Receive(Event),
    Expired,
}

type Journal = Rc<RefCell<Vec<String>>>;

/// Runs the automaton, and does what it asks.
struct Peer {
    name: &'static str,
    automaton: Machine<Ppp>,
    restarts: u8,
    line: ActorRef<Line>,
    other: Option<ActorRef<Peer>>,
    journal: Journal,
}

#[actor(message = Msg)]
impl Peer {
    fn connect(&mut self, on: On<Connect>) -> xactor::Result<()> {
        self.other = Some(on.event.to);
        self.step(Event::Open, on.turn)?;
        self.step(Event::Up, on.turn)
    }

    fn receive(&mut self, on: On<Receive>) -> xactor::Result<()> {
        self.step(on.event.0, on.turn)
    }

    fn expire(&mut self, on: On<Expired>) -> xactor::Result<()> {
        self.step(if self.restarts > 0 { Event::Timeout } else { Event::LastTimeout }, on.turn)
    }

    fn step(&mut self, event: Event, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        let mut actions = Actions::new();
        self.automaton.dispatch_with(&mut actions, event)?;
        let (now, name, state) = (turn.now(), self.name, self.automaton.state());
        self.journal.borrow_mut().push(format!("{now:>6} {name:<5} {event:?} => {state:?}"));
        actions.into_iter().try_for_each(|action| self.perform(action, turn))?;
        if !self.automaton.is_in(PppState::Negotiating)
            && !self.automaton.is_in(PppState::Terminating)
        {
            turn.cancel_timer("restart");
        }
        Ok(())
    }

    fn perform(&mut self, action: Action, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        match action {
            Action::InitRestartCount => self.restarts = MAX_REQUESTS,
            Action::ZeroRestartCount => self.restarts = 0,
            Action::SendRequest | Action::SendTermRequest => {
                self.restarts = self.restarts.saturating_sub(1);
            }
            _ => {}
        }
        if let Action::SendRequest | Action::SendTermRequest | Action::ZeroRestartCount = action {
            turn.wake_after_keyed(RESTART, Expired, "restart")?;
        }
        match self.other.zip(packet(action)) {
            Some((to, packet)) => turn.send(self.line, Carry { to, packet }),
            None => Ok(()),
        }
    }
}

/// The event that an action's packet is to the other peer.
fn packet(action: Action) -> Option<Event> {
    match action {
        Action::SendRequest => Some(Event::GoodRequest),
        Action::SendAck => Some(Event::Ack),
        Action::SendNak => Some(Event::Nak),
        Action::SendTermRequest => Some(Event::TermRequest),
        Action::SendTermAck => Some(Event::TermAck),
        _ => None,
    }
}

struct Line {
    noise: fastrand::Rng,
    journal: Journal,
}

#[actor(message = Msg)]
impl Line {
    fn carry(&mut self, on: On<Carry>) -> xactor::Result<()> {
        let Carry { to, packet } = on.event;
        if on.turn.sender() == Some(on.turn.me()) {
            on.turn.send(to, Receive(packet))
        } else if self.noise.u8(..3) == 0 {
            self.journal.borrow_mut().push(format!("{:>6} line  loses {packet:?}", on.turn.now()));
            Ok(())
        } else {
            on.turn.wake_after(LATENCY, on.event)
        }
    }
}

/// What happened, and the states in which the two peers came to rest.
pub(crate) fn negotiate(seed: u64) -> xactor::Result<(Vec<String>, [Option<PppState>; 2])> {
    let (mut system, journal) = (Scheduler::<Msg>::default(), Journal::default());
    let noise = fastrand::Rng::with_seed(seed);
    let line = system.spawn(Line { noise, journal: journal.clone() });
    let [left, right] = ["left", "right"].map(|name| {
        let (automaton, journal) = (Machine::new(Ppp), journal.clone());
        system.spawn(Peer { name, automaton, restarts: 0, line, other: None, journal })
    });
    system.send(left, Connect { to: right })?;
    system.send(right, Connect { to: left })?;
    system.run_until_idle();
    while let Some(deadline) = system.next_deadline() {
        system.advance(deadline);
        system.run_until_idle();
    }
    let state = |peer| system.logic::<Peer>(peer).map(|peer| peer.automaton.state());
    Ok((journal.take(), [left, right].map(state)))
}

fn main() -> Handled {
    let seed = std::env::args().nth(1).map_or(Ok(1), |seed| seed.parse())?;
    negotiate(seed)?.0.iter().for_each(|line| println!("{line}"));
    Ok(())
}
