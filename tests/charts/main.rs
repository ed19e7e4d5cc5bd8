//! What charts do when they run. This binary also runs on WebAssembly: no threads or files.

mod alone;
mod asynchronous;
mod data;
mod defer;
mod diagrams;
mod expressions;
mod generic_sub_charts;
mod info;
mod invoke;
mod kept;
mod order;
mod settling;
mod spelling;
mod sub_charts;
mod support;
mod targets;
mod timeouts;
mod values;
