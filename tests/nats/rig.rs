use std::time::Duration;

use async_nats::{Client, ConnectOptions};
use tokio::runtime::Runtime;
use xactor::remote::{Connection, NodeError, nats};

use crate::office::Office;
use crate::server::Server;

/// A server, and a runtime for its clients.
pub struct Rig {
    pub runtime: Runtime,
    pub server: Server,
}

impl Rig {
    pub fn new() -> Self {
        Self { runtime: Runtime::new().unwrap(), server: Server::start() }
    }

    pub fn client_at(&self, address: &str) -> Client {
        let options = ConnectOptions::new().reconnect_delay_callback(|_| Duration::from_millis(50));
        self.runtime.block_on(options.connect(address)).unwrap()
    }

    pub fn client(&self) -> Client {
        self.client_at(&self.server.address)
    }

    pub fn connect(&self, network: &str, name: &str) -> Result<Connection, NodeError> {
        self.runtime.block_on(nats::connect(self.client(), network, name))
    }

    pub fn office(&self, name: &str) -> Office {
        Office::open(self.connect("test", name).unwrap())
    }
}
