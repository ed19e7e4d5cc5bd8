//! The protocol's state for one node, and its life.

mod addresses;
mod endings;
mod names;
mod parting;
mod peer;
#[cfg(feature = "sim")]
mod probe;
mod reach;
mod receiving;
mod reports;
mod sending;

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use self::addresses::Addresses;
use self::endings::Endings;
use self::names::Names;
use self::peer::Peer;
use self::reach::Reach;
use self::reports::Reports;
use super::error::check_name;
use super::ledger::Ledger;
use super::link::Link;
use super::payload::Codec;
use super::wire::{self, End, Header, Identity, Kind, PROTOCOL_VERSION, Terms};
use super::{Frame, Loss, NodeError, NodeIncident, Settings, Undecoded};
use crate::runtime::Intake;
use crate::{ActorRef, Message, Scheduler};

/// The node-to-node protocol, free of I/O. The [module](super) says how to drive it.
///
/// Give every call the same scheduler, and the time that the scheduler is given.
pub struct Node<M> {
    name: Arc<str>,
    /// This node's end of the link that it opened last.
    last_end: End,
    terms: Terms,
    /// While it replays a recording of release 0.1.0, its fingerprint there.
    version_1: Option<u32>,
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
    reach: Reach<M>,
    reports: Reports,
    /// Where messages are encoded.
    scratch: Vec<u8>,
    spare_events: Vec<super::agents::AgentEvent<M>>,
    /// What a parked message counts for, beside its encoding.
    letter_bytes: usize,
    /// Whether its driver holds up [`feeders`](Self::feeders).
    has_back_pressure: bool,
    /// The actors whose mail is to wait with its senders.
    is_held: Option<IsHeld>,
    intake: Intake,
}

/// Nobody is left to send a farewell again, and without one a shutdown looks like a crash.
const FAREWELLS: usize = 3;

type IsHeld = Box<dyn Fn(ActorRef) -> bool>;

impl<M: Message + Serialize + DeserializeOwned + 'static> Node<M> {
    /// A node that knows no other. `incarnation` must be above that of each earlier node of this
    /// name.
    ///
    /// # Errors
    /// The name is not valid.
    pub fn new(name: &str, incarnation: u64, settings: Settings) -> Result<Self, NodeError> {
        check_name(name)?;
        let life = Identity::new(name, incarnation);
        Ok(Self {
            name: name.into(),
            last_end: End { incarnation, link: 0 },
            terms: Terms {
                newest_version: PROTOCOL_VERSION,
                fingerprint: fingerprint(M::NAMES),
                schema: settings.schema,
                frame_bytes: settings.frame_bytes as u32,
                heartbeat: settings.heartbeat.try_into().unwrap_or(u32::MAX),
            },
            version_1: None,
            settings,
            codec: Codec::new(),
            now: 0,
            has_left: false,
            peers: BTreeMap::new(),
            addresses: Addresses::new(life),
            names: Names::default(),
            endings: Endings::default(),
            ledger: Ledger::new(life),
            frames: VecDeque::new(),
            reach: Reach::new(),
            reports: Reports::default(),
            scratch: Vec::new(),
            spare_events: Vec::new(),
            letter_bytes: size_of::<super::agents::Letter<M>>(),
            has_back_pressure: false,
            is_held: None,
            intake: Intake::All,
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
        self.announce_endings(scheduler);
        self.refresh_names(scheduler);
        self.report_missing_names();
        self.follow_watchers(scheduler);
        self.transmit();
        self.review_reach(scheduler);
    }

    /// The next frame to carry.
    pub fn next_frame(&mut self) -> Option<Frame> {
        self.frames.pop_front()
    }

    /// The next thing to report.
    pub fn next_incident(&mut self) -> Option<NodeIncident> {
        self.reports.next()
    }

    /// Gives `receive` each message from another node that this one cannot decode. It is counted
    /// as a dead letter either way.
    pub fn on_undecoded(&mut self, receive: impl FnMut(Undecoded) + 'static) {
        self.reports.on_undecoded = Some(Box::new(receive));
    }

    /// How many of those came since the last call, with the last one's receiver and reason.
    pub(crate) fn take_undecoded(&mut self) -> Option<(u64, ActorRef, crate::Error)> {
        self.reports.undecoded.take()
    }

    /// Takes the frames of protocol 1, between nodes with these variants.
    pub(crate) fn replay_version_1(&mut self, variants: &[String]) {
        self.version_1
            .get_or_insert_with(|| super::version_1::fingerprint(self.settings.schema, variants));
    }

    /// Under protocol 1, mail ended with its proxy, and its recordings count on that.
    fn passes_mail_on(&self) -> bool {
        self.version_1.is_none()
    }

    /// When to [`poll`](Self::poll) even if nothing happens; `None` if it knows no other node.
    pub fn next_deadline(&self) -> Option<u64> {
        self.peers.values().map(|peer| peer.link.next_deadline(&self.settings)).min()
    }

    /// Whether it has met every node that it wants to, all that it could send is confirmed, and all
    /// that it received is delivered. Mail for a name that is not exported does not count.
    pub fn is_settled(&self) -> bool {
        self.endings.is_empty()
            && self.reach.is_settled()
            && self.peers.values().all(Peer::is_settled)
    }

    /// Whether new work should wait: a sixteenth of the buffer is taken for a node that was heard
    /// in the last ten heartbeats.
    pub fn is_congested(&self) -> bool {
        self.responsive_peers().any(|peer| peer.is_congested(&self.settings))
    }

    /// The [origins](crate::Turn::origin) of mail for any node, heard or not, for which that much
    /// waits. Only their inputs need to wait.
    pub fn feeders(&self) -> impl Iterator<Item = ActorRef> {
        self.peers.values().flat_map(|peer| peer.feeders(self.settings.congested_above()))
    }

    pub(crate) fn with_back_pressure(self) -> Self {
        Self { has_back_pressure: true, ..self }
    }

    /// A node's batches wait, unconfirmed, while its last had mail for an actor that `is_held`.
    pub(crate) fn hold_mail(&mut self, is_held: IsHeld) {
        self.is_held = Some(is_held);
    }

    pub(crate) fn set_intake(&mut self, intake: Intake) {
        self.intake = intake;
    }

    /// How many requests of nodes that are being heard have no outcome yet.
    pub(crate) fn open_requests(&self) -> usize {
        self.responsive_peers().map(|peer| peer.requests.len()).sum()
    }

    /// Whether it has [left](Self::leave).
    pub fn has_left(&self) -> bool {
        self.has_left
    }

    /// Whether leaving now would abandon mail for a node that was heard in the last ten heartbeats.
    pub fn is_sending(&self) -> bool {
        self.responsive_peers().any(Peer::has_mail_under_way)
    }

    /// How many proxies for other nodes' actors it keeps.
    pub fn proxies(&self) -> usize {
        self.addresses.proxies()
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
                let header = header(self.terms, &self.name, &node, &peer.link);
                let farewell = Header { kind: Kind::Farewell, ..header };
                self.frames.extend(std::iter::repeat_n(
                    wire::seal(node.clone(), &farewell, &[]),
                    FAREWELLS,
                ));
            }
            self.part(scheduler, &node, Loss::Abandoned);
        }
    }

    fn responsive_peers(&self) -> impl Iterator<Item = &Peer<M>> {
        self.peers.values().filter(|peer| self.now < peer.link.patient_until())
    }

    fn transmit(&mut self) {
        for (node, peer) in &mut self.peers {
            let header = header(self.terms, &self.name, node, &peer.link);
            peer.link.transmit(
                self.now,
                &self.settings,
                peer.is_wanted() || self.reach.is_watched(node),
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

    /// Opens a link to a node, unless there is one.
    fn add_peer(&mut self, node: &str) -> Result<&mut Peer<M>, NodeError> {
        if !self.peers.contains_key(node) {
            if self.peers.len() >= self.settings.peers {
                return Err(NodeError::TooManyPeers(self.settings.peers));
            }
            self.last_end.link += 1;
            let link = Link::new(self.last_end, self.now, &self.settings);
            let name = Arc::<str>::from(node);
            self.peers.insert(name.clone(), Peer::new(name, link));
        }
        Ok(self.peers.get_mut(node).expect("it was just added"))
    }
}

fn fingerprint(variants: &[&str]) -> u32 {
    crc32fast::hash(variants.join(" ").as_bytes())
}

fn header<'a>(terms: Terms, from: &'a str, to: &'a str, link: &Link) -> Header<'a> {
    let (from_end, to_end, receipt) = (link.own, link.other, link.inbound.receipt());
    Header { terms, from, from_end, to, to_end, receipt, kind: Kind::Bare }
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
