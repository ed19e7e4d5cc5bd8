//! Exports and imports.

use std::collections::BTreeMap;

use super::Node;
use super::addresses::{Addresses, is_active};
use super::peer::{Import, Peer};
use crate::remote::NodeError;
use crate::remote::error::check_name;
use crate::remote::wire::Record;
use crate::{ActorRef, Message, Name, Scheduler};

#[derive(Default)]
pub struct Names {
    exported: BTreeMap<String, ActorRef>,
    /// Exports that follow a [`Name`].
    sources: BTreeMap<String, Name>,
    /// By node and name.
    followed: BTreeMap<(String, String), Name>,
}

/// How long a followed name may be missing before that is reported.
const RESTART_HEARTBEATS: u64 = 5;

impl Names {
    /// The followed name whose proxy this is.
    pub fn following(&self, proxy: ActorRef) -> Option<Name> {
        self.followed.values().find(|name| name.get() == Some(proxy)).cloned()
    }

    fn tell<M: 'static>(
        &self,
        scheduler: &mut Scheduler<M>,
        addresses: &mut Addresses<M>,
        peer: &mut Peer<M>,
        (name, actor): (&str, ActorRef),
    ) {
        addresses.lend(scheduler, peer, actor);
        peer.named.extend(self.sources.get(name).map(|source| (actor, source.clone())));
        peer.link.write(&Record::Export { name, actor: actor.address() });
    }

    #[cfg(feature = "sim")]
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
        self.names.sources.insert(name.into(), actor.untyped());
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
        // A proxy that was stopped must not be handed out again.
        self.collect(scheduler);
        self.resolve(scheduler, node, name, false).map(ActorRef::assume)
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

    #[cfg(feature = "sim")]
    pub(crate) fn follow_with(&mut self, own: Name, node: &str, name: &str) {
        self.names.followed.insert((node.into(), name.into()), own);
    }

    pub(super) fn refresh_names(&mut self, scheduler: &mut Scheduler<M>) {
        self.export_successors(scheduler);
        self.follow_anew(scheduler);
    }

    pub(super) fn export_successors(&mut self, scheduler: &mut Scheduler<M>) {
        let Names { sources, exported, .. } = &self.names;
        let moved = sources.iter().filter_map(|(name, source)| {
            let is_new =
                |actor: &_| exported.get(name) != Some(actor) && is_active(scheduler, *actor);
            source.get().filter(is_new).map(|actor| (name.clone(), actor))
        });
        for (name, actor) in Vec::from_iter(moved) {
            self.publish(scheduler, &name, actor);
        }
    }

    /// Imports again each followed name whose proxy is gone.
    pub(super) fn follow_anew(&mut self, scheduler: &mut Scheduler<M>) {
        let lost = self.names.followed.iter().filter(|(_, followed)| self.is_lost(followed));
        for ((node, name), followed) in
            Vec::from_iter(lost.map(|(key, it)| (key.clone(), it.clone())))
        {
            if let Ok(proxy) = self.resolve(scheduler, &node, &name, true) {
                followed.set(Some(proxy));
            }
        }
    }

    fn is_lost(&self, followed: &Name) -> bool {
        followed.get().is_none_or(|actor| self.addresses.target(actor).is_none())
    }

    /// Tells a node that was just met what this one exports.
    pub(super) fn list_exports(&mut self, scheduler: &mut Scheduler<M>, node: &str) {
        self.names.exported.retain(|_, actor| is_active(scheduler, *actor));
        let Some(peer) = self.peers.get_mut(node) else { return };
        for (name, &actor) in &self.names.exported {
            self.names.tell(scheduler, &mut self.addresses, peer, (name, actor));
        }
        peer.link.write(&Record::Listed);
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
            self.addresses.bind(peer, import.proxy, actor, None);
            import.parked.into_iter().for_each(|letter| self.forward(scheduler, letter));
        }
    }

    pub(super) fn report_missing_names(&mut self) {
        for peer in
            self.peers.values_mut().filter(|peer| peer.exports.are_listed && peer.parked_bytes > 0)
        {
            for (name, import) in &mut peer.awaited {
                import.report(&peer.name, name, self.now, &mut self.reports);
            }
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
            self.names.tell(scheduler, &mut self.addresses, peer, (name, actor));
        }
    }

    fn resolve(
        &mut self,
        scheduler: &mut Scheduler<M>,
        node: &str,
        name: &str,
        is_again: bool,
    ) -> Result<ActorRef, NodeError> {
        let node = self.add_peer(node)?.name.clone();
        let peer = self.peers.get_mut(&node).expect("it was just added");
        if let Some(actor) = peer.exports.get(name) {
            return Ok(self.addresses.borrow(scheduler, peer, actor, None));
        }
        // A node that refuses this one would otherwise be greeted without a pause, and a name that
        // was there is given time to come back.
        let [greet_at, report_at] = [1, RESTART_HEARTBEATS].map(|heartbeats| {
            self.now.saturating_add(
                self.settings.heartbeat.saturating_mul(heartbeats * u64::from(is_again)),
            )
        });
        peer.link.greet_by(greet_at);
        let import = peer.awaited.entry(name.into()).or_insert_with(|| {
            let proxy = self.addresses.await_name(scheduler, node, name);
            Import { proxy, parked: Vec::new(), bytes: 0, report_at: Some(report_at) }
        });
        Ok(import.proxy)
    }
}
