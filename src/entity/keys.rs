//! Idempotency keys: taking one, joining it, and answering it.

use xactor_core::Effect;

use super::body::Answer;
use super::report::Report;
use super::rounds::storable;
use super::table::{KeyState, Table};
use crate::store::{EntityId, KeyRecord};
use crate::{ActorRef, BoxError, EntityError, NoAnswer, Turn};

/// How long a key that is never answered is kept: 30 days.
const PENDING_LIFETIME: u64 = 30 * 24 * 3_600_000;

pub const UNREADABLE: NoAnswer = NoAnswer::Refused(crate::Error::Entity(EntityError::Unreadable));

impl<M: 'static> Table<M> {
    /// Has a request wait for a key's answer. Says whether it is the first, whose message is to be
    /// handled.
    pub fn join(&mut self, turn: &mut Turn<M>, key: ActorRef, request: ActorRef) -> bool {
        self.use_key(key, turn.now());
        let found = self.key(key);
        match &found.state {
            KeyState::Answered(text) => {
                let text = text.clone();
                self.repeat_answer(turn, key, &text, request);
                false
            }
            KeyState::Loading | KeyState::Unreadable => {
                self.rounds.gate(Effect::Fail { asker: request, why: UNREADABLE });
                false
            }
            KeyState::Pending => {
                found.askers.retain(|&asker| turn.is_alive(asker));
                found.askers.push(request);
                false
            }
            KeyState::Free => {
                found.askers.push(request);
                found.taker.replace(request).inspect(|old| _ = self.takers.remove(old));
                self.takers.insert(request, key);
                true
            }
        }
    }

    /// After the turn that took a key: unless it has been answered or refused, it is pending.
    pub fn keep_pending(&mut self, key: ActorRef, now: u64) {
        let found = self.key(key);
        if found.state == KeyState::Free && !found.askers.is_empty() {
            let expires = storable(now.saturating_add(PENDING_LIFETIME));
            self.set_key(key, KeyState::Pending, Some(KeyRecord { answer: None, expires }), now);
        }
    }

    pub fn encode_answer(&self, message: &M) -> Result<String, BoxError> {
        Ok(self.write::<Answer>(Answer::text(&(self.codec.encode)(message)?))?.0)
    }

    /// Gives the message back if the key has an answer already.
    pub fn answer(
        &mut self,
        turn: &mut Turn<M>,
        key: ActorRef,
        text: String,
        message: M,
    ) -> Option<M> {
        if matches!(self.key(key).state, KeyState::Answered(_)) {
            return Some(message);
        }
        let (mut askers, from) = (std::mem::take(&mut self.key(key).askers), Some(turn.me()));
        askers.retain(|&asker| turn.is_alive(asker));
        if let Some(to) = askers.pop() {
            self.rounds.gate(Effect::Send { to, from, message });
        }
        askers.into_iter().for_each(|asker| self.repeat_answer(turn, key, &text, asker));
        self.store_answer(key, text, turn.now());
        None
    }

    /// Tells those who wait for a key that `by` gives no answer. A retry may take the key again,
    /// unless its own entity has passed the question on, which is an effect.
    pub fn refuse_key(&mut self, key: ActorRef, by: &EntityId, why: NoAnswer, now: u64) {
        for asker in std::mem::take(&mut self.key(key).askers) {
            self.rounds.gate(Effect::Fail { asker, why });
        }
        let found = self.key(key);
        match (&found.state, serde_json::to_string(&Answer::Failure(why))) {
            (KeyState::Free | KeyState::Answered(_), _) => self.use_key(key, now),
            (_, Ok(text)) if found.id.entity != *by => self.store_answer(key, text, now),
            _ => self.set_key(key, KeyState::Free, None, now),
        }
    }

    pub fn load_key(&mut self, key: ActorRef, record: Option<KeyRecord>, now: u64) {
        self.key(key).state = match record.filter(|record| record.expires >= now) {
            None => KeyState::Free,
            Some(KeyRecord { answer, .. }) => answer.map_or(KeyState::Pending, KeyState::Answered),
        };
    }

    fn repeat_answer(&mut self, turn: &mut Turn<M>, key: ActorRef, text: &str, asker: ActorRef) {
        let decode = self.codec.decode;
        let answer = self.read(turn, text).and_then(|(answer, _)| match answer {
            Answer::Message(message) => Ok(Ok(decode(message)?)),
            Answer::Failure(why) => Ok(Err(why)),
        });
        let answer = answer.unwrap_or_else(|error| {
            let entity = self.key(key).id.entity.clone();
            let why = format!("the answer for an idempotency key does not decode: {error}");
            self.reports.push_back(Report::Unreadable { entity, why });
            Err(UNREADABLE)
        });
        self.rounds.gate(match answer {
            Ok(message) => Effect::Send { to: asker, from: Some(turn.me()), message },
            Err(why) => Effect::Fail { asker, why },
        });
    }

    fn store_answer(&mut self, key: ActorRef, text: String, now: u64) {
        let lifetime = self.kinds[&*self.keys[&key].id.entity.kind].key_lifetime;
        let expires = storable(now.saturating_add(lifetime));
        self.rounds.open.bytes += text.len();
        let record = KeyRecord { answer: Some(text.clone()), expires };
        self.set_key(key, KeyState::Answered(text), Some(record), now);
    }

    fn set_key(&mut self, key: ActorRef, state: KeyState, record: Option<KeyRecord>, now: u64) {
        self.use_key(key, now);
        let found = self.key(key);
        found.state = state;
        let id = found.id.clone();
        self.rounds.open.keys.insert(key, (id, record));
    }

    pub fn use_key(&mut self, key: ActorRef, now: u64) {
        let round = self.rounds.number;
        let found = self.key(key);
        found.last_use = now;
        if std::mem::replace(&mut found.busy_in, round) != round {
            self.rounds.open.used_keys.push(key);
        }
    }
}
