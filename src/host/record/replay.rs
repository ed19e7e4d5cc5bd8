//! Doing to a new host what a recording says, and comparing its turns.

use std::collections::BTreeSet;
use std::fmt;

use super::{Entry, Recording, ReplayError, Tape};
use crate::host::inbox::Target;
use crate::{
    ActorRef, EnvelopeLog, Error, Host, HostBuilder, LogEntry, Message, Observer, Scheduler, Status,
};

/// A host that takes its inputs from a [`Recording`]. Set its actors up as the recorded host's
/// were, then [`run`](Self::run) it.
///
/// It reads no clock, runs no offloaded work, and sends nothing to other nodes.
pub struct Replay<'a, M: Message + 'static> {
    host: Host<M>,
    recording: Recording<M>,
    on_spawn: OnSpawn<'a, M>,
}

type OnSpawn<'a, M> = Box<dyn FnMut(&mut Host<M>, &str) -> Option<ActorRef> + 'a>;

/// A replay that agreed with its recording. It displays as one line that says how far it went.
#[non_exhaustive]
pub struct Replayed<M: Message + 'static> {
    /// The host, with its actors as they were just before the recorded one ended, or at the cut.
    pub host: Host<M>,
    /// Every delivery.
    pub log: EnvelopeLog,
    /// Whether the recording lacked its end. The inputs that it took last may still be waiting.
    pub is_cut_short: bool,
}

impl<M: Message + 'static> Recording<M> {
    /// Calls `set_up` on a new host, and replays on it.
    ///
    /// # Errors
    /// As [`Replay::run`].
    pub fn replay<T>(
        self,
        set_up: impl FnOnce(&mut Host<M>) -> T,
    ) -> Result<(Replayed<M>, T), ReplayError> {
        let mut replay = Replay::new(self);
        let made = set_up(replay.host_mut());
        Ok((replay.run()?, made))
    }
}

impl<'a, M: Message + 'static> Replay<'a, M> {
    /// An empty host with the recorded budgets.
    pub fn new(recording: Recording<M>) -> Self {
        let (mut host, _) = HostBuilder::new().budgets(recording.budgets).build();
        host.tape = Tape::replaying(&recording.entries);
        Self { host, recording, on_spawn: Box::new(|_, _| None) }
    }

    /// The host, to set up.
    pub fn host_mut(&mut self) -> &mut Host<M> {
        &mut self.host
    }

    /// Has `spawn` make each actor that the host spawned after it began to record. It is given the
    /// name of the logic's type, and gives the new actor, or `None` for a type that it does not know.
    pub fn on_spawn(&mut self, spawn: impl FnMut(&mut Host<M>, &str) -> Option<ActorRef> + 'a) {
        self.on_spawn = Box::new(spawn);
    }

    /// Replays to the recording's end, or to its cut.
    ///
    /// # Errors
    /// A delivery differs from the recorded one, [`on_spawn`](Self::on_spawn) made no actor, or the
    /// recorded host was a node and this one is not.
    pub fn run(self) -> Result<Replayed<M>, ReplayError> {
        self.run_watched(&mut (), |(), _| {})
    }

    /// `look` is called before the first entry and after each, with the scheduler at rest.
    pub(crate) fn run_watched<O: Observer<M>>(
        self,
        observer: &mut O,
        look: impl Fn(&mut O, &mut Scheduler<M>),
    ) -> Result<Replayed<M>, ReplayError> {
        let Self { mut host, recording, mut on_spawn } = self;
        let is_cut_short = recording.is_cut_short();
        let (mut recorded, mut log) = (EnvelopeLog::default(), EnvelopeLog::default());
        let (mut unrecorded, mut actors) = (None, BTreeSet::new());
        look(observer, &mut host.scheduler);
        for (line, entry) in recording.entries {
            let mut take_turn = |host: &mut Host<M>| {
                let before = log.entries().len();
                host.shielded(|host| host.run_observed(1, &mut (&mut log, &mut *observer)));
                log.entries().get(before).copied()
            };
            let mut agrees = true;
            match entry {
                Entry::Turn(turn) => {
                    let mut expected = LogEntry::from(turn);
                    host.tape.replay_delivery(expected.sequence);
                    let LogEntry { to, from, payload_index, .. } = expected;
                    if recording.has_request_turns {
                        if !actors.contains(&to) && host.may_be_request(to) {
                            continue;
                        }
                        actors.insert(to);
                        // Without those turns, the others come in another order.
                        host.scheduler.choose_next(to, |sender, index| {
                            sender == from && index.is_none_or(|index| index == payload_index)
                        });
                    }
                    let taken = take_turn(&mut host);
                    if let Some(taken) = taken.filter(|_| recording.has_request_turns) {
                        expected = LogEntry { to, from, payload_index, ..taken };
                    }
                    recorded.delivered(&expected, None::<&M>);
                    agrees = taken == Some(expected);
                }
                Entry::End { idle: true } => agrees = take_turn(&mut host).is_none(),
                Entry::Unrecorded => unrecorded = unrecorded.or(Some(line)),
                Entry::Joined(node) if host.node_name() != Some(&node.name) => {
                    return Err(ReplayError::NotJoined(node.name));
                }
                Entry::Spawn(logic) => {
                    on_spawn(&mut host, &logic)
                        .ok_or_else(|| ReplayError::Spawn { line, logic: logic.into() })?;
                }
                input => _ = host.shielded(|host| host.repeat(input)),
            }
            look(observer, &mut host.scheduler);
            if !agrees && let Some(difference) = recorded.first_difference(&log) {
                let difference = Box::new(difference);
                return Err(ReplayError::Diverged { line, difference, unrecorded });
            }
        }
        Ok(Replayed { host, log, is_cut_short })
    }
}

impl<M: Message + 'static> Host<M> {
    fn node_name(&self) -> Option<&str> {
        #[cfg(feature = "remote")]
        if let Some(node) = self.node() {
            return Some(node.name());
        }
        None
    }

    /// Whether an address has been issued, and shows no sign of being an actor's.
    fn may_be_request(&self, address: ActorRef) -> bool {
        let status = self.scheduler.status_of(address);
        self.scheduler.describe(address).is_none()
            && matches!(status, Ok(Status::Active | Status::Stopped) | Err(Error::Forgotten(_)))
    }

    fn repeat(&mut self, input: Entry<M>) {
        match input {
            Entry::Time(now) => self.scheduler.advance(now),
            Entry::Send { to, message } => _ = self.send(to, message),
            Entry::Job { job, message } => self.finish_job(job, Some(message)),
            Entry::Relay { to, sender, message } => {
                _ = self.scheduler.inject(to, Some(sender), message, None);
            }
            Entry::Ask { to, timeout, message: Some(message) } => {
                self.ask(Target::Address(to), |_| message, timeout, oneshot::channel().0);
            }
            Entry::Ask { message: None, .. } => self.scheduler.skip_address(),
            Entry::Stop(actor) => drop(self.stop(actor)),
            Entry::WorkLost(actor) => self.lose_work(actor),
            Entry::Outlet => drop(self.outlet(0)),
            Entry::Reap => {
                self.reap();
                self.collect_dead_letters(|_, _| ());
            }
            #[cfg(feature = "remote")]
            Entry::Frame(frame) => self.repeat_frame(&frame),
            #[cfg(feature = "remote")]
            Entry::Poll => self.send_frames(),
            #[cfg(feature = "remote")]
            Entry::Leave => self.leave(),
            _ => {}
        }
        // Work that was not run, and outlets that were dropped, report here. The recording decides.
        while self.inbox.controls.take().is_some() {}
    }
}

impl<M: Message + 'static> fmt::Debug for Replay<'_, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replay").field("recording", &self.recording).finish_non_exhaustive()
    }
}

impl<M: Message + 'static> fmt::Debug for Replayed<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Replayed({self})")
    }
}

impl<M: Message + 'static> fmt::Display for Replayed<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = if self.is_cut_short { "where the recording was cut short" } else { "the end" };
        let turns = self.log.entries().len();
        write!(f, "{turns} turn{} replayed, up to {end}", if turns == 1 { "" } else { "s" })
    }
}
