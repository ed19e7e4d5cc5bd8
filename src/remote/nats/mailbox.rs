//! The stream of frames, and one node's consumer of it.

use std::time::Duration;

use async_nats::Subscriber;
use async_nats::jetstream::consumer::{AckPolicy, push};
use async_nats::jetstream::stream::{Config, DiscardPolicy, RetentionPolicy, Stream};

use super::{Place, failed_to};
use crate::remote::NodeError;

pub const MAIL: &str = "mail";

/// Senders keep their mail until it is confirmed, so the server need not keep it long. This clears
/// away what was sent to dead nodes, and their consumers.
const LIFETIME: Duration = Duration::from_secs(300);

/// Several full windows of the largest frames.
const STREAM_BYTES: i64 = 256 << 20;

/// Frames that were lost with a connection count against the server's limit of pending ones until
/// this has passed.
const ACK_WAIT: Duration = Duration::from_secs(5);

pub struct Mailbox {
    /// Each incarnation has its own, so that an earlier one hears nothing more.
    inbox: String,
}

impl Mailbox {
    /// Gives the mailbox, and what the server delivers to it.
    pub async fn open(place: &Place) -> Result<(Self, Subscriber), NodeError> {
        let mailbox = Self { inbox: place.client.new_inbox() };
        let deliveries = place.client.subscribe(mailbox.inbox.clone()).await;
        let deliveries = deliveries.map_err(failed_to("subscribe"))?;
        mailbox.renew(place).await?;
        Ok((mailbox, deliveries))
    }

    /// Makes whatever the server lacks, and replaces an earlier incarnation's consumer.
    pub async fn renew(&self, place: &Place) -> Result<(), NodeError> {
        const DOING: &str = "make the node's consumer";
        let stream = stream(place).await?;
        let config = push::Config {
            durable_name: Some(place.name.clone()),
            deliver_subject: self.inbox.clone(),
            filter_subject: place.subject(MAIL, &place.name),
            ack_policy: AckPolicy::Explicit,
            ack_wait: ACK_WAIT,
            inactive_threshold: LIFETIME,
            ..push::Config::default()
        };
        let consumer = stream.get_or_create_consumer(&place.name, config.clone()).await;
        let consumer = consumer.map_err(failed_to(DOING))?;
        if consumer.cached_info().config.deliver_subject.as_ref() != Some(&self.inbox) {
            stream.delete_consumer(&place.name).await.map_err(failed_to(DOING))?;
            stream.create_consumer(config).await.map_err(failed_to(DOING))?;
        }
        Ok(())
    }
}

async fn stream(place: &Place) -> Result<Stream, NodeError> {
    let config = Config {
        name: place.stream(MAIL),
        subjects: vec![place.subject(MAIL, "*")],
        retention: RetentionPolicy::WorkQueue,
        // By default a full stream would delete its oldest frames, and say nothing.
        discard: DiscardPolicy::New,
        max_bytes: STREAM_BYTES,
        max_age: LIFETIME,
        ..Config::default()
    };
    place.jetstream.get_or_create_stream(config).await.map_err(failed_to("open the stream of mail"))
}
