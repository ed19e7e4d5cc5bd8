//! Seeded simulation of one node or several, row coverage, and pictures of a run.
//!
//! Start at [`Simulation`], which runs a [`World`] many times.

mod choice;
mod coverage;
mod explore;
mod node;
mod origin;
mod outside;
mod panics;
mod progress;
mod report;
mod rules;
mod run;
mod shrink;
mod simulation;
mod trace;
mod view;
mod world;

pub use self::coverage::{Coverage, Row};
pub use self::explore::{Bound, Reach};
pub use self::node::NodeSetup;
pub use self::outside::{AskId, NodeId, SendId};
pub use self::report::{Failure, Size, Summary, Violation};
pub use self::simulation::Simulation;
pub use self::trace::{StepDifference, Trace};
pub use self::view::View;
pub use self::world::{Link, World};
