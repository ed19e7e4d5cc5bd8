//! The carrier between processes and machines: NATS JetStream.
//!
//! A network is two streams. One is a work queue of frames, with a subject and a consumer for each
//! node. The other holds each name's latest claim.

mod claim;
mod mailbox;
mod relay;

use async_nats::{Client, jetstream};
use futures_lite::FutureExt;

use self::claim::Claim;
use self::mailbox::Mailbox;
use self::relay::Relay;
use super::connection::QUEUED_FRAMES;
use super::error::check_name;
use super::{Connection, NodeError};
use crate::BoxError;

/// Takes a name on a network, and starts a task on the current tokio runtime that carries the
/// node's frames over `client`. Nodes meet if they give the same `network`.
///
/// # Errors
/// A name is not valid, a live node has `name`, or JetStream does not answer or refuses.
pub async fn connect(client: Client, network: &str, name: &str) -> Result<Connection, NodeError> {
    check_name(network).and(check_name(name))?;
    let place = Place {
        jetstream: jetstream::new(client.clone()),
        client,
        network: network.into(),
        name: name.into(),
    };
    let frame_bytes = place.client.max_payload();
    let (claim, probes) = Claim::take(&place).await?;
    let incarnation = claim.incarnation();
    // Others must find this node alive from the moment that it has the name.
    let mut presence = claim::Presence::new(&place, probes);
    let (mailbox, deliveries) = Mailbox::open(&place).or(presence.answer_for_ever()).await?;

    let (outbox, departures) = async_channel::bounded(QUEUED_FRAMES);
    let (connection, arrivals) =
        Connection::new(name, incarnation, move |frame| drop(outbox.try_send(frame)))?;
    let relay = Relay { place, claim, mailbox, inbox: arrivals.inbox.clone(), departures };
    tokio::spawn(async move {
        relay.run(presence, deliveries).await;
        drop(arrivals);
    });
    Ok(connection.with_frame_limit(frame_bytes))
}

/// Where a node is.
struct Place {
    client: Client,
    jetstream: jetstream::Context,
    network: String,
    name: String,
}

impl Place {
    fn stream(&self, kind: &str) -> String {
        format!("xactor-{kind}-{}", self.network)
    }

    fn subject(&self, kind: &str, node: &str) -> String {
        format!("xactor.{}.{kind}.{node}", self.network)
    }
}

fn failed_to<E: Into<BoxError>>(doing: &'static str) -> impl Fn(E) -> NodeError {
    move |error| NodeError::Carrier { doing, error: error.into() }
}
