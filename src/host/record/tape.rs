//! What a host writes to while it records, and consults while it replays.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::rc::Rc;

use serde::Serialize;

use super::format::{Entry, Header, Joined, RECORDING_VERSION};
use crate::host::inbox::NOBODY;
use crate::{ActorRef, Budgets, Executor, LogEntry, Message, Observer, Work};

/// Shared, because outlets and asks write to it from inside the scheduler.
pub struct Tape<M>(Rc<RefCell<Mode<M>>>);

enum Mode<M> {
    /// The host has not stepped, so a recording can still begin.
    Blank,
    Off,
    Recording(Writer<M>),
    Replaying(Foresight),
}

/// What a replay must know before it comes to that line.
#[derive(Default)]
struct Foresight {
    /// For each delivery that ended an outlet, whether it was full.
    outlet_ends: BTreeMap<u64, bool>,
    node: Option<Joined>,
    /// The recorded number of the delivery that is being replayed.
    sequence: u64,
}

struct Writer<M> {
    output: Box<dyn Write>,
    /// Whole lines that have not been written yet.
    lines: Vec<u8>,
    /// Nothing may follow an input that is missing.
    failure: Option<io::Error>,
    encode: fn(&Entry<&M>) -> serde_json::Result<Vec<u8>>,
}

impl<M> Tape<M> {
    pub fn replaying(entries: &[(usize, Entry<M>)]) -> Self {
        let mut ahead = Foresight::default();
        for (_, entry) in entries {
            match entry {
                Entry::OutletEnded { sequence, full } => {
                    _ = ahead.outlet_ends.insert(*sequence, *full)
                }
                Entry::Joined(node) => _ = ahead.node.get_or_insert_with(|| node.clone()),
                _ => {}
            }
        }
        Self(Rc::new(RefCell::new(Mode::Replaying(ahead))))
    }

    pub fn start(&self, mut output: Box<dyn Write>, budgets: Budgets) -> io::Result<()>
    where
        M: Message + Serialize,
    {
        let mode = &mut *self.0.borrow_mut();
        match mode {
            Mode::Blank => {}
            Mode::Replaying(_) => return Ok(()),
            _ => return Err(io::Error::other("a host records once, from before its first step")),
        }
        let messages = M::NAMES.iter().map(ToString::to_string).collect();
        let header = Header {
            xactor_recording: RECORDING_VERSION,
            messages,
            fuel: budgets.fuel,
            budgets: Some(budgets),
        };
        output.write_all((serde_json::to_string(&header)? + "\n").as_bytes())?;
        output.flush()?;
        let encode = |entry: &Entry<&M>| serde_json::to_vec(entry);
        *mode = Mode::Recording(Writer { output, lines: Vec::new(), failure: None, encode });
        Ok(())
    }

    #[inline]
    pub fn write(&self, entry: Entry<&M>) {
        if let Mode::Recording(writer) = &mut *self.0.borrow_mut() {
            writer.write(&entry);
        }
    }

    /// An error is given once, and ends the recording.
    pub fn flush(&self) -> io::Result<()> {
        let mode = &mut *self.0.borrow_mut();
        let Mode::Recording(writer) = mode else { return Ok(()) };
        writer.flush().inspect_err(|_| *mode = Mode::Off)
    }

    pub fn close(&self) {
        let mode = &mut *self.0.borrow_mut();
        if let Mode::Recording(_) = mode {
            *mode = Mode::Off;
        }
    }

    pub fn stepped(&self, now: u64) {
        match &mut *self.0.borrow_mut() {
            mode @ Mode::Blank => *mode = Mode::Off,
            Mode::Recording(writer) => writer.write(&Entry::Time(now)),
            Mode::Off | Mode::Replaying(_) => {}
        }
    }

    pub fn spawned<L>(&self) {
        self.write(Entry::Spawn(std::any::type_name::<L>().into()));
    }

    /// Records an ask when its message is made.
    pub fn asked<F: FnOnce(ActorRef) -> M>(
        &self,
        to: Option<ActorRef>,
        timeout: u64,
        make: F,
    ) -> impl FnOnce(ActorRef) -> M + use<F, M> {
        let (tape, to) = (self.clone(), to.unwrap_or(NOBODY));
        move |address| {
            let message = make(address);
            tape.write(Entry::Ask { to, timeout, message: Some(&message) });
            message
        }
    }

    /// In a replay, the results of outside work come from the recording, so none may run.
    pub fn executor(&self, real: Rc<dyn Executor>) -> Rc<dyn Executor> {
        if self.is_replaying() { Rc::new(Idle) } else { real }
    }

    pub fn is_recording(&self) -> bool {
        matches!(*self.0.borrow(), Mode::Recording(_))
    }

    pub fn is_replaying(&self) -> bool {
        matches!(*self.0.borrow(), Mode::Replaying(_))
    }

    /// In a replay: whether this delivery ended its outlet, and if so whether that was full.
    pub fn outlet_end(&self) -> Option<bool> {
        let Mode::Replaying(ahead) = &*self.0.borrow() else { return None };
        ahead.outlet_ends.get(&ahead.sequence).copied()
    }

    pub fn replay_delivery(&self, sequence: u64) {
        if let Mode::Replaying(ahead) = &mut *self.0.borrow_mut() {
            ahead.sequence = sequence;
        }
    }

    #[cfg(feature = "remote")]
    pub fn recorded_node(&self) -> Option<Joined> {
        let Mode::Replaying(ahead) = &*self.0.borrow() else { return None };
        ahead.node.clone()
    }
}

impl<M> Writer<M> {
    fn write(&mut self, entry: &Entry<&M>) {
        if self.failure.is_some() {
            return;
        }
        match (self.encode)(entry) {
            Ok(line) => {
                self.lines.extend(line);
                self.lines.push(b'\n');
            }
            Err(error) => {
                let reason = format!("an input cannot be serialised: {error}");
                self.failure = Some(io::Error::new(io::ErrorKind::InvalidData, reason));
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        if !self.lines.is_empty() {
            self.output.write_all(&self.lines)?;
            self.lines.clear();
            self.output.flush()?;
        }
        self.failure.take().map_or(Ok(()), Err)
    }
}

impl<M> Observer<M> for Tape<M> {
    fn delivered(&mut self, entry: &LogEntry, _: Option<&M>) {
        self.write(Entry::Turn(entry.into()));
    }

    fn wants_deliveries(&self) -> bool {
        self.is_recording()
    }

    fn wants_notices(&self) -> bool {
        false
    }
}

impl<M> Default for Tape<M> {
    fn default() -> Self {
        Self(Rc::new(RefCell::new(Mode::Blank)))
    }
}

impl<M> Clone for Tape<M> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

struct Idle;

impl Executor for Idle {
    fn spawn(&self, _: Work) {}

    fn spawn_blocking(&self, _: Box<dyn FnOnce() + Send>) {}
}
