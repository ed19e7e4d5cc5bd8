//! What an actor's end does.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::mem::take;

use xactor::{NoAnswer, Status};

use super::mail::{Letter, Parked};
use super::waiting::{Link, Tie, Timer};
use super::{Cause, Model};
use crate::property::trace::{Execution, Line, Payload};

impl Model {
    pub(super) fn end(&mut self, who: u64, status: Status) {
        if !self.is_active(who) {
            return;
        }
        self.notices.push(Line::Ended(who, status));
        for request in self.requests_of(who) {
            self.retire(request);
        }
        let has_lost_leader = |link: &Link| {
            link.follower == who && link.tie == Tie::Couple && !self.is_alive(link.leader)
        };
        let ends_family = self.links.iter().any(has_lost_leader);
        let actor = self.actor_mut(who);
        (actor.status, actor.ends_family) = (status, actor.ends_family || ends_family);
        let parked = Parked { letters: VecDeque::new(), keeper: actor.parent, status };
        actor.parked = actor.rank.take().map(|_| parked);
        for letter in take(&mut actor.mail) {
            self.post(who, letter);
        }
        self.queue.retain(|&other| other != who);
        self.timers.retain(|_, timer| !matches!(timer, Timer::Letter(owner, _) if *owner == who));
        self.links.retain(|link| link.follower != who);
        self.unannounced.push_back(who);
        self.unreaped.push(who);
    }

    pub(super) fn stop_family(&mut self, who: u64) -> Vec<u64> {
        let mut children = self.actor(who).children.clone();
        if self.actor(who).is_supervisor {
            children.sort_by_key(|&child| Reverse(self.actor(child).rank));
        }
        let mut stopped = Vec::from_iter(children.into_iter().flat_map(|c| self.stop_family(c)));
        stopped.extend(self.is_active(who).then_some(who));
        self.end(who, Status::Stopped);
        stopped
    }

    pub(super) fn announce(&mut self, execution: Execution) {
        while let Some(ended) = self.unannounced.pop_front() {
            while let Some(first) = self.links.iter().position(|link| link.leader == ended) {
                let link = self.links.remove(first);
                self.tell(link, execution);
            }
            if self.actor(ended).ends_family {
                self.stop_family(ended);
            }
            if !self.keeps_mail(ended) {
                self.release_mail(ended, execution);
            }
        }
    }

    pub(super) fn tell(&mut self, link: Link, execution: Execution) {
        let (Link { leader, follower, tie, entry }, status) = (link, self.status(link.leader));
        match tie {
            Tie::Couple => _ = self.stop_family(follower),
            Tie::Child => {}
            Tie::Request(request) => {
                self.conclude(request, Err(NoAnswer::Ended(status)), execution)
            }
            Tie::Watch => {
                let (cause, payload) =
                    (Cause { sender: leader, execution }, Payload::Ended(leader, status));
                let letter = Letter {
                    sequence: 0,
                    cause,
                    payload,
                    own: Some(entry),
                    is_outcome: false,
                    is_inherited: false,
                };
                self.post_news(follower, letter, status);
            }
        }
    }
}
