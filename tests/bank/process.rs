//! The example as a process. It is this test program run again, so nothing more has to be built.

use std::io::{BufRead, BufReader};
use std::process::{self, Child, Command, ExitCode, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::{env, mem};

use rustix::process::{Pid, Signal, kill_process};

use crate::client::Client;
use crate::support::eventually;

/// Has the bank's arguments, a line each.
const ARGUMENTS: &str = "XACTOR_BANK_ARGUMENTS";
const ENTRY: &str = "process::wrong_arguments_are_explained";

/// In a process that [`Process::spawn`] has started, this is the bank instead.
#[test]
fn wrong_arguments_are_explained() {
    if let Ok(arguments) = env::var(ARGUMENTS) {
        let code = crate::example::main_with(&Vec::from_iter(arguments.lines().map(String::from)));
        process::exit((code != ExitCode::SUCCESS).into());
    }
    Process::spawn(&[]).fails_with(&["usage: bank ADDRESS:PORT FILE"]);
    Process::spawn(&["127.0.0.1", "unused.db"]).fails_with(&["cannot listen on 127.0.0.1"]);
}

/// Dropping it is `kill -9`.
pub struct Process {
    child: Child,
    stderr: Arc<Mutex<String>>,
    reader: Option<JoinHandle<()>>,
}

/// Starts a bank, and returns once it listens. It may not own the store yet.
pub fn start(store: &str) -> (Process, Client) {
    let mut process = Process::spawn(&["127.0.0.1:0", store]);
    // The test harness writes its own lines first.
    let mut lines = BufReader::new(process.child.stdout.as_mut().unwrap()).lines();
    let address =
        lines.find_map(|line| Some(line.unwrap().split_once("listening on ")?.1.parse().unwrap()));
    match address {
        Some(address) => (process, Client(address)),
        None => panic!("the bank did not start: {:?}", process.end()),
    }
}

impl Process {
    pub fn spawn(arguments: &[&str]) -> Self {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args([ENTRY, "--exact", "--no-capture"]).env(ARGUMENTS, arguments.join("\n"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        let stderr = Arc::new(Mutex::new(String::new()));
        let said = stderr.clone();
        let reader = thread::spawn(move || {
            for line in lines {
                eprintln!("bank: {line}");
                *said.lock().unwrap() += &(line + "\n");
            }
        });
        Self { child, stderr, reader: Some(reader) }
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Waits for a line of standard error that has all these parts, and gives all so far.
    #[track_caller]
    pub fn says(&self, parts: &[&str]) -> String {
        eventually(|| {
            let said = self.stderr.lock().unwrap().clone();
            match said.lines().any(|line| parts.iter().all(|part| line.contains(part))) {
                true => Ok(said),
                false => Err(format!("no line has {parts:?} in {said:?}")),
            }
        })
    }

    /// Waits for it to exit, and gives its code and standard error.
    #[track_caller]
    pub fn end(&mut self) -> (Option<i32>, String) {
        let status = eventually(|| self.child.try_wait().unwrap().ok_or("it still runs".into()));
        self.reader.take().unwrap().join().unwrap();
        (status.code(), mem::take(&mut self.stderr.lock().unwrap()))
    }

    #[track_caller]
    pub fn fails_with(mut self, parts: &[&str]) {
        let (code, said) = self.end();
        assert_eq!(code, Some(1), "{said}");
        assert!(parts.iter().all(|part| said.contains(part)), "{parts:?} are not in {said:?}");
        assert!(!said.contains("panicked"), "{said}");
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}
