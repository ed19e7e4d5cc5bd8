//! The macros in the code of real users, under the strictest lints that they set.
#![deny(warnings, missing_docs, unused_qualifications, clippy::pedantic)]
#![forbid(unsafe_code)]

mod actors;
mod asynchronous;
mod conditional;
#[cfg(not(target_family = "wasm"))]
mod crates;
mod generics;
mod hygiene;
mod includes;
mod messages;
mod namesakes;
pub mod public;
#[rustfmt::skip]
mod shape;
