//! One live node for each name.
//!
//! A claim names an inbox where its holder answers. The server says at once when nobody listens
//! there, so a crashed node's name is free without waiting for a lease to run out.

use std::time::{Duration, SystemTime};

use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::message::PublishMessage;
use async_nats::jetstream::stream::{Config, LastRawMessageErrorKind, Stream};
use async_nats::{Client, Request, RequestErrorKind, Subscriber};
use futures_lite::StreamExt;
use serde::{Deserialize, Serialize};

use super::{Place, failed_to};
use crate::remote::NodeError;

const NAMES: &str = "names";

/// An attempt fails only when another claim got in first, so this many nodes can start at once.
const ATTEMPTS: usize = 256;

/// A probe may be passed to a connection that the server is just finding closed.
const PROBES: usize = 3;
const PROBE_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    incarnation: u64,
    inbox: String,
}

impl Claim {
    /// Gives the claim, and the probes that it has to answer.
    pub async fn take(place: &Place) -> Result<(Self, Subscriber), NodeError> {
        let inbox = place.client.new_inbox();
        let probes = place.client.subscribe(inbox.clone()).await.map_err(failed_to("subscribe"))?;
        // The clock keeps incarnations rising even if the server has lost its store.
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64;
        let mut claim = Self { incarnation: now, inbox };
        for _ in 0..ATTEMPTS {
            let (sequence, holder) = read(place).await?;
            if let Some(holder) = holder {
                claim.incarnation = now.max(holder.incarnation.saturating_add(1));
                holder.refuse_if_alive(place).await?;
            }
            if claim.write(place, sequence).await? {
                return Ok((claim, probes));
            }
        }
        Err(failed_to("claim the name")("other claims kept getting in first"))
    }

    pub fn incarnation(&self) -> u64 {
        self.incarnation
    }

    /// Checks that the name is still this claim's, and writes it again if the server has lost it.
    pub async fn renew(&self, place: &Place) -> Result<(), NodeError> {
        let (sequence, holder) = read(place).await?;
        match holder {
            Some(holder) if holder == *self => return Ok(()),
            Some(holder) if holder.incarnation >= self.incarnation => {
                return Err(NodeError::NameTaken(place.name.clone()));
            }
            Some(holder) => holder.refuse_if_alive(place).await?,
            None => {}
        }
        self.write(place, sequence).await.map(drop)
    }

    /// Says whether the stream was still at `sequence`. The whole stream is compared, as some
    /// clusters do not enforce a subject's sequence.
    async fn write(&self, place: &Place, sequence: u64) -> Result<bool, NodeError> {
        const DOING: &str = "claim the name";
        let claim = serde_json::to_vec(self).map_err(failed_to(DOING))?;
        let claim = PublishMessage::build().payload(claim.into()).expected_last_sequence(sequence);
        let sent = place.jetstream.send_publish(place.subject(NAMES, &place.name), claim).await;
        match sent.map_err(failed_to(DOING))?.await {
            Ok(_) => Ok(true),
            Err(error) if error.kind() == PublishErrorKind::WrongLastSequence => Ok(false),
            Err(error) => Err(failed_to(DOING)(error)),
        }
    }

    /// A holder that is connected and does not answer may only be busy, so it counts as alive.
    async fn refuse_if_alive(&self, place: &Place) -> Result<(), NodeError> {
        for _ in 0..PROBES {
            match self.probe(&place.client).await.map_err(|error| (error.kind(), error)) {
                Ok(()) => break,
                Err((RequestErrorKind::NoResponders, _)) => return Ok(()),
                Err((RequestErrorKind::TimedOut, _)) => {}
                Err((_, error)) => return Err(failed_to("ask who has the name")(error)),
            }
        }
        Err(NodeError::NameTaken(place.name.clone()))
    }

    pub async fn probe(&self, client: &Client) -> Result<(), async_nats::RequestError> {
        let probe = Request::new().timeout(Some(PROBE_TIMEOUT));
        client.send_request(self.inbox.clone(), probe).await.map(drop)
    }
}

/// The stream's last sequence, and then the name's latest claim.
async fn read(place: &Place) -> Result<(u64, Option<Claim>), NodeError> {
    const DOING: &str = "read who has the name";
    let stream = names(place).await?;
    let holder = match stream
        .get_last_raw_message_by_subject(&place.subject(NAMES, &place.name))
        .await
    {
        Ok(message) => Some(serde_json::from_slice(&message.payload).map_err(failed_to(DOING))?),
        Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => None,
        Err(error) => return Err(failed_to(DOING)(error)),
    };
    Ok((stream.cached_info().state.last_sequence, holder))
}

async fn names(place: &Place) -> Result<Stream, NodeError> {
    let config = Config {
        name: place.stream(NAMES),
        subjects: vec![place.subject(NAMES, "*")],
        max_messages_per_subject: 1,
        ..Config::default()
    };
    let stream = place.jetstream.get_or_create_stream(config).await;
    stream.map_err(failed_to("open the stream of names (is JetStream enabled?)"))
}

/// Answers those who ask whether the holder of the name is alive.
pub struct Presence {
    client: Client,
    probes: Subscriber,
}

impl Presence {
    pub fn new(place: &Place, probes: Subscriber) -> Self {
        Self { client: place.client.clone(), probes }
    }

    pub async fn answer_for_ever<T>(&mut self) -> T {
        while let Some(probe) = self.probes.next().await {
            if let Some(asker) = probe.reply {
                drop(self.client.publish(asker, "".into()).await);
            }
        }
        std::future::pending().await
    }

    pub async fn withdraw(mut self) {
        drop(self.probes.unsubscribe().await);
    }
}
