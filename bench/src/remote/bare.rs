//! JetStream by hand, on the same kind of stream as nodes use.

use std::collections::VecDeque;

use async_nats::jetstream::consumer::{AckPolicy, push};
use async_nats::jetstream::stream::{Config, RetentionPolicy};
use async_nats::{Client, Subscriber, jetstream};
use futures_lite::StreamExt;

use crate::race::{Lap, lap_async};

/// Publishes that await their acknowledgement at once.
const PIPELINE: usize = 2048;

async fn work_queue(client: &Client) -> jetstream::stream::Stream {
    let config = Config {
        name: "bare".into(),
        subjects: vec!["bare.*".into()],
        retention: RetentionPolicy::WorkQueue,
        ..Config::default()
    };
    jetstream::new(client.clone()).get_or_create_stream(config).await.unwrap()
}

/// One acknowledged publish for each message. Nobody even has to receive them.
pub async fn stream([client, _]: [Client; 2], count: u64) -> Lap {
    work_queue(&client).await;
    let context = jetstream::new(client);
    lap_async(async {
        let (mut pending, mut sum) = (VecDeque::new(), 0);
        for number in 1..=count {
            let payload = number.to_le_bytes().to_vec();
            pending.push_back(context.publish("bare.b", payload.into()).await.unwrap());
            while pending.len() > if number < count { PIPELINE } else { 0 } {
                sum += pending.pop_front().unwrap().await.unwrap().sequence;
            }
        }
        sum
    })
    .await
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
