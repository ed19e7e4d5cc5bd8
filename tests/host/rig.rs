//! A host that a test steps by hand, and an actor that does as it is told.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::{Wake, Waker};
use std::time::Duration;

use xactor::prelude::*;
use xactor::{Handle, Host, HostBuilder, Next};

pub use self::msg::*;

/// Long enough never to run out, so that a fault shows as a failure and not as a hang.
pub const PATIENCE: Duration = Duration::from_secs(60);

type Order = Box<dyn FnOnce(&mut Turn<Msg>) -> Handled + Send>;

#[derive(Message)]
pub enum Msg {
    Do(Order),
    Number(u32),
    Spin,
}

pub fn order(act: impl FnOnce(&mut Turn<Msg>) -> Handled + Send + 'static) -> Do {
    Do(Box::new(act))
}

/// A message that panics when it is dropped.
pub fn explosive() -> Do {
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("on purpose");
        }
    }
    let bomb = Bomb;
    order(move |_| {
        drop(bomb);
        Ok(())
    })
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
        on.event.0(on.turn)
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
}

impl Rig {
    pub fn new(builder: HostBuilder) -> (Self, Handle<Msg>) {
        let ((mut host, handle), puppet) = (builder.build(), Puppet::default());
        let (numbers, incidents) = (puppet.numbers.clone(), Rc::<RefCell<Vec<String>>>::default());
        let list = incidents.clone();
        host.on_incident(move |incident| list.borrow_mut().push(incident.to_string()));
        (
            Self { puppet: host.spawn(puppet), host, numbers, incidents, alarm: Arc::default() },
            handle,
        )
    }

    pub fn step(&mut self, now: u64) -> Next {
        self.host.step(now, &Waker::from(self.alarm.clone()))
    }

    /// Steps until the host has nothing to do at this time.
    pub fn settle(&mut self, now: u64) -> Next {
        (0..10_000)
            .map(|_| self.step(now))
            .find(|next| *next != Next::Now)
            .expect("the host stays busy")
    }

    pub fn wakes(&self) -> usize {
        self.alarm.0.swap(0, Ordering::SeqCst)
    }
}
