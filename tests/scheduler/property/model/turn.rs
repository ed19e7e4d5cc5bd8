//! What each call of a turn does.

use xactor::ErrorKind::InvalidArgument;
use xactor::Status;

use super::mail::Letter;
use super::waiting::{Entry, Link, Name, Tie, Timer};
use super::{Cause, DONE, Model};
use crate::property::plan::{Key, Op, Seed};
use crate::property::trace::{Answer, Line, Payload, Reason};

impl Model {
    pub(super) fn turn(&mut self, observed: bool) -> bool {
        let Some(me) = self.queue.pop_front() else { return false };
        let Letter { sequence, cause, payload, is_inherited, .. } =
            self.actor_mut(me).mail.pop_front().unwrap();
        if is_inherited && self.is_request(cause.sender) {
            self.aim(cause.sender, me);
        }
        if !self.actor(me).mail.is_empty() {
            self.queue.push_back(me);
        }
        if observed {
            let Cause { sender: from, execution } = cause;
            let (fuel, index) = (self.fuel(execution), payload.index());
            self.trace.push(Line::Logged { sequence, to: me, from, execution, fuel, index });
        }
        let payload =
            if let Payload::Unanswered(seed) = payload { Payload::Message(seed) } else { payload };
        self.trace.push(Line::Handled(payload));
        if self.perform(me, cause, payload.seed(me), 0).is_err() {
            self.end(me, Status::Error);
        }
        self.announce(cause.execution);
        true
    }

    pub(super) fn perform(&mut self, me: u64, cause: Cause, seed: Seed, depth: u32) -> Answer {
        let (Cause { sender, execution }, parent) = (cause, self.actor(me).parent);
        self.trace.push(Line::Acting { me, parent, sender, execution });
        for op in self.mix.plan(seed, depth) {
            if matches!(op, Op::Fail) {
                return Err(InvalidArgument);
            }
            let answer = self.act(me, cause, op, depth);
            self.trace.push(Line::Did(answer, self.fuel(execution)));
        }
        DONE
    }

    fn act(&mut self, me: u64, cause: Cause, op: Op, depth: u32) -> Answer {
        let (execution, parent) = (cause.execution, self.actor(me).parent);
        let child = self.actor(me).children.last().copied().unwrap_or(0);
        match op {
            Op::Send(who, seed) => {
                return self.send(me, who.address(me, parent, child), execution, seed);
            }
            Op::Reply(seed) => return self.reply(me, cause, seed),
            Op::Spend(units) => return self.pay(execution, units),
            Op::StopChild(who) => {
                return match who.address(me, parent, child) {
                    who if !self.exists(who) => Err(InvalidArgument),
                    who if self.actor(who).parent == me => Ok(self.stop_family(who)),
                    who if self.actor(who).reaped => DONE,
                    _ => Err(InvalidArgument),
                };
            }
            Op::Cancel(key) => self.cancel_key(me, name(key)),
            Op::Unwatch(who) => self.cancel_key(me, Name::EndOf(who.address(me, parent, child))),
            Op::InScope(scope, seed) => {
                let outer = self.scope.replace(scope);
                let answer = self.perform(me, cause, seed, depth + 1);
                self.scope = outer;
                return answer;
            }
            Op::CloseScope(scope) => self.close_scope(me, scope),
            Op::ReleaseMail => {
                let last = self.actor(me).last_supervised;
                if self.keeper_of(last) == Some(me) {
                    self.release_mail(last, execution);
                }
            }
            Op::Request { who, seed, timeout, converts } => {
                let to = who.address(me, parent, child);
                let paid =
                    if self.is_active(me) { self.pay(execution, 4) } else { Err(InvalidArgument) };
                if paid.is_err() && !converts {
                    self.dead_letter(to, me, seed, Reason::Refused);
                }
                paid?;
                self.ask(me, cause, to, seed, timeout);
            }
            Op::Keep => self.actor_mut(me).kept.push_back(cause),
            Op::DropCause => _ = self.actor_mut(me).kept.pop_front(),
            Op::Resume(seed) => {
                if let Some(kept) = self.actor_mut(me).kept.pop_front() {
                    return self.perform(me, kept, seed, depth + 1);
                }
            }
            _ if !self.is_active(me) => return Err(InvalidArgument),
            Op::Finish => self.end(me, Status::Done),
            Op::Stop => self.end(me, Status::Stopped),
            Op::Fail => unreachable!("it ends the plan"),
            Op::Spawn { start, coupled } => {
                let child = self.spawn(me, None, execution, (start, depth + 1));
                if (coupled || self.scope.is_some()) && self.is_active(child) {
                    let entry = Entry { scope: None, ..self.entry(None) };
                    self.links.push(Link { leader: me, follower: child, tie: Tie::Couple, entry });
                    let entry = self.entry(None);
                    let link = Link { leader: child, follower: me, tie: Tie::Child, entry };
                    self.links.extend(self.scope.map(|_| link));
                }
                return Ok(vec![child]);
            }
            Op::Supervise { start, rank } => {
                let last = self.actor(me).last_supervised;
                let predecessor = self.keeper_of(last).map(|_| last);
                let actor = self.actor_mut(me);
                (actor.is_supervisor, actor.ends_family) = (true, true);
                let child = self.spawn(me, Some(rank), execution, (start, depth + 1));
                predecessor.inspect(|&predecessor| self.hand_over(predecessor, child, execution));
                self.actor_mut(me).last_supervised = child;
                return Ok(vec![child]);
            }
            Op::Wake { delay, seed, key } => {
                self.pay(execution, 1)?;
                key.inspect(|&key| self.cancel_key(me, name(key)));
                let own = Some(self.entry(key.map(name)));
                let letter = Letter { own, ..Letter::plain(me, execution, seed) };
                self.arm(self.now + delay, Timer::Letter(me, letter));
            }
            Op::Watch(who) | Op::Couple(who) => {
                let leader = who.address(me, parent, child);
                if !self.exists(leader) {
                    return Err(InvalidArgument);
                }
                self.pay(execution, 1)?;
                let (tie, key) = match op {
                    Op::Watch(_) => (Tie::Watch, Name::EndOf(leader)),
                    _ => (Tie::Couple, Name::CoupleTo(leader)),
                };
                if self.entries_of(me).iter().all(|entry| entry.key != Some(key)) {
                    let link = Link { leader, follower: me, tie, entry: self.entry(Some(key)) };
                    match self.is_alive(leader) {
                        true => self.links.push(link),
                        false => self.tell(link, execution),
                    }
                }
            }
        }
        DONE
    }
}

fn name(key: Key) -> Name {
    match key {
        Key::Number(number) => Name::Number(number),
        Key::Literal(text) | Key::Owned(text) => Name::Text(text),
    }
}
