//! Entities: actors that are known by a kind and a key, and whose state is kept in a store.
//!
//! While it is in memory, an entity has a thin actor of its own, a [`resident`]. That runs each turn
//! in a transaction of the core's, encodes the result, and leaves the turn's effects at the gate of
//! the open [round](rounds). Nothing here does I/O: calls to the store are polled, and its replies
//! are given back.

mod addresses;
mod body;
mod calls;
mod eviction;
mod inputs;
mod keys;
mod kind;
mod logic;
mod maintenance;
mod overflow;
mod queue;
mod reading;
mod reference;
mod removal;
mod replies;
mod report;
mod resident;
mod revival;
mod rounds;
mod store_calls;
mod table;
mod turns;
mod wakes;
mod work;

pub use self::calls::EntityTurn;
pub use self::kind::EntityKind;
pub use self::reference::{Addressee, Entity, EntityRef, Idempotent, KEY_BYTES};
pub use self::report::Report;
#[cfg(feature = "sim")]
pub use self::resident::KEY_TYPE_NAME;
pub use self::store_calls::{StoreCall, StoreReply};
pub use self::table::Entities;
