//! From frames to the scheduler.

use super::Node;
use super::peer::Delivery;
use crate::remote::wire::{self, Address, Charge, Header, Kind, Mail, Receipt, Record, Records};
use crate::remote::{Loss, NodeIncident, Refusal};
use crate::{Message, Scheduler, Status};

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
        let (node, why) = match wire::open(frame, self.settings.frame_bytes) {
            Err(why) => (None, why),
            Ok((header, records)) => match self.admit(scheduler, &header, records) {
                Ok(()) => return,
                Err(why) => (Some(header.from.into()), why),
            },
        };
        let refusal = NodeIncident::Refused { node, why };
        if self.last_refusal.as_ref() != Some(&refusal) {
            self.incidents.push_back(self.last_refusal.insert(refusal).clone());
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
        if header.fingerprint != self.fingerprint {
            self.turn_away(scheduler, header);
            return Err(Refusal::OtherEnum);
        }
        if self.peers.get(node).is_some_and(|peer| peer.link.is_outlived_by(header.from_end)) {
            self.part(scheduler, node, Loss::Restarted);
        }
        // A node that leaves before the two have met has had none of the mail, which waits on.
        if header.kind == Kind::Farewell && !self.peers.get(node).is_some_and(|it| it.link.has_met)
        {
            return Ok(());
        }
        let node = self.add_peer(node).map_err(|_| Refusal::TooManyPeers)?;
        let peer = self.peers.get_mut(&node).expect("it was just added");
        let news = peer.link.hear(header, records, self.now, &self.settings);
        if news.gap {
            self.incidents.push_back(NodeIncident::Gap { node: node.to_string() });
        }
        if news.met {
            self.refresh_names(scheduler);
            self.list_exports(scheduler, &node);
        }
        self.deliver(scheduler, &node);
        Ok(())
    }

    /// Tells a node with another enum so, or hears that from it.
    fn turn_away(&mut self, scheduler: &mut Scheduler<M>, header: &Header) {
        if header.kind != Kind::Farewell {
            let answer = Header {
                fingerprint: self.fingerprint,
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
        while let Some(peer) = self.peers.get_mut(node) {
            if !peer.link.inbound.has_next() {
                if peer.link.is_closing {
                    self.part(scheduler, node, Loss::Left);
                }
                return;
            }
            let Delivery { receivers, sequence } = &mut peer.last_delivery;
            let (is_held, is_paused) = &self.held;
            if *is_paused && peer.exports.are_listed
                || is_held.as_ref().is_some_and(|is_held| receivers.iter().any(|&to| is_held(to)))
            {
                return;
            }
            receivers.retain(|&to| scheduler.first_waiting(to).is_some_and(|it| it <= *sequence));
            if !receivers.is_empty() && scheduler.waiting() >= ROOMY_BELOW {
                return;
            }
            receivers.clear();
            let records = peer.link.deliver(self.now, &self.settings).unwrap_or_default();
            self.apply_all(scheduler, node, &records);
        }
    }

    fn apply_all(&mut self, scheduler: &mut Scheduler<M>, node: &str, mut records: &[u8]) {
        let mut reader = Records::default();
        while !records.is_empty() {
            let applied = reader
                .take(&mut records)
                .inspect_err(|_| records = &[])
                .and_then(|(record, message)| self.apply(scheduler, node, record, message));
            if let Err(why) = applied {
                self.incidents.push_back(NodeIncident::Refused { node: Some(node.into()), why });
            }
        }
    }

    fn apply(
        &mut self,
        scheduler: &mut Scheduler<M>,
        node: &str,
        record: Record,
        message: &[u8],
    ) -> Result<(), Refusal> {
        match record {
            Record::Mail(mail) => return self.take_mail(scheduler, node, mail, message),
            Record::Export { name, actor } => self.learn_export(scheduler, node, name, actor),
            Record::Listed => self.learn_all_exports(node),
            Record::Ended { status: Some(Status::Active), .. } => {
                return Err(Refusal::Malformed("an actor ended as active"));
            }
            Record::Ended { actor, status, charge } => {
                self.end_stand_ins(scheduler, node, actor, status, charge);
            }
        }
        Ok(())
    }

    fn take_mail(
        &mut self,
        scheduler: &mut Scheduler<M>,
        node: &str,
        mail: Mail,
        message: &[u8],
    ) -> Result<(), Refusal> {
        let Some(peer) = self.peers.get_mut(node) else { return Ok(()) };
        let mut inward = |address| self.addresses.inward(scheduler, peer, address);
        let to = inward(Address::Yours(mail.to))?;
        let from = mail.from.map(&mut inward).transpose()?;
        let mut translate = |address| inward(address).map_err(|why| why.to_string());
        let message = (self.codec.decode)(message, &mut translate).map_err(Refusal::Undecodable)?;
        let correlation = self.ledger.account(scheduler, mail.charge);
        scheduler.inject(to, from, message, correlation).map_err(|_| Refusal::NotLent(to))?;

        let Delivery { receivers, sequence } = &mut peer.last_delivery;
        *sequence = scheduler.last_sequence();
        if receivers.last() != Some(&to) {
            receivers.push(to);
        }
        Ok(())
    }

    fn end_stand_ins(
        &mut self,
        scheduler: &mut Scheduler<M>,
        node: &str,
        actor: u64,
        status: Option<Status>,
        charge: Option<Charge>,
    ) {
        let Some(peer) = self.peers.get_mut(node) else { return };
        peer.exports.remove_actor(actor);
        while let Some(stand_in) = peer.stand_in_for(actor) {
            peer.borrowed.remove(&(actor, stand_in));
            self.addresses.forget(stand_in);
            let correlation = charge.and_then(|charge| self.ledger.account(scheduler, charge));
            scheduler.end_as(stand_in, status, correlation);
        }
    }
}
