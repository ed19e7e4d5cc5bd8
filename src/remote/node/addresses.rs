//! What an address means on the other side of a link.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::peer::Peer;
use crate::remote::Refusal;
use crate::remote::agents::{AgentEvents, Sentinel, StandIn};
use crate::remote::wire::Address;
use crate::{ActorRef, Error, Scheduler, Status};

pub struct Addresses<M> {
    pub events: AgentEvents<M>,
    /// What each stand-in stands for.
    targets: BTreeMap<ActorRef, Target>,
    /// The local actors that have a sentinel, or whose end is yet to be told.
    watched: BTreeSet<ActorRef>,
}

#[derive(Clone)]
pub struct Target {
    pub node: Arc<str>,
    pub actor: Remote,
}

#[derive(Clone)]
pub enum Remote {
    Number(u64),
    Awaited(Arc<str>),
}

impl<M: 'static> Addresses<M> {
    pub fn new() -> Self {
        Self { events: AgentEvents::default(), targets: BTreeMap::new(), watched: BTreeSet::new() }
    }

    pub fn stand_ins(&self) -> usize {
        self.targets.len()
    }

    pub fn target(&self, stand_in: ActorRef) -> Option<&Target> {
        self.targets.get(&stand_in)
    }

    pub fn forget(&mut self, stand_in: ActorRef) -> Option<Target> {
        self.targets.remove(&stand_in)
    }

    /// A stand-in for a name that `node` has yet to export.
    pub fn await_name(
        &mut self,
        scheduler: &mut Scheduler<M>,
        node: Arc<str>,
        name: &str,
    ) -> ActorRef {
        let stand_in = scheduler.spawn(StandIn::new(&self.events));
        self.targets.insert(stand_in, Target { node, actor: Remote::Awaited(name.into()) });
        stand_in
    }

    pub fn bind(&mut self, peer: &mut Peer<M>, stand_in: ActorRef, actor: u64) {
        peer.borrowed.insert((actor, stand_in));
        let target = Target { node: peer.name.clone(), actor: Remote::Number(actor) };
        self.targets.insert(stand_in, target);
    }

    /// The stand-in for one of the peer's actors, made if need be.
    pub fn borrow(
        &mut self,
        scheduler: &mut Scheduler<M>,
        peer: &mut Peer<M>,
        actor: u64,
    ) -> ActorRef {
        peer.stand_in_for(actor).unwrap_or_else(|| {
            let stand_in = scheduler.spawn(StandIn::new(&self.events));
            self.bind(peer, stand_in, actor);
            stand_in
        })
    }

    /// Lets the peer reach a local actor until that ends.
    pub fn lend(&mut self, scheduler: &mut Scheduler<M>, peer: &mut Peer<M>, actor: ActorRef) {
        if peer.lent.insert(actor) && self.watched.insert(actor) {
            self.post_sentinel(scheduler, actor);
        }
    }

    pub fn post_sentinel(&self, scheduler: &mut Scheduler<M>, actor: ActorRef) {
        scheduler.spawn(Sentinel::new(&self.events, actor));
    }

    pub fn unwatch(&mut self, actor: ActorRef) {
        self.watched.remove(&actor);
    }

    /// A stand-in for a third node's actor goes as any local actor does, so this node relays.
    pub fn outward(&self, node: &Arc<str>, actor: ActorRef) -> Address {
        match self.targets.get(&actor) {
            Some(Target { node: home, actor: Remote::Number(number) }) if home == node => {
                Address::Yours(*number)
            }
            _ => Address::Mine(actor.address()),
        }
    }

    pub fn inward(
        &mut self,
        scheduler: &mut Scheduler<M>,
        peer: &mut Peer<M>,
        address: Address,
    ) -> Result<ActorRef, Refusal> {
        let actor = match address {
            Address::Mine(number) => return Ok(self.borrow(scheduler, peer, number)),
            Address::Yours(number) => ActorRef::from_address(number),
        };
        // The peer may not have heard yet that an actor has ended, and naming one does no harm.
        match scheduler.status_of(actor) {
            Ok(Status::Active) if peer.lent.contains(&actor) => Ok(actor),
            Ok(Status::Active) | Err(Error::UnknownActor(_)) => Err(Refusal::NotLent(actor)),
            _ => Ok(actor),
        }
    }
}

pub fn is_active<M>(scheduler: &Scheduler<M>, actor: ActorRef) -> bool {
    scheduler.status_of(actor) == Ok(Status::Active)
}
