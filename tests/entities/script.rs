//! An entity that does what each message tells it to.

use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::{Entity, EntityKind, EntityRef, Reply};

pub use self::msg::*;

#[derive(Clone, Debug, PartialEq, Message, Serialize, Deserialize)]
pub enum Msg {
    Do(Vec<Op>),
    Log(Vec<u32>),
    Note(u32),
    Worked(String),
    Go,
    Item(u32),
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Op {
    Add(u32),
    /// With the log.
    Answer,
    KeepReply,
    AnswerKept,
    Mail(String, Vec<Op>),
    Forward(String, Vec<Op>),
    ForwardTo(ActorRef),
    Tell(ActorRef, u32),
    Item(String, u32),
    RememberSender,
    Remember(ActorRef),
    TellRemembered(u32),
    After(u64, Vec<Op>),
    Every(u64, Vec<Op>),
    CancelEvery,
    Invoke(String),
    CancelInvoke(String),
    StartJob,
    StopChild(ActorRef),
    Fill(usize),
    Stop,
    Fail,
    Panic,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Script {
    pub log: Vec<u32>,
    pub worked: Vec<String>,
    reply: Reply<Log>,
    remembered: Option<ActorRef>,
    filling: String,
}

impl Entity for Script {
    const KIND: &str = "script";
}

pub fn script(key: &str) -> EntityRef<Script> {
    EntityRef::new(key)
}

pub fn kind() -> EntityKind<Msg, Script> {
    EntityKind::actor(|_| Script::default())
}

pub fn ops(ops: impl Into<Vec<Op>>) -> Do {
    Do(ops.into())
}

#[actor(message = Msg)]
impl Script {
    fn run(&mut self, on: On<Do>) -> Handled {
        on.event.0.into_iter().try_for_each(|op| self.apply(on.turn, op))
    }

    fn note(&mut self, on: On<Note>) {
        self.log.push(on.event.0);
    }

    fn worked(&mut self, on: On<Worked>) -> Handled {
        if on.event.0 == "poison" {
            return Err("a poisoned outcome".into());
        }
        self.worked.push(on.event.0);
        if on.turn.sender().is_some() {
            on.turn.reply(Log(self.log.clone()))?;
        }
        Ok(())
    }
}

impl Script {
    fn apply(&mut self, turn: &mut Turn<Msg>, op: Op) -> Handled {
        match op {
            Op::Add(number) => self.log.push(number),
            Op::Answer => turn.reply(Log(self.log.clone()))?,
            Op::KeepReply => self.reply = Reply::new(turn),
            Op::AnswerKept => std::mem::take(&mut self.reply).send(turn, Log(self.log.clone()))?,
            Op::Mail(key, ops) => turn.send(script(&key), Do(ops))?,
            Op::Forward(key, ops) => turn.forward_any(script(&key), Do(ops))?,
            Op::ForwardTo(actor) => turn.forward_any(actor, Go)?,
            Op::Tell(actor, number) => turn.send(actor, Note(number))?,
            Op::Item(key, number) => turn.send(crate::charts::order(&key), Item(number))?,
            Op::RememberSender => self.remembered = turn.sender(),
            Op::Remember(actor) => self.remembered = Some(actor),
            Op::TellRemembered(number) => {
                turn.send(self.remembered.ok_or("nobody")?, Note(number))?
            }
            Op::After(delay, ops) => turn.wake_after(delay, Do(ops))?,
            Op::Every(period, ops) => turn.wake_every_keyed(period, Msg::Do(ops), "every")?,
            Op::CancelEvery => turn.cancel_timer("every"),
            Op::Invoke(name) => turn.invoke(&name)?,
            Op::CancelInvoke(name) => turn.cancel_invoke(&name)?,
            Op::StartJob => turn.run_blocking(|| Go)?,
            Op::StopChild(child) => _ = turn.stop_child(child)?,
            Op::Fill(bytes) => self.filling = "x".repeat(bytes),
            Op::Stop => turn.stop()?,
            Op::Fail => return Err("told to fail".into()),
            Op::Panic => panic!("told to panic"),
        }
        Ok(())
    }
}
