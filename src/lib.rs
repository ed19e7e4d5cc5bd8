//! Deterministic typed actors, and statecharts that are checked at compile time.
//!
//! ```
//! use msg::*;
//! use xactor::prelude::*;
//!
//! #[derive(Message)]
//! enum Msg {
//!     Coin { cents: u32 },
//!     Push,
//! }
//!
//! struct Turnstile;
//!
//! #[state_machine(message = Msg)]
//! impl Turnstile {
//!     states! { initial Locked, Unlocked }
//!
//!     transitions! {
//!         Locked   + Coin [enough] => Unlocked,
//!         Unlocked + Push          => Locked,
//!     }
//!
//!     fn enough(coin: &Coin) -> bool {
//!         coin.cents >= 25
//!     }
//! }
//!
//! fn main() -> xactor::Result<()> {
//!     let mut turnstile = Machine::new(Turnstile);
//!     turnstile.dispatch(Coin { cents: 25 })?;
//!     assert_eq!(turnstile.state(), TurnstileState::Unlocked);
//!     Ok(())
//! }
//! ```
//!
//! | To | See |
//! |---|---|
//! | Declare events | [`Message`](macro@Message) |
//! | Write an actor | [`actor`], [`state_machine`], `ActorLogic` and `Turn` |
//! | Run actors in a test | `Scheduler` |
//! | Run them in a program | `Host` and `Handle` |
//! | Ask and answer | [`Question`], `Reply` and `ActorRef::request` |
//! | Survive failure | `Supervisor`, `Pool` and `Retry` |
//! | Survive a crash | `Entity`, `EntityKind` and `Host::open_store` |
//!
//! | Feature | Brings |
//! |---|---|
//! | none | Messages, and charts that run alone, with no allocator |
//! | `alloc` | The scheduler, `defer`, requests and supervision |
//! | `std` (default) | `alloc`, and a scheduler that survives a panic in a `Drop` during another |
//! | `host` | `Host`, `Handle` and `Jobs` |
//! | `record` | `host`, recording its inputs for `Replay` |
//! | `entities` | `record`, `Entity`, and the module `store` |
//! | `sqlite`, `postgres` | `entities`, and a store that keeps them through a crash |
//! | `sim` | `entities`, `remote`, and the module `sim`: simulation, row coverage and pictures of a run |
//! | `sqlite` | `entities`, and a store for them in one file |
//! | `postgres` | `entities`, and a store for them in PostgreSQL |
//! | `tokio` | `host`, running on tokio |
//! | `remote` | `host` and `serde`, and nodes whose actors reach each other between threads |
//! | `nats` | `remote` and `tokio`, and nodes in other processes, over NATS JetStream |
//! | `serde` | `Serialize` and `Deserialize` for machines, addresses, statuses, signals and log entries |
//! | `tracing` | Turns as `tracing` spans, and transitions as events |
//! | `metrics` | `host`, reporting to the recorder of the `metrics` crate |
#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

#[cfg(feature = "alloc")]
mod backoff;
#[cfg(feature = "entities")]
mod entity;
#[cfg(feature = "alloc")]
mod hashing;
#[cfg(feature = "host")]
mod host;
#[cfg(feature = "record")]
mod json;
#[cfg(doctest)]
mod manual;
#[cfg(feature = "alloc")]
mod pool;
#[cfg(feature = "record")]
mod record;
#[cfg(feature = "remote")]
pub mod remote;
#[cfg(feature = "alloc")]
mod retry;
#[cfg(feature = "host")]
#[cfg_attr(not(feature = "sim"), expect(dead_code, reason = "each driver uses a part of it"))]
mod runtime;
#[cfg(feature = "sim")]
pub mod sim;
#[cfg(feature = "entities")]
pub mod store;
#[cfg(feature = "alloc")]
mod supervision;
#[cfg(feature = "alloc")]
mod target;
#[cfg(feature = "alloc")]
mod topic;
#[cfg(feature = "tracing")]
mod trace;
#[cfg(feature = "alloc")]
mod virtual_time;
#[cfg(feature = "remote")]
mod wording;

// Each name is listed, so that rustc can say which feature a missing one needs.
#[cfg(feature = "entities")]
pub use entity::{Entity, EntityKind, EntityRef, EntityTurn, Idempotent, KEY_BYTES};
#[cfg(feature = "tokio")]
pub use host::RunTokio;
#[cfg(feature = "record")]
pub use record::{Recording, Replay, ReplayError, Replayed};
#[cfg(feature = "tracing")]
pub use trace::Tracing;
pub use xactor_core::{
    ActorRef, Ended, EntityError, Error, ErrorKind, Event, Handles, IntoMessage, Message, Metadata,
    Only, Open, Panicked, Question, Result, Signal, Status, Timeout, Transition, payload_name,
};
#[doc(hidden)]
pub use xactor_fsm::__private;
pub use xactor_fsm::{
    Agenda, Chart, ChartInfo, Delay, Machine, RAISE_LIMIT, RowInfo, RunAsync, STEP_LIMIT,
    StateInfo, StateKind, StatesError, WithoutRegions, milliseconds,
};
#[doc(hidden)]
pub use xactor_macros::__included;
pub use xactor_macros::{Message, actor, state_machine};
#[cfg(feature = "host")]
pub use {
    host::{
        AskError, Clock, Closed, Ending, Executor, Handle, Host, HostBuilder, KEPT_ENDINGS, Outlet,
        SendError, ThreadPool, Work,
    },
    runtime::{
        CheckedJobs, Incident, Jobs, Next, Offload, OutletFull, Outstanding, ShutdownReport,
        SlowPolicy, WorkLost,
    },
};
#[cfg(feature = "alloc")]
pub use {
    pool::Pool,
    retry::Retry,
    supervision::{Restart, Strategy, Supervisor, TooManyRestarts},
    topic::Topic,
    virtual_time::VirtualTime,
    xactor_core::{
        ActorLogic, BoxError, Budgets, Cause, CorrelationId, DeadLetter, Deferred, Description,
        Difference, Envelope, EnvelopeLog, FailureContext, FifoDriver, Forwarded, Handled, Job,
        JobChange, LogEntry, MAX_START_DEPTH, Name, NoAnswer, Notice, Observer, On, Outcome,
        Prepaid, Recipient, Reply, Requests, Scheduler, TestDriver, TimerKey, Turn, Undelivered,
    },
    xactor_fsm::HELD_LIMIT,
};

/// The names that most programs use.
pub mod prelude {
    #[cfg(feature = "entities")]
    pub use crate::EntityTurn as _;
    #[cfg(feature = "remote")]
    pub use crate::remote::NodeWatch as _;
    #[cfg(feature = "alloc")]
    pub use crate::{
        ActorLogic, Budgets, CorrelationId, Envelope, Handled, On, Requests as _, Scheduler, Turn,
        VirtualTime as _,
    };
    pub use crate::{
        ActorRef, Chart as _, Machine, Message, RunAsync as _, Status, actor, state_machine,
    };
    #[cfg(feature = "host")]
    pub use crate::{CheckedJobs as _, Jobs as _};
}
