//! Doing to a new host what a recording says, and comparing its turns.

use std::collections::VecDeque;
use std::fmt;

use super::format::{Check, Entry, Payload, Turn};
use super::recording::Codec;
use super::{Recording, ReplayError};
use crate::runtime::{Input, Output};
use crate::{
    ActorRef, Difference, EnvelopeLog, Host, HostBuilder, LogEntry, Message, Observer, Scheduler,
};

/// How many of its last deliveries a replay keeps.
const KEPT_TURNS: usize = 100_000;

/// How much of a payload that differs is shown, in characters.
const SHOWN: usize = 300;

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
        host.runtime.give(Input::UnixTime(recording.header.unix_time));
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
    /// A line is damaged, a delivery or an answer differs from the recorded one,
    /// [`on_spawn`](Self::on_spawn) made no actor, or the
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
        let (mut entries, mut run) = (recording.entries()?, Run::new(&recording.codec));
        let (is_exact, mut unrecorded, mut is_cut_short) =
            (entries.converter.is_none(), None, true);
        if let Some(node) = &recording.header.node {
            host.expect_node(&node.name)?;
        }
        look(observer, host.runtime.scheduler_mut());
        while is_cut_short && let Some(entry) = entries.next(Some(&mut host.runtime))? {
            let line = entries.lines.number;
            let mut mismatch = None;
            match entry {
                Entry::Input(Input::Unrecorded) => unrecorded = unrecorded.or(Some(line)),
                Entry::Input(Input::Join { name, .. }) => host.expect_node(&name)?,
                Entry::Input(Input::Spawn(logic)) => {
                    on_spawn(&mut host, &logic)
                        .ok_or_else(|| ReplayError::Spawn { line, logic: logic.into() })?;
                }
                Entry::Input(input) => host.runtime.give(input),
                Entry::Check(Check::Turn(turn)) => {
                    mismatch = run.take_turn(&mut host, observer, Some(&turn), is_exact);
                }
                Entry::Check(Check::Answer(ask, answer)) => {
                    mismatch = run.check_answer(ask, &answer)
                }
                Entry::Check(Check::End { idle }) => {
                    is_cut_short = false;
                    mismatch =
                        idle.then(|| run.take_turn(&mut host, observer, None, true)).flatten();
                }
            }
            host.carry_out_seen(|output| run.note_answer(output, is_exact));
            look(observer, host.runtime.scheduler_mut());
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

/// What a replay has done, to compare with the recording.
struct Run<'a, M: 'static> {
    codec: &'a Codec<M>,
    turns: usize,
    recent: VecDeque<LogEntry>,
    /// The answers that the recording has yet to come to, with what to show of each.
    answers: VecDeque<(ActorRef, Payload, String)>,
}

/// The log entries, and the replay's payload if that is what differs.
type Mismatch = (Difference, Option<String>);

impl<'a, M: Message + 'static> Run<'a, M> {
    fn new(codec: &'a Codec<M>) -> Self {
        Self { codec, turns: 0, recent: VecDeque::new(), answers: VecDeque::new() }
    }

    /// Unless `is_exact`, only receivers, senders and variants are compared.
    fn take_turn(
        &mut self,
        host: &mut Host<M>,
        observer: &mut impl Observer<M>,
        recorded: Option<&Turn>,
        is_exact: bool,
    ) -> Option<Mismatch> {
        let expected = recorded.filter(|_| is_exact).map(|turn| &turn.6);
        let mut seen = Seen { codec: self.codec, expected, entry: None, other_payload: None };
        host.run_observed(1, &mut (&mut seen, observer));
        let (position, right) = (self.turns, seen.entry);
        let mut left =
            recorded.map(|it| it.entry::<M>(right.map_or(usize::MAX, |it| it.payload_index)));
        if let (Some(LogEntry { to, from, payload_index, .. }), Some(right), false) =
            (left, right, is_exact)
        {
            left = Some(LogEntry { to, from, payload_index, ..right });
        }
        if self.recent.len() == KEPT_TURNS {
            self.recent.pop_front();
        }
        self.recent.extend(right);
        self.turns += usize::from(right.is_some());
        let payload = seen.other_payload.filter(|_| left == right);
        (left != right || payload.is_some())
            .then(|| (Difference::new::<M>(position, left, right), payload))
    }

    fn note_answer(&mut self, output: &Output<M>, is_recorded: bool) {
        if let Output::Answer { ask, outcome } = output
            && is_recorded
        {
            let shown = outcome.as_ref().map_or_else(ToString::to_string, self.codec.show);
            self.answers.push_back((*ask, (self.codec.outcome)(outcome), shown));
        }
    }

    fn check_answer(&mut self, ask: ActorRef, recorded: &Payload) -> Option<Mismatch> {
        let own = self.answers.pop_front().filter(|own| own.0 == ask);
        if own.as_ref().is_some_and(|own| recorded.is_like::<M>(&own.1)) {
            return None;
        }
        let own = own.map_or("none".into(), |own| excerpt(own.2));
        let payload =
            format!("ask {ask} was answered with a `{}`, and here its answer is {own}", recorded.0);
        let last = self.recent.back().copied();
        Some((Difference::new::<M>(self.turns.saturating_sub(1), last, last), Some(payload)))
    }
}

/// Looks at one delivery.
struct Seen<'a, M: 'static> {
    codec: &'a Codec<M>,
    expected: Option<&'a Payload>,
    entry: Option<LogEntry>,
    other_payload: Option<String>,
}

impl<M: Message> Observer<M> for Seen<'_, M> {
    fn delivered(&mut self, entry: &LogEntry, payload: Option<&M>) {
        self.entry = Some(*entry);
        let own = || (self.codec.payload)(entry.payload_index, payload);
        if self.expected.is_some_and(|expected| !expected.is_like::<M>(&own())) {
            let shown = excerpt(payload.map_or(String::new(), self.codec.show));
            self.other_payload = Some(format!("the payload is not the recorded one, but {shown}"));
        }
    }

    fn wants_notices(&self) -> bool {
        false
    }
}

fn excerpt(text: String) -> String {
    text.char_indices().nth(SHOWN).map(|(end, _)| format!("{}…", &text[..end])).unwrap_or(text)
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
