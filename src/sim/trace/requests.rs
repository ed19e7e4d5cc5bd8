//! Pairing each request with its outcome.

use std::collections::{BTreeMap, VecDeque};

use super::Trace;
use super::nodes::Place;
use super::step::{Note, Role, Source};
use crate::{ActorRef, LogEntry, NoAnswer};

#[derive(Clone, Default)]
pub struct Requests {
    /// By their addresses.
    all: BTreeMap<(Place, ActorRef), Request>,
    /// The outcome that the last notice was about. If it is queued at once, the next says so.
    pub fresh: Option<(ActorRef, Role)>,
    /// Each asker's failures that wait for fresh fuel before they are queued.
    delayed: BTreeMap<(Place, ActorRef), VecDeque<Role>>,
    /// Who really sent each waiting message that bears another's name, by its sequence number.
    relayed: BTreeMap<(Place, u64), (Option<ActorRef>, Role)>,
    /// Who answers the ask that is about to be concluded, and with which variant.
    pub answer: Option<(Option<ActorRef>, &'static str)>,
}

#[derive(Clone, Copy)]
struct Request {
    number: usize,
    /// `None` for a caller from outside.
    asker: Option<ActorRef>,
    /// The step and the place of the note that has its answer.
    note: Option<(usize, usize)>,
}

impl Requests {
    /// A notice of another sort has come, so the last outcome was not queued at once.
    pub fn delay_fresh(&mut self, place: Place) {
        if let Some((asker, role)) = self.fresh.take() {
            self.delayed.entry((place, asker)).or_default().push_back(role);
        }
    }

    pub fn relay(&mut self, place: Place, sequence: u64, by: Option<ActorRef>) {
        let fresh = self.fresh.take().map(|(_, role)| role);
        let role = fresh.or_else(|| self.delayed.get_mut(&(place, by?))?.pop_front());
        self.relayed.insert((place, sequence), (by, role.unwrap_or(Role::Plain)));
    }
}

impl Trace {
    pub(super) fn open_request(&mut self, request: ActorRef, asker: Option<ActorRef>) {
        let (place, all) = (self.capture.place, &mut self.capture.requests.all);
        all.insert((place, request), Request { number: all.len(), asker, note: None });
        match asker {
            Some(asker) => self.capture.nodes.add_request(place, request, asker),
            None => {
                let lifeline = self.lifeline(request);
                let ask = &mut self.actors[lifeline];
                (ask.kind, ask.source) = (Some("Ask".into()), Source::Outside);
            }
        }
    }

    /// An actor gets its outcome in a turn. A caller from outside has none, so it gets a note.
    pub(super) fn conclude(&mut self, request: ActorRef, unanswered: Option<NoAnswer>) {
        let (key, requests) = ((self.capture.place, request), &mut self.capture.requests);
        let answer = requests.answer.take();
        let Some(&Request { number, asker, .. }) = requests.all.get(&key) else { return };
        match (asker, unanswered, answer) {
            (Some(asker), None, _) => requests.fresh = Some((asker, Role::Answer(number))),
            (Some(asker), Some(why), _) => {
                requests.fresh = Some((asker, Role::NoAnswer(number, why)));
            }
            (None, Some(why), _) => _ = self.note(request, Note::Unanswered(number, why)),
            (None, None, Some((by, variant))) => {
                let answered = Note::Answered { request: number, answer: variant.into() };
                self.note(by.unwrap_or(request), answered);
                let note = Some(self.last_note());
                self.capture.requests.all.insert(key, Request { number, asker, note });
            }
            (None, None, None) => {}
        }
    }

    /// Gives the note on an ask's answer all of it, where a notice had only its variant.
    pub(super) fn complete_answer(&mut self, ask: ActorRef, payload: String) {
        let request = self.capture.requests.all.get(&(self.capture.place, ask));
        if let Some((step, note)) = request.and_then(|request| request.note)
            && let Note::Answered { answer, .. } = &mut self.steps[step].notes[note].1
        {
            *answer = payload;
        }
    }

    /// Who really sent a message, and what for.
    pub(super) fn sender_and_role(&mut self, entry: &LogEntry) -> (Option<ActorRef>, Role) {
        let (place, requests) = (self.capture.place, &mut self.capture.requests);
        requests.relayed.remove(&(place, entry.sequence)).unwrap_or_else(|| {
            let hops = entry.from.into_iter().flat_map(|from| self.capture.nodes.hops(place, from));
            let request = hops.filter_map(|hop| requests.all.get(&hop)).next();
            (entry.from, request.map_or(Role::Plain, |request| Role::Request(request.number)))
        })
    }
}
