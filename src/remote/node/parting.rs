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
use crate::remote::payload::split_variant;
use crate::remote::wire::{Address, Mail, Record, Records};
use crate::remote::{Loss, NodeIncident};
use crate::runtime::NOBODY;
use crate::{ActorRef, CorrelationId, Message, NoAnswer, Scheduler, Status, Undelivered};

/// A message that the other node has not confirmed.
struct Returned<M> {
    /// `None` if its receiver had ended before the link did.
    proxy: Option<ActorRef>,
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
        let successors = match why {
            Loss::Left | Loss::Restarted if self.passes_mail_on() => self.follow_anew(scheduler),
            _ => BTreeMap::new(),
        };
        let mut unconfirmed = 0;
        let mut settle = |scheduler: &mut Scheduler<M>, peer: &mut Peer<M>, letter: Returned<M>| {
            let Returned { proxy, from, correlation, message, may_be_handled } = letter;
            match (proxy.and_then(|proxy| successors.get(&proxy)), message) {
                (Some(&successor), Some(message)) if !may_be_handled => {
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
        let outbound = mem::take(&mut peer.link.outbound);
        for (mut records, was_sent) in outbound.undelivered() {
            let mut reader = Records::default();
            while let Ok((record, message)) = reader.take(&mut records) {
                if let Record::Mail(mail) = record {
                    // A farewell says exactly how far its sender had come.
                    let may_be_handled = was_sent && why != Loss::Left;
                    let letter = self.read_back(scheduler, &peer, mail, message);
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

    /// Decoding this node's own bytes saves keeping every message until it is confirmed.
    fn read_back(
        &mut self,
        scheduler: &mut Scheduler<M>,
        peer: &Peer<M>,
        mail: Mail,
        message: &[u8],
    ) -> Returned<M> {
        let local = |address| match address {
            Address::Mine(number) | Address::Relayed { number, .. } => {
                Some(ActorRef::from_address(number))
            }
            Address::Yours(number) => peer.proxy_for(number),
        };
        let message = split_variant(message).and_then(|(index, bytes)| {
            let mut translate = |address| Ok(local(address).unwrap_or(NOBODY));
            (self.codec.decode)(self.codec.variants[index], bytes, &mut translate).ok()
        });
        Returned {
            proxy: peer.proxy_for(mail.to),
            from: mail.from.and_then(local),
            correlation: mail.charge.and_then(|charge| self.ledger.account(scheduler, charge)),
            message,
            may_be_handled: false,
        }
    }
}
