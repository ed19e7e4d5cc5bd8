//! Calls from outside, which wait for room as a handle's do.

use std::fmt::Debug;

use super::{Checked, Event, Run};
use crate::runtime::{Input, NOBODY, Sender};
use crate::sim::outside::Call;
use crate::sim::trace::EventKind;
use crate::target::Target;
use crate::{ActorRef, Error, Message, NoAnswer, Recipient};

impl<M: Message + Debug + 'static> Run<'_, '_, M> {
    pub(super) fn call(&mut self, index: usize, call: Call<M>) -> Checked {
        let (now, outside) = (self.world.view.now, &self.world.view.nodes[index].outside);
        let Some(to) = receiver(&call) else { return self.admit(index, now, call) };
        // A name may have moved since the calls that wait for it were made.
        let mut firsts =
            outside.waiting.iter().filter_map(|(key, calls)| Some((key, calls.front()?)));
        let queue = firsts.find(|(_, (_, first))| receiver(first) == Some(to)).map(|(&key, _)| key);
        if self.has_room(index, &call) && queue.is_none() {
            return self.admit(index, now, call);
        }
        if let Call::Ask(_, ask) = &call {
            let expiry = Event::Expire { node: index, ask: ask.id };
            self.agenda.add(now.saturating_add(ask.timeout), self.fault_lane(), expiry);
        }
        let outside = &mut self.world.view.nodes[index].outside;
        match call {
            Call::TrySend(.., id) => {
                outside.accepted.insert(id, false);
                self.tell(EventKind::Fault, &[index], |nodes| {
                    format!("{} has no room for a message", nodes[index].name)
                });
            }
            call => outside.waiting.entry(queue.unwrap_or(to)).or_default().push_back((now, call)),
        }
        Ok(())
    }

    /// Ends an ask whose time has run out, if it still waits for room.
    pub(super) fn expire(&mut self, index: usize, ask: crate::sim::AskId) {
        let outside = &mut self.world.view.nodes[index].outside;
        outside.answers.entry(ask).or_insert(Some(Err(NoAnswer::Timeout.into())));
    }

    /// Lets in one call for each receiver that has room again. Says whether there was one.
    pub(super) fn admit_waiting(&mut self) -> Checked<bool> {
        let mut has_admitted = false;
        for index in 0..self.size() {
            let queues = self.world.view.nodes[index].outside.waiting.iter();
            let open = queues.filter(|(_, calls)| {
                calls.front().is_some_and(|(_, first)| self.has_room(index, first))
            });
            for to in Vec::from_iter(open.map(|(&to, _)| to)) {
                let waiting = &mut self.world.view.nodes[index].outside.waiting;
                let first = waiting.get_mut(&to).and_then(|calls| calls.pop_front());
                if waiting[&to].is_empty() {
                    waiting.remove(&to);
                }
                first.map_or(Ok(()), |(since, call)| self.admit(index, since, call))?;
                has_admitted = true;
            }
        }
        Ok(has_admitted)
    }

    fn has_room(&self, index: usize, call: &Call<M>) -> bool {
        let node = &self.world.view.nodes[index];
        node.life.as_ref().is_some_and(|life| life.runtime.is_open())
            && node.outside.fillers == 0
            && target(call).and_then(|to| node.outside.held.holds_target(to, Sender::Other))
                != Some(true)
    }

    fn admit(&mut self, index: usize, since: u64, call: Call<M>) -> Checked {
        if let Call::Stop(actor) = call {
            self.tell_cause(EventKind::Other, index, |nodes| {
                format!("actor {actor} of {} is stopped from outside", nodes[index].name)
            });
        }
        let (waited, node) = (self.world.view.now - since, &mut self.world.view.nodes[index]);
        let life = node.life.as_mut().expect("the calls for a node that is down are held");
        if let Call::TrySend(.., id) = call {
            node.outside.accepted.insert(id, true);
        }
        let is_for_entity = matches!(target(&call), Some(Target::Entity(_)));
        let input = match call {
            Call::Send(to, message) | Call::TrySend(to, message, _) => {
                Input::Send { to: life.runtime.aim(&to), message }
            }
            Call::Ask(_, ask) if node.outside.answers.contains_key(&ask.id) => return Ok(()),
            Call::Ask(to, ask) => {
                let (to, address) = (life.runtime.aim(&to), life.scheduler().next_address());
                node.outside.answers.insert(ask.id, None);
                life.asks.insert(address, ask.id);
                Input::Ask {
                    to,
                    timeout: ask.timeout.saturating_sub(waited),
                    message: (ask.message)(address),
                    answer: None,
                }
            }
            Call::Stop(actor) => Input::Stop(actor),
            Call::SetUnixTime(time) => Input::UnixTime(time),
        };
        let mistake = match input {
            _ if is_for_entity => None,
            Input::Send { to, .. } | Input::Ask { to, .. } if to == NOBODY => Some(Error::Unnamed),
            Input::Send { to, .. } | Input::Ask { to, .. } | Input::Stop(to) => life
                .scheduler()
                .status_of(to)
                .err()
                .filter(|it| matches!(it, Error::UnknownActor(_))),
            _ => None,
        };
        if let Some(error) = mistake {
            panic!("an input for node `{}` cannot be given: {error}", node.name);
        }
        life.runtime.give(input);
        life.runtime.review_load();
        let has_news = life.has_news();
        self.collect(index)?;
        if has_news { self.consider_polling(index) } else { Ok(()) }
    }
}

/// The mailbox that a call needs room in, which a name may lack; `None` if it needs no room.
fn receiver<M>(call: &Call<M>) -> Option<Option<ActorRef>> {
    target(call).map(Recipient::mailbox)
}

fn target<M>(call: &Call<M>) -> Option<&Target> {
    match call {
        Call::Send(to, _) | Call::TrySend(to, ..) | Call::Ask(to, _) => Some(to),
        Call::Stop(_) | Call::SetUnixTime(_) => None,
    }
}
