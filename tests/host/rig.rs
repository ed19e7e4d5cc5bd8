//! A host that a test steps by hand, and an actor that does as it is told.
//!
//! Every host here is recorded, and replayed at the end of its test.

use std::cell::{Cell, RefCell};
use std::fs::File;
use std::ops::Deref;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Wake, Waker};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::{Handle, Host, HostBuilder, Next, Recording, Replay};

pub use self::msg::*;

/// Long enough never to run out, so that a fault shows as a failure and not as a hang.
pub const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Message, Serialize, Deserialize)]
#[message(derive(Clone))]
pub enum Msg {
    Do(Order),
    Number(u32),
    Spin,
}

type Act = Arc<dyn Fn(&mut Turn<Msg>) -> Handled + Send + Sync>;

/// A closure. A recording holds its place in [`ORDERS`].
#[derive(Clone, Serialize, Deserialize)]
pub struct Order {
    /// `None` if a turn made it, and so makes it again in a replay.
    place: Option<usize>,
    #[serde(skip)]
    act: Option<Act>,
    is_explosive: bool,
}

static ORDERS: Mutex<Vec<Act>> = Mutex::new(Vec::new());

thread_local!(static IS_IN_TURN: Cell<bool> = const { Cell::new(false) });

pub fn order(act: impl Fn(&mut Turn<Msg>) -> Handled + Send + Sync + 'static) -> Do {
    let (act, mut orders): (Act, _) = (Arc::new(act), ORDERS.lock().unwrap());
    let place = (!IS_IN_TURN.get()).then_some(orders.len());
    orders.extend(place.map(|_| act.clone()));
    Do(Order { place, act: Some(act), is_explosive: false })
}

/// A message that panics when it is dropped.
pub fn explosive() -> Do {
    Do(Order { place: None, act: None, is_explosive: true })
}

impl Order {
    pub fn run(&self, turn: &mut Turn<Msg>) -> Handled {
        let act =
            self.act.clone().unwrap_or_else(|| ORDERS.lock().unwrap()[self.place.unwrap()].clone());
        let was_in_turn = IS_IN_TURN.replace(true);
        let handled = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| act(turn)));
        IS_IN_TURN.set(was_in_turn);
        handled.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Drop for Order {
    fn drop(&mut self) {
        assert!(!self.is_explosive, "on purpose");
    }
}

pub fn number(message: Option<Msg>) -> Option<u32> {
    if let Some(Msg::Number(number)) = message { Some(number) } else { None }
}

#[derive(Default)]
pub struct Puppet {
    pub numbers: Rc<RefCell<Vec<u32>>>,
}

#[actor(message = Msg)]
impl Puppet {
    fn act(&mut self, on: On<Do>) -> Handled {
        on.event.0.run(on.turn)
    }

    fn note(&mut self, on: On<Number>) {
        self.numbers.borrow_mut().push(on.event.0);
    }

    fn spin(&mut self, on: On<Spin>, me: ActorRef<Self>) -> xactor::Result<()> {
        on.turn.send(me, Spin)
    }
}

#[derive(Default)]
pub struct Alarm(pub AtomicUsize);

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        self.0.fetch_add(1, Ordering::SeqCst);
    }
}

pub struct Rig {
    pub host: Host<Msg>,
    pub puppet: ActorRef<Puppet>,
    pub numbers: Rc<RefCell<Vec<u32>>>,
    pub incidents: Rc<RefCell<Vec<String>>>,
    alarm: Arc<Alarm>,
    /// Last, so that the host has ended when it is dropped.
    replay: Rerun,
}

impl Rig {
    pub fn new(builder: HostBuilder) -> (Self, Handle<Msg>) {
        let ((mut host, handle), puppet) = (builder.build(), Puppet::default());
        let (numbers, incidents) = (puppet.numbers.clone(), Rc::<RefCell<Vec<String>>>::default());
        let list = incidents.clone();
        host.on_incident(move |incident| list.borrow_mut().push(incident.to_string()));
        let (puppet, replay) =
            (host.spawn(puppet), Rerun::new(|host| _ = host.spawn(Puppet::default())));
        host.record(File::create(&replay.path).unwrap()).unwrap();
        (Self { puppet, host, numbers, incidents, alarm: Arc::default(), replay }, handle)
    }

    /// Spawns anything but a puppet, which the replay knows how to make.
    pub fn spawn<P>(
        &mut self,
        spawn: impl Fn(&mut Host<Msg>) -> ActorRef<P> + 'static,
    ) -> ActorRef<P> {
        let actor = spawn(&mut self.host);
        self.replay.spawns.push(Box::new(move |host| spawn(host).untyped()));
        actor
    }

    pub fn step(&mut self, now: u64) -> Next {
        self.host.step(now, &Waker::from(self.alarm.clone()))
    }

    /// Steps until the host has nothing to do at this time.
    pub fn settle(&mut self, now: u64) -> Next {
        (0..100_000)
            .map(|_| self.step(now))
            .find(|next| *next != Next::Now)
            .expect("the host stays busy")
    }

    pub fn wakes(&self) -> usize {
        self.alarm.0.swap(0, Ordering::SeqCst)
    }
}

/// A host on a thread of its own.
pub struct Running {
    handle: Handle<Msg>,
    _replay: Rerun,
}

pub fn on_thread<T: Send + 'static>(
    builder: HostBuilder,
    set_up: impl Fn(&mut Host<Msg>) -> T + Clone + Send + 'static,
) -> (Running, T) {
    let again = set_up.clone();
    let replay = Rerun::new(move |host| drop(again(host)));
    let file = File::create(&replay.path).unwrap();
    let recorded = move |host: &mut Host<Msg>| {
        host.on_incident(drop);
        let made = set_up(host);
        host.record(file).unwrap();
        made
    };
    let (handle, made) = builder.on_thread(recorded).unwrap();
    (Running { handle, _replay: replay }, made)
}

impl Deref for Running {
    type Target = Handle<Msg>;

    fn deref(&self) -> &Handle<Msg> {
        &self.handle
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.handle.shutdown_now();
        self.handle.blocking_join();
    }
}

type Spawn = Box<dyn Fn(&mut Host<Msg>) -> ActorRef>;
type SetUp = Box<dyn Fn(&mut Host<Msg>)>;

/// Replays a recording when it is dropped.
struct Rerun {
    path: PathBuf,
    set_up: SetUp,
    spawns: Vec<Spawn>,
}

impl Rerun {
    fn new(set_up: impl Fn(&mut Host<Msg>) + 'static) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name =
            format!("host-{}-{}.jsonl", std::process::id(), COUNT.fetch_add(1, Ordering::SeqCst));
        let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
        Self { path, set_up: Box::new(set_up), spawns: Vec::new() }
    }
}

impl Drop for Rerun {
    fn drop(&mut self) {
        if std::thread::panicking() {
            return;
        }
        let (mut replay, mut spawns) =
            (Replay::new(Recording::open(&self.path).unwrap()), self.spawns.iter());
        replay.host_mut().on_incident(drop);
        (self.set_up)(replay.host_mut());
        replay.on_spawn(|host, logic| match logic.ends_with("Puppet") {
            true => Some(host.spawn(Puppet::default()).untyped()),
            false => spawns.next().map(|spawn| spawn(host)),
        });
        assert!(!replay.run().unwrap().is_cut_short);
        std::fs::remove_file(&self.path).unwrap();
    }
}
