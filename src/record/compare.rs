//! Comparing what a replay does with what was recorded.

use std::collections::VecDeque;

use super::format::{Effect, Payload, Turn};
use super::recording::Codec;
use crate::runtime::Output;
use crate::{ActorRef, Difference, Host, LogEntry, Message, Observer, Outcome};

/// How many of its last deliveries a replay keeps.
const KEPT_TURNS: usize = 100_000;

/// How much of a payload that differs is shown, in characters.
const SHOWN: usize = 300;

/// How much is compared.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Strictness {
    /// Receivers, senders and variants.
    Turns,
    /// Whole log entries, and outputs.
    Envelopes,
    Payloads,
}

/// What a replay has done, to compare with the recording.
pub struct Run<'a, M: 'static> {
    codec: &'a Codec<M>,
    strictness: Strictness,
    pub turns: usize,
    pub recent: VecDeque<LogEntry>,
    /// A host takes all outputs after each reap.
    pub reaps: u64,
    /// Those that the recording has yet to come to, by [`Effect`].
    outputs: [VecDeque<Produced>; 3],
}

struct Produced {
    actor: ActorRef,
    payload: Payload,
    shown: String,
    reaps: u64,
}

/// The log entries, and the replay's payload if that is what differs.
type Mismatch = (Difference, Option<String>);

impl<'a, M: Message + 'static> Run<'a, M> {
    pub fn new(codec: &'a Codec<M>, strictness: Strictness) -> Self {
        Self {
            codec,
            strictness,
            turns: 0,
            recent: VecDeque::new(),
            reaps: 0,
            outputs: Default::default(),
        }
    }

    pub fn take_turn(
        &mut self,
        host: &mut Host<M>,
        observer: &mut impl Observer<M>,
        recorded: Option<&Turn>,
    ) -> Option<Mismatch> {
        let is_exact = self.strictness > Strictness::Turns;
        let expected =
            recorded.filter(|_| self.strictness == Strictness::Payloads).map(|turn| &turn.6);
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

    pub fn note_output(&mut self, output: &Output<M>) {
        let compared = (self.codec.effect)(output).filter(|_| self.strictness > Strictness::Turns);
        let Some((effect, actor, payload)) = compared else { return };
        let shown = excerpt(match output {
            Output::Answer { outcome, .. } => match &**outcome {
                Ok(answer) => format!("ask {actor} gets {}", (self.codec.show)(answer)),
                Err(why) => format!("ask {actor} fails: {why}"),
            },
            Output::Ended { outcome, .. } if let Outcome::Done(output) = &**outcome => {
                format!("actor {actor} finishes with {}", (self.codec.show)(output))
            }
            Output::Ended { outcome, .. } if let Outcome::Error { error, .. } = &**outcome => {
                format!("actor {actor} fails: {error}")
            }
            _ => format!("actor {actor} starts a job"),
        });
        self.outputs[effect as usize].push_back(Produced {
            actor,
            payload,
            shown,
            reaps: self.reaps,
        });
    }

    pub fn check_output(
        &mut self,
        effect: Effect,
        actor: ActorRef,
        recorded: &Payload,
    ) -> Option<Mismatch> {
        let mut own = self.outputs[effect as usize].pop_front();
        if let Some(own) = own.as_mut().filter(|_| self.strictness < Strictness::Payloads) {
            own.payload.1 = recorded.1;
        }
        if own.as_ref().is_some_and(|own| own.actor == actor && recorded.is_like::<M>(&own.payload))
        {
            return None;
        }
        let recorded = match effect {
            Effect::Answer => format!("ask {actor} was answered with a `{}`", recorded.0),
            Effect::End => format!("actor {actor} ended with a `{}`", recorded.0),
            Effect::Job => format!("actor {actor} started a job"),
        };
        Some(self.after_last_turn(format!(
            "{recorded}, and here {}",
            own.map_or("it does not".into(), |it| it.shown)
        )))
    }

    pub fn check_no_output_is_left(&self) -> Option<Mismatch> {
        let own =
            self.outputs.iter().filter_map(VecDeque::front).find(|own| own.reaps < self.reaps)?;
        Some(self.after_last_turn(format!("here {}, which was not recorded", own.shown)))
    }

    fn after_last_turn(&self, detail: String) -> Mismatch {
        let last = self.recent.back().copied();
        (Difference::new::<M>(self.turns, last, last), Some(detail))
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
            self.other_payload = Some(format!(
                "if only a type's form has changed, call `Replay::ignore_payloads`; the payload is not the recorded one, but {shown}"
            ));
        }
    }

    fn wants_notices(&self) -> bool {
        false
    }
}

fn excerpt(text: String) -> String {
    text.char_indices().nth(SHOWN).map(|(end, _)| format!("{}…", &text[..end])).unwrap_or(text)
}
