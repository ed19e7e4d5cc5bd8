//! Doing to a new host what a recording says, and comparing its turns.

use std::fmt;

use super::compare::{Run, Strictness};
use super::format::{Check, Entry};
use super::{Recording, ReplayError};
use crate::runtime::{Input, Output, Runtime};
use crate::{ActorRef, EnvelopeLog, Host, HostBuilder, Message, Observer};

/// A host that takes its inputs from a [`Recording`]. Set its actors up as the recorded host's
/// were, then [`run`](Self::run) it.
///
/// It reads no clock, runs no offloaded work, and sends nothing to other nodes.
pub struct Replay<'a, M: Message + 'static> {
    host: Host<M>,
    recording: Recording<M>,
    on_spawn: OnSpawn<'a, M>,
    strictness: Strictness,
}

type OnSpawn<'a, M> = Box<dyn FnMut(&mut Host<M>, &str) -> Option<ActorRef> + 'a>;

/// A replay that agreed with its recording. It displays as one line that says how far it went.
#[non_exhaustive]
pub struct Replayed<M: Message + 'static> {
    /// The host, with its actors as they were just before the recorded one ended, or at the cut.
    pub host: Host<M>,
    /// How many turns it took.
    pub turns: usize,
    /// The last 100,000 deliveries.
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
        let (mut host, _) = HostBuilder::new().budgets(recording.header.budgets).build();
        (host.is_replaying, host.membership) = (true, recording.header.node.clone());
        #[cfg(feature = "entities")]
        host.storage.opening.clone_from(&recording.header.store);
        host.runtime.give(Input::UnixTime(recording.header.unix_time));
        Self { host, recording, on_spawn: Box::new(|_, _| None), strictness: Strictness::Payloads }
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

    /// Compares no payloads, but only variants. It is for a recording whose types have since changed
    /// their serialised form, as by a renamed field.
    pub fn ignore_payloads(&mut self) {
        self.strictness = Strictness::Envelopes;
    }

    /// Replays to the recording's end, or to its cut.
    ///
    /// # Errors
    /// A line is damaged, a delivery or an answer differs from the recorded one,
    /// [`on_spawn`](Self::on_spawn) made no actor, or the
    /// recorded host was a node and this one is not.
    pub fn run(self) -> Result<Replayed<M>, ReplayError> {
        self.run_watched(&mut (), |(), _| {}, |(), _| {})
    }

    /// `see` is shown each output. `look` is called before the first entry and after each, with the
    /// runtime at rest.
    pub(crate) fn run_watched<O: Observer<M>>(
        self,
        observer: &mut O,
        see: impl Fn(&mut O, &Output<M>),
        look: impl Fn(&mut O, &mut Runtime<M>),
    ) -> Result<Replayed<M>, ReplayError> {
        let Self { mut host, recording, mut on_spawn, strictness } = self;
        let mut entries = recording.entries()?;
        let strictness = if entries.converter.is_some() { Strictness::Turns } else { strictness };
        let (mut run, mut unrecorded, mut is_cut_short) =
            (Run::new(&recording.codec, strictness), None, true);
        if let Some(node) = &recording.header.node {
            host.expect_node(&node.name)?;
        }
        look(observer, &mut host.runtime);
        while is_cut_short && let Some(entry) = entries.next(Some(&mut host.runtime))? {
            let line = entries.lines.number;
            let is_reap = matches!(entry, Entry::Input(Input::Reap));
            let is_time = matches!(entry, Entry::Input(Input::Time(_)));
            let mut mismatch = is_time.then(|| run.check_no_output_is_left()).flatten();
            match entry {
                Entry::Input(Input::Unrecorded) => unrecorded = unrecorded.or(Some(line)),
                Entry::Input(Input::Join { name, .. }) => host.expect_node(&name)?,
                Entry::Input(Input::Spawn(logic)) => {
                    on_spawn(&mut host, &logic)
                        .ok_or_else(|| ReplayError::Spawn { line, logic: logic.into() })?;
                }
                Entry::Input(input) => host.runtime.give(input),
                Entry::Check(Check::Turn(turn)) => {
                    mismatch = run.take_turn(&mut host, observer, Some(&turn));
                }
                Entry::Check(Check::Output(effect, actor, payload)) => {
                    mismatch = run.check_output(effect, actor, &payload);
                }
                Entry::Check(Check::End { idle }) => {
                    is_cut_short = false;
                    mismatch = run
                        .check_no_output_is_left()
                        .or_else(|| idle.then(|| run.take_turn(&mut host, observer, None))?);
                }
            }
            host.carry_out_seen(|output| {
                run.note_output(output);
                see(observer, output);
            });
            run.reaps += u64::from(is_reap);
            look(observer, &mut host.runtime);
            if let Some((difference, payload)) = mismatch {
                let difference = Box::new(difference);
                return Err(ReplayError::Diverged { line, difference, payload, unrecorded });
            }
        }
        entries.lines.end()?;
        let mut log = EnvelopeLog::default();
        run.recent.iter().for_each(|entry| log.delivered(entry, None::<&M>));
        Ok(Replayed { host, turns: run.turns, log, is_cut_short })
    }
}

impl<M: 'static> Host<M> {
    fn expect_node(&self, name: &str) -> Result<(), ReplayError> {
        let own = self.membership.as_ref().filter(|_| self.runtime.has_joined());
        match own.is_some_and(|own| own.name == name) {
            true => Ok(()),
            false => Err(ReplayError::NotJoined(name.into())),
        }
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
        let turns = self.turns;
        write!(f, "{turns} turn{} replayed, up to {end}", if turns == 1 { "" } else { "s" })
    }
}
