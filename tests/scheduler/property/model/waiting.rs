//! What actors wait for: timers, links and requests, and the scopes that they are in.

use xactor::{Error, NoAnswer, Status};

use super::mail::Letter;
use super::{Cause, Model};
use crate::property::plan::Seed;
use crate::property::trace::{Execution, Payload, Reason, unanswered};

#[derive(Clone, Copy, PartialEq)]
pub enum Name {
    Number(u64),
    Text(&'static str),
    EndOf(u64),
    CoupleTo(u64),
}

/// What can find something pending, to cancel it.
#[derive(Clone, Copy, PartialEq)]
pub struct Entry {
    pub serial: u64,
    pub key: Option<Name>,
    pub scope: Option<u32>,
}

pub enum Timer {
    Letter(u64, Letter),
    Request(u64),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Tie {
    Watch,
    Couple,
    Child,
    Request(u64),
}

#[derive(Clone, Copy)]
pub struct Link {
    pub leader: u64,
    pub follower: u64,
    pub tie: Tie,
    pub entry: Entry,
}

#[derive(Clone, Copy)]
pub struct Request {
    owner: u64,
    caller: u64,
    seed: Seed,
    entry: Entry,
}

impl Model {
    pub(super) fn entry(&mut self, key: Option<Name>) -> Entry {
        self.serial += 1;
        Entry { serial: self.serial, key, scope: self.scope }
    }

    pub(super) fn arm(&mut self, deadline: u64, timer: Timer) {
        self.serial += 1;
        self.timers.insert((deadline, self.serial), timer);
    }

    pub(super) fn release(&mut self, now: u64, named: Option<u64>) -> bool {
        self.now = now;
        let Some(first) = self.timers.first_entry().filter(|first| first.key().0 <= now) else {
            return false;
        };
        let timer = first.remove();
        let execution = named.map_or_else(|| self.open_fresh(), Execution::Named);
        match timer {
            Timer::Request(request) => self.conclude(request, Err(NoAnswer::Timeout), execution),
            Timer::Letter(owner, mut letter) => {
                if let (Some(entry), Payload::Message(_)) = (&mut letter.own, letter.payload) {
                    entry.key = entry.key.filter(|_| named.is_none() || entry.scope.is_some());
                }
                letter.cause.execution = execution;
                self.post(owner, letter);
            }
        }
        // Each of these is a call of its own.
        if named.is_some() && !self.unannounced.is_empty() {
            let execution = self.open_fresh();
            self.announce(execution);
        }
        true
    }

    /// Under fuel, news of a failure is a timer that is due now.
    pub(super) fn post_news(&mut self, to: u64, letter: Letter, status: Option<Status>) {
        match (status, self.mix.fuel) {
            (Some(Status::Error), Some(_)) => self.arm(self.now, Timer::Letter(to, letter)),
            _ => self.post(to, letter),
        }
    }

    pub(super) fn entries_of(&self, who: u64) -> Vec<Entry> {
        let timers = self.timers.values().filter_map(|timer| match timer {
            Timer::Letter(owner, letter) if *owner == who => letter.own,
            _ => None,
        });
        let links = self.links.iter().filter(|link| link.follower == who).map(|link| link.entry);
        let requests = self.requests_of(who).into_iter().map(|it| self.request(it).entry);
        let mail = self.actor(who).mail.iter().filter_map(|letter| letter.own);
        Vec::from_iter(timers.chain(links).chain(requests).chain(mail))
    }

    pub(super) fn cancel_key(&mut self, owner: u64, key: Name) {
        let entry = self.entries_of(owner).into_iter().find(|entry| entry.key == Some(key));
        entry.inspect(|&entry| self.cancel(owner, entry));
    }

    pub(super) fn close_scope(&mut self, owner: u64, scope: u32) {
        let is_member = |entry: &Entry| entry.scope == Some(scope);
        while let Some(entry) =
            self.entries_of(owner).into_iter().filter(is_member).max_by_key(|entry| entry.serial)
        {
            self.cancel(owner, entry);
        }
    }

    fn cancel(&mut self, owner: u64, entry: Entry) {
        self.timers
            .retain(|_, timer| !matches!(timer, Timer::Letter(_, it) if it.own == Some(entry)));
        let mail = &mut self.actor_mut(owner).mail;
        let position = mail.iter().position(|letter| letter.own == Some(entry));
        if let Some(Letter { payload: Payload::Message(seed), is_outcome: true, cause, .. }) =
            position.and_then(|position| mail.remove(position))
        {
            self.dead_letter(owner, cause.sender, seed, Reason::Cancelled);
        }
        if self.actor(owner).mail.is_empty() {
            self.queue.retain(|&who| who != owner);
        }
        let link = self.links.extract_if(.., |link| link.entry == entry).next();
        if let Some(Link { tie: Tie::Child, leader, .. }) = link {
            self.stop_family(leader);
        }
        let request =
            self.requests_of(owner).into_iter().find(|&it| self.request(it).entry == entry);
        request.inspect(|&request| self.retire(request));
    }

    pub(super) fn ask(&mut self, me: u64, cause: Cause, to: u64, seed: Seed, timeout: u64) {
        let (is_known, execution) = (self.exists(to), cause.execution);
        let (address, entry) = (self.issue(0), self.entry(None));
        let caller = if cause.sender == me { 0 } else { cause.sender };
        self.actor_mut(address).request = Some(Request { owner: me, caller, seed, entry });
        self.arm(self.now + timeout, Timer::Request(address));
        if !is_known {
            self.dead_letter(to, address, seed, Reason::Refused);
            return self.conclude(address, Err(NoAnswer::Refused(Error::NoSender)), execution);
        }
        let (status, has_ended) = (self.status(to), !self.is_alive(to));
        if self.is_active(to) {
            self.aim(address, to);
        }
        self.post(to, Letter::plain(address, execution, seed));
        if has_ended && self.keeper_of(to).is_none() {
            self.conclude(address, Err(NoAnswer::Ended(status)), execution);
        }
    }

    /// Has a request fail if `target` ends.
    pub(super) fn aim(&mut self, request: u64, target: u64) {
        let (Request { owner, entry, .. }, tie) = (self.request(request), Tie::Request(request));
        self.links.retain(|link| link.tie != tie);
        self.links.push(Link { leader: target, follower: owner, tie, entry });
    }

    pub(super) fn conclude(
        &mut self,
        address: u64,
        got: Result<Payload, NoAnswer>,
        execution: Execution,
    ) {
        let Request { owner, caller, seed, entry } = self.request(address);
        self.retire(address);
        let payload = got.unwrap_or_else(|why| Payload::Unanswered(unanswered(seed, why)));
        let cause = Cause { sender: caller, execution };
        let letter = Letter {
            sequence: 0,
            cause,
            payload,
            own: Some(entry),
            is_outcome: true,
            is_inherited: false,
        };
        self.post_news(
            owner,
            letter,
            if let Err(NoAnswer::Ended(status)) = got { status } else { None },
        );
    }

    /// An address that nobody follows is forgotten at once.
    pub(super) fn retire(&mut self, address: u64) {
        self.timers.retain(|_, timer| !matches!(timer, Timer::Request(it) if *it == address));
        self.links.retain(|link| link.tie != Tie::Request(address));
        let is_followed = self.links.iter().any(|link| link.leader == address);
        let actor = self.actor_mut(address);
        (actor.status, actor.request, actor.reaped) = (Status::Stopped, None, !is_followed);
        self.unannounced.extend(is_followed.then_some(address));
        self.unreaped.extend(is_followed.then_some(address));
    }

    pub(super) fn requests_of(&self, who: u64) -> Vec<u64> {
        let is_own = |&it: &u64| self.actor(it).request.is_some_and(|request| request.owner == who);
        Vec::from_iter((1..=self.last_address()).filter(is_own))
    }

    pub(super) fn is_request(&self, address: u64) -> bool {
        self.exists(address) && self.actor(address).request.is_some()
    }

    fn request(&self, address: u64) -> Request {
        self.actor(address).request.unwrap()
    }
}
