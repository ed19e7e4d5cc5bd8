//! Two-phase commit. Nothing here knows of the simulator.

use std::cell::Cell;
use std::rc::Rc;

pub use msg::*;
use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::{Name, Result};

#[derive(Debug, Message, Serialize, Deserialize)]
pub enum Msg {
    Begin,
    /// A participant finds that it cannot do its part.
    Trouble,
    Prepare,
    Yes,
    No,
    Commit,
    Abort,
    AskOutcome,
}

/// What a node has written down, and so still knows after a crash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Record {
    #[default]
    Blank,
    InDoubt,
    Committed,
    Aborted,
}

pub type Disk = Rc<Cell<Record>>;

pub struct Coordinator {
    pub disk: Disk,
    pub participants: Vec<Name<Participant>>,
}

#[state_machine(message = Msg)]
impl Coordinator {
    states! { initial Starting, Idle, Voting(usize), Committed, Aborted }

    transitions! {
        Starting  + always [is_new]                => Idle,
        Starting  + always [has_committed]         => Committed,
        Starting  + always               / abort   => Aborted,
        Idle      + Begin                / prepare => Voting,
        Voting    + Yes [is_last_vote]   / commit  => Committed,
        Voting    + Yes                  / count,
        Voting    + No                   / abort   => Aborted,
        Voting    + after(100)           / abort   => Aborted,
        Committed + AskOutcome           / answer_commit,
        Aborted   + AskOutcome           / answer_abort,
    }

    fn is_new(&self) -> bool {
        self.disk.get() == Record::Blank
    }

    fn has_committed(&self) -> bool {
        self.disk.get() == Record::Committed
    }

    fn is_last_vote(&self, voting: &usize) -> bool {
        voting + 1 == self.participants.len()
    }

    fn count(voting: &mut usize) {
        *voting += 1;
    }

    fn prepare(&mut self, turn: &mut Turn<Msg>) -> Result<()> {
        self.announce(turn, Record::InDoubt, || Msg::Prepare)
    }

    fn commit(&mut self, turn: &mut Turn<Msg>) -> Result<()> {
        self.announce(turn, Record::Committed, || Msg::Commit)
    }

    fn abort(&mut self, turn: &mut Turn<Msg>) -> Result<()> {
        self.announce(turn, Record::Aborted, || Msg::Abort)
    }

    fn answer_commit(turn: &mut Turn<Msg>) -> Result<()> {
        turn.reply(Commit)
    }

    fn answer_abort(turn: &mut Turn<Msg>) -> Result<()> {
        turn.reply(Abort)
    }
}

impl Coordinator {
    fn announce(&self, turn: &mut Turn<Msg>, record: Record, message: fn() -> Msg) -> Result<()> {
        self.disk.set(record);
        let mut participants = self.participants.iter().filter_map(Name::get);
        participants.try_for_each(|participant| turn.send(participant.untyped(), message()))
    }
}

pub struct Participant {
    pub disk: Disk,
    pub coordinator: Name<Coordinator>,
    /// The bug: having voted yes, it takes silence for consent.
    pub is_reckless: bool,
}

#[state_machine(message = Msg)]
impl Participant {
    states! { initial Starting, Working, Prepared, Committed, Aborted }

    transitions! {
        Starting + always [is_new]                     => Working,
        Starting + always [is_in_doubt]                => Prepared,
        Starting + always [has_committed]              => Committed,
        Starting + always                              => Aborted,
        Working  + Prepare                  / vote_yes => Prepared,
        Working  + Trouble | Abort          / abort    => Aborted,
        Working  + after(400)               / abort    => Aborted,
        Prepared + Commit                   / commit   => Committed,
        Prepared + Abort                    / abort    => Aborted,
        Prepared + after(150) [is_reckless] / commit   => Committed,
        Prepared + after(150)               / ask      => Prepared,
        Aborted  + Prepare                  / vote_no,
    }

    fn is_new(&self) -> bool {
        self.disk.get() == Record::Blank
    }

    fn is_in_doubt(&self) -> bool {
        self.disk.get() == Record::InDoubt
    }

    fn has_committed(&self) -> bool {
        self.disk.get() == Record::Committed
    }

    fn is_reckless(&self) -> bool {
        self.is_reckless
    }

    fn vote_yes(&mut self, turn: &mut Turn<Msg>) -> Result<()> {
        self.disk.set(Record::InDoubt);
        turn.reply(Yes)
    }

    fn vote_no(turn: &mut Turn<Msg>) -> Result<()> {
        turn.reply(No)
    }

    fn commit(&mut self) {
        self.disk.set(Record::Committed);
    }

    fn abort(&mut self) {
        self.disk.set(Record::Aborted);
    }

    fn ask(&mut self, turn: &mut Turn<Msg>) -> Result<()> {
        self.coordinator.get().map_or(Ok(()), |coordinator| turn.send(coordinator, AskOutcome))
    }
}
