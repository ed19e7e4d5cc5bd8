//! Hosts with tokio.

mod chat_server;
mod drivers;
mod runtime;
