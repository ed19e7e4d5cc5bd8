//! One live node for each name. A claim names a subject where its holder answers.

use std::time::SystemTime;

use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::message::PublishMessage;
use async_nats::jetstream::stream::{Config, LastRawMessageErrorKind};
use serde::{Deserialize, Serialize};

use super::place::{Failure, Place, failed_to};
use super::presence::{Probed, probe};
use super::{mailbox, streams};
use crate::remote::NodeError;

const NAMES: &str = "names";

/// Some ten thousand names. Beyond that the oldest go, and a live one is still known by its answers.
const STREAM_BYTES: i64 = 2 << 20;

/// An attempt fails only when another claim got in first, so this many nodes can start at once.
const ATTEMPTS: usize = 256;

/// A probe may be passed to a connection that the server is just finding closed.
const PROBES: usize = 3;

#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    incarnation: u64,
    inbox: String,
}

impl Claim {
    pub async fn take(place: &Place, inbox: &str) -> Result<Self, Failure> {
        // The clock keeps incarnations rising even if the server has lost its store.
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64;
        let mut claim = Self { incarnation: now, inbox: inbox.into() };
        for _ in 0..ATTEMPTS {
            let (sequence, holder) = read(place).await?;
            match holder {
                // A write that timed out was stored.
                Some(holder) if holder.inbox == inbox => return Ok(holder),
                Some(holder) => {
                    claim.incarnation = now.max(holder.incarnation.saturating_add(1));
                    holder.refuse_if_alive(place).await?;
                }
                None => {}
            }
            if claim.write(place, sequence).await? {
                return Ok(claim);
            }
        }
        Err(failed_to("claim the name")("other claims kept getting in first"))
    }

    pub fn incarnation(&self) -> u64 {
        self.incarnation
    }

    /// Checks that no later claim has the name, and writes this again if the server has lost it.
    pub async fn renew(&self, place: &Place) -> Result<(), Failure> {
        match read(place).await? {
            (_, Some(holder)) if holder == *self => Ok(()),
            (_, Some(holder)) if holder.incarnation >= self.incarnation => {
                Err(NodeError::NameTaken(place.name.clone()).into())
            }
            (sequence, _) if self.write(place, sequence).await? => Ok(()),
            _ => Box::pin(self.renew(place)).await,
        }
    }

    /// Says whether the stream was still at `sequence`. The whole stream is compared, as some
    /// clusters do not enforce a subject's sequence.
    async fn write(&self, place: &Place, sequence: u64) -> Result<bool, Failure> {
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
    async fn refuse_if_alive(&self, place: &Place) -> Result<(), Failure> {
        for _ in 0..PROBES {
            match probe(place, &self.inbox).await {
                Probed::Nobody => return Ok(()),
                Probed::Answered => return Err(NodeError::NameTaken(place.name.clone()).into()),
                Probed::Silence => {}
            }
        }
        match mailbox::has_listener(place).await? {
            true => Err(NodeError::NameTaken(place.name.clone()).into()),
            false => Ok(()),
        }
    }
}

/// The stream's last sequence, and then the name's latest claim.
async fn read(place: &Place) -> Result<(u64, Option<Claim>), Failure> {
    const DOING: &str = "read who has the name";
    let config =
        Config { max_messages_per_subject: 1, max_bytes: STREAM_BYTES, ..Config::default() };
    let info = streams::open(place, NAMES, config, false).await?;
    let stream =
        place.jetstream.get_stream_no_info(info.config.name).await.map_err(failed_to(DOING))?;
    let holder = match stream
        .get_last_raw_message_by_subject(&place.subject(NAMES, &place.name))
        .await
    {
        Ok(message) => Some(serde_json::from_slice(&message.payload).map_err(failed_to(DOING))?),
        Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => None,
        Err(error) => return Err(failed_to(DOING)(error)),
    };
    Ok((info.state.last_sequence, holder))
}
