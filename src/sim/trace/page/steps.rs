//! Steps, as the page's scripts read them.

use std::borrow::Cow;

use serde::Serialize;

use super::super::step::{Cause, Delivery, EventKind, Note, Role, States, Step};
use super::charts::Charts;
use crate::{ChartInfo, Status};

#[derive(Serialize)]
pub struct StepData<'a> {
    /// Text, because a script's numbers end at 53 bits.
    time: String,
    text: &'a str,
    #[serde(flatten)]
    cause: CauseData<'a>,
    notes: Vec<NoteData<'a>>,
    states: Vec<StatesData<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum CauseData<'a> {
    Delivery {
        from: Option<usize>,
        to: usize,
        execution: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        fuel: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        role: Option<RoleData>,
    },
    Event {
        event: EventKind,
        nodes: &'a [usize],
    },
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum RoleData {
    Request { request: usize },
    Answer { request: usize },
    NoAnswer { request: usize, why: String },
    Dequeued { step: usize },
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum NoteData<'a> {
    Row { actor: usize, chart: usize, row: usize, source: Option<&'a str> },
    DeadLetter { actor: usize, from: Option<usize>, text: &'a str, why: &'a str },
    Answer { actor: usize, request: usize, text: &'a str },
    NoAnswer { actor: usize, request: usize, why: String },
    Error { actor: usize, text: Cow<'a, str> },
    Remark { actor: usize, text: String },
}

#[derive(Serialize)]
pub struct StatesData<'a> {
    actor: usize,
    leaves: &'a [&'static str],
    #[serde(skip_serializing_if = "Option::is_none")]
    end: Option<&'a str>,
}

impl<'a> StepData<'a> {
    pub fn of(step: &'a Step, charts: &mut Charts) -> Self {
        let cause = match step.cause {
            Cause::Delivery(Delivery { from, to, ref execution, fuel, role }) => {
                // Under the default budgets there is no end to it.
                let fuel = Some(fuel).filter(|&fuel| fuel < u32::MAX);
                CauseData::Delivery { from, to, execution, fuel, role: RoleData::of(role) }
            }
            Cause::Event(event, ref nodes) => CauseData::Event { event, nodes },
        };
        let notes = step.notes.iter().map(|(actor, note)| NoteData::of(*actor, note, charts));
        let (notes, states) = (notes.collect(), step.states.iter().map(StatesData::of).collect());
        Self { time: step.time.to_string(), text: &step.text, cause, notes, states }
    }
}

impl RoleData {
    fn of(role: Role) -> Option<Self> {
        Some(match role {
            Role::Plain => return None,
            Role::Request(request) => Self::Request { request },
            Role::Answer(request) => Self::Answer { request },
            Role::NoAnswer(request, why) => Self::NoAnswer { request, why: why.to_string() },
            Role::Dequeued(step) => Self::Dequeued { step },
        })
    }
}

impl<'a> NoteData<'a> {
    fn of(actor: usize, note: &'a Note, charts: &mut Charts) -> Self {
        match *note {
            // A logic that is written by hand may report a row that no table has.
            Note::Transition(ref fired)
                if let Some(chart) = ChartInfo::of(fired.table)
                    && fired.row < chart.rows.len() =>
            {
                let (chart, source) = (charts.number(chart), Some(fired.source));
                Self::Row { actor, chart, row: fired.row, source }
            }
            Note::AuxiliaryRow(chart, row) => {
                Self::Row { actor, chart: charts.number(chart), row, source: None }
            }
            Note::DeadLetter { from, ref message, ref reason } => {
                Self::DeadLetter { actor, from, text: message, why: reason }
            }
            Note::Answered { request, ref answer } => Self::Answer { actor, request, text: answer },
            Note::Unanswered(request, why) => {
                Self::NoAnswer { actor, request, why: why.to_string() }
            }
            Note::Unhandled => Self::Error { actor, text: "unhandled, so a dead letter".into() },
            Note::Ended(Status::Error, _) | Note::TurnFailed(_) => {
                Self::Error { actor, text: note.to_string().into() }
            }
            _ => Self::Remark { actor, text: note.to_string() },
        }
    }
}

impl<'a> StatesData<'a> {
    pub fn of((actor, States { leaves, end }): &'a (usize, States)) -> Self {
        Self { actor: *actor, leaves, end: end.as_deref() }
    }
}
