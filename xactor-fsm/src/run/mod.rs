//! The parts of a step that are the same for every chart.

pub mod calls;
pub mod checks;
pub mod failure;
pub mod frame;
pub mod host;
pub mod pass;
pub mod regions;
#[cfg(feature = "alloc")]
mod replay;
pub mod settle;
pub mod step;
pub mod sub_chart;
pub mod values;
mod waits;
