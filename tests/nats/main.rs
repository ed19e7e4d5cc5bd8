//! Nodes over a real nats-server, which each test starts on loopback.

mod carrier;
#[path = "../remote/office.rs"]
mod office;
mod processes;
mod rig;
mod server;
