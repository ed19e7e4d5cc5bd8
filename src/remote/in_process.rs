//! The carrier between threads.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::error::check_name;
use super::{Arrivals, Connection, Frame, NodeError};

/// A network inside this process, with no server. Clones are the same network.
#[derive(Clone, Default)]
pub struct InProcess(Arc<Mutex<Members>>);

#[derive(Default)]
struct Members {
    last_incarnation: u64,
    members: BTreeMap<String, Arrivals>,
    /// Each member's last frame for each name that nobody has, by receiver and then sender. A node
    /// that starts hears at once who wants it.
    greetings: BTreeMap<Arc<str>, BTreeMap<String, Vec<u8>>>,
}

impl InProcess {
    /// A network with no node.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes a name on this network.
    ///
    /// # Errors
    /// The name is not valid, or a live node has it.
    pub fn connect(&self, name: &str) -> Result<Connection, NodeError> {
        check_name(name)?;
        let mut board = self.lock();
        if board.members.contains_key(name) {
            return Err(NodeError::NameTaken(name.into()));
        }
        board.last_incarnation += 1;
        let member = Member { network: self.clone(), name: name.into() };
        let (connection, inbox) =
            Connection::new(name, board.last_incarnation, move |frame| member.send(frame))?;
        for greeting in board.greetings.remove(name).unwrap_or_default().into_values() {
            inbox.deliver(greeting);
        }
        board.members.insert(name.into(), inbox);
        Ok(connection)
    }

    fn lock(&self) -> MutexGuard<'_, Members> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for InProcess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("InProcess").field(&self.lock().members.keys()).finish()
    }
}

struct Member {
    network: InProcess,
    name: String,
}

impl Member {
    fn send(&self, Frame { to, bytes, .. }: Frame) {
        let mut board = self.network.lock();
        let Some(inbox) = board.members.get(&*to).cloned() else {
            board.greetings.entry(to).or_default().insert(self.name.clone(), bytes);
            return;
        };
        // Waking the receiver is slow, and runs its waker.
        drop(board);
        inbox.deliver(bytes);
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        let mut board = self.network.lock();
        board.members.remove(&self.name);
        board.greetings.retain(|_, greetings| {
            greetings.remove(&self.name);
            !greetings.is_empty()
        });
    }
}
