//! The entities and idempotency keys that are in memory.
//!
//! What is here is newer than the store, so it leaves only once it has been committed.

use std::cell::{RefCell, RefMut};
use std::collections::{BTreeMap, VecDeque};
use std::hash::RandomState;
use std::rc::Rc;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use xactor_core::Invocation;

use super::body::{Codec, Timer, Work};
use super::kind::Kind;
use super::logic::Logic;
use super::reference::Addressee;
use super::report::Report;
use super::rounds::Rounds;
use super::store_calls::StoreCalls;
use super::wakes::Wakes;
use crate::store::{Mail, Record};
use crate::{ActorRef, Deferred, Signal, Turn};

/// Says whom an address stands for. While a clone exists, that keeps its address.
pub type Pin = Rc<Addressee>;

/// The table, as the runtime, the scheduler and each resident share it. It is never borrowed while
/// an actor's code runs.
pub struct Entities<M>(pub(super) Rc<RefCell<Table<M>>>);

pub struct Table<M> {
    pub codec: Rc<Codec<M>>,
    pub kinds: BTreeMap<&'static str, Rc<Kind<M>>>,
    /// Clients choose these keys, so they have the hash that withstands that.
    pub addresses: HashMap<Addressee, ActorRef, RandomState>,
    pub slots: HashMap<ActorRef, Box<Slot<M>>>,
    pub keys: HashMap<ActorRef, Key>,
    /// The idempotency keys of requests whose messages have yet to arrive.
    pub asked: HashMap<ActorRef, Arc<Addressee>>,
    /// The requests that have taken keys. A message may have such an address inside it.
    pub takers: HashMap<ActorRef, ActorRef>,
    /// For each kind, when to look whether each of its addresses is idle.
    pub reviews: BTreeMap<&'static str, VecDeque<(u64, ActorRef)>>,
    /// How many addresses have come since the last review.
    pub arrivals: usize,
    /// Those that have left, and are not reaped yet.
    pub evicted: HashSet<ActorRef>,
    /// Those that wait for room at the gate.
    pub blocked: Vec<ActorRef>,
    /// Tells the plain addresses that this host has stored from those of earlier ones.
    pub life: u64,
    /// What an earlier host left undelivered.
    pub old_mail: Vec<Mail>,
    pub rounds: Rounds<M>,
    pub calls: StoreCalls,
    pub wakes: Wakes,
    pub reports: VecDeque<Report>,
    pub current: Option<Current<M>>,
}

pub struct Slot<M> {
    pub id: Pin,
    pub kind: Rc<Kind<M>>,
    pub stage: Stage,
    /// As of its last good turn, once it is loaded.
    pub record: Option<Record>,
    /// For the addresses in the record.
    pub pins: Vec<Pin>,
    pub live: Option<Box<Live<M>>>,
    /// What a failed turn has used up, and the record still has.
    pub spent: Option<Spent>,
    /// The work that has outlasted a failed turn, until it is decoded again.
    pub going_on: Vec<Invocation>,
    /// Other work does not begin before this.
    pub paused_until: u64,
    pub queue: VecDeque<(Waiting<M>, Arrival)>,
    /// By the mail's number.
    pub overflow: BTreeMap<u64, (Letter<M>, StoredMail)>,
    /// The stored mail in its mailbox, by sequence number.
    pub mail: VecDeque<(u64, StoredMail)>,
    pub wake: Option<u64>,
    /// How often in a row its own work has failed.
    pub failures: u32,
    /// Since it last took a message, or had none waiting.
    pub timers_in_a_row: u32,
    pub last_turn: u64,
    /// The last round that it had a turn in, and the last that has its record.
    pub busy_in: u64,
    pub written_in: u64,
    pub is_called: bool,
    pub is_blocked: bool,
    /// Whether a plain actor has had mail from it, and so may answer to its address.
    pub is_known_outside: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Unloaded,
    Loading,
    Loaded,
    Unreadable,
}

/// An entity, decoded.
pub struct Live<M> {
    pub logic: Box<dyn Logic<M>>,
    pub born: Rc<str>,
    /// In the order that they were armed.
    pub timers: Vec<Timer>,
    pub invocations: Vec<Invocation>,
    pub last_work: u64,
    /// Work that has failed, and when it is to begin again.
    pub paused: Vec<Work>,
    pub resume_at: Option<u64>,
    /// Those of the held messages in the record.
    pub arrivals: Vec<u64>,
}

pub enum Due {
    Timer(usize),
    Timeout(Signal),
    PausedWork,
}

#[derive(Clone, Copy)]
pub enum Spent {
    FirstTimer,
    Held(usize),
}

/// A sender and a message.
pub type Letter<M> = (Option<ActorRef>, M);

pub enum Waiting<M> {
    /// The scheduler has it, and counts it for back-pressure.
    Queued(Deferred),
    /// It has been offered before.
    Again(Letter<M>),
    Deletion,
}

/// What is known of a message, beside what the scheduler knows.
#[derive(Default)]
pub struct Arrival {
    pub time: u64,
    /// 0 if it has been offered before.
    pub sequence: u64,
    pub mail: Option<StoredMail>,
    pub key: Option<(ActorRef, Pin)>,
}

pub struct StoredMail {
    pub number: u64,
    pub bytes: usize,
    pub _pins: Vec<Pin>,
}

/// An idempotency key. Its address is the sender of the message that takes it.
pub struct Key {
    pub id: Pin,
    pub state: KeyState,
    /// The requests that wait for its answer.
    pub askers: Vec<ActorRef>,
    pub taker: Option<ActorRef>,
    pub last_use: u64,
    pub busy_in: u64,
    pub is_under_review: bool,
}

#[derive(PartialEq, Eq)]
pub enum KeyState {
    Loading,
    Unreadable,
    Free,
    Pending,
    Answered(String),
}

/// The entity whose turn it is.
pub struct Current<M> {
    pub id: Pin,
    pub kind: Rc<Kind<M>>,
    pub born: Rc<str>,
    /// The scopes of the named work that it has asked for.
    pub invoked: VecDeque<u64>,
    /// Those of the named work that it has cancelled or replaced.
    pub withdrawn: Vec<u64>,
}

impl<M> Live<M> {
    /// The first timer or timeout, and its deadline.
    pub fn first_due(&self) -> Option<(u64, Due)> {
        let timers = self.timers.iter().enumerate().map(|(at, it)| (it.deadline, Due::Timer(at)));
        let timeout = self.logic.first_timeout().map(|(time, signal)| (time, Due::Timeout(signal)));
        let work = self.resume_at.map(|time| (time, Due::PausedWork));
        timeout.into_iter().chain(timers).chain(work).min_by_key(|due| due.0)
    }

    /// Uses a timer up, or arms its next tick, and gives its message.
    pub fn take_timer(&mut self, which: usize, now: u64) -> serde_json::Value {
        let timer = self.timers.remove(which);
        let next =
            (timer.period > 0).then(|| xactor_core::next_tick(timer.deadline, timer.period, now));
        self.timers.extend(next.flatten().map(|deadline| Timer { deadline, ..timer.clone() }));
        timer.message
    }
}

impl<M> Slot<M> {
    pub fn new(id: Pin, kind: Rc<Kind<M>>, now: u64) -> Self {
        Self {
            id,
            kind,
            stage: Stage::Unloaded,
            record: None,
            pins: Vec::new(),
            live: None,
            spent: None,
            going_on: Vec::new(),
            paused_until: 0,
            queue: VecDeque::new(),
            overflow: BTreeMap::new(),
            mail: VecDeque::new(),
            wake: None,
            failures: 0,
            timers_in_a_row: 0,
            last_turn: now,
            busy_in: 0,
            written_in: 0,
            is_called: false,
            is_blocked: false,
            is_known_outside: false,
        }
    }
}

impl<M> Table<M> {
    pub fn new(codec: Codec<M>) -> Self {
        Self {
            codec: Rc::new(codec),
            kinds: BTreeMap::new(),
            addresses: HashMap::default(),
            slots: HashMap::new(),
            keys: HashMap::new(),
            asked: HashMap::new(),
            takers: HashMap::new(),
            reviews: BTreeMap::new(),
            arrivals: 0,
            evicted: HashSet::new(),
            blocked: Vec::new(),
            life: 0,
            old_mail: Vec::new(),
            rounds: Rounds::default(),
            calls: StoreCalls::default(),
            wakes: Wakes::default(),
            reports: VecDeque::new(),
            current: None,
        }
    }

    pub fn slot(&mut self, entity: ActorRef) -> &mut Slot<M> {
        self.slots.get_mut(&entity).expect("an entity's address leaves with its slot")
    }

    pub fn key(&mut self, key: ActorRef) -> &mut Key {
        self.keys.get_mut(&key).expect("a key is pinned while it is in use")
    }

    /// The key that an answer to this address is for.
    pub fn key_at(&self, address: ActorRef) -> Option<ActorRef> {
        self.keys
            .contains_key(&address)
            .then_some(address)
            .or_else(|| self.takers.get(&address).copied())
    }

    pub fn pin(&self, address: ActorRef) -> Option<Pin> {
        match self.slots.get(&address) {
            Some(slot) => Some(slot.id.clone()),
            None => self.key_at(address).map(|key| self.keys[&key].id.clone()),
        }
    }

    pub fn set_wake(&mut self, entity: ActorRef, wake: Option<u64>) {
        let old = std::mem::replace(&mut self.slot(entity).wake, wake);
        self.wakes.move_resident(entity, old, wake);
    }

    /// Gives an entity a turn to see what it can do, unless one is on its way.
    pub fn call(&mut self, turn: &mut Turn<M>, entity: ActorRef) {
        if self.slots.get_mut(&entity).is_some_and(|it| !std::mem::replace(&mut it.is_called, true))
        {
            turn.signal_to(entity, xactor_core::ATTEND);
        }
    }
}

impl<M> Entities<M> {
    pub(super) fn table(&self) -> RefMut<'_, Table<M>> {
        self.0.borrow_mut()
    }
}

impl<M> Clone for Entities<M> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// How a turn finds the table.
pub struct Extension<M>(pub Option<Entities<M>>);

impl<M> Default for Extension<M> {
    fn default() -> Self {
        Self(None)
    }
}

impl<M: 'static> Entities<M> {
    pub(super) fn of(turn: &mut Turn<M>) -> Option<Self> {
        turn.extension::<Extension<M>>().0.clone()
    }
}
