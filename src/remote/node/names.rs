//! Exports and imports.

use std::collections::BTreeMap;
use std::mem;

use super::Node;
use super::addresses::is_active;
use super::peer::Import;
use crate::remote::error::check_name;
use crate::remote::wire::Record;
use crate::remote::{NodeError, NodeIncident};
use crate::{ActorRef, Message, Name, Scheduler};

#[derive(Default)]
pub struct Names {
    exported: BTreeMap<String, ActorRef>,
    /// Exports that follow a [`Name`].
    sources: BTreeMap<String, Box<dyn Fn() -> Option<ActorRef>>>,
    /// By node and name.
    followed: BTreeMap<(String, String), Name>,
}

#[cfg(feature = "sim")]
impl Names {
    pub fn follows_a_source(&self) -> bool {
        !self.sources.is_empty()
    }
}

impl<M: Message + 'static> Node<M> {
    /// Lets every other node import an actor, until it ends or the name is exported again.
    ///
    /// # Errors
    /// The name is not valid, or the actor is not active.
    pub fn export<P>(
        &mut self,
        scheduler: &mut Scheduler<M>,
        name: &str,
        actor: ActorRef<P>,
    ) -> Result<(), NodeError> {
        check_name(name)?;
        if !is_active(scheduler, actor.untyped()) {
            return Err(NodeError::NotActive(actor.untyped()));
        }
        self.names.sources.remove(name);
        self.publish(scheduler, name, actor.untyped());
        Ok(())
    }

    /// [`export`](Self::export)s whichever actor has a [`Name`], such as a supervised one.
    ///
    /// # Errors
    /// The name is not valid.
    pub fn export_name<P: 'static>(&mut self, name: &str, actor: Name<P>) -> Result<(), NodeError> {
        check_name(name)?;
        let source = move || actor.get().map(ActorRef::untyped);
        self.names.sources.insert(name.into(), Box::new(source));
        Ok(())
    }

    /// An address, at once, for the actor that `node` exports or will export as `name`. Mail waits
    /// until then. Nothing checks that the actor handles what `P` does.
    ///
    /// # Errors
    /// A name is not valid, `node` is this node or one too many, or this node has left.
    pub fn import<P>(
        &mut self,
        scheduler: &mut Scheduler<M>,
        node: &str,
        name: &str,
    ) -> Result<ActorRef<P>, NodeError> {
        check_name(node).and(check_name(name))?;
        if node == self.name() {
            return Err(NodeError::OwnName(node.into()));
        }
        if self.has_left {
            return Err(NodeError::NotJoined);
        }
        self.now = self.now.max(scheduler.now());
        // A stand-in that was stopped must not be handed out again.
        self.collect(scheduler);
        self.resolve(scheduler, node, name, self.now).map(ActorRef::assume)
    }

    /// [`import`](Self::import)s now, and again whenever the actor or its node has ended.
    ///
    /// # Errors
    /// As `import`.
    pub fn follow<P>(
        &mut self,
        scheduler: &mut Scheduler<M>,
        node: &str,
        name: &str,
    ) -> Result<Name<P>, NodeError> {
        let actor = self.import(scheduler, node, name)?;
        let followed = self.names.followed.entry((node.into(), name.into())).or_default();
        followed.set(Some(actor));
        Ok(followed.assume())
    }

    pub(super) fn refresh_names(&mut self, scheduler: &mut Scheduler<M>) {
        let is_lost = |name| self.is_lost(name);
        if self.names.sources.is_empty() && !self.names.followed.values().any(is_lost) {
            return;
        }
        let sources = mem::take(&mut self.names.sources);
        for (name, source) in &sources {
            if let Some(actor) = source().filter(|&actor| is_active(scheduler, actor)) {
                self.publish(scheduler, name, actor);
            }
        }
        self.names.sources = sources;

        let followed = mem::take(&mut self.names.followed);
        // A node that refuses this one would otherwise be greeted without a pause.
        let greet_at = self.now.saturating_add(self.settings.heartbeat);
        for ((node, name), actor) in &followed {
            if self.is_lost(actor)
                && let Ok(stand_in) = self.resolve(scheduler, node, name, greet_at)
            {
                actor.set(Some(stand_in));
            }
        }
        self.names.followed = followed;
    }

    fn is_lost(&self, followed: &Name) -> bool {
        followed.get().is_none_or(|actor| self.addresses.target(actor).is_none())
    }

    /// Tells a node that was just met what this one exports.
    pub(super) fn list_exports(&mut self, scheduler: &mut Scheduler<M>, node: &str) {
        self.names.exported.retain(|_, actor| is_active(scheduler, *actor));
        let Some(peer) = self.peers.get_mut(node) else { return };
        for (name, &actor) in &self.names.exported {
            self.addresses.lend(scheduler, peer, actor);
            peer.link.write(&Record::Export { name, actor: actor.address() }, &[], &self.settings);
        }
        peer.link.write(&Record::Listed, &[], &self.settings);
    }

    pub(super) fn learn_export(
        &mut self,
        scheduler: &mut Scheduler<M>,
        node: &str,
        name: &str,
        actor: u64,
    ) {
        let Some(peer) = self.peers.get_mut(node) else { return };
        peer.exports.insert(name, actor);
        if let Some(import) = peer.take_import(name) {
            self.addresses.bind(peer, import.stand_in, actor);
            import.parked.into_iter().for_each(|letter| self.forward(scheduler, letter));
        }
    }

    pub(super) fn learn_all_exports(&mut self, node: &str) {
        let Some(peer) = self.peers.get_mut(node) else { return };
        peer.exports.are_listed = true;
        for (name, _) in peer.awaited.iter().filter(|(_, import)| !import.parked.is_empty()) {
            let (node, name) = (node.into(), name.clone());
            self.incidents.push_back(NodeIncident::NotExported { node, name });
        }
    }

    fn publish(&mut self, scheduler: &mut Scheduler<M>, name: &str, actor: ActorRef) {
        let exported = &mut self.names.exported;
        if exported.get(name) == Some(&actor) {
            return;
        }
        // Each doubling clears out the names of actors that have ended.
        if exported.insert(name.into(), actor).is_none() && exported.len().is_power_of_two() {
            exported.retain(|_, actor| is_active(scheduler, *actor));
        }
        for peer in self.peers.values_mut().filter(|peer| peer.link.has_met) {
            self.addresses.lend(scheduler, peer, actor);
            peer.link.write(&Record::Export { name, actor: actor.address() }, &[], &self.settings);
        }
    }

    fn resolve(
        &mut self,
        scheduler: &mut Scheduler<M>,
        node: &str,
        name: &str,
        greet_at: u64,
    ) -> Result<ActorRef, NodeError> {
        let node = self.add_peer(node)?;
        let peer = self.peers.get_mut(&node).expect("it was just added");
        if let Some(actor) = peer.exports.get(name) {
            return Ok(self.addresses.borrow(scheduler, peer, actor));
        }
        peer.link.greet_by(greet_at);
        let import = peer.awaited.entry(name.into()).or_insert_with(|| {
            let stand_in = self.addresses.await_name(scheduler, node, name);
            Import { stand_in, parked: Vec::new(), bytes: 0 }
        });
        Ok(import.stand_in)
    }
}
