//! Hosts and their handles.

mod failures;
mod handles;
mod offload;
mod rig;
mod shutdown;
mod steps;
