//! Where a message goes: a mailbox, a request, a successor, or the dead letters.

use std::collections::VecDeque;

use xactor::ErrorKind::InvalidArgument;
use xactor::{NoAnswer, Status};

use super::waiting::{Entry, Tie};
use super::{Cause, DONE, Model};
use crate::property::plan::Seed;
use crate::property::trace::{Answer, Execution, Line, Payload, Reason};

#[derive(Clone, Copy)]
pub struct Letter {
    pub sequence: u64,
    pub cause: Cause,
    pub payload: Payload,
    /// One of its receiver's own timers, signals and outcomes has this.
    pub own: Option<Entry>,
    pub is_outcome: bool,
    /// A request follows such a letter to its receiver only when that takes it.
    pub is_inherited: bool,
}

impl Letter {
    pub fn plain(sender: u64, execution: Execution, seed: Seed) -> Self {
        let (cause, payload) = (Cause { sender, execution }, Payload::Message(seed));
        Self { sequence: 0, cause, payload, own: None, is_outcome: false, is_inherited: false }
    }
}

/// Mail that waits for a successor.
pub struct Parked {
    pub letters: VecDeque<Letter>,
    pub keeper: u64,
    pub status: Status,
}

impl Model {
    pub(super) fn letters(&self) -> impl Iterator<Item = &Letter> {
        let parked = self.actors.iter().flat_map(|actor| &actor.parked).flat_map(|it| &it.letters);
        self.actors.iter().flat_map(|actor| &actor.mail).chain(parked)
    }

    pub(super) fn send(&mut self, from: u64, to: u64, execution: Execution, seed: Seed) -> Answer {
        let paid = if self.exists(to) { self.pay(execution, 1) } else { Err(InvalidArgument) };
        paid.inspect_err(|_| self.dead_letter(to, from, seed, Reason::Refused))?;
        self.post(to, Letter::plain(from, execution, seed));
        DONE
    }

    pub(super) fn reply(&mut self, me: u64, cause: Cause, seed: Seed) -> Answer {
        let paid = match cause {
            Cause { sender: 1.., execution } => {
                return self.send(me, cause.sender, execution, seed);
            }
            Cause { execution: Execution::Named(_), .. } => Err(InvalidArgument),
            Cause { execution, .. } => self.pay(execution, 1),
        };
        self.dead_letter(
            0,
            me,
            seed,
            if paid.is_ok() { Reason::NoSender } else { Reason::Refused },
        );
        paid
    }

    pub(super) fn post(&mut self, to: u64, letter: Letter) {
        if self.is_active(to) {
            if self.actor(to).mail.is_empty() {
                self.queue.push_back(to);
            }
            self.sequence += 1;
            let letter = Letter { sequence: self.sequence, ..letter };
            self.actor_mut(to).mail.push_back(letter);
        } else if self.is_alive(to) {
            self.conclude(to, Ok(letter.payload), letter.cause.execution);
        } else if let Some(parked) =
            self.actor_mut(to).parked.as_mut().filter(|_| {
                letter.own.is_none() && (letter.cause.sender != to || letter.is_inherited)
            })
        {
            parked.letters.push_back(letter);
            self.links.retain(|link| link.tie != Tie::Request(letter.cause.sender));
        } else {
            self.drop_letter(to, letter);
        }
    }

    fn drop_letter(&mut self, to: u64, letter: Letter) {
        if let Payload::Message(seed) = letter.payload {
            let Cause { sender: from, execution } = letter.cause;
            self.notices.push(Line::Dropped { to, from, execution, index: 0 });
            self.dead_letter(to, from, seed, Reason::Ended);
        }
    }

    pub(super) fn dead_letter(&mut self, to: u64, from: u64, seed: Seed, reason: Reason) {
        self.dead_letters.push(Line::Dead { to, from, seed, reason });
    }

    pub(super) fn hand_over(&mut self, predecessor: u64, successor: u64, execution: Execution) {
        let Some(mut parked) = self.actor_mut(predecessor).parked.take() else { return };
        for kept in self.kept_by(predecessor) {
            match self.is_active(successor) {
                true => self.release_mail(kept, execution),
                false => self.actor_mut(kept).parked.as_mut().unwrap().keeper = successor,
            }
        }
        if let Some(newer) = &mut self.actor_mut(successor).parked {
            parked.letters.append(&mut newer.letters);
            return newer.letters = parked.letters;
        }
        for letter in parked.letters {
            self.post(successor, Letter { is_inherited: true, ..letter });
        }
    }

    pub(super) fn release_mail(&mut self, actor: u64, execution: Execution) {
        if let Some(Parked { letters, status, .. }) = self.actor_mut(actor).parked.take() {
            for letter in letters {
                if self.is_request(letter.cause.sender) {
                    self.conclude(
                        letter.cause.sender,
                        Err(NoAnswer::Ended(Some(status))),
                        execution,
                    );
                }
                self.drop_letter(actor, letter);
            }
        }
        self.kept_by(actor).into_iter().for_each(|kept| self.release_mail(kept, execution));
    }

    pub(super) fn keeper_of(&self, actor: u64) -> Option<u64> {
        self.exists(actor).then(|| Some(self.actor(actor).parked.as_ref()?.keeper))?
    }

    pub(super) fn keeps_mail(&self, actor: u64) -> bool {
        self.is_alive(actor) || self.keeper_of(actor).is_some_and(|keeper| self.keeps_mail(keeper))
    }

    fn kept_by(&self, keeper: u64) -> Vec<u64> {
        Vec::from_iter((1..=self.last_address()).filter(|&it| self.keeper_of(it) == Some(keeper)))
    }
}
