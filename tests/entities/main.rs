//! Entities: on a host, with and without a store, and in the simulator.

mod charts;
mod crashes;
mod failures;
mod gate;
mod hosting;
mod kept;
mod keys;
mod many;
mod rig;
mod script;
mod upgrades;
mod work;
