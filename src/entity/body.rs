//! The JSON that is stored of an entity, of mail and of an answer.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{BoxError, NoAnswer, json};

/// The most that one record, one piece of mail or one answer may take.
pub const MOST_BYTES: usize = 1 << 20;

#[derive(Serialize, Deserialize)]
pub struct Body {
    /// An actor's own JSON, or a machine's snapshot. [`Body::text`] is given it as text.
    #[serde(skip_serializing)]
    pub state: Value,
    /// Tells it from an earlier entity with the same key.
    pub born: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub timers: Vec<Timer>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub work: Vec<Work>,
    pub last_work: u64,
}

impl Body {
    pub fn text(&self, state: &str) -> serde_json::Result<String> {
        Ok([r#"{"state":"#, state, ",", &serde_json::to_string(self)?[1..]].concat())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Timer {
    pub deadline: u64,
    /// 0 unless it repeats.
    pub period: u64,
    /// A text, a number or null.
    pub key: Value,
    pub message: Value,
}

/// An invocation that has not ended.
#[derive(Clone, Serialize, Deserialize)]
pub struct Work {
    pub serial: u64,
    /// `None` for a chart's, which has it in its snapshot.
    pub name: Option<String>,
    pub caller: Value,
}

#[derive(Deserialize)]
pub struct MailBody {
    pub from: Value,
    pub message: Value,
}

impl MailBody {
    pub fn text(from: &str, message: &str) -> String {
        format!(r#"{{"from":{from},"message":{message}}}"#)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Message(Value),
    Failure(NoAnswer),
}

impl Answer {
    pub fn text(message: &str) -> String {
        format!(r#"{{"message":{message}}}"#)
    }
}

/// Has users' values, and so perhaps addresses.
pub trait Stored: DeserializeOwned {
    const WHAT: &str;

    fn values(&mut self) -> impl Iterator<Item = &mut Value>;

    fn check_size(text: String) -> Result<String, BoxError> {
        match text.len() {
            ..=MOST_BYTES => Ok(text),
            bytes => Err(format!(
                "{} takes {bytes} bytes, and the limit is {MOST_BYTES}; divide it among more \
                 entities",
                Self::WHAT
            )
            .into()),
        }
    }

    fn parse(text: &str) -> serde_json::Result<Self> {
        json::parse(text.as_bytes())
    }
}

impl Stored for Body {
    const WHAT: &str = "its state, with its timers and held messages,";

    fn values(&mut self) -> impl Iterator<Item = &mut Value> {
        let messages = self.timers.iter_mut().map(|timer| &mut timer.message);
        let callers = self.work.iter_mut().map(|work| &mut work.caller);
        [&mut self.state].into_iter().chain(messages).chain(callers)
    }
}

impl Stored for MailBody {
    const WHAT: &str = "a message for another entity";

    fn values(&mut self) -> impl Iterator<Item = &mut Value> {
        [&mut self.from, &mut self.message].into_iter()
    }
}

impl Stored for Answer {
    const WHAT: &str = "the answer for an idempotency key";

    fn values(&mut self) -> impl Iterator<Item = &mut Value> {
        if let Self::Message(message) = self { Some(message) } else { None }.into_iter()
    }
}

/// With this, only those who set entities up have to ask serde of the messages.
pub struct Codec<M> {
    pub encode: fn(&M) -> serde_json::Result<String>,
    pub decode: fn(Value) -> serde_json::Result<M>,
    pub name: fn(&M) -> &'static str,
}

impl<M> Codec<M> {
    /// Makes a message again from what [`encode`](Self::encode) gave.
    pub fn copy(&self, text: &str) -> Option<M> {
        json::parse(text.as_bytes()).and_then(self.decode).ok()
    }
}

pub fn value_of(text: serde_json::Result<String>) -> serde_json::Result<Value> {
    json::parse(text?.as_bytes())
}

impl<M: crate::Message + Serialize + DeserializeOwned> Default for Codec<M> {
    fn default() -> Self {
        let name = |message: &M| M::NAMES[message.index()];
        Self { encode: json::to_stored, decode: json::from_value, name }
    }
}
