//! The lines of a recording: a header, then the runtime's inputs and what came of them.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::host::Membership;
use crate::json;
use crate::runtime::{Input, Output};
use crate::{ActorRef, Budgets, CorrelationId, LogEntry, Message, Outcome, payload_name};

/// The version of the format that this release writes. Later releases will still open it.
pub const RECORDING_VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub xactor_recording: u32,
    pub budgets: Budgets,
    /// The wall clock at the start.
    pub unix_time: u64,
    pub node: Option<Membership>,
    #[cfg(feature = "entities")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub store: Option<crate::store::Opening>,
}

/// What a replay has to come to as well.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    Turn(Turn),
    Output(Effect, ActorRef, Payload),
    End { idle: bool },
}

/// The outputs that are compared. Each kind keeps its own order.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Answer,
    End,
    Job,
}

pub type Compared = (Effect, ActorRef, Payload);

impl Effect {
    /// What to compare of an output, and whose it is. A plain stop shows in the turns that follow.
    pub fn of<M: Message + Serialize>(output: &Output<M>) -> Option<Compared> {
        let message = |message: &M| Payload::of(message.index(), Some(message));
        let other = |name: &'static str| Payload(name.into(), None);
        Some(match output {
            Output::Answer { ask, outcome } => (
                Self::Answer,
                *ask,
                (**outcome).as_ref().map_or(other("xactor::NoAnswer"), message),
            ),
            Output::Ended { actor, outcome } => match &**outcome {
                Outcome::Done(output) => (Self::End, *actor, message(output)),
                Outcome::Error { .. } => (Self::End, *actor, other("xactor::Error")),
                _ => return None,
            },
            Output::StartJob(job, _) => (Self::Job, job.actor(), other("xactor::Job")),
            _ => return None,
        })
    }
}

/// Sequence number, receiver, sender, execution, whether that is fresh, its fuel if it has an end,
/// and the payload. It is the commonest line, so it is short.
#[derive(Serialize, Deserialize)]
pub struct Turn(u64, pub ActorRef, pub Option<ActorRef>, u64, bool, Option<u32>, pub Payload);

/// A message's variant, and a checksum of its fields if it has any that can be serialised.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Payload(pub Cow<'static, str>, pub Option<u32>);

/// A line after the header.
pub enum Entry<M> {
    Input(Input<M>),
    Check(Check),
}

impl<M: DeserializeOwned> Entry<M> {
    pub fn parse(text: &[u8]) -> serde_json::Result<Self> {
        let value = json::parse(text)?;
        match json::only_field(&value) {
            Some(("turn" | "output" | "end", _)) => json::from_value(value).map(Self::Check),
            _ => json::from_value(value).map(Self::Input),
        }
    }
}

impl Turn {
    pub fn new(entry: &LogEntry, payload: Payload) -> Self {
        let LogEntry { sequence, to, from, correlation, remaining_fuel, .. } = *entry;
        let fuel = Some(remaining_fuel).filter(|&fuel| fuel != u32::MAX);
        Self(sequence, to, from, correlation.number(), correlation.is_fresh(), fuel, payload)
    }

    /// `renamed` is the index to give a variant that `M` does not have.
    pub fn entry<M: Message>(&self, renamed: usize) -> LogEntry {
        let Self(sequence, to, from, execution, is_fresh, fuel, ref payload) = *self;
        LogEntry {
            sequence,
            to,
            from,
            correlation: CorrelationId::from_parts(execution, is_fresh),
            remaining_fuel: fuel.unwrap_or(u32::MAX),
            payload_index: payload.index::<M>().unwrap_or(renamed),
        }
    }
}

fn in_variant(text: &str) -> Option<&str> {
    text.strip_prefix("{\"")?.split_once("\":")?.1.strip_suffix('}')
}

impl Payload {
    pub fn of<M: Message + Serialize>(index: usize, message: Option<&M>) -> Self {
        let text = message.and_then(|message| json::to_canonical(message).ok());
        // Without the variant's name, so that a rename changes nothing.
        let text = text.as_deref().filter(|text| !text.starts_with('"'));
        let fields = text.map(|text| in_variant(text).unwrap_or(text));
        let checksum = fields.map(|fields| crc32fast::hash(fields.as_bytes()));
        Self(payload_name(M::NAMES, index).into(), checksum)
    }

    pub fn index<M: Message>(&self) -> Option<usize> {
        // The two signals come after the variants.
        (0..M::NAMES.len() + 2).find(|&index| payload_name(M::NAMES, index) == self.0)
    }

    /// Whether a replay's payload is this recorded one. A variant that is gone counts as renamed.
    pub fn is_like<M: Message>(&self, replayed: &Self) -> bool {
        let is_renamed = || self.index::<M>().is_none() && !self.0.starts_with("xactor::");
        self.1 == replayed.1 && (self.0 == replayed.0 || is_renamed())
    }
}
