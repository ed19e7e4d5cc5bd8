//! A PostgreSQL server of one's own, on loopback.

use std::hash::{BuildHasher, RandomState};
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::{env, fs, thread};

use tempfile::TempDir;

/// The server refuses to run as root.
const NOBODY: u32 = 65534;

/// Dropping it stops the server, and removes its files.
pub struct Server {
    port: u16,
    password: String,
    folder: TempDir,
    programs: PathBuf,
    as_nobody: bool,
    process: Option<Child>,
}

impl Server {
    pub fn start() -> Self {
        let (programs, folder) = (programs(), TempDir::with_prefix("xactor-postgres-").unwrap());
        let as_nobody = folder.path().metadata().unwrap().uid() == 0;
        let password = format!("secret{:x}", RandomState::new().hash_one(0));
        let file = folder.path().join("password");
        fs::write(&file, &password).unwrap();
        if as_nobody {
            chown(&file, Some(NOBODY), Some(NOBODY)).unwrap();
            chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let mut server = Self { port: 0, password, folder, programs, as_nobody, process: None };
        let mut initdb = server.command("initdb");
        initdb.args(["--username=test", "--pwfile=password", "--auth=password"]);
        let output = initdb.args(["--encoding=UTF8", "--no-locale", "--no-sync"]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        // The server cannot pick a port, and another process may take the one picked for it.
        let mut attempt = || {
            server.port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
            server.run()
        };
        attempt().or_else(|_| attempt()).or_else(|_| attempt()).expect("PostgreSQL did not start");
        server
    }

    pub fn url(&self) -> String {
        format!("postgres://test:{}@127.0.0.1:{}/postgres", self.password, self.port)
    }

    /// Stops it as a crash would, with no checkpoint.
    pub fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            let output = self.command("pg_ctl").args(["stop", "--mode=immediate"]).output();
            if !output.unwrap().status.success() {
                process.kill().unwrap();
            }
            process.wait().unwrap();
        }
    }

    /// Starts it on its port and files, and waits until it is ready.
    pub fn revive(&mut self) {
        self.run().expect("PostgreSQL did not start again");
    }

    /// The error is its log.
    fn run(&mut self) -> Result<(), String> {
        let mut command = self.command("postgres");
        command.args(["-h", "127.0.0.1", "-p", &self.port.to_string(), "-k", ""]);
        // No test cuts the machine's power, and the syncs of a recovery take seconds.
        command.args(["-c", "fsync=off"]);
        let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(process.stderr.take().unwrap()).split(b'\n');
        let mut said = String::new();
        while !said.contains("ready to accept connections") {
            let Some(Ok(line)) = log.next() else {
                process.wait().unwrap();
                return Err(said);
            };
            said += &String::from_utf8_lossy(&line);
        }
        thread::spawn(move || log.count());
        self.process = Some(process);
        Ok(())
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.programs.join(program));
        command.current_dir(&self.folder).env("PGDATA", "data").env("LC_ALL", "C");
        if self.as_nobody {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Debian keeps them off the PATH.
fn programs() -> PathBuf {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let path = env::var_os("PATH").unwrap_or_default();
    let mut folders = versions.map(|entry| entry.path().join("bin")).chain(env::split_paths(&path));
    folders.find(|folder| folder.join("initdb").exists()).expect(
        "PostgreSQL must be installed: the package `postgresql` on Debian, or `initdb` on the PATH",
    )
}
