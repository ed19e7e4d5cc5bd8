//! Recording a host that is a node. The protocol is deterministic, so its frames are its inputs.

use super::format::Joined;
use super::{Entry, Tape};
use crate::remote::Connection;
use crate::{Host, Message};

impl<M> Tape<M> {
    /// Notes how a host joins. In a replay it joins as the recorded one did, and sends nothing.
    pub fn joining(&self, mut connection: Connection) -> Connection {
        if let Some(recorded) = self.recorded_node() {
            connection.incarnation = recorded.incarnation;
            connection.frame_bytes = recorded.frame_bytes;
        }
        if self.is_replaying() {
            connection.send = Box::new(drop);
        }
        self.joined(&connection);
        connection
    }

    pub fn joined(&self, connection: &Connection) {
        let Connection { ref name, incarnation, frame_bytes, .. } = *connection;
        self.write(Entry::Joined(Joined { name: name.clone(), incarnation, frame_bytes }));
    }

    pub fn received(&self, frame: &[u8]) {
        if self.is_recording() {
            self.write(Entry::Frame(frame.into()));
        }
    }
}

impl<M: Message + 'static> Host<M> {
    pub(super) fn repeat_frame(&mut self, frame: &[u8]) {
        if let Some(membership) = &mut self.membership {
            let now = self.scheduler.now();
            membership.node.receive(&mut self.scheduler, now, frame);
        }
    }
}
