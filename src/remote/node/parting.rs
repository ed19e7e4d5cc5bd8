//! The end of a link, and what becomes of the mail that was under way.
//!
//! Mail for a followed name that the other node cannot have handled waits for its next life. All
//! other mail becomes dead letters.

use std::collections::BTreeMap;
use std::mem;

use super::Node;
use super::endings::take_mail;
use super::peer::Peer;
use crate::remote::agents::Letter;
use crate::remote::ledger::Ledger;
use crate::remote::payload::{Codec, split_variant};
use crate::remote::wire::{Address, Mail, Record, Records};
use crate::remote::{Loss, NodeIncident};
use crate::runtime::NOBODY;
use crate::{ActorRef, CorrelationId, Message, Name, NoAnswer, Scheduler, Status, Undelivered};

/// A message that the other node has not confirmed.
pub struct Returned<M> {
    /// `None` if its receiver had ended before the link did.
    proxy: Option<ActorRef>,
    /// The followed name that its receiver had, if that has ended.
    name: Option<Name>,
    from: Option<ActorRef>,
    correlation: Option<CorrelationId>,
    /// `None` if it cannot be read back.
    message: Option<M>,
    may_be_handled: bool,
}

impl<M> From<Letter<M>> for Returned<M> {
    fn from(Letter { proxy, from, payer, message, .. }: Letter<M>) -> Self {
        let correlation = payer.map(|payer| payer.correlation);
        Self {
            proxy: Some(proxy),
            name: None,
            from,
            correlation,
            message: Some(message),
            may_be_handled: false,
        }
    }
}

impl<M: Message + 'static> Node<M> {
    /// Forgets a node, ends the proxies for its actors, and reports what may be lost.
    pub(super) fn part(&mut self, scheduler: &mut Scheduler<M>, node: &str, why: Loss) {
        if self.passes_mail_on() && !self.has_left {
            self.deliver_all(scheduler, node);
        }
        let Some(mut peer) = self.peers.remove(node) else { return };
        let proxies = Vec::from_iter(peer.proxies());
        proxies.iter().for_each(|&proxy| _ = self.addresses.forget(proxy));
        let followed = proxies.iter().filter_map(|&it| Some((it, self.names.following(it)?)));
        let followed = BTreeMap::from_iter(followed);
        let has_next_life = matches!(why, Loss::Left | Loss::Restarted) && self.passes_mail_on();
        if has_next_life {
            self.follow_anew(scheduler);
        }
        let mut unconfirmed = 0;
        let mut settle = |scheduler: &mut Scheduler<M>, peer: &mut Peer<M>, letter: Returned<M>| {
            let Returned { proxy, name, from, correlation, message, may_be_handled } = letter;
            let name = name.as_ref().or_else(|| followed.get(&proxy?)).filter(|_| has_next_life);
            match (name.and_then(Name::get), message) {
                (Some(successor), Some(message)) if !may_be_handled => {
                    if scheduler.inject(successor, from, message, correlation).is_ok()
                        && let Some(from) = from
                    {
                        peer.detached.remove(&from);
                        scheduler.aim_request(from, successor);
                    }
                }
                (_, message) => {
                    let reason =
                        if may_be_handled { Undelivered::Unconfirmed } else { Undelivered::Ended };
                    scheduler.add_dead_letter(proxy, from, message, reason);
                    unconfirmed += 1;
                }
            }
        };
        for letter in mem::take(&mut peer.returned) {
            settle(scheduler, &mut peer, letter);
        }
        let outbound = mem::take(&mut peer.link.outbound);
        for (mut records, was_sent) in outbound.undelivered() {
            let mut reader = Records::default();
            while let Ok((record, message)) = reader.take(&mut records) {
                if let Record::Mail(mail) = record {
                    // A farewell says exactly how far its sender had come.
                    let may_be_handled = was_sent && why != Loss::Left;
                    let letter = Returned::read(
                        scheduler,
                        &self.codec,
                        &mut self.ledger,
                        &peer,
                        mail,
                        message,
                    );
                    settle(scheduler, &mut peer, Returned { may_be_handled, ..letter });
                }
            }
        }
        for letter in mem::take(&mut peer.awaited).into_values().flat_map(|import| import.parked) {
            settle(scheduler, &mut peer, letter.into());
        }
        for &proxy in &proxies {
            for letter in take_mail(scheduler, proxy) {
                settle(scheduler, &mut peer, letter.into());
            }
        }

        let status = Some(if why == Loss::Left { Status::Stopped } else { Status::Error });
        proxies.into_iter().for_each(|proxy| scheduler.end_as(proxy, status, None));
        peer.detached.iter().for_each(|&it| scheduler.fail_request(it, NoAnswer::Ended(status)));
        if !self.has_left {
            self.reach.lose(scheduler, &peer.name);
        }
        if unconfirmed > 0 || (peer.link.has_met && !matches!(why, Loss::Left | Loss::Abandoned)) {
            self.reports.add(NodeIncident::Lost { node: node.into(), why, unconfirmed });
        }
    }

    /// Keeps a request that a node which is leaving has handed back, or fails it.
    pub(super) fn take_back(
        &mut self,
        scheduler: &mut Scheduler<M>,
        node: &str,
        mail: Mail,
        message: &[u8],
    ) {
        let Some(peer) = self.peers.get_mut(node) else { return };
        let mut letter =
            Returned::read(scheduler, &self.codec, &mut self.ledger, peer, mail, message);
        letter.name = letter.name.or_else(|| self.names.following(letter.proxy?));
        if letter.name.is_some() {
            return peer.returned.push(letter);
        }
        scheduler.add_dead_letter(letter.proxy, letter.from, letter.message, Undelivered::Ended);
        if let Some(request) = letter.from.filter(|from| peer.lent.contains(from)) {
            scheduler.fail_request(request, NoAnswer::Ended(Some(Status::Stopped)));
        }
    }
}

impl<M> Returned<M> {
    /// Decoding this node's own bytes saves keeping every message until it is confirmed.
    fn read(
        scheduler: &mut Scheduler<M>,
        codec: &Codec<M>,
        ledger: &mut Ledger,
        peer: &Peer<M>,
        mail: Mail,
        message: &[u8],
    ) -> Self {
        let local = |address| match address {
            Address::Mine(number) | Address::Relayed { number, .. } => {
                Some(ActorRef::from_address(number))
            }
            Address::Yours(number) => peer.proxy_for(number),
        };
        let message = split_variant(message).and_then(|(index, bytes)| {
            let mut translate = |address| Ok(local(address).unwrap_or(NOBODY));
            (codec.decode)(codec.variants.get(index)?, bytes, &mut translate).ok()
        });
        let predecessor = peer.predecessors.iter().find(|&&(_, actor, _)| actor == mail.to);
        Self {
            proxy: peer.proxy_for(mail.to),
            name: predecessor.map(|(.., name)| name.clone()),
            from: mail.from.and_then(local),
            correlation: mail.charge.and_then(|charge| ledger.account(scheduler, charge)),
            message,
            may_be_handled: false,
        }
    }
}
