//! All that happens between the world and a scheduler, with no clock, thread or I/O.
//!
//! A driver [applies](Runtime::apply) inputs, [runs turns](Runtime::run_turns), and polls for
//! [outputs](Runtime::next_output). A host takes its inputs from a clock, an inbox and a carrier, a
//! replay from a recording, and a simulation from a seed.

mod caller;
mod checked_jobs;
mod dead_letters;
#[cfg_attr(not(feature = "entities"), path = "no_entities.rs")]
mod entities;
mod incident;
mod input;
mod jobs;
mod load;
#[cfg(feature = "remote")]
mod node;
mod outlets;
mod output;
mod shutdown;
mod slow;

use std::any::Any;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

pub use self::caller::Caller;
pub use self::checked_jobs::CheckedJobs;
#[cfg(feature = "entities")]
pub use self::entities::EntityInput;
pub use self::incident::Incident;
pub use self::input::Input;
#[cfg(any(feature = "record", feature = "remote"))]
pub use self::input::NOBODY;
pub use self::jobs::{Jobs, Offload, Returned, Task, TaskKind, WorkLost};
pub use self::load::{Backlog, Held, Sender};
pub use self::outlets::OutletFull;
pub use self::output::{Next, Output};
pub use self::shutdown::{Intake, Outstanding, ShutdownReport};
pub use self::slow::SlowPolicy;
use crate::target::Target;
use crate::{
    ActorLogic, ActorRef, Budgets, Error, FifoDriver, LogEntry, Message, Observer, Scheduler,
};

pub struct Runtime<M: 'static> {
    scheduler: Scheduler<M>,
    /// Shared, because outlets and asks add to it from inside the scheduler.
    outputs: Outputs<M>,
    journal: Option<Box<dyn Journal<M>>>,
    protocol: Option<Box<dyn Protocol<M>>>,
    entities: Option<Box<entities::Hosted<M>>>,
    /// The receiver of the next message for [`NOBODY`].
    reached: Option<Target>,
    stage: shutdown::Stage,
    report: ShutdownReport,
    jobs: jobs::Running,
    outlets: outlets::Outlets,
    load: load::Load,
    slow: slow::Strikes,
    dead_letters: dead_letters::Tally,
    /// With these two, only `new` has to ask for `Message`.
    names: &'static [&'static str],
    index: fn(&M) -> usize,
}

type Outputs<M> = Rc<RefCell<VecDeque<Output<M>>>>;

/// Is shown all that a replay needs: each input before it takes effect, and what came of it.
pub trait Journal<M> {
    fn input(&mut self, input: &Input<M>);

    fn turn(&mut self, entry: &LogEntry, payload: Option<&M>);

    fn output(&mut self, output: &Output<M>);

    fn end(&mut self, is_idle: bool);

    /// An error is the last thing that it does.
    fn flush(&mut self) -> io::Result<()>;
}

/// The node that a runtime is on a network.
trait Protocol<M>: Any {
    fn receive(&mut self, scheduler: &mut Scheduler<M>, frame: &[u8]);

    fn poll(&mut self, scheduler: &mut Scheduler<M>);

    fn leave(&mut self, scheduler: &mut Scheduler<M>);

    /// Has mail from other nodes wait there, if it is for these actors.
    fn hold(&mut self, held: Held);

    fn set_intake(&mut self, intake: Intake);

    /// Other nodes' requests that have no outcome yet.
    fn open_requests(&self) -> usize;

    fn has_left(&self) -> bool;

    fn next_incident(&mut self) -> Option<Incident>;

    /// How many messages it could not decode since the last call, and the last one's receiver and
    /// reason.
    fn take_undecoded(&mut self) -> Option<(u64, ActorRef, Error)>;

    #[cfg_attr(not(feature = "record"), expect(dead_code, reason = "a replay asks for it"))]
    fn replay_version_1(&mut self, variants: &[String]);

    fn next_deadline(&self) -> Option<u64>;

    /// Whether a shutdown should wait for it.
    fn is_sending(&self) -> bool;

    /// The origins of mail for peers that are behind.
    fn feeders(&self) -> Vec<ActorRef>;
}

impl<M: Message + 'static> Runtime<M> {
    pub fn new(budgets: Budgets, backlog: Backlog) -> Self {
        let mut scheduler = Scheduler::new(budgets);
        scheduler.shield_starts(|start| drop(catch_unwind(AssertUnwindSafe(start))));
        scheduler.keep_dead_letters(true);
        Self {
            scheduler,
            outputs: Rc::default(),
            journal: None,
            protocol: None,
            entities: None,
            reached: None,
            stage: shutdown::Stage::Open,
            report: ShutdownReport::default(),
            jobs: jobs::Running::default(),
            outlets: outlets::Outlets::default(),
            load: load::Load::new(backlog),
            slow: slow::Strikes::default(),
            dead_letters: dead_letters::Tally::default(),
            names: M::NAMES,
            index: M::index,
        }
    }
}

impl<M: 'static> Runtime<M> {
    #[inline]
    pub fn scheduler(&self) -> &Scheduler<M> {
        &self.scheduler
    }

    /// What is done through this is no input, so no journal hears of it.
    #[inline]
    pub fn scheduler_mut(&mut self) -> &mut Scheduler<M> {
        &mut self.scheduler
    }

    /// An input that no value can stand for: a journal hears only of the logic's type.
    pub fn spawn<L: ActorLogic<M, P>, P: 'static>(&mut self, logic: L) -> ActorRef<P> {
        self.note(&Input::Spawn(std::any::type_name::<L>().into()));
        self.scheduler.spawn(logic)
    }

    /// Whether it is or was a node.
    pub fn has_joined(&self) -> bool {
        self.protocol.is_some()
    }

    /// Has its node take the frames that release 0.1.0 recorded, with these variants.
    #[cfg(feature = "record")]
    pub fn replay_version_1(&mut self, variants: &[String]) {
        self.protocol.iter_mut().for_each(|node| node.replay_version_1(variants));
    }

    /// Runs at most `limit` turns, and says how many; `None` if a panic cut them short.
    #[inline]
    pub fn run_turns(&mut self, limit: usize, observer: &mut impl Observer<M>) -> Option<usize> {
        let mut observers = (observer, Journalled(&mut self.journal));
        let turns =
            shielded(|| FifoDriver::new(&mut self.scheduler).run_turn(limit, &mut observers));
        self.load.count(turns.unwrap_or(1));
        turns
    }

    /// Has a journal write what it holds, so that it has the cause if a turn ends the process.
    pub fn flush_journal(&mut self) {
        if let Some(Err(error)) = self.journal.as_mut().map(|journal| journal.flush()) {
            self.journal = None;
            self.emit(Incident::RecordingFailed(error.into()).into());
        }
    }

    /// Completes the journal, if there is one, and starts another.
    pub fn replace_journal(&mut self, journal: Option<Box<dyn Journal<M>>>) {
        let is_idle = self.scheduler.is_idle();
        self.journal.iter_mut().for_each(|journal| journal.end(is_idle));
        self.flush_journal();
        self.journal = journal;
    }

    #[inline]
    fn note(&mut self, input: &Input<M>) {
        if let Some(journal) = &mut self.journal {
            journal.input(input);
        }
    }

    #[inline]
    pub fn emit(&self, output: Output<M>) {
        self.outputs.borrow_mut().push_back(output);
    }
}

/// Gives `None` after a panic, which has been printed, and has left the scheduler whole.
#[inline]
pub fn shielded<T>(act: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(act)).ok()
}

struct Journalled<'a, M>(&'a mut Option<Box<dyn Journal<M>>>);

impl<M> Observer<M> for Journalled<'_, M> {
    fn delivered(&mut self, entry: &LogEntry, payload: Option<&M>) {
        self.0.iter_mut().for_each(|journal| journal.turn(entry, payload));
    }

    fn wants_deliveries(&self) -> bool {
        self.0.is_some()
    }

    fn wants_notices(&self) -> bool {
        false
    }
}
