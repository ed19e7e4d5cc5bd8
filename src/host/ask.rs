//! The host's side of an `ask`, and withdrawing one that nobody waits for.

use std::sync::{Arc, OnceLock};

use async_channel::Sender;

use super::Host;
use super::inbox::Control;
use crate::request::Asker;
use crate::{ActorRef, Message, NoAnswer, Status, Turn};

type Answer<M> = oneshot::Sender<Result<M, NoAnswer>>;

/// The actor that waits on a caller's behalf, once the host has taken the `ask` in.
pub type AskerAddress = Arc<OnceLock<ActorRef>>;

pub struct Caller<M> {
    pub answer: Answer<M>,
    pub asker: AskerAddress,
}

/// Tells the host if it is dropped before [`disarm`](Self::disarm).
pub struct Withdrawal<'a, M> {
    asker: Option<AskerAddress>,
    control: &'a Sender<Control<M>>,
}

impl<'a, M> Withdrawal<'a, M> {
    pub fn new(asker: AskerAddress, control: &'a Sender<Control<M>>) -> Self {
        Self { asker: Some(asker), control }
    }

    pub fn disarm(mut self) {
        self.asker = None;
    }
}

impl<M> Drop for Withdrawal<'_, M> {
    fn drop(&mut self) {
        if let Some(asker) = self.asker.take() {
            // It fails only if the host has ended.
            drop(self.control.try_send(Control::Withdraw(asker)));
        }
    }
}

impl<M: Message + 'static> Host<M> {
    /// The message is delivered even if its caller has given up, because it was accepted.
    pub(super) fn ask_for(
        &mut self,
        caller: Caller<M>,
        to: ActorRef,
        message: impl FnOnce(ActorRef) -> M + 'static,
        timeout: u64,
    ) {
        // A withdrawal can overtake its `ask` in the inbox.
        let has_given_up = caller.answer.is_closed();
        let asker = self.ask(to, message, timeout, caller.answer);
        caller.asker.get_or_init(|| asker);
        if has_given_up {
            self.withdraw(&caller.asker);
        }
    }

    pub(super) fn withdraw(&mut self, asker: &AskerAddress) {
        self.withdrawn.extend(asker.get());
    }

    /// Called after a step's turns, since an `ask` that they answered needs no stop.
    pub(super) fn stop_withdrawn(&mut self) {
        while let Some(asker) = self.withdrawn.pop() {
            if self.scheduler.status_of(asker) == Ok(Status::Active) {
                drop(self.stop(asker));
            }
        }
    }

    pub(super) fn ask(
        &mut self,
        to: ActorRef,
        message: impl FnOnce(ActorRef) -> M + 'static,
        timeout: u64,
        answer: Answer<M>,
    ) -> ActorRef {
        #[cfg(feature = "record")]
        let message = self.tape.asked(to, timeout, message);
        let counted = self.asking.clone();
        self.scheduler.spawn(Asker::new(to, message, timeout, move |_: &mut Turn<M>, outcome| {
            // The caller may have given up.
            drop((answer.send(outcome), counted));
            Ok(())
        }))
    }
}
