//! The two ways into a host.

use super::Host;
use super::ask::Answer;
use super::batch_queue::{Position, Receiver, Sender, bounded};
use super::offload::JobId;
use crate::{ActorRef, Message};

/// What waits in the bounded inbox.
pub enum Input<M: Message + 'static> {
    Send(ActorRef, M),
    /// Boxed, because each byte of an input has to travel between cores.
    Ask(Box<Ask<M>>),
    Call(Call<M>),
}

type Call<M> = Box<dyn FnOnce(&mut Host<M>) + Send>;

pub struct Ask<M> {
    pub to: ActorRef,
    pub message: M,
    pub timeout: u64,
    pub answer: Answer<M>,
}

/// What gets through when the inbox is full or closed. There is at most one for each job, outlet,
/// accepted `ask` or call to shut down, so this needs no bound of its own.
pub enum Control<M> {
    /// With `None`, the work was lost.
    Finished(JobId, Option<M>),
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
