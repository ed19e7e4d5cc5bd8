//! Seeded simulation of one node or several, row coverage, and pictures of a run.
//!
//! Start at [`Simulation`], which runs a [`World`] many times.

mod choice;
mod coverage;
mod explore;
mod node;
mod origin;
mod panics;
mod progress;
mod report;
mod run;
mod shrink;
mod simulation;
mod trace;
mod work;
mod world;

pub use self::coverage::{Coverage, Row};
pub use self::explore::{Bound, Reach};
pub use self::node::{NodeId, NodeSetup, View};
pub use self::report::{Failure, Summary, Violation};
pub use self::simulation::Simulation;
pub use self::trace::{Divergence, Trace};
pub use self::world::{Link, World};
