//! Deterministic typed actors, and statecharts that are checked at compile time.
#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]

#[cfg(doctest)]
mod manual;

pub use xactor_core::*;
pub use xactor_fsm::*;
pub use xactor_macros::{Message, actor, state_machine};

/// The names that most programs use.
pub mod prelude {
    #[cfg(feature = "alloc")]
    pub use crate::{ActorLogic, Budgets, CorrelationId, Envelope, Handled, On, Scheduler, Turn};
    pub use crate::{ActorRef, Machine, Message, Status, actor, state_machine};
}
