//! What charts do when they run. This binary also runs on WebAssembly: no threads or files.

mod alone;
mod data;
mod defer;
mod diagrams;
mod info;
mod order;
mod settling;
mod support;
mod timeouts;
