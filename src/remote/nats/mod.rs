//! The carrier between processes and machines: NATS JetStream.
//!
//! A network is two streams. One is a work queue of frames, with a subject and a consumer for each
//! node. The other holds each name's latest claim. The manual's page `docs/nats.md` lists the
//! permissions that a node needs.

mod claim;
mod mailbox;
mod pieces;
mod place;
mod presence;
mod relay;
mod streams;

use async_nats::{Client, jetstream};
use futures_lite::FutureExt;

use self::claim::Claim;
use self::mailbox::Mailbox;
use self::place::{Place, patiently};
use self::presence::Presence;
use self::relay::Relay;
use super::connection::QUEUED_FRAMES;
use super::error::check_name;
use super::{Connection, NodeError};

/// Takes a name on a network, and starts a task on the current tokio runtime that carries the
/// node's frames over `client`. Nodes meet if they give the same `network`.
///
/// It waits up to 20 seconds for a JetStream that is starting or has no leader.
///
/// # Errors
/// A name is not valid, a live node has `name`, or JetStream does not answer or refuses.
pub async fn connect(client: Client, network: &str, name: &str) -> Result<Connection, NodeError> {
    Options::new().connect(client, network, name).await
}

/// Where a network's streams are, and how to make those that are missing.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    api_prefix: Option<String>,
    replicas: Option<usize>,
    stream_bytes: Option<u64>,
}

impl Options {
    /// Those of [`connect`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses the JetStream of this domain, as from a leaf node. Give all nodes the same.
    pub fn domain(self, domain: &str) -> Self {
        self.api_prefix(&format!("$JS.{domain}.API"))
    }

    /// Uses the JetStream whose API is under this prefix, in place of `$JS.API`.
    pub fn api_prefix(self, prefix: &str) -> Self {
        Self { api_prefix: Some(prefix.trim_end_matches('.').into()), ..self }
    }

    /// How many servers keep each stream; by default three in a cluster that has them, or else one.
    pub fn replicas(self, replicas: usize) -> Self {
        Self { replicas: Some(replicas), ..self }
    }

    /// The room that the stream of mail reserves; by default 64 MiB, or less in a small account.
    pub fn stream_bytes(self, bytes: u64) -> Self {
        Self { stream_bytes: Some(bytes), ..self }
    }

    /// [`connect`], with these options.
    ///
    /// # Errors
    /// As `connect`.
    pub async fn connect(
        self,
        client: Client,
        network: &str,
        name: &str,
    ) -> Result<Connection, NodeError> {
        check_name(network).and(check_name(name))?;
        let jetstream =
            jetstream::with_prefix(client.clone(), self.api_prefix.as_deref().unwrap_or("$JS.API"));
        let place = Place::new(client, jetstream, [network, name], self);
        presence::refuse_if_answered(&place).await?;
        // Others must find this node alive from the moment that it has the name.
        let mut presence = Presence::new(&place).await?;
        let inbox = presence.inbox().to_owned();
        let claim = patiently(|| Claim::take(&place, &inbox)).or(presence.answer()).await?;
        let incarnation = claim.incarnation();
        presence.hold_name(incarnation).await?;
        let (mailbox, deliveries) = Mailbox::new(&place).await?;
        let stream = patiently(|| mailbox.renew(&place)).or(presence.answer()).await?;

        let (outbox, departures) = async_channel::bounded(QUEUED_FRAMES);
        let (connection, arrivals) =
            Connection::new(name, incarnation, move |frame| drop(outbox.try_send(frame)))?;
        let is_cluster = place.short_of_servers.get().is_some()
            || place.client.server_info().connect_urls.len() > 1;
        if is_cluster && stream.num_replicas == 1 && place.options.replicas.is_none() {
            arrivals.report(format_args!(
                "the streams of network `{network}` have one replica, so it stops when that server \
                 does; once three servers are up, give them three, or say `nats::Options::replicas(1)`"
            ));
        }
        let relay = Relay::new(place, claim, mailbox, arrivals.inbox.clone(), departures);
        tokio::spawn(async move {
            relay.run(presence, deliveries).await;
            drop(arrivals);
        });
        // A frame that the stream could never hold would block its link.
        let room = usize::try_from(stream.max_bytes).ok().filter(|&bytes| bytes > 0);
        Ok(connection.with_frame_limit(room.map_or(usize::MAX, |bytes| bytes / 2)))
    }
}
