//! Requests whose asker or target is elsewhere.
//!
//! A request from elsewhere is a proxy here, and has an entry as any request has. So it fails, and
//! follows its message to a successor, by the same rules.

use alloc::vec::Vec;

use super::Scheduler;
use crate::store::mail::OWN;
use crate::store::pending::Awaited;
use crate::{ActorRef, NoAnswer};

impl<M> Scheduler<M> {
    /// Whether an address is that of a request that waits, or of a proxy for one.
    pub fn is_request(&self, address: ActorRef) -> bool {
        self.turn.is_request(address)
    }

    /// Has an active actor that waits for nothing else count as a request. If that fails, it is
    /// given by [`take_failed_proxies`](Self::take_failed_proxies).
    pub fn stand_for_request(&mut self, proxy: ActorRef) {
        if !self.is_request(proxy)
            && let Some((slot, _)) = self.turn.records.find_active(proxy)
        {
            self.turn.add_entry(slot, None, OWN, || Awaited::RemoteRequest);
        }
    }

    /// Takes the proxies whose requests have failed, oldest first.
    pub fn take_failed_proxies(&mut self) -> Vec<(ActorRef, NoAnswer)> {
        core::mem::take(&mut self.turn.failed_proxies)
    }

    /// Says that a request's message has been queued for `target`, whose end now fails it.
    pub fn aim_request(&mut self, request: ActorRef, target: ActorRef) {
        let turn = &mut self.turn;
        let Some(id) = turn.request_at(request.address()) else { return };
        turn.pending.clear_target(id);
        if let Some((slot, _)) = turn.records.find_active(target) {
            turn.pending.set_target(id, slot);
        } else if turn.parked.keeper_of(target).is_none() {
            self.fail_request(request, NoAnswer::Ended(self.status_of(target).ok()));
        }
    }

    /// Has an actor's end fail none of the requests that wait for it, and gives their addresses.
    pub fn detach_requests(&mut self, target: ActorRef) -> Vec<ActorRef> {
        let turn = &mut self.turn;
        let Some((slot, _)) = turn.records.find_active(target) else { return Vec::new() };
        let (mut requests, mut others) = (Vec::new(), Vec::new());
        while let Some(id) = turn.pending.first_for_target(slot) {
            turn.pending.clear_target(id);
            let entry = &turn.pending[id];
            match entry.awaited {
                Awaited::Request(request, _) => requests.push(turn.records.actor(request)),
                Awaited::RemoteRequest => requests.push(turn.records.actor(entry.owner())),
                _ => others.push(id),
            }
        }
        others.into_iter().for_each(|id| turn.pending.set_target(id, slot));
        requests
    }

    /// Ends the request with this address, if there is one.
    pub fn fail_request(&mut self, request: ActorRef, why: NoAnswer) {
        self.in_fresh_execution(|turn| {
            if let Some(id) = turn.request_at(request.address()) {
                turn.give_up(id, why, turn.acting.execution);
            }
        });
    }
}
