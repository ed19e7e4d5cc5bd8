//! A machine, for serde. All that it names, it names as the chart's author wrote it.

mod dones;
mod format;
mod histories;
mod lists;
pub mod load;
mod names;
#[cfg(feature = "alloc")]
pub mod parked;
pub mod save;
pub mod waits;
