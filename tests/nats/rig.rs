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
        Self::on(Server::start())
    }

    pub fn on(server: Server) -> Self {
        Self { runtime: Runtime::new().unwrap(), server }
    }

    /// A server that has users knows this one.
    pub fn client_at(&self, address: &str) -> Client {
        let options = ConnectOptions::with_user_and_password("node".into(), "test".into());
        let options = options.reconnect_delay_callback(|_| Duration::from_millis(50));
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

/// An address on loopback that was free a moment ago.
pub fn free_address() -> String {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}
