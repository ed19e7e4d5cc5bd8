//! Simulation, coverage, pictures of a run, and recordings.

mod coverage;
mod page;
mod recording;
mod trace;
mod turnstile;
