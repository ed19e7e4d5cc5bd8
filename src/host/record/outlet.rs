//! An outlet's actor ends by what its reader does, so that is an input too.

use async_channel::Sender;

use super::{Entry, Tape};
use crate::{ActorLogic, Envelope, Handled, OutletFull, Turn};

pub struct Outlet<M, L> {
    tape: Tape<M>,
    reader: Sender<M>,
    forwarder: L,
}

impl<M> Tape<M> {
    pub fn outlet<L>(&self, reader: Sender<M>, forwarder: L) -> Outlet<M, L> {
        self.write(Entry::Outlet);
        Outlet { tape: self.clone(), reader, forwarder }
    }
}

#[diagnostic::do_not_recommend]
impl<M: 'static, L: ActorLogic<M>> ActorLogic<M> for Outlet<M, L> {
    fn handle(&mut self, turn: &mut Turn<M>, cause: Envelope<M>) -> Handled {
        let sequence = cause.sequence;
        if self.tape.is_replaying() {
            match self.tape.outlet_end() {
                Some(true) => return Err(OutletFull.into()),
                Some(false) => turn.stop()?,
                // The test need not read it.
                None => drop(self.reader.try_send(cause.payload)),
            }
            return Ok(());
        }
        let handled = self.forwarder.handle(turn, cause);
        if handled.is_err() || !turn.is_active() {
            self.tape.write(Entry::OutletEnded { sequence, full: handled.is_err() });
        }
        handled
    }
}
