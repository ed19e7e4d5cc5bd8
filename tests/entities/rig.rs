//! A host that a test steps itself, on a store that the test can stall and fail.

use std::cell::RefCell;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::sync::{Arc, Condvar, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use xactor::prelude::*;
use xactor::store::{
    Batch, Due, EntityId, KeyRecord, Memory, Opening, Record, Store, StoreError, StoreErrorKind,
};
use xactor::{
    AskError, DeadLetter, Handle, Handles, Host, HostBuilder, IntoMessage, Next, NoAnswer,
    Recipient,
};

use crate::script::{self, Msg, Op, ops, script};

pub const MINUTE: u64 = 60_000;

#[derive(Default)]
pub struct Switches {
    pub is_stalled: bool,
    pub failure: Option<StoreErrorKind>,
    pub commits: usize,
    pub loads: usize,
}

#[derive(Clone, Default)]
pub struct Disk {
    pub memory: Memory,
    switches: Arc<(Mutex<Switches>, Condvar)>,
}

impl Disk {
    pub fn set<T>(&self, change: impl FnOnce(&mut Switches) -> T) -> T {
        let result = change(&mut self.switches.0.lock().unwrap());
        self.switches.1.notify_all();
        result
    }

    pub fn record(&self, kind: &str, key: &str) -> Option<Record> {
        self.memory.clone().load(&EntityId::new(kind, key)).unwrap()
    }
}

impl Store for Disk {
    fn acquire(&mut self) -> Result<Option<Opening>, StoreError> {
        self.memory.acquire()
    }

    fn commit(&mut self, batch: &Batch) -> Result<(), StoreError> {
        let (switches, changed) = &*self.switches;
        let mut switches =
            changed.wait_while(switches.lock().unwrap(), |it| it.is_stalled).unwrap();
        switches.commits += usize::from(!batch.is_empty());
        match switches.failure {
            Some(kind) => Err(StoreError::new(kind, "the disk is full")),
            None => self.memory.commit(batch),
        }
    }

    fn load(&mut self, entity: &EntityId) -> Result<Option<Record>, StoreError> {
        self.set(|switches| switches.loads += 1);
        self.memory.load(entity)
    }

    fn load_key(&mut self, entity: &EntityId, key: &str) -> Result<Option<KeyRecord>, StoreError> {
        self.memory.load_key(entity, key)
    }

    fn due(&mut self, after: Option<&Due>, limit: usize) -> Result<Vec<Due>, StoreError> {
        self.memory.due(after, limit)
    }

    fn list(
        &mut self,
        kind: &str,
        state: Option<&str>,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<String>, StoreError> {
        self.memory.list(kind, state, after, limit)
    }
}

pub type Asked = Pin<Box<dyn Future<Output = Result<Msg, AskError>>>>;

pub struct Rig {
    pub host: Host<Msg>,
    pub handle: Handle<Msg>,
    pub now: u64,
    pub has_ended: bool,
    pub incidents: Rc<RefCell<Vec<String>>>,
    pub dead_letters: Rc<RefCell<Vec<DeadLetter<Msg>>>>,
}

/// A step that waits for the store's thread or a job is repeated this often before a test fails.
const PATIENCE: usize = 100_000;

impl Rig {
    /// With no store, a host needs no thread, so it is at rest whenever a step says so.
    pub fn new(disk: Option<&Disk>, set_up: impl FnOnce(&mut Host<Msg>)) -> Self {
        Self::built(HostBuilder::new(), disk, set_up)
    }

    pub fn built(
        builder: HostBuilder,
        disk: Option<&Disk>,
        set_up: impl FnOnce(&mut Host<Msg>),
    ) -> Self {
        let (mut host, handle) = builder.build();
        disk.into_iter().for_each(|disk| host.open_store(disk.clone()).unwrap());
        set_up(&mut host);
        let (incidents, dead_letters) =
            (Rc::<RefCell<Vec<_>>>::default(), Rc::<RefCell<Vec<_>>>::default());
        let (reported, dead) = (incidents.clone(), dead_letters.clone());
        host.on_incident(move |incident| reported.borrow_mut().push(incident.to_string()));
        host.on_dead_letter(move |letter| dead.borrow_mut().push(letter));
        Self { host, handle, now: 0, has_ended: false, incidents, dead_letters }
    }

    pub fn scripts(disk: Option<&Disk>) -> Self {
        Self::new(disk, |host| host.add_kind(script::kind()))
    }

    pub fn step(&mut self) {
        let mut next = Next::Now;
        while next == Next::Now || matches!(next, Next::At(time) if time <= self.now) {
            next = self.host.step(self.now, Waker::noop());
        }
        self.has_ended = next == Next::Never;
    }

    pub fn wait(&mut self, milliseconds: u64) {
        self.now += milliseconds;
        self.step();
    }

    #[track_caller]
    pub fn until<T>(&mut self, mut found: impl FnMut(&mut Self) -> Option<T>) -> T {
        for _ in 0..PATIENCE {
            self.step();
            if let Some(found) = found(self) {
                return found;
            }
            std::thread::sleep(Duration::from_micros(100));
        }
        panic!("it never happened; the incidents are {:?}", self.incidents.borrow())
    }

    #[track_caller]
    pub fn finish<T>(&mut self, future: impl Future<Output = T>) -> T {
        let mut future = pin!(future);
        self.until(|_| poll(future.as_mut()))
    }

    pub fn send<P: Handles<E>, E: IntoMessage<Msg>>(&mut self, to: impl Recipient<P>, event: E) {
        self.host.send(to, event).unwrap();
        self.step();
    }

    /// Makes an ask that waits for a day, and does not wait for its answer.
    pub fn begin<P: Handles<E> + 'static, E: Into<Msg> + 'static>(
        &mut self,
        to: impl Recipient<P> + 'static,
        event: E,
    ) -> Asked {
        let handle = self.handle.clone();
        let mut asked: Asked =
            Box::pin(async move { handle.ask_any(to, event, Duration::from_hours(24)).await });
        assert_eq!(poll(asked.as_mut()), None);
        self.step();
        asked
    }

    #[track_caller]
    pub fn ask<P: Handles<E> + 'static, E: Into<Msg> + 'static>(
        &mut self,
        to: impl Recipient<P> + 'static,
        event: E,
    ) -> Result<Msg, AskError> {
        let asked = self.begin(to, event);
        self.finish(asked)
    }

    /// Runs these, and gives the log once they are committed.
    #[track_caller]
    pub fn run(&mut self, key: &str, first: impl Into<Vec<Op>>) -> Result<Vec<u32>, AskError> {
        self.ask(script(key), ops([first.into(), vec![Op::Answer]].concat())).map(log)
    }

    #[track_caller]
    pub fn log(&mut self, key: &str) -> Vec<u32> {
        self.run(key, []).unwrap()
    }

    pub fn take_incidents(&mut self) -> String {
        self.incidents.take().join("\n")
    }

    pub fn dead(&self) -> Vec<Msg> {
        self.dead_letters.borrow().iter().map(|letter| letter.payload.clone()).collect()
    }
}

pub fn poll<T>(future: Pin<&mut (impl Future<Output = T> + ?Sized)>) -> Option<T> {
    match future.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => Some(value),
        Poll::Pending => None,
    }
}

#[track_caller]
pub fn log(answer: Msg) -> Vec<u32> {
    let Msg::Log(log) = answer else { panic!("{answer:?} is no log") };
    log
}

pub fn refused<T>(error: impl Into<xactor::Error>) -> Result<T, AskError> {
    Err(NoAnswer::Refused(error.into()).into())
}

/// A plain actor that keeps what it is sent, and answers `Go`.
#[derive(Clone, Default)]
pub struct Sink(pub Rc<RefCell<Vec<Msg>>>);

impl ActorLogic<Msg> for Sink {
    fn handle(&mut self, turn: &mut Turn<Msg>, cause: Envelope<Msg>) -> Handled {
        if cause.payload == Msg::Go {
            turn.reply(Msg::Worked(format!("answer {}", self.0.borrow().len())))?;
        }
        self.0.borrow_mut().push(cause.payload);
        Ok(())
    }
}
