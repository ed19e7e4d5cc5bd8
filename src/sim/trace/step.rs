//! What a trace is made of. Actors are known by their places in `Trace::actors`.

use std::fmt;

use xactor_fsm::__private::row_text;

use super::nodes::Place;
use crate::store::EntityId;
use crate::{ChartInfo, NoAnswer, Status, Transition};

/// One actor, in one life of its node.
#[derive(Clone)]
pub struct Lifeline {
    pub place: Place,
    /// With its slash; empty for a lone scheduler.
    pub prefix: String,
    pub address: u64,
    pub kind: Option<String>,
    pub source: Source,
    pub chart: Option<&'static ChartInfo>,
    /// Those that it was last seen in.
    pub states: States,
}

/// Where an actor comes from, which tells whether one in another life is the same.
#[derive(Clone, PartialEq)]
pub enum Source {
    SetUp,
    Spawn,
    Entity(EntityId),
    /// It stands for a caller from outside: an ask, or an idempotency key.
    Outside,
}

#[derive(Clone, Default, PartialEq)]
pub struct States {
    /// As [`Description::states`](crate::Description::states).
    pub leaves: Vec<&'static str>,
    /// How the actor ended in them.
    pub end: Option<String>,
}

/// A turn, or something that happened between turns.
#[derive(Clone, PartialEq)]
pub struct Step {
    pub time: u64,
    pub cause: Cause,
    /// The payload, or what happened.
    pub text: String,
    pub notes: Vec<(usize, Note)>,
    /// The charts whose states it changed.
    pub states: Vec<(usize, States)>,
}

#[derive(Clone, PartialEq)]
pub enum Cause {
    Delivery(Delivery),
    /// With the nodes that it concerns.
    Event(EventKind, Vec<usize>),
}

#[derive(Clone, PartialEq)]
pub struct Delivery {
    pub from: Option<usize>,
    pub to: usize,
    pub execution: String,
    pub fuel: u32,
    pub role: Role,
}

/// What a message is for. Requests are numbered through the whole run.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Plain,
    Request(usize),
    Answer(usize),
    NoAnswer(usize, NoAnswer),
    /// An entity takes the message of this step from its queue.
    Dequeued(usize),
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum EventKind {
    /// A node crashes, or has shut down.
    Down,
    Restart,
    /// A frame from the first node to the second goes wrong.
    Frame,
    Fault,
    Commit,
    Other,
}

/// Something that happened to one actor in a step.
#[derive(Clone, PartialEq)]
pub enum Note {
    Transition(Transition),
    /// An `entry`, `exit` or `defer` row.
    AuxiliaryRow(&'static ChartInfo, usize),
    Ended(Status, Option<String>),
    Unhandled,
    /// It was the receiver, or else the sender.
    DeadLetter {
        from: Option<usize>,
        message: String,
        reason: String,
    },
    /// It answered a caller from outside.
    Answered {
        request: usize,
        answer: String,
    },
    /// It is a caller from outside.
    Unanswered(usize, NoAnswer),
    Queued,
    TurnFailed(String),
    Written,
    Evicted,
}

impl Step {
    pub fn delivery(&self) -> Option<&Delivery> {
        if let Cause::Delivery(delivery) = &self.cause { Some(delivery) } else { None }
    }

    pub fn delivery_mut(&mut self) -> Option<&mut Delivery> {
        if let Cause::Delivery(delivery) = &mut self.cause { Some(delivery) } else { None }
    }

    /// Its notes, but for the details that only the page has room for.
    pub fn main_notes(&self) -> impl Iterator<Item = &(usize, Note)> {
        self.notes.iter().filter(|(_, note)| match note {
            Note::AuxiliaryRow(..) => self.delivery().is_none(),
            note => *note != Note::Written,
        })
    }
}

impl fmt::Display for Lifeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.prefix, self.name())
    }
}

impl Lifeline {
    /// Without its node.
    pub fn name(&self) -> String {
        match &self.source {
            Source::Entity(entity) => entity.to_string(),
            _ => format!("{}#{}", self.kind.as_deref().unwrap_or("actor"), self.address),
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Transition(Transition { source, trigger, target, .. }) => {
                write!(f, "{source} + {trigger}")?;
                target.map_or(Ok(()), |target| write!(f, " => {target}"))
            }
            Self::AuxiliaryRow(chart, row) => f.write_str(&row_text(chart, &chart.rows[*row])),
            Self::Ended(status, None) => write!(f, "ended: {status}"),
            Self::Ended(status, Some(error)) => write!(f, "ended: {status}, {error}"),
            Self::Unhandled => f.write_str("unhandled"),
            Self::DeadLetter { message, .. } => write!(f, "dropped {message}"),
            Self::Answered { answer, .. } => write!(f, "answered {answer}"),
            Self::Unanswered(_, why) => write!(f, "{why}"),
            Self::Queued => f.write_str("queued"),
            Self::TurnFailed(error) => write!(f, "the turn failed: {error}"),
            Self::Written => f.write_str("written"),
            Self::Evicted => f.write_str("left memory"),
        }
    }
}
