//! Hosts on threads, for any carrier.

use std::sync::mpsc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::remote::{Connection, NodeIncident};
use xactor::{Handle, Host, Incident};

/// How long a test waits before it fails.
pub const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Debug, PartialEq, Message, Serialize, Deserialize)]
pub enum Call {
    /// Answered with itself.
    Echo(u64),
    Note(u64),
    Text(String),
}

struct Clerk(mpsc::Sender<Call>);

impl ActorLogic<Call> for Clerk {
    fn handle(&mut self, turn: &mut Turn<Call>, cause: Envelope<Call>) -> Handled {
        match cause.payload {
            echo @ Call::Echo(_) => turn.reply(echo)?,
            other => drop(self.0.send(other)),
        }
        Ok(())
    }
}

/// A node on a thread, which exports a `clerk`. Dropping it shuts it down.
pub struct Office {
    pub handle: Handle<Call>,
    pub noted: mpsc::Receiver<Call>,
    pub incidents: mpsc::Receiver<NodeIncident>,
}

impl Office {
    pub fn open(connection: Connection) -> Self {
        let ((note, noted), (report, incidents)) = (mpsc::channel(), mpsc::channel());
        let set_up = move |host: &mut Host<Call>| {
            host.on_incident(move |incident| {
                if let Incident::Node(incident) = incident {
                    drop(report.send(incident));
                }
            });
            host.join(connection).unwrap();
            let clerk: ActorRef = host.spawn(Clerk(note));
            host.export("clerk", clerk).unwrap();
        };
        Self { handle: Host::on_thread(set_up).unwrap().0, noted, incidents }
    }

    pub fn clerk_of(&self, node: &'static str) -> ActorRef {
        self.handle.blocking_call(|host| host.import(node, "clerk")).unwrap().unwrap()
    }

    #[track_caller]
    pub fn assert_echoes(&self, clerk: ActorRef) {
        assert_eq!(
            self.handle.blocking_ask(clerk, Call::Echo(7), PATIENCE).unwrap(),
            Call::Echo(7)
        );
    }

    pub fn send_notes(&self, clerk: ActorRef, notes: std::ops::Range<u64>) {
        notes.for_each(|note| self.handle.blocking_send(clerk, Call::Note(note)).unwrap());
    }

    #[track_caller]
    pub fn assert_notes(&self, notes: std::ops::Range<u64>) {
        for note in notes {
            assert_eq!(self.noted.recv_timeout(PATIENCE), Ok(Call::Note(note)));
        }
    }

    /// Waits for an incident whose text has these words.
    #[track_caller]
    pub fn await_incident(&self, words: &str) {
        while !self.incidents.recv_timeout(PATIENCE).expect(words).to_string().contains(words) {}
    }
}

impl Drop for Office {
    fn drop(&mut self) {
        self.handle.shutdown_now();
        self.handle.blocking_join();
    }
}
