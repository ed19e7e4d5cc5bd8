//! The scheduler's rules, written to be obvious and not to be fast.

mod ending;
mod mail;
mod turn;
mod waiting;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem::take;

use xactor::ErrorKind::{InvalidArgument, ResourceLimit};
use xactor::Status;

use self::mail::{Letter, Parked};
use self::waiting::{Link, Request, Timer};
use super::plan::{Mix, Seed};
use super::trace::{Answer, Call, Execution, Line, Payload, Reason};

const DONE: Answer = Ok(Vec::new());

#[derive(Clone, Copy)]
struct Cause {
    sender: u64,
    execution: Execution,
}

/// An actor, or a request's address.
struct Actor {
    status: Status,
    reaped: bool,
    parent: u64,
    children: Vec<u64>,
    mail: VecDeque<Letter>,
    kept: VecDeque<Cause>,
    request: Option<Request>,
    /// It has one while it is supervised and active.
    rank: Option<u64>,
    is_supervisor: bool,
    ends_family: bool,
    last_supervised: u64,
    parked: Option<Parked>,
}

#[derive(Default)]
pub struct Model {
    mix: Mix,
    actors: Vec<Actor>,
    queue: VecDeque<u64>,
    /// By deadline, then arming order.
    timers: BTreeMap<(u64, u64), Timer>,
    spent: BTreeMap<Execution, u32>,
    links: Vec<Link>,
    unannounced: VecDeque<u64>,
    unreaped: Vec<u64>,
    scope: Option<u32>,
    pub now: u64,
    sequence: u64,
    /// Counts timers and entries.
    serial: u64,
    fresh: u64,
    trace: Vec<Line>,
    notices: Vec<Line>,
    dead_letters: Vec<Line>,
}

impl Model {
    pub fn new(mix: Mix) -> Self {
        Self { mix, ..Self::default() }
    }

    pub fn call(&mut self, call: Call) -> Vec<Line> {
        let answer = self.answer(call);
        // A request that the host answers, or that times out, may be watched.
        if !self.unannounced.is_empty() {
            let execution = self.open_fresh();
            self.announce(execution);
        }
        self.trace.push(Line::Returned(answer));
        self.trace.append(&mut self.notices);
        self.trace.append(&mut self.dead_letters);
        take(&mut self.trace)
    }

    pub fn state(&self) -> Line {
        let timers = self.timers.values().filter_map(|timer| match timer {
            Timer::Letter(_, letter) => Some(letter),
            Timer::Request(_) => None,
        });
        let waiting = self.letters().chain(timers).map(|letter| letter.payload);
        let outputs = self.unreaped.iter().filter(|&&who| self.actor(who).status == Status::Done);
        Line::State {
            now: self.now,
            idle: self.queue.is_empty(),
            timers: self.timers.len(),
            payloads: waiting.filter(|payload| matches!(payload, Payload::Message(_))).count()
                + outputs.count(),
            logics: self.active().len(),
        }
    }

    pub fn waiting(&self) -> usize {
        self.queue.iter().map(|&who| self.actor(who).mail.len()).sum()
    }

    pub fn last_address(&self) -> u64 {
        self.actors.len() as u64
    }

    pub fn active(&self) -> Vec<u64> {
        (1..=self.last_address()).filter(|&who| self.is_active(who)).collect()
    }

    /// Whether a stop here has a promised result: below a reaped parent, a reaped link may be gone.
    pub fn promises_stop(&self, who: u64) -> bool {
        let reaped = |who| self.exists(who) && self.actor(who).reaped;
        !(reaped(who) && reaped(self.actor(who).parent))
    }

    fn answer(&mut self, call: Call) -> Answer {
        match call {
            Call::Send(to, seed) | Call::Deliver(to, seed, _) if !self.exists(to) => {
                self.dead_letter(to, 0, seed, Reason::Refused);
                return Err(InvalidArgument);
            }
            Call::Stop(to) | Call::Fail(to) if !self.exists(to) => return Err(InvalidArgument),
            Call::Spawn(start) => {
                let execution = self.open_fresh();
                let actor = self.spawn(0, None, execution, (start, 1));
                self.announce(execution);
                return Ok(vec![actor]);
            }
            Call::Send(to, seed) => {
                let execution = self.open_fresh();
                self.post(to, Letter::plain(0, execution, seed));
            }
            Call::Deliver(to, seed, name) => {
                self.post(to, Letter::plain(0, Execution::Named(name), seed))
            }
            Call::Run { limit, observed } => {
                return Ok(vec![(0..limit).take_while(|_| self.turn(observed)).count() as u64]);
            }
            Call::Advance(now) => while self.release(now, None) {},
            Call::Tick(now, name) => while self.release(now, Some(name)) {},
            Call::Release(now, name) => return Ok(vec![self.release(now, Some(name)).into()]),
            Call::Stop(actor) => {
                let (execution, stopped) = (self.open_fresh(), self.stop_family(actor));
                self.announce(execution);
                return Ok(stopped);
            }
            Call::Fail(actor) => {
                let execution = self.open_fresh();
                self.end(actor, Status::Error);
                self.announce(execution);
            }
            Call::Shrink => {}
            Call::Reap => self.reap(),
            Call::Inspect { actor, execution } => self.trace.push(Line::Inspected {
                status: self.status(actor).ok_or(InvalidArgument),
                fuel: self.fuel(Execution::Named(execution)),
                next_deadline: self.timers.keys().next().map(|due| due.0),
            }),
        }
        DONE
    }

    fn issue(&mut self, parent: u64) -> u64 {
        let (children, mail, kept) = Default::default();
        let (request, rank, parked) = (None, None, None);
        self.actors.push(Actor {
            status: Status::Active,
            reaped: false,
            parent,
            children,
            mail,
            kept,
            request,
            rank,
            is_supervisor: false,
            ends_family: false,
            last_supervised: 0,
            parked,
        });
        self.last_address()
    }

    fn spawn(
        &mut self,
        parent: u64,
        rank: Option<u64>,
        execution: Execution,
        start: (Seed, u32),
    ) -> u64 {
        let actor = self.issue(parent);
        self.actor_mut(actor).rank = rank;
        if parent != 0 {
            self.actor_mut(parent).children.push(actor);
        }
        self.notices.push(Line::Spawned { actor, parent });
        let scope = self.scope.take();
        if self.perform(actor, Cause { sender: 0, execution }, start.0, start.1).is_err() {
            self.end(actor, Status::Error);
        }
        self.scope = scope;
        actor
    }

    fn reap(&mut self) {
        for who in take(&mut self.unreaped) {
            self.actor_mut(who).reaped = true;
            self.trace.push(Line::Reaped(who, self.actor(who).status));
        }
        let living = self.actors.iter().filter(|actor| actor.status == Status::Active);
        let causes = living.flat_map(|a| &a.kept).chain(self.letters().map(|letter| &letter.cause));
        let busy = BTreeSet::from_iter(causes.map(|cause| cause.execution));
        self.spent.retain(|execution, _| busy.contains(execution));
    }

    fn pay(&mut self, execution: Execution, units: u32) -> Answer {
        if self.fuel(execution) < units {
            return Err(ResourceLimit);
        }
        *self.spent.entry(execution).or_default() += units;
        DONE
    }

    fn fuel(&self, execution: Execution) -> u32 {
        self.mix.fuel.map_or(u32::MAX, |fuel| fuel - self.spent.get(&execution).unwrap_or(&0))
    }

    fn open_fresh(&mut self) -> Execution {
        self.fresh += 1;
        Execution::Fresh(self.fresh)
    }

    fn exists(&self, who: u64) -> bool {
        (1..=self.last_address()).contains(&who)
    }

    fn status(&self, who: u64) -> Option<Status> {
        (self.exists(who) && !self.actor(who).reaped).then(|| self.actor(who).status)
    }

    fn is_active(&self, who: u64) -> bool {
        self.is_alive(who) && self.actor(who).request.is_none()
    }

    fn is_alive(&self, who: u64) -> bool {
        self.actor(who).status == Status::Active
    }

    fn actor(&self, who: u64) -> &Actor {
        &self.actors[who as usize - 1]
    }

    fn actor_mut(&mut self, who: u64) -> &mut Actor {
        &mut self.actors[who as usize - 1]
    }
}
