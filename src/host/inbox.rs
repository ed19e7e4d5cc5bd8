//! The two ways into a host.

use std::time::{Duration, Instant};

use super::batch_queue::{Position, Receiver, Sender, bounded};
use super::{Host, sender};
use crate::runtime::{Caller, Held, Returned};
use crate::target::{Lookup, Target};
use crate::{ActorRef, Job, Name, NoAnswer};

/// What waits in the bounded inbox.
pub enum Request<M: 'static> {
    Send(ActorRef, M),
    /// These two are looked up on the host, when their turn comes.
    SendByName(Name, M),
    SendToEntity(Lookup, M),
    /// Boxed, because each byte of a request has to travel between cores.
    Ask(Box<Ask<M>>),
    Call(Box<Call<M>>),
    Nothing,
}

/// The queue writes this over the places that it is about to use.
impl<M> Default for Request<M> {
    #[inline]
    fn default() -> Self {
        Self::Nothing
    }
}

pub struct Call<M: 'static> {
    /// The actor that it asks, if it does.
    pub to: Option<Target>,
    pub run: Run<M>,
}

type Run<M> = Box<dyn FnOnce(&mut Host<M>) + Send>;

impl<M> Request<M> {
    #[inline]
    pub fn send(to: Target, message: M) -> Self {
        match to {
            Target::Address(to) => Self::Send(to, message),
            Target::Name(to) => Self::SendByName(to, message),
            Target::Entity(to) => Self::SendToEntity(to, message),
        }
    }

    pub fn call(run: impl FnOnce(&mut Host<M>) + Send + 'static) -> Self {
        Self::Call(Box::new(Call { to: None, run: Box::new(run) }))
    }
}

pub type Answer<M> = oneshot::Sender<Box<Result<M, NoAnswer>>>;

pub struct Ask<M> {
    pub to: Target,
    pub message: M,
    /// The index of its declared answer.
    pub declared: Option<usize>,
    pub deadline: Deadline,
    pub answer: Answer<M>,
    pub caller: Caller,
}

/// In two parts, since a timeout may be too long to add to an instant.
#[derive(Clone, Copy)]
pub struct Deadline {
    start: Instant,
    timeout: Duration,
}

impl Deadline {
    pub fn after(timeout: Duration) -> Self {
        Self { start: Instant::now(), timeout }
    }

    /// The wait so far counts in whole milliseconds, so that a short one leaves a timeout exact.
    pub fn left_at(self, now: Instant) -> Duration {
        let waited = super::clock::whole_milliseconds(now.saturating_duration_since(self.start));
        self.timeout.saturating_sub(Duration::from_millis(waited))
    }
}

/// What gets through when the inbox is full or closed. There is at most one for each job, outlet,
/// accepted `ask`, call to the store or call to shut down, so this needs no bound of its own.
pub enum Control {
    /// With `None`, the work was lost or cancelled.
    Returned(Job, Option<Returned>),
    Stop(ActorRef),
    /// The caller of the `ask` at this position among the requests has given up.
    Withdraw(Position),
    /// Within this many milliseconds.
    ShutDown(u64),
    /// What the store has to say.
    #[cfg(feature = "entities")]
    Entities(Box<crate::runtime::EntityInput>),
}

impl Default for Control {
    fn default() -> Self {
        Self::Withdraw(0)
    }
}

pub struct Inbox<M: 'static> {
    pub requests: Receiver<Request<M>>,
    pub controls: Receiver<Control>,
    control: Sender<Control>,
}

pub fn open<M>(capacity: usize) -> (Inbox<M>, Sender<Request<M>>) {
    let ((request, requests), (control, controls)) = (bounded(capacity), bounded(usize::MAX));
    (Inbox { requests, controls, control }, request)
}

impl<M> Inbox<M> {
    pub fn control(&self) -> Sender<Control> {
        self.control.clone()
    }

    /// Has those who send to these actors wait, as if the inbox were full.
    pub fn hold(&self, held: Held) {
        if held.is_nobody() {
            return self.requests.set_gate(None);
        }
        self.requests.set_gate(Some(Box::new(move |request, has_room| {
            let holds = |to: &Target| held.holds_target(to, sender::current());
            let is_held = match request {
                Request::Send(to, _) => holds(&Target::Address(*to)),
                Request::SendByName(to, _) => holds(&Target::Name(to.clone())),
                Request::SendToEntity(to, _) => holds(&Target::Entity(Lookup::clone(to))),
                Request::Ask(ask) => holds(&ask.to),
                Request::Call(call) => call.to.as_ref().and_then(holds),
                Request::Nothing => None,
            };
            if has_room && is_held == Some(false) {
                sender::has_sent();
            }
            is_held == Some(true)
        })));
    }
}

impl Control {
    pub fn ends_commit(&self) -> bool {
        match self {
            #[cfg(feature = "entities")]
            Self::Entities(input) => input.ends_commit(),
            _ => false,
        }
    }
}
