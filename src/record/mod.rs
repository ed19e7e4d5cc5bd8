//! Recording a host's inputs, and replaying them.

mod compare;
mod error;
mod format;
mod format_1;
mod lines;
mod recording;
mod replay;
mod writer;

pub use self::error::ReplayError;
pub use self::recording::Recording;
pub use self::replay::{Replay, Replayed};
