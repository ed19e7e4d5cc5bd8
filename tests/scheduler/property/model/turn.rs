//! What each call of a turn does.

use xactor::ErrorKind::InvalidArgument;
use xactor::Status;

use super::{Cause, DONE, Letter, Link, Model, Name};
use crate::property::plan::{Key, Op, Seed};
use crate::property::trace::{Answer, Line, Payload};

impl Model {
    pub(super) fn turn(&mut self, observed: bool) -> bool {
        let Some(me) = self.queue.pop_front() else { return false };
        let Letter { sequence, cause, payload, .. } = self.actor_mut(me).mail.pop_front().unwrap();
        if !self.actor(me).mail.is_empty() {
            self.queue.push_back(me);
        }
        if observed {
            let Cause { sender: from, execution } = cause;
            let (fuel, index) = (self.fuel(execution), payload.index());
            self.trace.push(Line::Logged { sequence, to: me, from, execution, fuel, index });
        }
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
            Op::Reply(seed) => return self.send(me, cause.sender, execution, seed),
            Op::Spend(units) => return self.pay(execution, units),
            Op::StopChild(who) => {
                return match who.address(me, parent, child) {
                    who if !self.exists(who) => Err(InvalidArgument),
                    who if self.actor(who).parent == me => Ok(self.stop_family(who)),
                    who if self.actor(who).reaped => DONE,
                    _ => Err(InvalidArgument),
                };
            }
            Op::Cancel(key) => self.cancel(me, name(key)),
            Op::Unwatch(who) => {
                let leader = who.address(me, parent, child);
                self.links.retain(|link| *link != Link { leader, follower: me, stops: false });
                self.cancel(me, Name::EndOf(leader));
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
                let follower = self.spawn(me, execution, start, depth + 1);
                self.links.extend(coupled.then_some(Link { leader: me, follower, stops: true }));
                return Ok(vec![follower]);
            }
            Op::Wake { delay, seed, key } => {
                self.pay(execution, 1)?;
                key.inspect(|&key| self.cancel(me, name(key)));
                self.arm(me, self.now + delay, Payload::Message(seed), key.map(name));
            }
            Op::Watch(who) | Op::Couple(who) => {
                let leader = who.address(me, parent, child);
                if !self.exists(leader) {
                    return Err(InvalidArgument);
                }
                self.pay(execution, 1)?;
                let link = Link { leader, follower: me, stops: matches!(op, Op::Couple(_)) };
                if !self.is_active(leader) {
                    self.tell(link, execution);
                } else if !self.links.contains(&link) {
                    self.links.push(link);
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
