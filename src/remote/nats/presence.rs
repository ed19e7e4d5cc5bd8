//! Showing that a node is alive, and asking whether another is.
//!
//! This is plain NATS, so it costs JetStream nothing, and reaches nodes that use another domain. The
//! server says at once when nobody listens, so a crashed node's name is free without a lease.

use std::time::Duration;

use async_nats::{Client, Request, RequestErrorKind, Subscriber};
use futures_lite::{FutureExt, StreamExt};
use tokio::time::{Instant, sleep_until};

use super::place::{Place, failed_to};
use crate::remote::NodeError;

const ALIVE: &str = "alive";

const PROBE_TIMEOUT: Duration = Duration::from_secs(1);

/// Two nodes that took one name while they were cut off from each other find out within this time.
const ANNOUNCE_EVERY: Duration = Duration::from_secs(10);

#[derive(PartialEq, Eq)]
pub enum Probed {
    Answered,
    Nobody,
    /// Somebody listens: a node that is busy or frozen, or a subscriber to every subject.
    Silence,
}

pub async fn probe(place: &Place, subject: &str) -> Probed {
    let probe = Request::new().timeout(Some(PROBE_TIMEOUT)).inbox(place.unique_subject("reply"));
    match place.client.send_request(subject.to_owned(), probe).await.map_err(|error| error.kind()) {
        Ok(_) => Probed::Answered,
        Err(RequestErrorKind::NoResponders) => Probed::Nobody,
        Err(_) => Probed::Silence,
    }
}

pub async fn refuse_if_answered(place: &Place) -> Result<(), NodeError> {
    match probe(place, &place.subject(ALIVE, &place.name)).await {
        Probed::Answered => Err(NodeError::NameTaken(place.name.clone())),
        Probed::Nobody | Probed::Silence => Ok(()),
    }
}

pub struct Presence {
    client: Client,
    name: String,
    /// This claim's subject, and that of whoever has the name.
    subjects: [String; 2],
    probes: Subscriber,
    holder: Option<Holder>,
}

struct Holder {
    incarnation: u64,
    /// Probes of the name, and each holder's incarnation.
    rivals: Subscriber,
    announce_at: Instant,
}

impl Presence {
    pub async fn new(place: &Place) -> Result<Self, NodeError> {
        let subjects = [place.unique_subject(ALIVE), place.subject(ALIVE, &place.name)];
        let (client, name) = (place.client.clone(), place.name.clone());
        Ok(Self {
            probes: subscribe(&client, &subjects[0]).await?,
            client,
            name,
            subjects,
            holder: None,
        })
    }

    pub fn inbox(&self) -> &str {
        &self.subjects[0]
    }

    pub async fn hold_name(&mut self, incarnation: u64) -> Result<(), NodeError> {
        let rivals = subscribe(&self.client, &self.subjects[1]).await?;
        self.holder = Some(Holder { incarnation, rivals, announce_at: Instant::now() });
        Ok(())
    }

    /// Answers probes, until a later incarnation has the name.
    pub async fn answer<T>(&mut self) -> Result<T, NodeError> {
        let Self { client, name, subjects, probes, holder } = self;
        let answer = async |asker| drop(client.publish(asker, "".into()).await);
        let answer_probes = async {
            while let Some(probe) = probes.next().await {
                if let Some(asker) = probe.reply {
                    answer(asker).await;
                }
            }
            std::future::pending().await
        };
        let Some(Holder { incarnation, rivals, announce_at }) = holder else {
            return answer_probes.await;
        };
        let watch_rivals = async {
            loop {
                let is_due = async {
                    sleep_until(*announce_at).await;
                    None
                };
                let Some(message) = rivals.next().or(is_due).await else {
                    sleep_until(*announce_at).await;
                    drop(client.publish(subjects[1].clone(), incarnation.to_string().into()).await);
                    *announce_at = Instant::now() + ANNOUNCE_EVERY;
                    continue;
                };
                match (message.reply, serde_json::from_slice::<u64>(&message.payload)) {
                    (Some(asker), _) => answer(asker).await,
                    (_, Ok(other)) if other > *incarnation => {
                        return Err(NodeError::NameTaken(name.clone()));
                    }
                    (_, Ok(other)) if other < *incarnation => *announce_at = Instant::now(),
                    _ => {}
                }
            }
        };
        answer_probes.or(watch_rivals).await
    }

    /// Returns when the server has read all that went before.
    pub async fn withdraw(mut self, place: &Place) {
        drop(self.probes.unsubscribe().await);
        if let Some(mut holder) = self.holder {
            drop(holder.rivals.unsubscribe().await);
        }
        probe(place, &self.subjects[0]).await;
    }
}

async fn subscribe(client: &Client, subject: &str) -> Result<Subscriber, NodeError> {
    client.subscribe(subject.to_owned()).await.map_err(|error| failed_to("subscribe")(error).error)
}
