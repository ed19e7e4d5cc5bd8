//! A nats-server of one's own, on loopback.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::{env, fs, process, thread};

/// Dropping it kills the server, and removes its store.
pub struct Server {
    /// Host and port.
    pub address: String,
    pub store: PathBuf,
    config: String,
    process: Option<Child>,
}

impl Server {
    pub fn start() -> Self {
        Self::with("")
    }

    /// Adds this to its configuration, in which `STORE` stands for its store.
    pub fn with(config: &str) -> Self {
        static STARTED: AtomicU32 = AtomicU32::new(0);
        let number = STARTED.fetch_add(1, Ordering::Relaxed);
        let store = env::temp_dir().join(format!("xactor-nats-{}-{number}", process::id()));
        // The server picks a free port for -1.
        let mut server =
            Self { address: "127.0.0.1:-1".into(), store, config: config.into(), process: None };
        server.revive();
        server
    }

    /// Starts it on its port and store, and waits until it is ready.
    pub fn revive(&mut self) {
        let (host, port) = self.address.split_once(':').unwrap();
        let (file, store) = (self.store.join("server.conf"), format!("{:?}", self.store));
        let jetstream =
            if self.config.contains("STORE") { "" } else { "jetstream { store_dir: STORE }" };
        fs::create_dir_all(&self.store).unwrap();
        fs::write(&file, format!("{jetstream}\n{}\n", self.config).replace("STORE", &store))
            .unwrap();
        let spawn = |program| {
            let mut command = Command::new(program);
            command.args(["--addr", host, "--port", port, "--config"]);
            command.arg(&file).stderr(Stdio::piped()).spawn()
        };
        // Debian puts it where only root's PATH looks.
        let process = spawn("nats-server").or_else(|_| spawn("/usr/sbin/nats-server"));
        let process = self.process.insert(process.expect("nats-server must be installed"));
        let mut log = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let mut said = String::new();
        while !said.contains("Server is ready") {
            let line = log.next().unwrap_or_else(|| panic!("nats-server did not start: {said}"));
            if let Some((_, address)) = line.split_once("Listening for client connections on ") {
                self.address = address.into();
            }
            said += &line;
        }
        thread::spawn(move || log.count());
    }

    /// `kill -9`.
    pub fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        drop(fs::remove_dir_all(&self.store));
    }
}
