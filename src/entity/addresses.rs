//! From an entity or a key to its address, and back, for the store.
//!
//! An address means nothing to the next host. So that of an entity or a key is stored as its name,
//! and any other with the host's life. From another life it comes back as an actor that has ended.

use std::any::Any;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use serde_json::{Value, json};

use super::body::Stored;
use super::reference::Addressee;
use super::resident::Resident;
use super::store_calls::StoreCall;
use super::table::{Entities, Key, KeyState, Pin, Slot, Table};
use crate::json::{self, ACTOR, only_field};
use crate::store::EntityId;
use crate::{ActorRef, BoxError, EntityError, Result, Turn};

const ENTITY: &str = "$entity";

/// The scheduler's finder.
pub fn find<M: 'static>(
    turn: &mut Turn<M>,
    lookup: &dyn Any,
    request: Option<ActorRef>,
) -> Result<ActorRef> {
    let found = Entities::of(turn).zip(lookup.downcast_ref::<Arc<Addressee>>());
    let (entities, to) = found.ok_or(EntityError::UnknownKind)?;
    to.check_lengths()?;
    if to.key.is_some() && request.is_none() {
        return Err(EntityError::KeyWithoutAsk.into());
    }
    let (mut table, is_next) = (entities.table(), request == Some(turn.next_address()));
    let address = table.address_of(turn, &Addressee::of(&to.entity))?;
    if let Some(request) = request.filter(|_| to.key.is_some()) {
        // The entity may just have taken that address.
        table.asked.insert(if is_next { turn.next_address() } else { request }, to.clone());
    }
    Ok(address)
}

impl<M: 'static> Table<M> {
    pub fn address_of(&mut self, turn: &mut Turn<M>, to: &Addressee) -> Result<ActorRef> {
        if let Some(&address) = self.addresses.get(to) {
            return Ok(address);
        }
        let kind = self.kinds.get(&*to.entity.kind).ok_or(EntityError::UnknownKind)?.clone();
        let entities = Entities::of(turn).ok_or(EntityError::UnknownKind)?;
        let (id, now) = (Rc::new(to.clone()), turn.now());
        let resident = Resident::new(entities, turn.next_address(), &kind, to.key.is_some());
        let address = turn.spawn_durable(resident);
        self.addresses.insert(to.clone(), address);
        self.arrivals += 1;
        match &to.key {
            Some(key) => {
                let (state, askers) = (KeyState::Loading, Vec::new());
                let new = Key {
                    id,
                    state,
                    askers,
                    taker: None,
                    last_use: now,
                    busy_in: 0,
                    is_under_review: false,
                };
                self.keys.insert(address, new);
                self.calls.add(StoreCall::LoadKey(to.entity.clone(), key.clone()));
            }
            None => {
                self.review_at(kind.name, now.saturating_add(kind.idle_after), address);
                self.slots.insert(address, Box::new(Slot::new(id, kind, now)));
            }
        }
        Ok(address)
    }

    /// Gives the text of an `S` as it is stored, and pins for the addresses in it.
    pub fn write<S: Stored>(&self, text: String) -> Result<(String, Vec<Pin>), BoxError> {
        if !text.contains('$') {
            return Ok((S::check_size(text)?, Vec::new()));
        }
        let (mut stored, mut pins, mut rest) = (String::new(), Vec::new(), text.as_str());
        while let Some((before, address, after)) = json::split_at_address(rest) {
            let tag = match self.pin(address) {
                None => json!({ ACTOR: [self.life, address.address()] }),
                Some(pin) => {
                    pins.push(pin.clone());
                    let name = [Some(&pin.entity.kind), Some(&pin.entity.key), pin.key.as_ref()];
                    json!({ ENTITY: Vec::from_iter(name.into_iter().flatten()) })
                }
            };
            stored.extend([before, &tag.to_string()]);
            rest = after;
        }
        Ok((S::check_size(stored + rest)?, pins))
    }

    pub fn read<S: Stored>(
        &mut self,
        turn: &mut Turn<M>,
        text: &str,
    ) -> Result<(S, Vec<Pin>), BoxError> {
        let (mut stored, mut pins, mut ended) = (S::parse(text)?, Vec::new(), BTreeMap::new());
        for value in stored.values() {
            each_tag(value, &mut |tag| {
                let address = self.address_in(turn, tag).unwrap_or_else(|| {
                    *ended.entry(tag.to_string()).or_insert_with(|| turn.ended_address())
                });
                pins.extend(self.pin(address));
                *tag = json!({ ACTOR: address });
            });
        }
        Ok((stored, pins))
    }

    /// `None` if it is gone.
    fn address_in(&mut self, turn: &mut Turn<M>, tag: &Value) -> Option<ActorRef> {
        if let Some(plain) = tag.get(ACTOR) {
            return plain[1].as_u64().filter(|_| plain[0] == self.life).map(ActorRef::from_address);
        }
        let [kind, key, idempotency_key] = [0, 1, 2].map(|part| tag[ENTITY][part].as_str());
        let to =
            Addressee { entity: EntityId::new(kind?, key?), key: idempotency_key.map(Arc::from) };
        let address = self.address_of(turn, &to).ok()?;
        if to.key.is_some() {
            self.review_key(address, turn.now());
        }
        Some(address)
    }
}

pub fn each_tag(value: &mut Value, visit: &mut dyn FnMut(&mut Value)) {
    if let Some((ACTOR | ENTITY, _)) = only_field(value) {
        return visit(value);
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| each_tag(item, visit)),
        Value::Object(fields) => fields.values_mut().for_each(|field| each_tag(field, visit)),
        _ => {}
    }
}
