//! What an address means on the other side of a link.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::peer::Peer;
use crate::remote::Refusal;
use crate::remote::agents::{AgentEvents, Proxy, Sentinel};
use crate::remote::wire::{Address, Identity};
use crate::{ActorRef, Error, Scheduler, Status};

pub struct Addresses<M> {
    pub events: AgentEvents<M>,
    /// What each proxy stands for.
    targets: BTreeMap<ActorRef, Target>,
    /// What those that have ended stood for, if a trace is being made.
    pub forgotten: Option<BTreeMap<ActorRef, Target>>,
    /// A proxy for each actor that has one. So an address that is passed round makes no more.
    by_home: BTreeMap<Identity, ActorRef>,
    /// This node's life.
    own: Identity,
    /// The local actors that have a sentinel, or whose end is yet to be told.
    watched: BTreeSet<ActorRef>,
}

#[derive(Clone)]
pub struct Target {
    pub node: Arc<str>,
    pub actor: Remote,
    /// The actor that is behind it, which may be on a node beyond that one.
    home: Option<Identity>,
}

#[derive(Clone)]
pub enum Remote {
    Number(u64),
    Awaited(Arc<str>),
}

impl<M: 'static> Addresses<M> {
    pub fn new(own: Identity) -> Self {
        Self {
            events: AgentEvents::default(),
            targets: BTreeMap::new(),
            forgotten: None,
            by_home: BTreeMap::new(),
            own,
            watched: BTreeSet::new(),
        }
    }

    pub fn proxies(&self) -> usize {
        self.targets.len()
    }

    pub fn target(&self, proxy: ActorRef) -> Option<&Target> {
        self.targets.get(&proxy)
    }

    pub fn forget(&mut self, proxy: ActorRef) -> Option<Target> {
        let target = self.targets.remove(&proxy)?;
        if let Some(home) = target.home.filter(|home| self.by_home.get(home) == Some(&proxy)) {
            self.by_home.remove(&home);
        }
        if let Some(forgotten) = &mut self.forgotten {
            forgotten.insert(proxy, target.clone());
        }
        Some(target)
    }

    /// A proxy for a name that `node` has yet to export.
    pub fn await_name(
        &mut self,
        scheduler: &mut Scheduler<M>,
        node: Arc<str>,
        name: &str,
    ) -> ActorRef {
        let proxy = scheduler.spawn(Proxy::new(&self.events));
        self.targets
            .insert(proxy, Target { node, actor: Remote::Awaited(name.into()), home: None });
        proxy
    }

    /// With no `home`, the actor is the peer's own.
    pub fn bind(
        &mut self,
        peer: &mut Peer<M>,
        proxy: ActorRef,
        actor: u64,
        home: Option<Identity>,
    ) {
        peer.borrowed.insert((actor, proxy));
        let incarnation = peer.link.other.map_or(0, |end| end.incarnation);
        let home = home.unwrap_or_else(|| Identity {
            number: actor,
            ..Identity::new(&peer.name, incarnation)
        });
        self.by_home.insert(home, proxy);
        let target =
            Target { node: peer.name.clone(), actor: Remote::Number(actor), home: Some(home) };
        self.targets.insert(proxy, target);
    }

    /// The proxy for one of the peer's addresses, made if need be.
    #[inline]
    pub fn borrow(
        &mut self,
        scheduler: &mut Scheduler<M>,
        peer: &mut Peer<M>,
        actor: u64,
        home: Option<Identity>,
    ) -> ActorRef {
        peer.proxy_for(actor).unwrap_or_else(|| {
            let proxy = scheduler.spawn(Proxy::new(&self.events));
            self.bind(peer, proxy, actor, home);
            proxy
        })
    }

    /// Lets the peer reach a local actor until that ends. Says whether it could not before.
    #[inline]
    pub fn lend(
        &mut self,
        scheduler: &mut Scheduler<M>,
        peer: &mut Peer<M>,
        actor: ActorRef,
    ) -> bool {
        let is_new = peer.lent.insert(actor);
        if is_new && self.watched.insert(actor) {
            self.post_sentinel(scheduler, actor);
        }
        is_new
    }

    pub fn post_sentinel(&self, scheduler: &mut Scheduler<M>, actor: ActorRef) {
        scheduler.spawn(Sentinel::new(&self.events, actor));
    }

    pub fn unwatch(&mut self, actor: ActorRef) {
        self.watched.remove(&actor);
    }

    /// A proxy for a third node's actor can be reached as any local actor can, so this node relays.
    #[inline]
    pub fn outward(&self, node: &Arc<str>, actor: ActorRef) -> Address {
        match self.targets.get(&actor) {
            Some(Target { node: next, actor: Remote::Number(number), .. }) if next == node => {
                Address::Yours(*number)
            }
            Some(&Target { home: Some(home), .. }) => {
                Address::Relayed { number: actor.address(), home }
            }
            _ => Address::Mine(actor.address()),
        }
    }

    #[inline]
    pub fn inward(
        &mut self,
        scheduler: &mut Scheduler<M>,
        peer: &mut Peer<M>,
        address: Address,
    ) -> Result<ActorRef, Refusal> {
        let (number, lent) = match address {
            Address::Mine(number) => return Ok(self.borrow(scheduler, peer, number, None)),
            Address::Yours(number) => (number, &peer.lent),
            Address::Relayed { home, .. } if home.origin() == self.own.origin() => {
                (home.number, &self.watched)
            }
            Address::Relayed { number, home } => {
                let known = self.by_home.get(&home).copied();
                return Ok(
                    known.unwrap_or_else(|| self.borrow(scheduler, peer, number, Some(home)))
                );
            }
        };
        let actor = ActorRef::from_address(number);
        // The peer may not have heard yet that an actor has ended, and naming one does no harm.
        if lent.contains(&actor) {
            return Ok(actor);
        }
        match scheduler.status_of(actor) {
            Ok(Status::Active) | Err(Error::UnknownActor(_)) => Err(Refusal::NotLent(actor)),
            _ => Ok(actor),
        }
    }
}

pub fn is_active<M>(scheduler: &Scheduler<M>, actor: ActorRef) -> bool {
    scheduler.status_of(actor) == Ok(Status::Active)
}
