//! Nodes: the protocol on a wire that the tests control, and hosts on threads.

mod addresses;
mod delivery;
mod failures;
mod fuel;
mod hosts;
mod limits;
mod office;
mod payloads;
mod questions;
mod reach;
mod refusals;
mod restarts;
mod rig;
mod succession;
mod upgrades;
mod watching;
