//! Hosts and their handles.

mod back_pressure;
mod failures;
mod handles;
mod inbox;
mod offload;
mod rig;
mod services;
mod shutdown;
mod steps;
mod time;
