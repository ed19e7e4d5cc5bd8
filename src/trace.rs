//! Turns and notices as `tracing` events.

use tracing::{debug, trace};

use crate::{LogEntry, Message, Notice, Observer, Transition, payload_name};

/// An observer that emits `tracing` events with the target `xactor`: turns at the level `TRACE`,
/// and notices, transitions among them, at `DEBUG`.
///
/// A host uses it whenever those are enabled. With a bare scheduler, give it to a driver and call
/// `record_notices(true)`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tracing;

impl<M: Message> Observer<M> for Tracing {
    fn delivered(&mut self, entry: &LogEntry, _: Option<&M>) {
        trace!(
            target: "xactor",
            event = payload_name(M::NAMES, entry.payload_index),
            to = entry.to.address(),
            from = entry.from.map(|from| from.address()),
            sequence = entry.sequence,
            execution = %entry.correlation,
            fuel = Some(entry.remaining_fuel).filter(|&fuel| fuel != u32::MAX),
            "turn"
        );
    }

    fn noticed(&mut self, notice: &Notice) {
        let name = |index| payload_name(M::NAMES, index);
        match *notice {
            Notice::Transition(Transition {
                actor, chart, source, trigger, row, target, ..
            }) => {
                debug!(target: "xactor", actor = actor.address(), chart, source, trigger, row, target, "transition");
            }
            Notice::Spawned { actor, parent } => {
                debug!(target: "xactor", actor = actor.address(), parent = parent.map(|parent| parent.address()), "spawned");
            }
            Notice::Ended { actor, status } => {
                debug!(target: "xactor", actor = actor.address(), %status, "ended")
            }
            Notice::Dropped { to, payload_index, .. } => {
                debug!(target: "xactor", to = to.address(), event = name(payload_index), "dropped");
            }
            Notice::Unhandled { actor, payload_index } => {
                debug!(target: "xactor", actor = actor.address(), event = name(payload_index), "unhandled");
            }
            Notice::AuxiliaryRow { .. } | Notice::Requested { .. } | Notice::Concluded { .. } => {}
            _ => debug!(target: "xactor", ?notice),
        }
    }

    fn wants_deliveries(&self) -> bool {
        tracing::event_enabled!(target: "xactor", tracing::Level::TRACE)
    }

    fn wants_notices(&self) -> bool {
        tracing::event_enabled!(target: "xactor", tracing::Level::DEBUG)
    }
}
