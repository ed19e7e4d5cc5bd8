//! JetStream by hand, on the same kind of stream as nodes use.

use async_nats::jetstream::consumer::{AckPolicy, push};
use async_nats::jetstream::stream::{Config, RetentionPolicy};
use async_nats::{Client, Subscriber, jetstream};
use futures_lite::StreamExt;

use crate::race::{Lap, lap_async};

/// As many as a host takes in one step.
const BATCH: usize = 1024;

async fn work_queue(client: &Client) -> jetstream::stream::Stream {
    let config = Config {
        name: "bare".into(),
        subjects: vec!["bare.*".into()],
        retention: RetentionPolicy::WorkQueue,
        ..Config::default()
    };
    jetstream::new(client.clone()).get_or_create_stream(config).await.unwrap()
}

/// Numbers go in batches, each with one publish and one acknowledgement, and are added up.
pub async fn stream([a, b]: [Client; 2], count: u64) -> Lap {
    let (mut batches, context) = (consume(&b, "b").await, jetstream::new(a));
    let send = async {
        for first in (1..=count).step_by(BATCH) {
            let batch = (first..=count).take(BATCH).flat_map(u64::to_le_bytes);
            drop(context.publish("bare.b", Vec::from_iter(batch).into()).await.unwrap());
        }
    };
    let add = async {
        let mut sum = 0;
        for _ in (0..count).step_by(BATCH) {
            let batch = receive(&b, &mut batches).await;
            sum += batch.as_chunks().0.iter().copied().map(u64::from_le_bytes).sum::<u64>();
        }
        sum
    };
    lap_async(async { futures_lite::future::zip(send, add).await.1 }).await
}

async fn consume(client: &Client, name: &str) -> Subscriber {
    let inbox = client.new_inbox();
    let deliveries = client.subscribe(inbox.clone()).await.unwrap();
    let config = push::Config {
        durable_name: Some(name.into()),
        deliver_subject: inbox,
        filter_subject: format!("bare.{name}"),
        ack_policy: AckPolicy::Explicit,
        ..push::Config::default()
    };
    work_queue(client).await.create_consumer(config).await.unwrap();
    deliveries
}

async fn receive(client: &Client, deliveries: &mut Subscriber) -> Vec<u8> {
    let message = deliveries.next().await.unwrap();
    client.publish(message.reply.unwrap(), "".into()).await.unwrap();
    message.payload.into()
}

/// Neither side waits for the acknowledgement of its publish.
pub async fn round_trips([a, b]: [Client; 2], count: u64) -> Lap {
    let (mut answers, mut questions) = (consume(&a, "a").await, consume(&b, "b").await);
    let (from_a, from_b) = (jetstream::new(a.clone()), jetstream::new(b.clone()));
    lap_async(async {
        let mut sum = 0;
        for number in 1..=count {
            drop(from_a.publish("bare.b", number.to_le_bytes().to_vec().into()).await.unwrap());
            let question = receive(&b, &mut questions).await;
            drop(from_b.publish("bare.a", question.into()).await.unwrap());
            sum += u64::from_le_bytes(receive(&a, &mut answers).await.try_into().unwrap());
        }
        sum
    })
    .await
}
