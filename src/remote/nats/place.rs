//! A node's place on a server, and asking JetStream for something until it is ready.

use std::sync::OnceLock;
use std::time::Duration;

use async_nats::Client;
use async_nats::connection::State;
use async_nats::jetstream::context::RequestErrorKind;
use async_nats::jetstream::response::Response;
use async_nats::jetstream::{self, ErrorCode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::time::{Instant, sleep};

use super::Options;
use crate::BoxError;
use crate::remote::NodeError;

/// A cluster that has no leader drops requests, so a short wait finds the next one sooner.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(3);

/// Two elections' worth.
const PATIENCE: Duration = Duration::from_secs(20);

/// For a JetStream that is not there at all, which a leaf node's link may yet bring.
const SHORT_PATIENCE: Duration = Duration::from_secs(3);

const PAUSE: Duration = Duration::from_millis(100);

pub struct Place {
    pub client: Client,
    pub jetstream: jetstream::Context,
    pub options: Options,
    pub name: String,
    network: String,
    /// When the cluster first said that it cannot keep three replicas.
    pub short_of_servers: OnceLock<Instant>,
}

impl Place {
    pub fn new(
        client: Client,
        mut jetstream: jetstream::Context,
        [network, name]: [&str; 2],
        options: Options,
    ) -> Self {
        jetstream.set_timeout(REQUEST_TIMEOUT);
        let (network, name) = (network.into(), name.into());
        Self { client, jetstream, options, name, network, short_of_servers: OnceLock::new() }
    }

    pub fn stream(&self, kind: &str) -> String {
        format!("xactor-{kind}-{}", self.network)
    }

    pub fn subject(&self, kind: &str, rest: &str) -> String {
        format!("xactor.{}.{kind}.{rest}", self.network)
    }

    /// A subject that nobody else has. Permissions seldom let a client publish to an inbox.
    pub fn unique_subject(&self, kind: &str) -> String {
        let inbox = self.client.new_inbox();
        self.subject(kind, &format!("{}.{}", self.name, inbox.rsplit('.').next().unwrap_or(&inbox)))
    }

    /// A call of JetStream's API. The client's own methods do not all tell its refusals apart.
    pub async fn call<T: DeserializeOwned>(
        &self,
        doing: &'static str,
        subject: String,
        request: &impl Serialize,
    ) -> Result<Result<T, jetstream::Error>, Failure> {
        match self.jetstream.request(subject.clone(), request).await {
            Ok(Response::Ok(answer)) => Ok(Ok(answer)),
            Ok(Response::Err { error }) => Ok(Err(error)),
            Err(error) => Err(match error.kind() {
                RequestErrorKind::NoResponders => Failure {
                    patience: SHORT_PATIENCE,
                    ..failed_to(doing)("JetStream is not there; enable it, or give its domain")
                },
                _ if self.client.connection_state() != State::Connected => {
                    failed_to(doing)("the client is not connected to a NATS server")
                }
                RequestErrorKind::TimedOut => failed_to(doing)(format!(
                    "JetStream did not answer `{subject}`; it has no leader, or this user lacks a \
                     permission"
                )),
                _ => failed_to(doing)(error),
            }),
        }
    }
}

/// An error, and for how long it is worth trying again.
pub struct Failure {
    pub error: NodeError,
    patience: Duration,
}

impl From<NodeError> for Failure {
    fn from(error: NodeError) -> Self {
        Self { error, patience: Duration::ZERO }
    }
}

pub fn failed_to<E: Into<BoxError>>(doing: &'static str) -> impl Fn(E) -> Failure {
    move |error| Failure {
        error: NodeError::Carrier { doing, error: error.into() },
        patience: PATIENCE,
    }
}

pub fn refused_to(doing: &'static str, error: jetstream::Error) -> Failure {
    let passes = [
        ErrorCode::CLUSTER_NOT_AVAILABLE,
        ErrorCode::CLUSTER_NO_PEERS,
        ErrorCode::STREAM_OFFLINE,
        // Another node is making the same stream.
        ErrorCode::STREAM_SUBJECT_OVERLAP,
        ErrorCode::STREAM_NAME_EXIST,
        ErrorCode::STREAM_NOT_FOUND,
        ErrorCode::STREAM_CREATE,
    ];
    let patience = if passes.contains(&error.error_code()) { PATIENCE } else { Duration::ZERO };
    Failure { patience, ..failed_to(doing)(error) }
}

pub async fn patiently<T, F: Future<Output = Result<T, Failure>>>(
    attempt: impl Fn() -> F,
) -> Result<T, NodeError> {
    let start = Instant::now();
    loop {
        match attempt().await {
            Ok(done) => return Ok(done),
            Err(Failure { error, patience }) if start.elapsed() >= patience => return Err(error),
            Err(_) => sleep(PAUSE).await,
        }
    }
}
