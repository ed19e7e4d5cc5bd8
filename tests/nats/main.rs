//! Nodes over a real nats-server, which each test starts on loopback.

mod carrier;
mod cluster;
#[path = "../remote/office.rs"]
mod office;
mod processes;
mod rig;
mod server;
mod servers;
#[path = "../support/example.rs"]
mod support;
mod upgrade;
