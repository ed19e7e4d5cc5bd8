//! The scheduler, through its public API. No test here needs a thread, a process or a file.

mod causes;
mod drops;
mod extremes;
mod families;
mod fuel;
mod lifecycle;
mod manual;
mod observers;
mod order;
#[cfg(panic = "unwind")]
mod panics;
mod property;
mod purity;
mod reaping;
mod scale;
mod services;
mod starts;
mod support;
mod timers;
mod watching;
