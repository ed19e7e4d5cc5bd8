//! The protocol's state for one node, and its life.

mod addresses;
mod names;
mod peer;
#[cfg(feature = "sim")]
mod probe;
mod receiving;
mod sending;

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use self::addresses::Addresses;
use self::names::Names;
use self::peer::Peer;
use self::sending::Endings;
use super::error::check_name;
use super::ledger::Ledger;
use super::link::Link;
use super::payload::Codec;
use super::wire::{self, End, Header, Kind};
use super::{Frame, Loss, NodeError, NodeIncident, Settings};
use crate::{ActorRef, Message, Scheduler, Status};

/// The node-to-node protocol, free of I/O. The [module](super) says how to drive it.
///
/// Give every call the same scheduler, and the time that the scheduler is given.
pub struct Node<M> {
    name: Arc<str>,
    /// This node's end of the link that it opened last.
    last_end: End,
    fingerprint: u32,
    settings: Settings,
    codec: Codec<M>,
    now: u64,
    has_left: bool,
    peers: BTreeMap<Arc<str>, Peer<M>>,
    addresses: Addresses<M>,
    names: Names,
    endings: Endings,
    ledger: Ledger,
    frames: VecDeque<Frame>,
    incidents: VecDeque<NodeIncident>,
    /// The last frame refused, since its sender will try again and again.
    last_refusal: Option<NodeIncident>,
    /// Where messages are encoded.
    scratch: Vec<u8>,
    spare_events: Vec<super::agents::AgentEvent<M>>,
    /// What a parked message counts for, beside its encoding.
    letter_bytes: usize,
    /// Whether its driver holds up [`feeders`](Self::feeders).
    has_back_pressure: bool,
    /// The actors whose mail is to wait with its senders, and whether that is all of them.
    held: (Option<IsHeld>, bool),
}

type IsHeld = Box<dyn Fn(ActorRef) -> bool>;

impl<M: Message + Serialize + DeserializeOwned + 'static> Node<M> {
    /// A node that knows no other. `incarnation` must be above that of each earlier node of this
    /// name.
    ///
    /// # Errors
    /// The name is not valid.
    pub fn new(name: &str, incarnation: u64, settings: Settings) -> Result<Self, NodeError> {
        check_name(name)?;
        let fingerprint = format!("{} {}", settings.schema, M::NAMES.join(" "));
        Ok(Self {
            name: name.into(),
            last_end: End { incarnation, link: 0 },
            fingerprint: crc32fast::hash(fingerprint.as_bytes()),
            settings,
            codec: Codec::new(),
            now: 0,
            has_left: false,
            peers: BTreeMap::new(),
            addresses: Addresses::new(),
            names: Names::default(),
            endings: Endings::default(),
            ledger: Ledger::new(name, incarnation),
            frames: VecDeque::new(),
            incidents: VecDeque::new(),
            last_refusal: None,
            scratch: Vec::new(),
            spare_events: Vec::new(),
            letter_bytes: size_of::<super::agents::Letter<M>>(),
            has_back_pressure: false,
            held: (None, false),
        })
    }
}

impl<M: Message + 'static> Node<M> {
    /// This node's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Takes what actors have sent to other nodes, delivers what has been waiting for room, and
    /// makes the frames that are due. Call it after running turns, and at each deadline.
    pub fn poll(&mut self, scheduler: &mut Scheduler<M>, now: u64) {
        if self.has_left {
            return;
        }
        self.now = now;
        self.ledger.expire(scheduler, now, self.settings.keep_balances);
        self.collect(scheduler);
        let pressing = self.peers.values().filter(|peer| peer.needs_care(now, &self.settings));
        for node in Vec::from_iter(pressing.map(|peer| peer.name.clone())) {
            self.deliver(scheduler, &node);
            if self.peers.get(&node).is_some_and(|peer| peer.is_given_up(now, &self.settings)) {
                self.part(scheduler, &node, Loss::Silent);
            }
        }
        self.refresh_names(scheduler);
        self.transmit();
    }

    /// The next frame to carry.
    pub fn next_frame(&mut self) -> Option<Frame> {
        self.frames.pop_front()
    }

    /// The next thing to report.
    pub fn next_incident(&mut self) -> Option<NodeIncident> {
        self.incidents.pop_front()
    }

    /// When to [`poll`](Self::poll) even if nothing happens; `None` if it knows no other node.
    pub fn next_deadline(&self) -> Option<u64> {
        self.peers.values().map(|peer| peer.link.next_deadline(&self.settings)).min()
    }

    /// Whether it has met every node that it wants to, all that it could send is confirmed, and all
    /// that it received is delivered. Mail for a name that is not exported does not count.
    pub fn is_settled(&self) -> bool {
        self.endings.is_empty() && self.peers.values().all(Peer::is_settled)
    }

    /// Whether new work should wait: a sixteenth of the buffer is taken for a node that was heard
    /// in the last ten heartbeats.
    pub fn is_congested(&self) -> bool {
        self.responsive_peers().any(|peer| peer.is_congested(&self.settings))
    }

    /// The [origins](crate::Turn::origin) of mail for those nodes. Only their inputs need to wait.
    pub fn feeders(&self) -> impl Iterator<Item = ActorRef> {
        let congested = self.responsive_peers().filter(|peer| peer.is_congested(&self.settings));
        congested.flat_map(|peer| &peer.feeders).copied()
    }

    pub(crate) fn with_back_pressure(self) -> Self {
        Self { has_back_pressure: true, ..self }
    }

    /// A node's batches wait, unconfirmed, while its last had mail for an actor that `is_held`.
    pub(crate) fn hold_mail(&mut self, is_held: IsHeld) {
        self.held.0 = Some(is_held);
    }

    /// All batches wait, from the nodes whose exports are known.
    pub(crate) fn pause_mail(&mut self, is_paused: bool) {
        self.held.1 = is_paused;
    }

    /// Whether it has [left](Self::leave).
    pub fn has_left(&self) -> bool {
        self.has_left
    }

    /// Whether leaving now would abandon mail for a node that was heard in the last ten heartbeats.
    pub fn is_sending(&self) -> bool {
        self.responsive_peers().any(Peer::has_mail_under_way)
    }

    /// How many stand-ins for other nodes' actors it keeps.
    pub fn stand_ins(&self) -> usize {
        self.addresses.stand_ins()
    }

    /// Sends what it can, and tells the other nodes that this one is gone. Take the last frames and
    /// incidents afterwards; the node does nothing more.
    pub fn leave(&mut self, scheduler: &mut Scheduler<M>) {
        self.collect(scheduler);
        self.has_left = true;
        self.transmit();
        while let Some((node, peer)) = self.peers.first_key_value() {
            let node = node.clone();
            if peer.link.other.is_some() {
                let header = header(self.fingerprint, &self.name, &node, &peer.link);
                let farewell = Header { kind: Kind::Farewell, ..header };
                self.frames.push_back(wire::seal(node.clone(), &farewell, &[]));
            }
            self.part(scheduler, &node, Loss::Abandoned);
        }
    }

    fn responsive_peers(&self) -> impl Iterator<Item = &Peer<M>> {
        self.peers.values().filter(|peer| self.now < peer.link.patient_until(&self.settings))
    }

    fn transmit(&mut self) {
        for (node, peer) in &mut self.peers {
            let header = header(self.fingerprint, &self.name, node, &peer.link);
            peer.link.transmit(
                self.now,
                &self.settings,
                !peer.awaited.is_empty(),
                self.has_left,
                |kind, records| {
                    self.frames.push_back(wire::seal(
                        node.clone(),
                        &Header { kind, ..header },
                        records,
                    ));
                },
            );
        }
    }

    /// Opens a link to a node, unless there is one. Gives the node's name, to share.
    fn add_peer(&mut self, node: &str) -> Result<Arc<str>, NodeError> {
        if let Some(peer) = self.peers.get(node) {
            return Ok(peer.name.clone());
        }
        if self.peers.len() >= self.settings.peers {
            return Err(NodeError::TooManyPeers(self.settings.peers));
        }
        self.last_end.link += 1;
        let name = Arc::<str>::from(node);
        let link = Link::new(self.last_end, self.now);
        self.peers.insert(name.clone(), Peer::new(name.clone(), link));
        Ok(name)
    }

    /// Forgets a node, ends the stand-ins for its actors, and reports what may be lost.
    fn part(&mut self, scheduler: &mut Scheduler<M>, node: &str, why: Loss) {
        let Some(peer) = self.peers.remove(node) else { return };
        let is_orderly = matches!(why, Loss::Left | Loss::Abandoned);
        let status = if why == Loss::Left { Status::Stopped } else { Status::Error };
        let dropped = peer.stand_ins().map(|stand_in| {
            self.addresses.forget(stand_in);
            end_stand_in(scheduler, stand_in, status)
        });
        let unconfirmed = peer.unconfirmed() + dropped.sum::<usize>();
        if unconfirmed > 0 || (peer.link.has_met && !is_orderly) {
            self.incidents.push_back(NodeIncident::Lost { node: node.into(), why, unconfirmed });
        }
    }
}

/// Gives the number of messages that were dropped from its mailbox.
fn end_stand_in<M>(scheduler: &mut Scheduler<M>, stand_in: ActorRef, status: Status) -> usize {
    let ever_taken = |it: &Scheduler<M>| it.last_sequence() - it.waiting() as u64;
    let before = ever_taken(scheduler);
    scheduler.end_as(stand_in, Some(status), None);
    (ever_taken(scheduler) - before) as usize
}

fn header<'a>(fingerprint: u32, from: &'a str, to: &'a str, link: &Link) -> Header<'a> {
    let (from_end, to_end, receipt) = (link.own, link.other, link.inbound.receipt());
    Header { fingerprint, from, from_end, to, to_end, receipt, kind: Kind::Bare }
}

impl<M> fmt::Debug for Node<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Node")
            .field("name", &self.name)
            .field("incarnation", &self.last_end.incarnation)
            .field("peers", &self.peers.keys())
            .finish_non_exhaustive()
    }
}
