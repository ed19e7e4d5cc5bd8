//! The lines of a recording: a header, then one entry each, in JSON.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::{ActorRef, Budgets, CorrelationId, Job, LogEntry};

/// The version of the format that this release writes. Later releases will still open it.
pub const RECORDING_VERSION: u32 = 1;

/// The part of the header that every version has.
#[derive(Deserialize)]
pub struct Version {
    pub xactor_recording: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub xactor_recording: u32,
    pub messages: Vec<String>,
    pub fuel: u32,
    /// Release 0.1.0 wrote none. Its requests were actors, with turns of their own.
    pub budgets: Option<Budgets>,
}

/// One thing that the host did to its scheduler. `M` is borrowed to write, and owned once read.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry<M> {
    Time(u64),
    /// From a handle or the host's own thread, and in 0.1.0 from outside work too.
    Send {
        to: ActorRef,
        message: M,
    },
    /// The result of outside work.
    Job {
        job: Job,
        message: M,
    },
    /// In 0.1.0, from outside work that a message from `sender` began.
    Relay {
        to: ActorRef,
        sender: ActorRef,
        message: M,
    },
    /// In 0.1.0, one with no message was refused before the message was made.
    Ask {
        to: ActorRef,
        timeout: u64,
        message: Option<M>,
    },
    Stop(ActorRef),
    WorkLost(ActorRef),
    /// The type of the logic.
    Spawn(Cow<'static, str>),
    Outlet,
    /// At the delivery with this number, an outlet's reader was behind, or gone.
    OutletEnded {
        sequence: u64,
        full: bool,
    },
    Joined(Joined),
    /// From another node.
    Frame(Vec<u8>),
    /// The node took what its actors had sent.
    Poll,
    Leave,
    /// Somebody borrowed the scheduler or the node, and may have done anything to it.
    Unrecorded,
    Turn(Delivery),
    Reap,
    End {
        idle: bool,
    },
}

/// What a carrier decided for a node.
#[derive(Clone, Serialize, Deserialize)]
pub struct Joined {
    pub name: String,
    pub incarnation: u64,
    pub frame_bytes: usize,
}

/// A [`LogEntry`]: sequence, receiver, sender, execution, whether that is fresh, fuel and variant.
/// It is the commonest line, so it is short. It is spelled out so that the core's types can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Delivery(u64, ActorRef, Option<ActorRef>, u64, bool, u32, usize);

impl From<&LogEntry> for Delivery {
    fn from(entry: &LogEntry) -> Self {
        let LogEntry { sequence, to, from, correlation, remaining_fuel, payload_index } = *entry;
        let (execution, fresh) = (correlation.number(), correlation.is_fresh());
        Self(sequence, to, from, execution, fresh, remaining_fuel, payload_index)
    }
}

impl From<Delivery> for LogEntry {
    fn from(delivery: Delivery) -> Self {
        let Delivery(sequence, to, from, execution, fresh, remaining_fuel, payload_index) =
            delivery;
        let correlation = CorrelationId::from_parts(execution, fresh);
        Self { sequence, to, from, correlation, remaining_fuel, payload_index }
    }
}
