//! Nodes: schedulers whose actors reach each other with ordinary addresses.
//!
//! A program takes a [`Connection`] from [`InProcess`] or from `nats::connect`, or makes one for a
//! carrier of its own, and gives it to
//! [`Host::join`](crate::Host::join). The manual's page `docs/remote.md` has the promises.
//!
//! # The protocol, without I/O
//!
//! A [`Node`] sits beside a bare [`Scheduler`](crate::Scheduler). It reads no clock and opens no
//! socket, so the same calls give the same frames. Whoever carries its frames does this:
//!
//! 1. [`Node::receive`] each frame that has arrived.
//! 2. Advance the scheduler, and run as many turns as it likes.
//! 3. [`Node::poll`], then take every [`Node::next_frame`] and [`Node::next_incident`].
//! 4. Begin again if the scheduler is not idle. Otherwise wait for a frame, the scheduler's next
//!    deadline or [`Node::next_deadline`].
//!
//! The carrier may lose, repeat, delay and reorder frames. It must give a node that restarts a
//! higher incarnation, and keep two live nodes from sharing a name.
//!
//! Nodes that have met exchange heartbeats, so they always have a deadline. [`Node::is_settled`]
//! says when nothing else is left to do.
//!
//! ```
//! use xactor::prelude::*;
//! use xactor::remote::{Node, Settings};
//!
//! #[derive(Message, serde::Serialize, serde::Deserialize)]
//! enum Msg {
//!     Add(u32),
//! }
//!
//! struct Counter(u32);
//!
//! #[actor(message = Msg)]
//! impl Counter {
//!     fn add(&mut self, on: On<msg::Add>) {
//!         self.0 += on.event.0;
//!     }
//! }
//!
//! fn main() -> Result<(), xactor::BoxError> {
//!     let (mut here, mut there) = (Scheduler::<Msg>::default(), Scheduler::<Msg>::default());
//!     let mut client = Node::new("client", 1, Settings::default())?;
//!     let mut server = Node::new("server", 1, Settings::default())?;
//!
//!     let counter = there.spawn(Counter(0));
//!     server.export(&mut there, "counter", counter)?;
//!     let far: ActorRef<Counter> = client.import(&mut here, "server", "counter")?;
//!     here.send(far, msg::Add(2))?;
//!
//!     for now in 0..10 {
//!         here.run_until_idle();
//!         client.poll(&mut here, now);
//!         while let Some(frame) = client.next_frame() {
//!             server.receive(&mut there, now, &frame.bytes);
//!         }
//!         there.run_until_idle();
//!         server.poll(&mut there, now);
//!         while let Some(frame) = server.next_frame() {
//!             client.receive(&mut here, now, &frame.bytes);
//!         }
//!     }
//!     assert_eq!(there.logic::<Counter>(counter).map(|counter| counter.0), Some(2));
//!     Ok(())
//! }
//! ```

mod agents;
mod connection;
mod error;
mod in_process;
mod incident;
mod ledger;
mod link;
#[cfg(feature = "nats")]
pub mod nats;
mod node;
mod payload;
mod settings;
mod version_1;
mod watch;
mod wire;

pub(crate) use self::connection::Arrival;
pub use self::connection::{Arrivals, Connection};
pub use self::error::NodeError;
pub use self::in_process::InProcess;
pub use self::incident::{Loss, NodeIncident, Refusal, Undecoded};
pub use self::node::Node;
pub use self::settings::Settings;
pub use self::watch::{NodeRef, NodeWatch, Reachability};
pub use self::wire::Frame;
