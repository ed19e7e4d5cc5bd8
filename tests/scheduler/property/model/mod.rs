//! The scheduler's rules, written to be obvious and not to be fast.

mod turn;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem::take;

use xactor::ErrorKind::{InvalidArgument, ResourceLimit};
use xactor::Status;

use super::plan::{Mix, Seed};
use super::trace::{Answer, Call, Execution, Line, Payload};

const DONE: Answer = Ok(Vec::new());

#[derive(Clone, Copy, PartialEq)]
enum Name {
    Number(u64),
    Text(&'static str),
    EndOf(u64),
}

#[derive(Clone, Copy)]
struct Cause {
    sender: u64,
    execution: Execution,
}

struct Letter {
    sequence: u64,
    cause: Cause,
    payload: Payload,
    key: Option<Name>,
}

struct Actor {
    status: Status,
    reaped: bool,
    parent: u64,
    children: Vec<u64>,
    mail: VecDeque<Letter>,
    kept: VecDeque<Cause>,
}

#[derive(Clone, Copy, PartialEq)]
struct Link {
    leader: u64,
    follower: u64,
    stops: bool,
}

pub struct Model {
    mix: Mix,
    actors: Vec<Actor>,
    queue: VecDeque<u64>,
    /// By deadline, then arming order.
    timers: BTreeMap<(u64, u64), (u64, Payload, Option<Name>)>,
    spent: BTreeMap<Execution, u32>,
    links: Vec<Link>,
    unannounced: VecDeque<u64>,
    unreaped: Vec<u64>,
    pub now: u64,
    sequence: u64,
    armed: u64,
    fresh: u64,
    trace: Vec<Line>,
    notices: Vec<Line>,
}

impl Model {
    pub fn new(mix: Mix) -> Self {
        Self {
            mix,
            actors: Vec::new(),
            queue: VecDeque::new(),
            timers: BTreeMap::new(),
            spent: BTreeMap::new(),
            links: Vec::new(),
            unannounced: VecDeque::new(),
            unreaped: Vec::new(),
            now: 0,
            sequence: 0,
            armed: 0,
            fresh: 0,
            trace: Vec::new(),
            notices: Vec::new(),
        }
    }

    pub fn call(&mut self, call: Call) -> Vec<Line> {
        let answer = self.answer(call);
        self.trace.push(Line::Returned(answer));
        self.trace.append(&mut self.notices);
        take(&mut self.trace)
    }

    pub fn state(&self) -> Line {
        let mail = self.actors.iter().flat_map(|actor| &actor.mail).map(|letter| letter.payload);
        let waiting = mail.chain(self.timers.values().map(|timer| timer.1));
        let outputs = self.unreaped.iter().filter(|&&who| self.actor(who).status == Status::Done);
        Line::State {
            now: self.now,
            idle: self.queue.is_empty(),
            timers: self.timers.len(),
            payloads: waiting.filter(|payload| payload.index() == 0).count() + outputs.count(),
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
            Call::Send(to, _) | Call::Deliver(to, ..) | Call::Stop(to) | Call::Fail(to)
                if !self.exists(to) =>
            {
                return Err(InvalidArgument);
            }
            Call::Spawn(start) => {
                let execution = self.open_fresh();
                let actor = self.spawn(0, execution, start, 1);
                self.announce(execution);
                return Ok(vec![actor]);
            }
            Call::Send(to, seed) => {
                let execution = self.open_fresh();
                self.post(to, Cause { sender: 0, execution }, Payload::Message(seed), None);
            }
            Call::Deliver(to, seed, name) => {
                let cause = Cause { sender: 0, execution: Execution::Named(name) };
                self.post(to, cause, Payload::Message(seed), None);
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
            Call::Reap => self.reap(),
            Call::Inspect { actor, execution } => self.trace.push(Line::Inspected {
                status: self.status(actor).ok_or(InvalidArgument),
                fuel: self.fuel(Execution::Named(execution)),
                next_deadline: self.timers.keys().next().map(|due| due.0),
            }),
        }
        DONE
    }

    fn spawn(&mut self, parent: u64, execution: Execution, start: Seed, depth: u32) -> u64 {
        let (children, mail, kept) = Default::default();
        let status = Status::Active;
        self.actors.push(Actor { status, reaped: false, parent, children, mail, kept });
        let actor = self.last_address();
        if parent != 0 {
            self.actor_mut(parent).children.push(actor);
        }
        self.notices.push(Line::Spawned { actor, parent });
        if self.perform(actor, Cause { sender: 0, execution }, start, depth).is_err() {
            self.end(actor, Status::Error);
        }
        actor
    }

    fn send(&mut self, sender: u64, to: u64, execution: Execution, seed: Seed) -> Answer {
        if !self.exists(to) {
            return Err(InvalidArgument);
        }
        self.pay(execution, 1)?;
        self.post(to, Cause { sender, execution }, Payload::Message(seed), None);
        DONE
    }

    fn post(&mut self, to: u64, cause: Cause, payload: Payload, key: Option<Name>) {
        if !self.is_active(to) {
            let Cause { sender: from, execution } = cause;
            return self.notices.push(Line::Dropped {
                to,
                from,
                execution,
                index: payload.index(),
            });
        }
        if self.actor(to).mail.is_empty() {
            self.queue.push_back(to);
        }
        self.sequence += 1;
        let letter = Letter { sequence: self.sequence, cause, payload, key };
        self.actor_mut(to).mail.push_back(letter);
    }

    fn arm(&mut self, owner: u64, deadline: u64, payload: Payload, key: Option<Name>) {
        self.armed += 1;
        self.timers.insert((deadline, self.armed), (owner, payload, key));
    }

    fn cancel(&mut self, owner: u64, key: Name) {
        self.timers.retain(|_, timer| timer.0 != owner || timer.2 != Some(key));
        self.actor_mut(owner).mail.retain(|letter| letter.key != Some(key));
        if self.actor(owner).mail.is_empty() {
            self.queue.retain(|&who| who != owner);
        }
    }

    fn release(&mut self, now: u64, named: Option<u64>) -> bool {
        self.now = now;
        let Some(first) = self.timers.first_entry().filter(|first| first.key().0 <= now) else {
            return false;
        };
        let (owner, payload, key) = first.remove();
        let execution = named.map_or_else(|| self.open_fresh(), Execution::Named);
        let (sender, key) = match payload {
            Payload::Message(_) => (owner, key.filter(|_| named.is_none())),
            Payload::Ended(leader, _) => (leader, key),
        };
        self.post(owner, Cause { sender, execution }, payload, key);
        true
    }

    fn end(&mut self, who: u64, status: Status) {
        if !self.is_active(who) {
            return;
        }
        self.actor_mut(who).status = status;
        self.notices.push(Line::Ended(who, status));
        for letter in take(&mut self.actor_mut(who).mail) {
            self.post(who, letter.cause, letter.payload, None);
        }
        self.queue.retain(|&other| other != who);
        self.timers.retain(|_, timer| timer.0 != who);
        self.unannounced.push_back(who);
        self.unreaped.push(who);
    }

    fn stop_family(&mut self, who: u64) -> Vec<u64> {
        let children = self.actor(who).children.clone();
        let mut stopped = Vec::from_iter(children.into_iter().flat_map(|c| self.stop_family(c)));
        stopped.extend(self.is_active(who).then_some(who));
        self.end(who, Status::Stopped);
        stopped
    }

    fn announce(&mut self, execution: Execution) {
        while let Some(ended) = self.unannounced.pop_front() {
            self.links.retain(|link| link.follower != ended);
            for link in Vec::from_iter(self.links.extract_if(.., |link| link.leader == ended)) {
                self.tell(link, execution);
            }
        }
    }

    fn tell(&mut self, Link { leader, follower, stops }: Link, execution: Execution) {
        if stops {
            self.stop_family(follower);
            return;
        }
        let (key, status) = (Some(Name::EndOf(leader)), self.status(leader));
        let on_its_way = self.actor(follower).mail.iter().any(|letter| letter.key == key)
            || self.timers.values().any(|timer| timer.0 == follower && timer.2 == key);
        if on_its_way || !self.is_active(follower) {
            return;
        }
        let payload = Payload::Ended(leader, status);
        match status {
            Some(Status::Error) => self.arm(follower, self.now, payload, key),
            _ => self.post(follower, Cause { sender: leader, execution }, payload, key),
        }
    }

    fn reap(&mut self) {
        for who in take(&mut self.unreaped) {
            self.actor_mut(who).reaped = true;
            self.trace.push(Line::Reaped(who, self.actor(who).status));
        }
        let living = self.actors.iter().filter(|actor| actor.status == Status::Active);
        let causes = living.flat_map(|a| a.mail.iter().map(|letter| &letter.cause).chain(&a.kept));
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
        self.mix.fuel - self.spent.get(&execution).unwrap_or(&0)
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
        self.actor(who).status == Status::Active
    }

    fn actor(&self, who: u64) -> &Actor {
        &self.actors[who as usize - 1]
    }

    fn actor_mut(&mut self, who: u64) -> &mut Actor {
        &mut self.actors[who as usize - 1]
    }
}
