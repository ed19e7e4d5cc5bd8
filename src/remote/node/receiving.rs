//! From frames to the scheduler.

use super::Node;
use super::addresses::is_active;
use super::peer::{Delivery, Peer};
use crate::remote::payload::split_variant;
use crate::remote::wire::{self, Address, Header, Kind, Mail, Receipt, Record, Records};
use crate::remote::{Loss, NodeIncident, Refusal, Undecoded, version_1};
use crate::runtime::Intake;
use crate::{ActorRef, Error, Message, NoAnswer, Recipient, Scheduler, Status, Undelivered};

/// With more than this in the mailboxes, a node's next batch waits until its last is handled.
const ROOMY_BELOW: usize = 1024;

impl<M: Message + 'static> Node<M> {
    /// Takes in a frame, and delivers its mail if that is next and there is room. Bytes that it
    /// cannot accept become an incident.
    pub fn receive(&mut self, scheduler: &mut Scheduler<M>, now: u64, frame: &[u8]) {
        if self.has_left {
            return;
        }
        self.now = now;
        // Mail that was accepted for a node must be counted before the frame can end that node.
        self.collect(scheduler);
        let converted = self.version_1.and_then(|old| version_1::convert(frame, self.terms, old));
        let limit = if converted.is_some() { usize::MAX } else { self.settings.frame_bytes };
        match wire::open(converted.as_deref().unwrap_or(frame), limit) {
            Err(why) => self.reports.refuse_frame(version_1::sender(frame), why),
            Ok((header, records)) => {
                if let Err(why) = self.admit(scheduler, &header, records) {
                    self.reports.refuse_frame(Some(header.from), why);
                }
            }
        }
    }

    fn admit(
        &mut self,
        scheduler: &mut Scheduler<M>,
        header: &Header,
        records: &[u8],
    ) -> Result<(), Refusal> {
        let node = header.from;
        if header.to != self.name() {
            return Err(Refusal::Misdirected(header.to.into()));
        }
        if node == self.name() {
            return Err(Refusal::Malformed("it claims to be from this node"));
        }
        if header.terms.schema != self.terms.schema {
            self.turn_away(scheduler, header);
            return Err(Refusal::OtherEnum);
        }
        if let Some(peer) =
            self.peers.get(node).filter(|it| it.link.is_outlived_by(header.from_end))
        {
            self.part(
                scheduler,
                node,
                if peer.link.is_closing { Loss::Left } else { Loss::Restarted },
            );
        }
        // A node that leaves before the two have met has had none of the mail, which waits on.
        if header.kind == Kind::Farewell && !self.peers.get(node).is_some_and(|it| it.link.has_met)
        {
            return Ok(());
        }
        let (now, settings, variants) = (self.now, self.settings, self.codec.variants);
        let is_alike = header.terms.fingerprint == self.terms.fingerprint;
        let link = &mut self.add_peer(node).map_err(|_| Refusal::TooManyPeers)?.link;
        let news = link.hear(header, records, now, &settings);
        if news.met && !is_alike {
            variants.iter().for_each(|name| link.write(&Record::Variant(name)));
        }
        if news.gap {
            self.reports.add(NodeIncident::Gap { node: node.to_string() });
        }
        if news.met {
            self.refresh_names(scheduler);
            self.list_exports(scheduler, node);
        }
        self.deliver(scheduler, node);
        Ok(())
    }

    /// Tells a node with another schema so, or hears that from it.
    fn turn_away(&mut self, scheduler: &mut Scheduler<M>, header: &Header) {
        if header.kind != Kind::Farewell {
            let answer = Header {
                terms: self.terms,
                from: header.to,
                from_end: self.last_end,
                to: header.from,
                to_end: Some(header.from_end),
                receipt: Receipt::default(),
                kind: Kind::Farewell,
            };
            self.frames.push_back(wire::seal(header.from.into(), &answer, &[]));
        } else if let Some(peer) = self.peers.get(header.from)
            && header.to_end == Some(peer.link.own)
            && peer.link.other.is_none_or(|end| end.incarnation < header.from_end.incarnation)
        {
            self.part(scheduler, header.from, Loss::OtherEnum);
        }
    }

    /// Delivers a node's batches while there is room. Those that wait are not confirmed, which
    /// holds their sender back.
    pub(super) fn deliver(&mut self, scheduler: &mut Scheduler<M>, node: &str) {
        while let Some(peer) = self.peers.get(node) {
            if !peer.link.inbound.has_next() {
                if peer.link.is_closing {
                    self.part(scheduler, node, Loss::Left);
                }
                return;
            }
            let receivers = &peer.last_delivery.receivers;
            if self.is_held.as_ref().is_some_and(|is_held| receivers.iter().any(|&to| is_held(to)))
            {
                return;
            }
            // Nodes that wait for each other in a ring would wait for ever. So a node whose own mail
            // has stalled takes what has come, once a heartbeat.
            let is_paused = self.intake == Intake::Nothing && peer.exports.are_listed;
            let mut waited_for = self
                .peers
                .values()
                .filter(|other| is_paused || self.floods(peer, other))
                .peekable();
            if waited_for.peek().is_some() {
                let stalled = waited_for.filter(|other| other.link.is_stalled(self.now));
                let stalled = Vec::from_iter(stalled.map(|other| other.name.clone()));
                if !stalled.is_empty() {
                    self.deliver_all(scheduler, node);
                }
                for name in stalled {
                    self.peers.entry(name).and_modify(|it| it.link.outbound.moved_at = self.now);
                }
                return;
            }
            let Some(peer) = self.peers.get_mut(node) else { return };
            let Delivery { receivers, sequence } = &mut peer.last_delivery;
            receivers.retain(|&to| scheduler.first_waiting(to).is_some_and(|it| it <= *sequence));
            if !receivers.is_empty() && scheduler.waiting() >= ROOMY_BELOW {
                return;
            }
            receivers.clear();
            let records = peer.link.deliver(self.now, &self.settings).unwrap_or_default();
            self.apply_all(scheduler, node, &records);
        }
    }

    /// Whether the last mail from one node was for actors that have half filled another's buffer.
    fn floods(&self, from: &Peer<M>, to: &Peer<M>) -> bool {
        let mut feeders = to.feeders(self.settings.buffer_bytes / 2);
        feeders.any(|feeder| from.last_delivery.receivers.contains(&feeder))
            && from.name != to.name
            && self.passes_mail_on()
    }

    /// Delivers all that has come from a node, whatever the room.
    pub(super) fn deliver_all(&mut self, scheduler: &mut Scheduler<M>, node: &str) {
        while let Some(peer) = self.peers.get_mut(node)
            && let Some(records) = peer.link.deliver(self.now, &self.settings)
        {
            self.apply_all(scheduler, node, &records);
        }
    }

    fn apply_all(&mut self, scheduler: &mut Scheduler<M>, node: &str, mut records: &[u8]) {
        let (mut reader, mut last, mut has_ends) = (Records::default(), None, false);
        while !records.is_empty() {
            let applied = match reader.take(&mut records) {
                Ok((Record::Mail(mail), message)) => {
                    self.take_mail(scheduler, node, (&mail, message), &mut last)
                }
                Ok((record, _)) => {
                    has_ends |= matches!(record, Record::Ended { .. });
                    last = None;
                    self.apply(scheduler, node, record)
                }
                Err(why) => {
                    records = &[];
                    Err(why)
                }
            };
            if let Err(why) = applied {
                self.reports.add(NodeIncident::Refused { node: Some(node.into()), why });
            }
        }
        // Before any turn can send to a followed name.
        if has_ends && self.passes_mail_on() {
            self.follow_anew(scheduler);
        }
    }

    fn apply(
        &mut self,
        scheduler: &mut Scheduler<M>,
        node: &str,
        record: Record,
    ) -> Result<(), Refusal> {
        let Some(peer) = self.peers.get_mut(node) else { return Ok(()) };
        match record {
            Record::Mail(_) => unreachable!("mail has its own way"),
            Record::Returned(mail, message) => self.take_back(scheduler, node, mail, message),
            Record::Variant(name) => peer.variants.push(name.into()),
            Record::Released { actor } => _ = peer.named.remove(&ActorRef::from_address(actor)),
            Record::Listed => peer.exports.are_listed = true,
            Record::Export { name, actor } => self.learn_export(scheduler, node, name, actor),
            Record::Failed { request, why } => self.learn_failure(scheduler, node, request, why),
            Record::Ended { status: Some(Status::Active), .. } => {
                return Err(Refusal::Malformed("an actor ended as active"));
            }
            Record::Ended { actor, status, charge, is_named } => {
                self.learn_end(scheduler, node, (actor, is_named), status, charge);
            }
        }
        Ok(())
    }

    #[inline]
    fn take_mail(
        &mut self,
        scheduler: &mut Scheduler<M>,
        node: &str,
        (mail, message): (&Mail, &[u8]),
        last: &mut Option<Ends>,
    ) -> Result<(), Refusal> {
        let Some(peer) = self.peers.get_mut(node) else { return Ok(()) };
        if mail.is_request && self.intake != Intake::All {
            peer.link.write(&Record::Returned(*mail, message));
            return Ok(());
        }
        let Ends { to, from, .. } = match *last {
            Some(ends) if ends.written == (mail.to, mail.from) => ends,
            _ => {
                let mut inward = |address| self.addresses.inward(scheduler, peer, address);
                let (to, from) =
                    (inward(Address::Yours(mail.to))?, mail.from.map(inward).transpose()?);
                let name = peer.named.get(&to).filter(|_| !is_active(scheduler, to));
                let to = name.and_then(Recipient::mailbox).unwrap_or(to);
                *last.insert(Ends { written: (mail.to, mail.from), to, from })
            }
        };
        let request = from.filter(|&from| mail.is_request && self.addresses.target(from).is_some());
        if let Some(proxy) = request {
            scheduler.stand_for_request(proxy);
            peer.requests.insert(proxy);
        }

        const UNNAMED: Refusal = Refusal::Malformed("a message names no variant");
        let (index, bytes) = split_variant(message).ok_or(UNNAMED)?;
        let variants = std::mem::take(&mut peer.variants);
        let variant = match variants.get(index) {
            Some(name) => name,
            None => self.codec.variants.get(index).copied().unwrap_or("?"),
        };
        let mut translate =
            |it| self.addresses.inward(scheduler, peer, it).map_err(|why| why.to_string());
        let sent = match (self.codec.decode)(variant, bytes, &mut translate) {
            Ok(message) => {
                let correlation =
                    mail.charge.and_then(|charge| self.ledger.account(scheduler, charge));
                scheduler.inject(to, from, message, correlation)
            }
            Err(why) => {
                let is_known =
                    self.codec.variants.contains(&variant) || !why.starts_with("unknown variant");
                let error = if is_known { Error::Undecodable } else { Error::UnknownVariant };
                scheduler.add_dead_letter(Some(to), from, None, Undelivered::Refused(error));
                // It may have been an answer.
                scheduler.fail_request(to, NoAnswer::Refused(error));
                let letter = Undecoded {
                    node: node.into(),
                    to,
                    from,
                    variant: variant.into(),
                    why,
                    payload: bytes.into(),
                };
                self.reports.undecodable(self.now, letter, error);
                Err(error)
            }
        };
        peer.variants = variants;
        match (request, sent) {
            (Some(request), Ok(())) => scheduler.aim_request(request, to),
            (Some(request), Err(error)) => {
                scheduler.fail_request(request, NoAnswer::Refused(error))
            }
            (None, _) => {}
        }

        let Delivery { receivers, sequence } = &mut peer.last_delivery;
        *sequence = scheduler.last_sequence();
        if receivers.last() != Some(&to) {
            receivers.push(to);
        }
        Ok(())
    }
}

/// The receiver and sender of a batch's last mail, which most often are those of its next.
#[derive(Clone, Copy)]
struct Ends {
    written: (u64, Option<Address>),
    to: ActorRef,
    from: Option<ActorRef>,
}
