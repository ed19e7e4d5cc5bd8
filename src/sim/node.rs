//! A simulated node, and how it is set up.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::ops::RangeInclusive;
use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::outside::{AskId, Outside, Times, checked};
use super::rules::Rules;
use crate::entity::StoreCall;
use crate::remote::{Node, NodeError, NodeIncident};
use crate::runtime::{Input, Runtime};
use crate::store::{Memory, Store};
use crate::{
    ActorLogic, ActorRef, Entity, EntityKind, Message, Name, Offload, Scheduler, SlowPolicy,
};

/// What every node's wall clock reads at time 0: the start of the year 2030.
const FIRST_UNIX_TIME: u64 = 1_893_456_000_000;

/// A node that is starting. Its calls panic on a mistake, such as a name that is not valid.
pub struct NodeSetup<M: Message + 'static> {
    pub(super) runtime: Runtime<M>,
    pub(super) asks: BTreeMap<ActorRef, AskId>,
    pub(super) readers: BTreeMap<ActorRef, Reader<M>>,
    pub(super) job_time: Times,
    /// Its connection, which ends with this life.
    pub(super) store: Option<Memory>,
    pub(super) store_calls: VecDeque<StoreCall>,
    /// The node's store, while it starts.
    disk: Option<Memory>,
    outlets: Vec<ActorRef>,
    crashes: u64,
    restarts: u64,
}

/// The slow reader of an outlet.
pub struct Reader<M> {
    pub taking: Times,
    pub unread: VecDeque<M>,
}

pub type SetUp<M> = Box<dyn FnMut(&mut NodeSetup<M>)>;

pub struct SimNode<M: Message + 'static> {
    pub name: String,
    /// `None` while it is down.
    pub life: Option<NodeSetup<M>>,
    /// How many of its lives have ended.
    pub lives: u64,
    /// For how long it stays down, once its shutdown has ended.
    pub down_time: Option<u64>,
    /// When its protocol wants to be polled.
    pub poll_at: Option<u64>,
    /// How many turns and frames have given its protocol news since it was polled.
    pub unpolled: u8,
    pub disk: Option<Memory>,
    /// For how long it stays down, if it is to crash in its next commit.
    pub crash_in_commit: Option<u64>,
    /// How many faults make its commits fail.
    pub failing_commits: usize,
    pub incidents: Vec<NodeIncident>,
    pub outside: Outside<M>,
}

impl<M: Message + 'static> SimNode<M> {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            life: None,
            lives: 0,
            down_time: None,
            poll_at: None,
            unpolled: 0,
            disk: None,
            crash_in_commit: None,
            failing_commits: 0,
            incidents: Vec::new(),
            outside: Outside::new(),
        }
    }

    pub fn crashes(&self) -> u64 {
        self.lives - self.outside.shutdowns.len() as u64
    }

    #[track_caller]
    pub fn boot<T>(
        &mut self,
        rules: &Rules<M>,
        now: u64,
        set_up: impl FnOnce(&mut NodeSetup<M>) -> T,
    ) -> T {
        let mut runtime = Runtime::new(rules.budgets, rules.backlog);
        runtime.scheduler_mut().record_notices(true);
        runtime.give(Input::UnixTime(FIRST_UNIX_TIME));
        runtime.give(Input::Time(now));
        if let Some(new) = rules.protocol {
            runtime.join(expect(new(&self.name, self.lives, rules.settings)).portable());
        }
        let (asks, readers, outlets) = Default::default();
        let life = NodeSetup {
            runtime,
            asks,
            readers,
            job_time: 1..=10,
            store: None,
            store_calls: VecDeque::new(),
            disk: self.disk.take(),
            outlets,
            crashes: self.crashes(),
            restarts: self.lives,
        };
        let life = self.life.insert(life);
        let made = set_up(life);
        self.disk = life.disk.take();
        life.outlets.iter().for_each(|&outlet| _ = self.outside.outlets.entry(outlet).or_default());
        made
    }
}

impl<M: Message + 'static> NodeSetup<M> {
    /// Runs a logic as a new actor.
    pub fn spawn<L: ActorLogic<M, P>, P: 'static>(&mut self, logic: L) -> ActorRef<P> {
        self.runtime.spawn(logic)
    }

    /// The node's scheduler, for a set-up that is shared with the program.
    pub fn scheduler_mut(&mut self) -> &mut Scheduler<M> {
        self.runtime.scheduler_mut()
    }

    /// How often this node has crashed in this run.
    pub fn crashes(&self) -> u64 {
        self.crashes
    }

    /// How often this node has started again in this run, after a crash or a shutdown.
    pub fn restarts(&self) -> u64 {
        self.restarts
    }

    /// As [`Host::offload`](crate::Host::offload). Each piece of work takes one of these times,
    /// and then runs to its end on the simulator's thread, so it must not wait for the world.
    #[track_caller]
    pub fn offload(&mut self, taking: RangeInclusive<u64>) -> Offload<M> {
        Offload::new(Rc::new(checked(taking)))
    }

    /// What the address of a [`Host::outlet`](crate::Host::outlet) is to actors. It never fills, and
    /// invariants read its mail with [`View::outlet`](super::View::outlet).
    pub fn outlet(&mut self) -> ActorRef {
        self.open_outlet(usize::MAX)
    }

    /// An [`outlet`](Self::outlet) of this capacity, whose reader takes one of these times for each
    /// message. Invariants see only what it has read.
    #[track_caller]
    pub fn slow_outlet(&mut self, capacity: usize, taking: RangeInclusive<u64>) -> ActorRef {
        let outlet = self.open_outlet(capacity);
        self.readers.insert(outlet, Reader { taking: checked(taking), unread: VecDeque::new() });
        outlet
    }

    fn open_outlet(&mut self, capacity: usize) -> ActorRef {
        let outlet = self.scheduler().next_address();
        self.runtime.give(Input::OpenOutlet { capacity });
        self.outlets.push(outlet);
        outlet
    }

    /// The times that [`Jobs`](crate::Jobs) take, as for [`offload`](Self::offload); 1 to 10 unless
    /// this is called.
    #[track_caller]
    pub fn set_job_time(&mut self, taking: RangeInclusive<u64>) {
        self.job_time = checked(taking);
    }

    /// As [`Host::set_default_slow_policy`](crate::Host::set_default_slow_policy). A turn is slow
    /// only by [`World::may_be_slow`](super::World::may_be_slow).
    pub fn set_default_slow_policy(&mut self, policy: SlowPolicy) {
        self.runtime.set_slow_policy(None, policy);
    }

    /// As [`Host::set_slow_policy`](crate::Host::set_slow_policy).
    pub fn set_slow_policy<P>(&mut self, actor: ActorRef<P>, policy: SlowPolicy) {
        self.runtime.set_slow_policy(Some(actor.untyped()), policy);
    }

    #[inline]
    pub(super) fn scheduler(&self) -> &Scheduler<M> {
        self.runtime.scheduler()
    }

    /// Whether its protocol has something to poll for.
    #[inline]
    pub(super) fn has_news(&mut self) -> bool {
        self.runtime.node_mut().is_some_and(|(node, scheduler)| node.has_news(scheduler))
    }

    /// Makes this life of the node another build, to test an upgrade: what it sends and receives has
    /// the form of that build's message enum, `B`. `outward` gives `None` for what that build lacks.
    #[track_caller]
    pub fn speak<B: Message + Serialize + DeserializeOwned + 'static>(
        &mut self,
        outward: fn(&M) -> Option<B>,
        inward: fn(B) -> M,
    ) {
        self.joined().0.speak(outward, inward);
    }

    /// As [`Node::export`].
    #[track_caller]
    pub fn export<P>(&mut self, name: &str, actor: ActorRef<P>) {
        let (own, scheduler) = self.joined();
        expect(own.export(scheduler, name, actor));
    }

    /// As [`Node::export_name`].
    #[track_caller]
    pub fn export_name<P: 'static>(&mut self, name: &str, actor: Name<P>) {
        expect(self.joined().0.export_name(name, actor));
    }

    /// As [`Node::import`]: the address ends with that life of the other node.
    #[track_caller]
    pub fn import<P>(&mut self, node: &str, name: &str) -> ActorRef<P> {
        let (own, scheduler) = self.joined();
        expect(own.import(scheduler, node, name))
    }

    /// As [`Node::follow`]: the name resolves again when the other node restarts.
    #[track_caller]
    pub fn follow<P>(&mut self, node: &str, name: &str) -> Name<P> {
        let (own, scheduler) = self.joined();
        expect(own.follow(scheduler, node, name))
    }

    /// [`follow`](Self::follow), with a name that was made outside the set-up. Inputs can so be sent
    /// to it through this node's own restarts.
    #[track_caller]
    pub fn follow_as<P>(&mut self, own: &Name<P>, node: &str, name: &str) {
        let (protocol, scheduler) = self.joined();
        own.set(Some(expect(protocol.import(scheduler, node, name))));
        protocol.follow_with(own.untyped(), node, name);
    }

    #[track_caller]
    fn joined(&mut self) -> (&mut Node<M>, &mut Scheduler<M>) {
        self.runtime.node_mut().expect("exports and imports need `Simulation::new`")
    }
}

impl<M: Message + Serialize + DeserializeOwned + 'static> NodeSetup<M> {
    /// As [`Host::open_store`](crate::Host::open_store), with a store of this node's own that keeps
    /// through a crash just what was committed. The node's wall clock reads the simulation's time.
    #[track_caller]
    pub fn open_store(&mut self) {
        let mut store = self.disk.get_or_insert_default().clone();
        let opening = store.acquire().ok().flatten().expect("a node opens its store once");
        self.runtime.give(Input::UnixTime(self.scheduler().now()));
        self.runtime.open_store(opening);
        self.store = Some(store);
    }

    /// As [`Host::add_kind`](crate::Host::add_kind).
    #[track_caller]
    pub fn add_kind<T: Entity>(&mut self, kind: EntityKind<M, T>) {
        self.runtime.add_kind(kind);
    }
}

#[track_caller]
fn expect<T>(result: Result<T, NodeError>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}

impl<M: Message + 'static> fmt::Debug for NodeSetup<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NodeSetup").field("crashes", &self.crashes).finish_non_exhaustive()
    }
}
