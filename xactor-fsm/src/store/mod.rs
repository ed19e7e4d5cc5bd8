//! What a machine stores beside its states. Each is `()` in a chart that has no use for it.

pub mod clock;
#[cfg(feature = "alloc")]
pub mod held;
pub mod holding;
#[cfg(feature = "alloc")]
pub mod parking;
pub mod phase;
