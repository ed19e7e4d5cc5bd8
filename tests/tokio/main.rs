//! Hosts with tokio.

mod chat_server;
mod drivers;
mod http_service;
mod runtime;
#[path = "../support/example.rs"]
mod support;
