//! Simulation, coverage, pictures of a run, and recordings.

mod coverage;
mod determinism;
mod example;
mod exhaustive;
mod format_1;
mod network;
mod one_node;
mod outside;
mod pages;
mod protocol;
mod recorded_node;
mod recorded_values;
mod recording;
mod replacement;
mod runtime;
mod shrinking;
mod support;
mod trace;
mod turnstile;
mod upgrade;
