//! Nodes: the protocol on a wire that the tests control, and hosts on threads.

mod addresses;
mod delivery;
mod fuel;
mod hosts;
mod limits;
mod office;
mod payloads;
mod refusals;
mod restarts;
mod rig;
mod watching;
