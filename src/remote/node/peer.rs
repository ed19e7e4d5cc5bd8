//! All that a node knows of another. It lasts as long as one link.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use super::parting::Returned;
use super::reports::Reports;
use crate::remote::agents::Letter;
use crate::remote::link::Link;
use crate::remote::{NodeIncident, Settings};
use crate::{ActorRef, Name};

/// How many messages one input may put into a full buffer.
const OVERDRAFT: u8 = 4;
/// How many inputs may. It is far more than a host accepts before their senders wait.
const OVERDRAWING: usize = 1 << 14;

pub struct Peer<M> {
    pub name: Arc<str>,
    pub link: Link,
    /// The local actors that it may reach, and whose end it will be told.
    pub lent: BTreeSet<ActorRef>,
    /// Its actors' numbers, with their proxies. An actor imported under two names may have two.
    pub borrowed: BTreeSet<(u64, ActorRef)>,
    pub exports: Exports,
    /// Imports of names that it has not exported yet.
    pub awaited: BTreeMap<String, Import<M>>,
    /// The size of all the mail in `awaited`.
    pub parked_bytes: usize,
    pub last_delivery: Delivery,
    /// Its variants' names, if they are not this node's.
    pub variants: Vec<String>,
    /// The lent actors that have or had an exported name, until it has released them.
    pub named: BTreeMap<ActorRef, Name>,
    /// The requests whose proxy has ended, and whose failure it will tell.
    pub detached: BTreeSet<ActorRef>,
    /// The proxies of its requests that have no outcome yet.
    pub requests: BTreeSet<ActorRef>,
    /// The requests for followed names that it has handed back, for its next life.
    pub returned: Vec<Returned<M>>,
    /// Its actors that had a followed name and have ended, each with the last batch that may hold
    /// mail for it.
    pub predecessors: VecDeque<(u64, u64, Name)>,
    /// For its link, and for the parked mail.
    feeders: [Feeders; 2],
}

/// Who has fed a buffer since it became congested.
#[derive(Default)]
struct Feeders {
    origins: BTreeSet<ActorRef>,
    /// How many messages each execution has put into it when it was full.
    overdrafts: BTreeMap<u64, u8>,
}

/// The sizes above which a buffer is congested, and full.
pub type Limits = (usize, usize);

#[derive(Default)]
pub struct Exports {
    /// Every name that it had exported at the meeting is known.
    pub are_listed: bool,
    actors: BTreeMap<Arc<str>, u64>,
    names: BTreeSet<(u64, Arc<str>)>,
}

pub struct Import<M> {
    pub proxy: ActorRef,
    pub parked: Vec<Letter<M>>,
    pub bytes: usize,
    /// From when to report that its name is missing; `None` once that is done.
    pub report_at: Option<u64>,
}

impl<M> Import<M> {
    pub fn report(&mut self, node: &str, name: &str, now: u64, reports: &mut Reports) {
        if !self.parked.is_empty() && self.report_at.take_if(|time| *time <= now).is_some() {
            reports.add(NodeIncident::NotExported { node: node.into(), name: name.into() });
        }
    }
}

/// Who got mail from a batch, and the sequence number of its last message.
#[derive(Default)]
pub struct Delivery {
    pub receivers: Vec<ActorRef>,
    pub sequence: u64,
}

impl<M> Peer<M> {
    pub fn new(name: Arc<str>, link: Link) -> Self {
        Self {
            name,
            link,
            lent: BTreeSet::new(),
            borrowed: BTreeSet::new(),
            exports: Exports::default(),
            awaited: BTreeMap::new(),
            parked_bytes: 0,
            last_delivery: Delivery::default(),
            variants: Vec::new(),
            named: BTreeMap::new(),
            detached: BTreeSet::new(),
            requests: BTreeSet::new(),
            returned: Vec::new(),
            predecessors: VecDeque::new(),
            feeders: Default::default(),
        }
    }

    pub fn proxy_for(&self, actor: u64) -> Option<ActorRef> {
        let next = self.borrowed.range((actor, ActorRef::from_address(0))..).next();
        next.filter(|(number, _)| *number == actor).map(|&(_, proxy)| proxy)
    }

    pub fn proxies(&self) -> impl Iterator<Item = ActorRef> {
        let awaited = self.awaited.values().map(|import| import.proxy);
        self.borrowed.iter().map(|&(_, proxy)| proxy).chain(awaited)
    }

    pub fn take_import(&mut self, name: &str) -> Option<Import<M>> {
        self.awaited.remove(name).inspect(|import| self.parked_bytes -= import.bytes)
    }

    pub fn is_wanted(&self) -> bool {
        !self.awaited.is_empty()
    }

    pub fn limits(&self, now: u64, settings: &Settings) -> Limits {
        let is_heard = self.link.has_met && !self.link.is_silent(now);
        (
            settings.congested_above(),
            if is_heard { settings.burst_bytes } else { settings.buffer_bytes },
        )
    }

    /// Whether a letter may join the parked mail, or the link's. It notes who feeds a congested one.
    #[inline]
    pub fn admits(
        &mut self,
        letter: &Letter<M>,
        is_parked: bool,
        (congested, full): Limits,
        has_back_pressure: bool,
    ) -> bool {
        let bytes = if is_parked { self.parked_bytes } else { self.link.outbound.bytes() };
        let feeders = &mut self.feeders[usize::from(is_parked)];
        if bytes <= congested {
            if !feeders.origins.is_empty() {
                *feeders = Feeders::default();
            }
            return true;
        }
        feeders.origins.extend(letter.origin);
        // A feeder's senders wait from now on, but what they have been promised must still go.
        bytes <= full
            || has_back_pressure
                && letter.origin.is_some()
                && feeders.overdrafts.len() < OVERDRAWING
                && {
                    let count = feeders.overdrafts.entry(letter.execution).or_default();
                    *count = count.saturating_add(1);
                    *count <= OVERDRAFT
                }
    }

    /// Those who feed a buffer that holds more than this.
    pub fn feeders(&self, limit: usize) -> impl Iterator<Item = ActorRef> {
        let buffers = self.feeders.iter().zip([self.link.outbound.bytes(), self.parked_bytes]);
        let congested = buffers.filter(move |&(_, bytes)| bytes > limit);
        congested.flat_map(|(feeders, _)| &feeders.origins).copied()
    }

    /// Leaves out mail for names that are known to be missing, which waiting will not move.
    pub fn is_congested(&self, settings: &Settings) -> bool {
        let parked = if self.exports.are_listed { 0 } else { self.parked_bytes };
        self.link.outbound.bytes() + parked > settings.congested_above()
    }

    pub fn has_mail_under_way(&self) -> bool {
        self.link.outbound.messages() > 0 || (!self.exports.are_listed && self.parked_bytes > 0)
    }

    pub fn is_settled(&self) -> bool {
        (self.exports.are_listed || !self.is_wanted())
            && self.link.outbound.bytes() == 0
            && !self.link.inbound.has_next()
    }

    /// Whether a poll has a batch to deliver, or a link to end.
    pub fn needs_care(&self, now: u64, settings: &Settings) -> bool {
        self.link.inbound.has_next() || self.link.is_closing || self.is_given_up(now, settings)
    }

    /// A node that is wanted and has not started yet is waited for without end.
    pub fn is_given_up(&self, now: u64, settings: &Settings) -> bool {
        self.link.silence(now) >= settings.give_up_after && (self.link.has_met || !self.is_wanted())
    }
}

impl Exports {
    pub fn get(&self, name: &str) -> Option<u64> {
        self.actors.get(name).copied()
    }

    pub fn insert(&mut self, name: &str, actor: u64) {
        let name = Arc::<str>::from(name);
        if let Some(before) = self.actors.insert(name.clone(), actor) {
            self.names.remove(&(before, name.clone()));
        }
        self.names.insert((actor, name));
    }

    pub fn remove_actor(&mut self, actor: u64) {
        let first = (actor, Arc::default());
        while let Some(entry) =
            self.names.range(&first..).next().filter(|it| it.0 == actor).cloned()
        {
            self.actors.remove(&entry.1);
            self.names.remove(&entry);
        }
    }
}
