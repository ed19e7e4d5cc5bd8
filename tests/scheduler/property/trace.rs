//! The host's calls, and what both sides record of them.

use xactor::{ErrorKind, NoAnswer, Status};

use super::plan::Seed;

#[derive(Clone, Copy, Debug)]
pub enum Call {
    Spawn(Seed),
    Send(u64, Seed),
    Deliver(u64, Seed, u64),
    Run { limit: usize, observed: bool },
    Advance(u64),
    Tick(u64, u64),
    Release(u64, u64),
    Stop(u64),
    Fail(u64),
    Reap,
    Shrink,
    Inspect { actor: u64, execution: u64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Execution {
    Named(u64),
    Fresh(u64),
}

/// What a call gave: addresses, a count, or nothing.
pub type Answer = Result<Vec<u64>, ErrorKind>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Payload {
    Message(Seed),
    Ended(u64, Option<Status>),
    /// An outcome that its asker will make a message of.
    Unanswered(Seed),
}

impl Payload {
    pub fn index(self) -> usize {
        match self {
            Self::Message(_) | Self::Unanswered(_) => 0,
            Self::Ended(..) => 2,
        }
    }

    pub fn seed(self, me: u64) -> Seed {
        match self {
            Self::Message(seed) | Self::Unanswered(seed) => seed,
            Self::Ended(actor, _) => actor << 32 | me,
        }
    }
}

/// The seed of the message that says why a request has no answer.
pub fn unanswered(seed: Seed, why: NoAnswer) -> Seed {
    seed ^ match why {
        NoAnswer::Ended(status) => status.map_or(5, |status| status as u64),
        NoAnswer::Timeout => 6,
        _ => 7,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    Ended,
    NoSender,
    Cancelled,
    Refused,
}

/// Address 0 stands for nobody.
#[derive(Debug, PartialEq)]
pub enum Line {
    Logged { sequence: u64, to: u64, from: u64, execution: Execution, fuel: u32, index: usize },
    Handled(Payload),
    Acting { me: u64, parent: u64, sender: u64, execution: Execution },
    Did(Answer, u32),
    Returned(Answer),
    Inspected { status: Result<Status, ErrorKind>, fuel: u32, next_deadline: Option<u64> },
    Reaped(u64, Status),
    Spawned { actor: u64, parent: u64 },
    Ended(u64, Status),
    Dropped { to: u64, from: u64, execution: Execution, index: usize },
    Dead { to: u64, from: u64, seed: Seed, reason: Reason },
    State { now: u64, idle: bool, timers: usize, payloads: usize, logics: usize },
}
