//! Back-pressure, by cause.
//!
//! All work is charged to its *origin*: the actor whose input began it. While an origin has too
//! much mail or too many jobs waiting, or feeds a slow outlet or peer, its inputs wait outside.

use std::collections::{BTreeMap, BTreeSet};

use super::{Input, Output, Runtime};
use crate::target::Target;
use crate::{ActorRef, Recipient};

/// All inputs wait when origins that are each below the limit have this many times it together.
const CROWD: usize = 64;
/// Entities are a crowd of their own, so that a store that is down holds up no plain actor.
const ENTITY_CROWD: usize = 16;

/// A review looks at every execution, so it waits for an event for each few of them...
const ITEMS_PER_EVENT: usize = 8;
/// ...and for one for each beyond this many, so that a large system spends little on reviews...
const FEW_ITEMS: usize = 4096;
/// ...or for a millisecond for each many.
const ITEMS_PER_MILLISECOND: usize = 10_000;

/// Time brings a review forward to no less than one in this many of its events, while mail waits.
const LEAST_SHARE: usize = 64;

/// An origin takes as long to look at as this many executions.
const ITEMS_PER_ORIGIN: usize = 16;

/// How much may wait on account of one actor's inputs.
#[derive(Clone, Copy, Debug)]
pub struct Backlog {
    pub limit: usize,
    /// What a message counts for, beside a job.
    pub mail_weight: usize,
}

impl Backlog {
    pub const DEFAULT: Self = Self { limit: 1024, mail_weight: 1 };
}

/// The actors whose inputs have to wait, by cause.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "record", derive(serde::Serialize, serde::Deserialize))]
pub struct Held {
    for_mail: BTreeSet<ActorRef>,
    for_jobs: BTreeSet<ActorRef>,
    for_outlets: BTreeSet<ActorRef>,
    for_peers: BTreeSet<ActorRef>,
    is_everybody: bool,
    #[cfg_attr(feature = "record", serde(default))]
    is_every_entity: bool,
    /// Those of the actors above that are entities.
    #[cfg(feature = "entities")]
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    entities: BTreeMap<crate::store::EntityId, ActorRef>,
}

/// Who sends. None may wait for what waits for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sender {
    Job,
    Reader,
    Peer,
    Other,
}

impl Held {
    #[inline]
    pub fn holds(&self, actor: ActorRef, sender: Sender) -> bool {
        self.for_mail.contains(&actor)
            || sender != Sender::Job && (self.is_everybody || self.for_jobs.contains(&actor))
            || sender != Sender::Reader && self.for_outlets.contains(&actor)
            || sender != Sender::Peer && self.for_peers.contains(&actor)
    }

    /// `None` for a name that has no mailbox.
    pub fn holds_target(&self, to: &Target, sender: Sender) -> Option<bool> {
        #[cfg(feature = "entities")]
        if let Target::Entity(to) = to {
            let address = self.entities.get(&to.entity).unwrap_or(&super::NOBODY);
            return Some(
                sender != Sender::Job && self.is_every_entity || self.holds(*address, sender),
            );
        }
        to.mailbox().map(|to| self.holds(to, sender))
    }

    #[inline]
    pub fn is_nobody(&self) -> bool {
        !(self.is_everybody || self.is_every_entity) && self.sets().iter().all(|it| it.is_empty())
    }

    #[inline]
    fn sets(&self) -> [&BTreeSet<ActorRef>; 4] {
        [&self.for_mail, &self.for_jobs, &self.for_outlets, &self.for_peers]
    }
}

/// How long to wait between two looks at this many items, in milliseconds.
pub fn scan_interval(items: usize) -> u64 {
    1 + (items / ITEMS_PER_MILLISECOND) as u64
}

pub struct Load {
    backlog: Backlog,
    held: Held,
    /// Inputs and turns since the last review.
    events: usize,
    /// The next review is due after this many events, or at this time.
    due: (usize, u64),
}

impl Load {
    pub fn new(backlog: Backlog) -> Self {
        Self { backlog, held: Held::default(), events: 0, due: (0, 0) }
    }

    #[inline]
    pub fn count(&mut self, events: usize) {
        self.events += events;
    }

    pub fn next_review(&self) -> Option<u64> {
        (self.events > 0 && !self.held.is_nobody()).then_some(self.due.1)
    }
}

impl<M: 'static> Runtime<M> {
    /// Works out whose inputs have to wait, and applies any change.
    pub fn review_load(&mut self) {
        let (Load { backlog, events, due, .. }, scheduler) = (&self.load, &self.scheduler);
        let (limit, now) = (backlog.limit, scheduler.now());
        let mail = scheduler.waiting_anywhere();
        let is_light = mail * backlog.mail_weight + scheduler.pending_jobs() < limit.div_ceil(2);
        // Where a review takes longer than its interval, turns must still get most of the time.
        let is_time = now >= due.1 && (scheduler.is_idle() || *events >= due.0 / LEAST_SHARE);
        if !is_light && *events < due.0 && !is_time {
            return;
        }
        let outlets = self.outlets.feeders(limit);
        let peers = self.protocol.as_ref().map(|node| node.feeders()).unwrap_or_default();
        if is_light && outlets.is_empty() && peers.is_empty() && self.load.held.is_nobody() {
            self.load.due = (0, 0);
            return;
        }
        let mut held = Held::default();
        held.for_outlets.extend(outlets);
        held.for_peers.extend(peers);
        let items = if is_light { 0 } else { self.hold_origins(&mut held, mail > 0) };
        #[cfg(feature = "entities")]
        {
            let all = held.sets().into_iter().flatten();
            held.entities = all.filter_map(|&it| Some((self.entity_at(it)?, it))).collect();
        }
        self.load.events = 0;
        let events = (items / ITEMS_PER_EVENT).max(items.saturating_sub(FEW_ITEMS));
        self.load.due = (events, now.saturating_add(scan_interval(items)));
        if held != self.load.held {
            self.give(Input::Hold(held));
        }
    }

    pub(super) fn hold(&mut self, held: Held) {
        self.protocol.iter_mut().for_each(|node| node.hold(held.clone()));
        self.poll();
        self.load.held.clone_from(&held);
        self.emit(Output::Hold(Box::new(held)));
    }

    /// Says how many items it looked at.
    fn hold_origins(&self, held: &mut Held, has_mail: bool) -> usize {
        // Each origin's mail and jobs.
        let mut loads =
            BTreeMap::from_iter(self.jobs.by_origin.iter().map(|(&it, &jobs)| (it, (0, jobs))));
        let Backlog { limit, mail_weight } = self.load.backlog;
        let mut items = 0;
        let mut backlogs = self.scheduler.backlogs().take_while(|_| has_mail).peekable();
        while let Some((origin, mut mail)) = backlogs.next() {
            items += 1;
            // Neighbours mostly share an origin, and so a look-up.
            while let Some((_, more)) = backlogs.next_if(|next| next.0 == origin) {
                (items, mail) = (items + 1, mail + more);
            }
            if let Some(origin) = origin.filter(|_| mail > 0) {
                loads.entry(origin).or_default().0 += mail * mail_weight;
            }
        }
        // That mail was sent to earlier addresses.
        for (actor, mail) in self.scheduler.inheritances() {
            items += 1;
            let load = loads.entry(actor).or_default();
            load.0 = load.0.max(mail * mail_weight);
        }
        items += loads.len() * ITEMS_PER_ORIGIN;
        let (before, mut crowd, mut entity_crowd) = (&self.load.held, 0, 0);
        for (origin, (mail, jobs)) in loads {
            let is_entity = self.is_entity(origin);
            entity_crowd += if is_entity { mail + jobs } else { 0 };
            // Senders are let in again at half the limit, so that each wake-up is worth its cost.
            let was_held = before.for_mail.contains(&origin) || before.for_jobs.contains(&origin);
            let most = if was_held { limit.div_ceil(2) } else { limit };
            if mail >= most {
                held.for_mail.insert(origin);
            } else if mail + jobs >= most {
                held.for_jobs.insert(origin);
            } else if !is_entity {
                crowd += mail + jobs;
            }
        }
        held.is_every_entity = entity_crowd >= limit.saturating_mul(ENTITY_CROWD);
        held.is_everybody = crowd >= limit.saturating_mul(CROWD);
        items
    }
}
