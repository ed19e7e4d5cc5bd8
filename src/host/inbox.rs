//! The two ways into a host.

use super::Host;
use super::ask::Answer;
use super::batch_queue::{Position, Receiver, Sender, bounded};
use crate::{ActorRef, Job, Message, Name, Open, Recipient};

/// What waits in the bounded inbox.
pub enum Input<M: Message + 'static> {
    Send(ActorRef, M),
    SendByName(Name, M),
    /// Boxed, because each byte of an input has to travel between cores.
    Ask(Box<Ask<M>>),
    Call(Call<M>),
}

type Call<M> = Box<dyn FnOnce(&mut Host<M>) + Send>;

/// A [`Recipient`] on its way to the host. A name is looked up there, when its turn comes.
pub enum Target {
    Address(ActorRef),
    Name(Name),
}

impl Target {
    #[inline]
    pub fn of<P>(to: &impl Recipient<P>) -> Self {
        to.name().map_or_else(|| Self::Address(to.mailbox().unwrap_or(NOBODY)), Self::Name)
    }

    #[inline]
    pub fn send<M: Message>(self, message: M) -> Input<M> {
        match self {
            Self::Address(to) => Input::Send(to, message),
            Self::Name(to) => Input::SendByName(to, message),
        }
    }
}

/// The address that names no actor.
pub const NOBODY: ActorRef = ActorRef::from_address(0);

impl Recipient<Open> for Target {
    fn mailbox(&self) -> Option<ActorRef> {
        match self {
            Self::Address(to) => Some(*to),
            Self::Name(to) => to.mailbox(),
        }
    }

    fn name(&self) -> Option<Name> {
        if let Self::Name(name) = self { Some(name.clone()) } else { None }
    }
}

pub struct Ask<M> {
    pub to: Target,
    pub message: M,
    pub timeout: u64,
    pub answer: Answer<M>,
}

/// What gets through when the inbox is full or closed. There is at most one for each job, outlet,
/// accepted `ask` or call to shut down, so this needs no bound of its own.
pub enum Control<M> {
    /// With `None`, the work was lost.
    Finished(Job, Option<M>),
    Stop(ActorRef),
    /// The caller of the `ask` at this position among the inputs has given up.
    Withdraw(Position),
    /// Within this many milliseconds.
    ShutDown(u64),
}

pub struct Inbox<M: Message + 'static> {
    pub inputs: Receiver<Input<M>>,
    pub controls: Receiver<Control<M>>,
    control: Sender<Control<M>>,
}

pub fn open<M: Message>(capacity: usize) -> (Inbox<M>, Sender<Input<M>>) {
    let ((input, inputs), (control, controls)) = (bounded(capacity), bounded(usize::MAX));
    (Inbox { inputs, controls, control }, input)
}

impl<M: Message> Inbox<M> {
    pub fn control(&self) -> Sender<Control<M>> {
        self.control.clone()
    }
}
