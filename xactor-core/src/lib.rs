//! The deterministic core of xactor: messages, addresses, turns and the scheduler.
//!
//! Depend on `xactor-rs`, which re-exports all of this. Without the feature `alloc`, only the
//! message traits, addresses and errors remain.
#![no_std]
#![forbid(unsafe_code)]

mod address;
mod entity_error;
mod error;
mod message;
mod metadata;
mod question;
#[cfg(feature = "serde")]
mod serial;
mod signal;
mod status;
mod ticks;
mod transition;

pub use address::{ActorRef, Handles, NoEvent, Only, Open};
pub use entity_error::EntityError;
pub use error::{Error, ErrorKind, Panicked, Result};
pub use message::{Event, IntoMessage, Message};
pub use metadata::Metadata;
pub use question::{Declared, NoReply, Question, Replies, Unchecked};
pub use signal::{Ended, Signal, Timeout, payload_name};
pub use status::Status;
pub use ticks::next_tick;
pub use transition::Transition;

#[cfg(feature = "alloc")]
extern crate alloc;

#[cfg(feature = "alloc")]
mod arena;
#[cfg(feature = "alloc")]
mod budgets;
#[cfg(feature = "alloc")]
mod correlation;
#[cfg(feature = "alloc")]
mod drivers;
#[cfg(feature = "alloc")]
mod log;
#[cfg(feature = "alloc")]
mod logic;
#[cfg(feature = "alloc")]
mod name;
#[cfg(feature = "alloc")]
mod notice;
#[cfg(feature = "alloc")]
mod observer;
#[cfg(feature = "alloc")]
mod scheduler;
#[cfg(feature = "alloc")]
mod store;
#[cfg(feature = "alloc")]
mod timer_key;
#[cfg(feature = "alloc")]
mod turn;
#[cfg(feature = "std")]
mod unwind;

#[cfg(feature = "alloc")]
#[doc(hidden)]
pub use turn::{ATTEND, Changes, Effect, HeldMail, Invocation, Lease, Transaction};
#[cfg(feature = "alloc")]
pub use {
    budgets::Budgets,
    correlation::CorrelationId,
    drivers::{FifoDriver, TestDriver},
    log::{Difference, EnvelopeLog, LogEntry},
    logic::{ActorLogic, BoxError, Envelope, Handled, On, Unopened},
    name::{Name, Recipient},
    notice::Notice,
    observer::Observer,
    scheduler::{Description, Scheduler},
    timer_key::TimerKey,
    turn::{
        Cause, DeadLetter, Deferred, FailureContext, Forwarded, Job, JobChange, MAX_START_DEPTH,
        NoAnswer, Outcome, Prepaid, Reply, Requests, Turn, Undelivered,
    },
};
