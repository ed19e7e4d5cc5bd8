//! The stream of frames, and one node's consumer of it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use async_nats::Subscriber;
use async_nats::jetstream::ErrorCode;
use async_nats::jetstream::consumer::{AckPolicy, Info, push};
use async_nats::jetstream::stream::{Config, DiscardPolicy, RetentionPolicy};
use serde_json::json;

use super::place::{Failure, Place, failed_to, refused_to};
use super::streams;
use crate::remote::NodeError;

pub const MAIL: &str = "mail";

/// Senders keep their mail until it is confirmed, so the server need not keep it long. This clears
/// away what was sent to dead nodes, which takes the others' room.
const FRAME_LIFETIME: Duration = Duration::from_secs(30);

/// How long a dead node's consumer stays.
const CONSUMER_LIFETIME: Duration = Duration::from_secs(300);

/// The full windows of a dozen links.
const STREAM_BYTES: u64 = 64 << 20;

/// Frames that were lost with a connection count against the server's limit of pending ones until
/// this has passed.
const ACK_WAIT: Duration = Duration::from_secs(5);

/// The server shows this often that an idle consumer is still there, so that nobody has to ask.
pub const HEARTBEAT: Duration = Duration::from_secs(2);

pub struct Mailbox {
    /// Each incarnation has its own, so that an earlier one hears nothing more.
    inbox: String,
    largest_message: AtomicUsize,
}

impl Mailbox {
    /// Gives the mailbox, and what the server will deliver to it once it is renewed.
    pub async fn new(place: &Place) -> Result<(Self, Subscriber), NodeError> {
        let inbox = place.client.new_inbox();
        let deliveries = place.client.subscribe(inbox.clone()).await;
        let deliveries = deliveries.map_err(|error| failed_to("subscribe")(error).error)?;
        Ok((Self { inbox, largest_message: usize::MAX.into() }, deliveries))
    }

    /// What the stream took when it was last seen.
    pub fn largest_message(&self) -> usize {
        self.largest_message.load(Ordering::Relaxed)
    }

    /// Makes whatever the server lacks, and replaces an earlier incarnation's consumer. Gives the
    /// stream's settings.
    pub async fn renew(&self, place: &Place) -> Result<Config, Failure> {
        const DOING: &str = "make the node's consumer";
        let bytes = place.options.stream_bytes;
        let config = Config {
            retention: RetentionPolicy::WorkQueue,
            // By default a full stream would delete its oldest frames, and say nothing.
            discard: DiscardPolicy::New,
            max_bytes: bytes.unwrap_or(STREAM_BYTES).try_into().unwrap_or(i64::MAX),
            max_age: FRAME_LIFETIME,
            ..Config::default()
        };
        let config = streams::open(place, MAIL, config, bytes.is_some()).await?.config;
        let largest = usize::try_from(config.max_message_size).ok().filter(|&bytes| bytes > 0);
        self.largest_message.store(largest.unwrap_or(usize::MAX), Ordering::Relaxed);

        let existing = consumer(place).await?.map(|info| info.config.deliver_subject);
        if existing.as_ref().is_none_or(|subject| subject.as_ref() != Some(&self.inbox)) {
            let (jetstream, stream) = (&place.jetstream, &config.name);
            if existing.is_some() {
                let deleted = jetstream.delete_consumer_from_stream(&place.name, stream).await;
                deleted.map_err(failed_to(DOING))?;
            }
            let consumer = push::Config {
                durable_name: Some(place.name.clone()),
                deliver_subject: self.inbox.clone(),
                filter_subject: place.subject(MAIL, &place.name),
                ack_policy: AckPolicy::Explicit,
                ack_wait: ACK_WAIT,
                idle_heartbeat: HEARTBEAT,
                inactive_threshold: CONSUMER_LIFETIME,
                ..push::Config::default()
            };
            jetstream
                .create_consumer_on_stream(consumer, stream)
                .await
                .map_err(failed_to(DOING))?;
        }
        Ok(config)
    }

    /// An account may have few consumers, and a name may never be used again.
    pub async fn close(&self, place: &Place) {
        drop(place.jetstream.delete_consumer_from_stream(&place.name, place.stream(MAIL)).await);
    }
}

/// Whether the last node of this name is still connected to its consumer.
pub async fn has_listener(place: &Place) -> Result<bool, Failure> {
    Ok(consumer(place).await?.is_some_and(|info| info.push_bound))
}

async fn consumer(place: &Place) -> Result<Option<Info>, Failure> {
    const DOING: &str = "find the node's consumer";
    let subject = format!("CONSUMER.INFO.{}.{}", place.stream(MAIL), place.name);
    let missing = [ErrorCode::CONSUMER_NOT_FOUND, ErrorCode::STREAM_NOT_FOUND];
    match place.call(DOING, subject, &json!({})).await? {
        Ok(info) => Ok(Some(info)),
        Err(error) if missing.contains(&error.error_code()) => Ok(None),
        Err(error) => Err(refused_to(DOING, error)),
    }
}
