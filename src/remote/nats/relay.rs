//! The task between a host and the server.
//!
//! Farewells aside, it sends no frame twice and keeps none through an outage: the protocol does both.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use async_channel::{Receiver, Sender};
use async_nats::connection::State;
use async_nats::jetstream::publish::PublishAck;
use async_nats::jetstream::response::Response;
use async_nats::{Message, StatusCode, Subject, Subscriber};
use futures_lite::{FutureExt, StreamExt};
use tokio::time::{Instant, sleep, timeout};

use super::claim::Claim;
use super::mailbox::{HEARTBEAT, MAIL, Mailbox};
use super::pieces::{self, Joiner};
use super::place::Place;
use super::presence::Presence;
use crate::remote::wire::Identity;
use crate::remote::{Arrival, Frame, NodeError, NodeIncident};

/// How often it looks for a reason to check the claim, the streams and the consumer.
const LOOK_EVERY: Duration = Duration::from_millis(500);

/// How long a trouble that lasts goes without another report.
const QUIET: Duration = Duration::from_secs(30);

/// How long a node that leaves waits for the stream to take its farewells: an election's worth.
const FAREWELL_PATIENCE: Duration = Duration::from_secs(15);

/// How long it waits for each other step.
const LINGER: Duration = Duration::from_secs(2);

/// Frames are acknowledged after this time, number or size: each far below the server's limit.
const ACK_DELAY: Duration = Duration::from_millis(20);
const ACK_FRAMES: usize = 64;
const ACK_BYTES: usize = 1 << 20;

pub struct Relay {
    place: Place,
    claim: Claim,
    mailbox: Mailbox,
    inbox: Sender<Arrival>,
    departures: Receiver<Frame>,
    /// Since the last look: the consumer has shown that it is there, and a frame was refused.
    has_heard: AtomicBool,
    was_refused: AtomicBool,
}

impl Relay {
    pub fn new(
        place: Place,
        claim: Claim,
        mailbox: Mailbox,
        inbox: Sender<Arrival>,
        departures: Receiver<Frame>,
    ) -> Self {
        let (has_heard, was_refused) = Default::default();
        Self { place, claim, mailbox, inbox, departures, has_heard, was_refused }
    }

    /// Runs until the host has left, the name is lost, or the client is closed.
    pub async fn run(&self, mut presence: Presence, deliveries: Subscriber) {
        let client = &self.place.client;
        let reply_to = Subject::from(client.new_inbox());
        let Ok(verdicts) = client.subscribe(reply_to.clone()).await else { return };
        let (mut owed, mut farewells) = (Vec::new(), BTreeMap::new());
        let serve = async {
            self.publish(reply_to, &mut farewells)
                .or(self.consume(deliveries, &mut owed))
                .or(self.report_refusals(verdicts))
                .await;
            drop(timeout(FAREWELL_PATIENCE, self.store(farewells)).await);
            let tidy = async {
                self.acknowledge(&mut owed).await;
                self.mailbox.close(&self.place).await;
            };
            drop(timeout(LINGER, tidy).await);
        };
        let keep_name = async {
            self.renew().or(async { drop(presence.answer::<()>().await) }).await;
            drop(self.inbox.send(Arrival::Incident(NodeIncident::Superseded)).await);
        };
        serve.or(keep_name).await;
        drop(timeout(LINGER, presence.withdraw(&self.place)).await);
    }

    /// Publishes each until the stream has it, as it says which mail this node's next life is owed.
    async fn store(&self, farewells: BTreeMap<Arc<str>, Vec<u8>>) {
        for (to, bytes) in farewells {
            let publish = async || {
                let subject = self.place.subject(MAIL, &to);
                self.place.jetstream.publish(subject, bytes.clone().into()).await.ok()?.await.ok()
            };
            while publish().await.is_none() {
                sleep(LOOK_EVERY).await;
            }
        }
    }

    /// Leaves the farewells of a host that has gone in `farewells`.
    async fn publish(&self, reply_to: Subject, farewells: &mut BTreeMap<Arc<str>, Vec<u8>>) {
        let (client, mut troubles) = (&self.place.client, self.troubles());
        let mut frame = Identity::new(&self.place.name, self.claim.incarnation());
        while let Ok(Frame { to, bytes, is_first_copy, is_farewell }) = self.departures.recv().await
        {
            if is_farewell {
                farewells.insert(to.clone(), bytes.clone());
            }
            if client.connection_state() != State::Connected {
                troubles.report("the NATS server is out of reach, so mail waits".into());
                continue;
            }
            let subject = Subject::from(self.place.subject(MAIL, &to));
            let limit = client.max_payload().min(self.mailbox.largest_message());
            frame.number += 1;
            let messages = match bytes.len() > limit {
                true => pieces::split(&bytes, frame, limit).collect(),
                false => vec![bytes],
            };
            for bytes in messages {
                // The server's verdict serves only to say why mail waits, and a second copy gets one.
                let published = if is_first_copy {
                    client.publish(subject.clone(), bytes.into()).await
                } else {
                    client.publish_with_reply(subject.clone(), reply_to.clone(), bytes.into()).await
                };
                if let Err(error) = published {
                    troubles.report(format!("could not publish a frame: {error}"));
                }
            }
        }
    }

    /// The server's acknowledgements only clear its store, so they go in bunches, and stay out of
    /// the way of an answer.
    async fn consume(&self, mut deliveries: Subscriber, owed: &mut Vec<Subject>) {
        let joiner = &mut Joiner::default();
        while let Some(first) = deliveries.next().await {
            let mut bytes = self.pass_on(first, joiner, owed).await;
            let mut is_due = pin!(sleep(ACK_DELAY));
            while owed.len() < ACK_FRAMES && bytes < ACK_BYTES {
                let too_late = async {
                    is_due.as_mut().await;
                    None
                };
                let Some(delivery) = deliveries.next().or(too_late).await else { break };
                bytes += self.pass_on(delivery, joiner, owed).await;
            }
            self.acknowledge(owed).await;
        }
    }

    /// Gives the size of the frame.
    async fn pass_on(
        &self,
        delivery: Message,
        joiner: &mut Joiner,
        owed: &mut Vec<Subject>,
    ) -> usize {
        self.has_heard.store(true, Relaxed);
        // What has no reply subject is the server's own news, and no frame.
        if let Some(acknowledgement) = delivery.reply {
            if let Some(frame) = joiner.take(delivery.payload.into()) {
                // If the host has left, its last frames still have to be published.
                drop(self.inbox.send(Arrival::Frame(frame)).await);
            }
            owed.push(acknowledgement);
        }
        delivery.length
    }

    async fn acknowledge(&self, owed: &mut Vec<Subject>) {
        for acknowledgement in owed.drain(..) {
            drop(self.place.client.publish(acknowledgement, "".into()).await);
        }
    }

    async fn report_refusals(&self, mut verdicts: Subscriber) {
        let mut troubles = self.troubles();
        while let Some(verdict) = verdicts.next().await {
            let why = match serde_json::from_slice::<Response<PublishAck>>(&verdict.payload) {
                Ok(Response::Ok(_)) => continue,
                Ok(Response::Err { error }) => error.to_string(),
                Err(_) if verdict.status == Some(StatusCode::NO_RESPONDERS) => {
                    "the stream of mail has no leader, or is not there".into()
                }
                Err(error) => error.to_string(),
            };
            self.was_refused.store(true, Relaxed);
            troubles.report(format!("the NATS server refused a frame, so mail waits: {why}"));
        }
    }

    /// Returns if the name is lost. JetStream's API is shared by the whole cluster, so it is asked
    /// only after a reconnection, a refusal, or a silence of the consumer.
    async fn renew(&self) {
        let (client, mut troubles) = (&self.place.client, self.troubles());
        let connects = || client.statistics().connects.load(Relaxed);
        let (mut seen, mut heard_at, mut is_due) = (connects(), Instant::now(), false);
        loop {
            sleep(LOOK_EVERY).await;
            if self.has_heard.swap(false, Relaxed) {
                heard_at = Instant::now();
            }
            is_due |= self.was_refused.swap(false, Relaxed)
                | (std::mem::replace(&mut seen, connects()) != seen)
                | (heard_at.elapsed() > 2 * HEARTBEAT + LOOK_EVERY);
            if !is_due || client.connection_state() != State::Connected {
                continue;
            }
            let renewed = async {
                self.claim.renew(&self.place).await?;
                self.mailbox.renew(&self.place).await
            };
            match renewed.await.map_err(|failure| failure.error) {
                Ok(_) => (heard_at, is_due) = (Instant::now(), false),
                Err(NodeError::NameTaken(_)) => return,
                Err(error) => troubles.report(error.to_string()),
            }
            sleep(HEARTBEAT - LOOK_EVERY).await;
        }
    }

    fn troubles(&self) -> Troubles<'_> {
        Troubles { inbox: &self.inbox, last: None }
    }
}

/// Reports a trouble once, and not for every frame that meets it.
struct Troubles<'a> {
    inbox: &'a Sender<Arrival>,
    last: Option<(String, Instant)>,
}

impl Troubles<'_> {
    fn report(&mut self, trouble: String) {
        if self.last.as_ref().is_some_and(|(last, at)| *last == trouble && at.elapsed() < QUIET) {
            return;
        }
        let incident = Arrival::Incident(NodeIncident::Carrier(trouble.clone()));
        if self.inbox.try_send(incident).is_ok() {
            self.last = Some((trouble, Instant::now()));
        }
    }
}
