//! Converting format 1, which release 0.1.0 wrote, as it is read.
//!
//! Its requests were actors with turns of their own, and its failed children's mail was dropped. So
//! its inputs are kept, and the turns of users' actors are taken in the recorded order.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::format::{self, Check, Entry, Payload};
use crate::host::Membership;
use crate::json;
use crate::runtime::{Input, Runtime};
use crate::{
    ActorRef, Budgets, CorrelationId, Error, LogEntry, Message, OutletFull, Status, WorkLost,
    payload_name,
};

#[derive(Deserialize)]
pub struct Header {
    messages: Vec<String>,
    fuel: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line<M> {
    Time(u64),
    /// From a handle, the host's own thread or a job.
    Send {
        to: ActorRef,
        message: M,
    },
    /// From a job that a message from `sender` began.
    Relay {
        to: ActorRef,
        sender: ActorRef,
        message: M,
    },
    /// One with no message was refused before the message was made.
    Ask {
        to: ActorRef,
        timeout: u64,
        message: Option<M>,
    },
    Stop(ActorRef),
    WorkLost(ActorRef),
    Spawn(String),
    Outlet,
    /// In the last turn, an outlet's reader was behind, or gone.
    OutletEnded {
        full: bool,
    },
    Joined(Membership),
    Frame(Vec<u8>),
    Poll,
    Leave,
    Unrecorded,
    Turn(u64, ActorRef, Option<ActorRef>, u64, bool, u32, usize),
    Reap,
    End {
        idle: bool,
    },
}

pub struct Converter {
    variants: Vec<String>,
    last_receiver: ActorRef,
    /// The addresses that are known to be actors'.
    actors: BTreeSet<ActorRef>,
    sends: u64,
}

impl Header {
    pub fn budgets(&self) -> Budgets {
        Budgets::fuel(self.fuel).with_waiting(usize::MAX).with_actors(usize::MAX)
    }

    pub fn converter(&self) -> Converter {
        let (variants, last_receiver) = (self.messages.clone(), crate::runtime::NOBODY);
        Converter { variants, last_receiver, actors: BTreeSet::new(), sends: 0 }
    }
}

impl Converter {
    /// What has no input today is done to `runtime` at once, if there is one.
    pub fn convert<M: Message + DeserializeOwned>(
        &mut self,
        text: &[u8],
        mut runtime: Option<&mut Runtime<M>>,
    ) -> serde_json::Result<Option<Entry<M>>> {
        if let Some(runtime) = &mut runtime {
            runtime.scheduler_mut().release_all_mail();
            runtime.replay_version_1(&self.variants);
        }
        let input = match json::parse(text)? {
            Line::Time(now) => Input::Time(now),
            Line::Ask { to, timeout, message: Some(message) } => {
                Input::Ask { to, timeout, message, answer: None }
            }
            Line::Stop(actor) => Input::Stop(actor),
            Line::Spawn(logic) => Input::Spawn(logic.into()),
            Line::Outlet => Input::OpenOutlet { capacity: usize::MAX },
            Line::OutletEnded { full: false } => Input::Stop(self.last_receiver),
            Line::Joined(Membership { name, incarnation, frame_bytes }) => {
                Input::Join { name, incarnation, frame_bytes }
            }
            Line::Frame(frame) => Input::Frame(frame),
            Line::Poll => Input::Poll,
            Line::Leave => Input::Leave,
            Line::Unrecorded => Input::Unrecorded,
            Line::Reap => Input::Reap,
            Line::End { idle } => return Ok(Some(Entry::Check(Check::End { idle }))),
            Line::Turn(sequence, to, from, execution, is_fresh, remaining_fuel, payload_index) => {
                let correlation = CorrelationId::from_parts(execution, is_fresh);
                let entry =
                    LogEntry { sequence, to, from, correlation, remaining_fuel, payload_index };
                return Ok(self.turn(&entry, runtime).map(|turn| Entry::Check(Check::Turn(turn))));
            }
            other => {
                runtime
                    .into_iter()
                    .zip([other])
                    .for_each(|(runtime, line)| self.imitate(line, runtime));
                return Ok(None);
            }
        };
        Ok(Some(Entry::Input(input)))
    }

    fn imitate<M>(&mut self, line: Line<M>, runtime: &mut Runtime<M>) {
        let scheduler = runtime.scheduler_mut();
        self.sends += 1;
        // Only in a named execution does a reply to nobody still fail.
        let execution = CorrelationId::new(self.sends);
        crate::runtime::shielded(|| match line {
            Line::Send { to, message } => _ = scheduler.inject(to, None, message, execution),
            Line::Relay { to, sender, message } => {
                _ = scheduler.inject(to, Some(sender), message, execution);
            }
            Line::WorkLost(actor) => _ = scheduler.fail(actor, WorkLost),
            Line::OutletEnded { .. } => _ = scheduler.fail(self.last_receiver, OutletFull),
            _ => scheduler.skip_address(),
        });
    }

    /// Makes a recorded turn the next one. `None` if it was a request's own.
    fn turn<M: Message>(
        &mut self,
        entry: &LogEntry,
        runtime: Option<&mut Runtime<M>>,
    ) -> Option<format::Turn> {
        let LogEntry { to, from, payload_index, .. } = *entry;
        let name = match self.variants.get(payload_index) {
            Some(variant) => Cow::Owned(variant.clone()),
            None => payload_name(&[], payload_index - self.variants.len()).into(),
        };
        let (payload, is_known) = (Payload(name, None), self.actors.contains(&to));
        self.last_receiver = to;
        if let Some(runtime) = runtime {
            // Whether an outlet was read is not recorded, but only whether it ended.
            for (outlet, _) in runtime.outlets_behind() {
                runtime.give(Input::Unread { outlet, count: 0 });
            }
            let (scheduler, wanted) = (runtime.scheduler_mut(), payload.index::<M>());
            let status = scheduler.status_of(to);
            if !is_known
                && scheduler.describe(to).is_none()
                && matches!(status, Ok(Status::Active | Status::Stopped) | Err(Error::Forgotten(_)))
            {
                return None;
            }
            self.actors.insert(to);
            scheduler.choose_next(to, |sender, index| {
                sender == from && index.zip(wanted).is_none_or(|(index, wanted)| index == wanted)
            });
        }
        Some(format::Turn::new(entry, payload))
    }
}
