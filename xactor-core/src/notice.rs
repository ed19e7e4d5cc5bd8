use crate::{ActorRef, CorrelationId, Metadata, NoAnswer, Status, Transition};

/// Something that happened other than a delivery. See [`Scheduler::record_notices`].
///
/// [`Scheduler::record_notices`]: crate::Scheduler::record_notices
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    /// An actor was created. Its `start` has not run yet.
    Spawned {
        /// The new actor.
        actor: ActorRef,
        /// Who spawned it; `None` for the host.
        parent: Option<ActorRef>,
    },
    /// An actor ended.
    Ended {
        /// Who.
        actor: ActorRef,
        /// How.
        status: Status,
    },
    /// A message will never be handled, because its receiver has ended. It is a dead letter.
    Dropped {
        /// The receiver.
        to: ActorRef,
        /// The sender; `None` for the host.
        from: Option<ActorRef>,
        /// The message's execution.
        correlation: CorrelationId,
        /// The message's variant.
        payload_index: usize,
    },
    /// A request was given its address, which its target sees as the sender.
    Requested {
        /// That address.
        request: ActorRef,
        /// The asker; `None` for the host.
        by: Option<ActorRef>,
    },
    /// A request or an ask got its one outcome.
    Concluded {
        /// Its address.
        request: ActorRef,
        /// Why it has no answer; `None` if it has one.
        unanswered: Option<NoAnswer>,
    },
    /// An actor answered one of the host's asks.
    Answered {
        /// Who; `None` for the host.
        by: Option<ActorRef>,
        /// The answer's variant.
        payload_index: usize,
    },
    /// The outcome of a request or of offloaded work was queued. Its sender is that of the turn
    /// that asked for it, so that a `reply` reaches the same actor.
    Relayed {
        /// The message's sequence number.
        sequence: u64,
        /// Who really sent it; `None` for the host.
        by: Option<ActorRef>,
    },
    /// An entity put the message of this turn in its queue, as it does until it has been loaded.
    Queued {
        /// The entity's address.
        actor: ActorRef,
        /// The message's sequence number.
        sequence: u64,
    },
    /// An entity used this turn for a message from its queue, or from one of its timers.
    Dequeued {
        /// The entity's address.
        actor: ActorRef,
        /// The sequence number that it was queued with; `None` for a timer's.
        sequence: Option<u64>,
        /// The message's variant.
        message: &'static str,
    },
    /// An actor had no row or method for a message.
    Unhandled {
        /// The receiver.
        actor: ActorRef,
        /// The message's variant.
        payload_index: usize,
    },
    /// A row of a chart fired, other than an `entry`, `exit` or `defer` row.
    Transition(Transition),
    /// An `entry` or `exit` row ran, or a `defer` row held a message, or held it once more.
    AuxiliaryRow {
        /// The actor that runs the chart.
        actor: ActorRef,
        /// The row's place in the table, from 0.
        row: usize,
        /// The chart's whole table.
        table: Metadata,
    },
}
