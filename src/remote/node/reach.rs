//! Which nodes are out of reach, and telling those who want to know.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use super::Node;
use super::addresses::is_active;
use crate::remote::watch::{Calls, MakeEvent, NodeRef, Which};
use crate::remote::{NodeIncident, Reachability};
use crate::runtime::shielded;
use crate::{ActorRef, Message, Scheduler};

pub struct Reach<M> {
    watchers: BTreeMap<Arc<str>, Watchers<M>>,
    /// Each with whether the host was told. It is not told of a node that has left.
    unreachable: BTreeMap<Arc<str>, bool>,
}

struct Watchers<M> {
    /// Each with the address by which it named the node, which may since have ended.
    events: BTreeMap<ActorRef, (MakeEvent<M>, Option<ActorRef>)>,
    /// Those that have ended are cleared out at this number.
    clear_at: usize,
}

impl<M> Reach<M> {
    pub fn new() -> Self {
        Self { watchers: BTreeMap::new(), unreachable: BTreeMap::new() }
    }

    pub fn is_watched(&self, node: &str) -> bool {
        self.watchers.contains_key(node)
    }

    /// Whether no watcher waits for a node's return.
    pub fn is_settled(&self) -> bool {
        !self.unreachable.keys().any(|node| self.is_watched(node))
    }

    pub fn lose(&mut self, scheduler: &mut Scheduler<M>, node: &Arc<str>) {
        if !self.unreachable.contains_key(node) {
            self.unreachable.insert(node.clone(), false);
            self.tell_all(scheduler, node, false);
        }
    }

    fn tell_all(&self, scheduler: &mut Scheduler<M>, node: &str, is_reachable: bool) {
        for (&watcher, (event, _)) in self.watchers.get(node).into_iter().flat_map(|it| &it.events)
        {
            tell(scheduler, watcher, event, Reachability { node: node.into(), is_reachable });
        }
    }
}

fn tell<M>(scheduler: &mut Scheduler<M>, to: ActorRef, event: &MakeEvent<M>, news: Reachability) {
    if is_active(scheduler, to) {
        shielded(|| scheduler.inject(to, None, event(news), None));
    }
}

impl<M: Message + 'static> Node<M> {
    /// Takes what actors have asked for, and greets the nodes that they watch.
    pub(super) fn follow_watchers(&mut self, scheduler: &mut Scheduler<M>) {
        for (watcher, NodeRef(node), event) in mem::take(&mut scheduler.extension::<Calls<M>>().0) {
            let address = if let Which::Behind(actor) = node { actor } else { None };
            let node = match node {
                Which::Named(name) => Some(Arc::from(name)).filter(|name| *name != self.name),
                Which::Behind(actor) => {
                    actor.and_then(|it| Some(self.addresses.target(it)?.node.clone()))
                }
            };
            if let Some(node) = node {
                self.set_watch(scheduler, watcher, (node, address), event);
            } else if event.is_none() && address.is_some() {
                for Watchers { events, .. } in self.reach.watchers.values_mut() {
                    if events.get(&watcher).is_some_and(|it| it.1 == address) {
                        events.remove(&watcher);
                    }
                }
            }
        }
        self.reach.watchers.retain(|_, Watchers { events, .. }| {
            while events.first_key_value().is_some_and(|(&it, _)| !is_active(scheduler, it)) {
                events.pop_first();
            }
            !events.is_empty()
        });
        let strangers = self.reach.watchers.keys().filter(|&node| !self.peers.contains_key(node));
        // A node that refuses this one would otherwise be greeted without a pause.
        let greet_at = self.now.saturating_add(self.settings.heartbeat);
        for node in Vec::from_iter(strangers.cloned()) {
            self.greet(&node, greet_at);
        }
    }

    fn set_watch(
        &mut self,
        scheduler: &mut Scheduler<M>,
        watcher: ActorRef,
        (node, address): (Arc<str>, Option<ActorRef>),
        event: Option<MakeEvent<M>>,
    ) {
        let Some(event) = event else {
            self.reach.watchers.get_mut(&node).map(|it| it.events.remove(&watcher));
            return;
        };
        if !self.reach.is_watched(&node) {
            self.greet(&node, self.now);
        }
        if self.reach.unreachable.contains_key(&node) {
            let news = Reachability { node: node.to_string(), is_reachable: false };
            tell(scheduler, watcher, &event, news);
        }
        let nobody = Watchers { events: BTreeMap::new(), clear_at: 0 };
        let Watchers { events, clear_at } = self.reach.watchers.entry(node).or_insert(nobody);
        events.insert(watcher, (event, address));
        if events.len() > *clear_at {
            events.retain(|&watcher, _| is_active(scheduler, watcher));
            *clear_at = 2 * events.len();
        }
    }

    fn greet(&mut self, node: &str, time: u64) {
        if let Ok(peer) = self.add_peer(node) {
            peer.link.greet_by(time);
        }
    }

    pub(super) fn review_reach(&mut self, scheduler: &mut Scheduler<M>) {
        let reach = &mut self.reach;
        for (name, peer) in &self.peers {
            let node = || name.to_string();
            if peer.link.is_silent(self.now) {
                let matters = peer.link.has_met || peer.is_wanted() || reach.is_watched(name);
                if matters && reach.unreachable.get(name) != Some(&true) {
                    reach.lose(scheduler, name);
                    reach.unreachable.insert(name.clone(), true);
                    self.reports.add(NodeIncident::Unreachable { node: node() });
                }
            } else if peer.link.has_met
                && let Some(was_reported) = reach.unreachable.remove(name)
            {
                reach.tell_all(scheduler, name, true);
                if was_reported {
                    self.reports.add(NodeIncident::Reachable { node: node() });
                }
            }
        }
        reach.unreachable.retain(|node, _| self.peers.contains_key(node));
    }
}
