//! What an actor does in a turn, drawn from the seed that its message carries.

use fastrand::Rng;

pub type Seed = u64;

/// Starts, scopes and resumed causes hold plans of their own, down to this depth.
const DEEPEST: u32 = 3;

#[derive(Clone, Copy, Debug)]
pub enum Op {
    Send(Who, Seed),
    Reply(Seed),
    Spawn {
        start: Seed,
        coupled: bool,
    },
    StopChild(Who),
    Finish,
    Stop,
    Fail,
    Wake {
        delay: u64,
        seed: Seed,
        key: Option<Key>,
    },
    Cancel(Key),
    Spend(u32),
    Watch(Who),
    Unwatch(Who),
    Couple(Who),
    Keep,
    Resume(Seed),
    DropCause,
    /// With `converts`, by `request_with`.
    Request {
        who: Who,
        seed: Seed,
        timeout: u64,
        converts: bool,
    },
    InScope(u32, Seed),
    CloseScope(u32),
    /// It succeeds the last supervised child, if that has ended.
    Supervise {
        start: Seed,
        rank: u64,
    },
    ReleaseMail,
}

#[derive(Clone, Copy, Debug)]
pub enum Who {
    Parent,
    LastChild,
    Neighbour(i64),
    Address(u64),
}

impl Who {
    /// A missing parent or child is address 0.
    pub fn address(self, me: u64, parent: u64, last_child: u64) -> u64 {
        match self {
            Self::Parent => parent,
            Self::LastChild => last_child,
            Self::Neighbour(offset) => me.wrapping_add_signed(offset),
            Self::Address(address) => address,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Key {
    Number(u64),
    Literal(&'static str),
    Owned(&'static str),
}

/// The character of a scenario. The last seven fields weigh the kinds of [`Op`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Mix {
    /// `None` for the default budgets.
    pub fuel: Option<u32>,
    pub longest_plan: usize,
    pub longest_delay: u64,
    pub keys: usize,
    /// How many times the host repeats a call, at most.
    pub burst: usize,
    pub sending: u32,
    pub breeding: u32,
    pub ending: u32,
    pub timing: u32,
    pub linking: u32,
    pub asking: u32,
    pub supervising: u32,
}

impl Mix {
    pub fn plan(&self, seed: Seed, depth: u32) -> Vec<Op> {
        let (mut rng, mut plan) = (Rng::with_seed(seed), Vec::new());
        let length = if depth < DEEPEST { self.longest_plan >> depth } else { 0 };
        for _ in 0..rng.usize(..=length) {
            let op = self.op(&mut rng);
            plan.push(op);
            if matches!(op, Op::Spawn { .. } | Op::Supervise { .. }) {
                plan.push(Op::Send(Who::LastChild, rng.u64(..)));
            }
        }
        plan
    }

    fn op(&self, rng: &mut Rng) -> Op {
        let (seed, who, key) = (rng.u64(..), who(rng), self.key(rng));
        let delay = rng.u64(..=self.longest_delay);
        let choices = [
            (self.sending * 4, Op::Send(who, seed)),
            (self.sending, Op::Reply(seed)),
            (self.sending, Op::Spend(rng.u32(..4))),
            (self.sending, Op::Keep),
            (self.sending, Op::Resume(seed)),
            (self.sending / 2, Op::DropCause),
            (self.breeding * 3, Op::Spawn { start: seed, coupled: false }),
            (self.breeding.min(self.linking), Op::Spawn { start: seed, coupled: true }),
            (self.ending, Op::StopChild(who)),
            (self.ending, Op::Finish),
            (self.ending, Op::Stop),
            (self.ending, Op::Fail),
            (self.timing * 2, Op::Wake { delay, seed, key: None }),
            (self.timing * 4, Op::Wake { delay, seed, key: Some(key) }),
            (self.timing, Op::Cancel(key)),
            (self.linking * 4, Op::Watch(who)),
            (self.linking * 2, Op::Unwatch(who)),
            (self.linking, Op::Couple(who)),
            (self.asking * 4, Op::Request { who, seed, timeout: delay, converts: rng.bool() }),
            (self.asking * 4, Op::Reply(seed)),
            (self.asking * 4, Op::InScope(rng.u32(..2), seed)),
            (self.asking * 2, Op::CloseScope(rng.u32(..2))),
            (self.supervising * 4, Op::Supervise { start: seed, rank: rng.u64(..3) }),
            (self.supervising, Op::ReleaseMail),
        ];
        weighted(rng, &choices)
    }

    fn key(&self, rng: &mut Rng) -> Key {
        // The names spell the numbers, and must not be taken for them.
        const NAMES: [&str; 4] = ["0", "1", "2", "3"];
        let index = rng.usize(..self.keys);
        match (NAMES.get(index), rng.u8(..3)) {
            (Some(name), 0) => Key::Literal(name),
            (Some(name), 1) => Key::Owned(name),
            _ => Key::Number(index as u64),
        }
    }
}

fn who(rng: &mut Rng) -> Who {
    match rng.u8(..8) {
        0 => Who::Parent,
        1 | 2 => Who::LastChild,
        3 => Who::Address(rng.u64(..12)),
        _ => Who::Neighbour(rng.i64(-2..=2)),
    }
}

pub fn weighted<T: Copy>(rng: &mut Rng, choices: &[(u32, T)]) -> T {
    let mut ticket = rng.u32(..choices.iter().map(|choice| choice.0).sum::<u32>());
    for &(weight, choice) in choices {
        if ticket < weight {
            return choice;
        }
        ticket -= weight;
    }
    unreachable!("the ticket is below the total")
}
