//! Simulation, row coverage, and pictures of a run.

mod coverage;
#[expect(dead_code, unused_imports, reason = "the simulator is its other user")]
mod trace;

pub use self::coverage::{Coverage, Row};
pub use self::trace::{Divergence, Trace};
