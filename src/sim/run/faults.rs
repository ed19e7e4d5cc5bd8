//! Crashes, shutdowns, full inboxes, slow turns and partitions.

use std::fmt::Debug;
use std::time::Duration;

use super::{Checked, Event, Run};
use crate::runtime::Input;
use crate::sim::choice::Question;
use crate::sim::node::SimNode;
use crate::sim::trace::EventKind;
use crate::sim::world::FaultKind;
use crate::{Message, Next};

/// How often a declared fault happens.
const PERCENT: u8 = 50;

impl<M: Message + Debug + 'static> Run<'_, '_, M> {
    pub(super) fn plan_faults(&mut self) {
        for (fault, declared) in std::mem::take(&mut self.world.faults).into_iter().enumerate() {
            assert!(
                declared.kind != FaultKind::Partition || self.size() > 1,
                "a partition needs two nodes"
            );
            if self.chooser.sometimes(Question::Strikes { fault }, PERCENT, 1) == 0 {
                continue;
            }
            let time = self.chooser.within(Question::FaultTime { fault }, &declared.at);
            let lasting = self.chooser.within(Question::FaultLength { fault }, &declared.lasting);
            let event = match declared.kind {
                FaultKind::Partition => {
                    // The last node is never in the group, so each split comes up once.
                    let groups = 1..=u64::MAX >> 65_usize.saturating_sub(self.size());
                    let group = self.chooser.within(Question::Cut { fault }, &groups);
                    Event::Partition { group, lasting }
                }
                kind => Event::Fault { kind, lasting },
            };
            self.plan(time, self.fault_lane(), event);
        }
    }

    #[cold]
    pub(super) fn strike(&mut self, kind: FaultKind, lasting: u64) -> Checked {
        let (FaultKind::Crash(index)
        | FaultKind::CrashInCommit(index)
        | FaultKind::FailingCommits(index)
        | FaultKind::Shutdown(index)
        | FaultKind::FullInbox(index)
        | FaultKind::SlowTurn(index, _)) = kind
        else {
            unreachable!("a partition is an event of its own")
        };
        let node = &mut self.world.view.nodes[index];
        let Some(life) = &mut node.life else { return Ok(()) };
        self.outcome.faults += 1;
        match kind {
            FaultKind::Shutdown(_) => {
                node.down_time.get_or_insert(lasting);
                life.runtime.give(Input::ShutDown(u64::MAX));
                self.tell(EventKind::Fault, &[index], |nodes| {
                    format!("{} begins to shut down", nodes[index].name)
                });
            }
            FaultKind::FullInbox(_) => {
                node.outside.fillers += 1;
                self.tell(EventKind::Fault, &[index], |nodes| {
                    format!("the inbox of {} is full", nodes[index].name)
                });
                self.plan_after(lasting, Event::InboxEmptied { node: index });
            }
            FaultKind::SlowTurn(_, actor) => {
                life.runtime.turn_took(actor, Duration::from_millis(lasting));
                self.collect(index)?;
                return self.poll(index);
            }
            FaultKind::CrashInCommit(_) => node.crash_in_commit = Some(lasting),
            FaultKind::FailingCommits(_) => {
                node.failing_commits += 1;
                self.plan_after(lasting, Event::StoreMended { node: index });
            }
            _ => self.crash(index, lasting),
        }
        Ok(())
    }

    pub(super) fn crash(&mut self, index: usize, lasting: u64) {
        self.tell(EventKind::Down, &[index], |nodes| format!("{} crashes", nodes[index].name));
        self.focus(index);
        self.monitor.trace.iter_mut().for_each(|trace| trace.lose_node());
        self.take_down(index, lasting);
    }

    /// Ends the first node whose shutdown waits for nothing more. Says whether there was one.
    pub(super) fn end_shutdowns(&mut self) -> Checked<bool> {
        let is_done = |node: &SimNode<M>| {
            node.down_time.is_some()
                && node.life.iter().all(|it| it.runtime.plan(false) == Next::Never)
        };
        let Some(index) = self.world.view.nodes.iter().position(is_done) else { return Ok(false) };
        self.tell_cause(EventKind::Down, index, |nodes| {
            format!("{} has shut down", nodes[index].name)
        });
        self.world.view.nodes[index].life.iter_mut().for_each(|life| _ = life.runtime.finish());
        self.poll(index)?;
        self.collect(index)?;
        let node = &mut self.world.view.nodes[index];
        node.outside.shutdowns.extend(node.life.iter().map(|life| life.runtime.report().clone()));
        let down_time = node.down_time.unwrap_or(0);
        // A reader outlives its host.
        for (outlet, reader) in node.life.iter_mut().flat_map(|life| &mut life.readers) {
            node.outside.outlets.entry(*outlet).or_default().extend(reader.unread.drain(..));
        }
        self.take_down(index, down_time);
        self.hold_lanes();
        Ok(true)
    }

    fn take_down(&mut self, index: usize, lasting: u64) {
        let node = &mut self.world.view.nodes[index];
        (node.life, node.down_time, node.poll_at, node.unpolled) = (None, None, None, 0);
        node.lives += 1;
        node.outside.close_asks();
        node.outside.held = Default::default();
        self.activity.update::<M>(index, None);
        self.plan_after(lasting, Event::Restart { node: index });
    }

    #[cold]
    pub(super) fn restart(&mut self, node: usize) -> Checked {
        self.tell_cause(EventKind::Restart, node, |nodes| format!("{} restarts", nodes[node].name));
        let world = &mut self.world;
        world.view.nodes[node].boot(&world.rules, world.view.now, &mut world.set_ups[node]);
        self.collect(node)?;
        self.poll(node)
    }

    #[cold]
    pub(super) fn partition(&mut self, group: u64, lasting: u64) {
        self.tell(EventKind::Fault, &[], |nodes| {
            format!("a partition parts {}", sides(nodes, group))
        });
        self.partitions.push(group);
        self.outcome.faults += 1;
        self.plan_after(lasting, Event::Heal { group });
    }

    #[cold]
    pub(super) fn heal(&mut self, group: u64) {
        self.tell(EventKind::Other, &[], |nodes| {
            format!("the partition of {} heals", sides(nodes, group))
        });
        if let Some(place) = self.partitions.iter().position(|&other| other == group) {
            self.partitions.remove(place);
        }
    }

    pub(super) fn is_shut(&self, from: usize, to: usize) -> bool {
        self.world.view.nodes[to].life.is_none()
            || self.partitions.iter().any(|&group| is_in(group, from) != is_in(group, to))
    }

    /// Holds back inputs and reliable links' frames while they cannot arrive.
    #[cold]
    pub(super) fn hold_lanes(&mut self) {
        for to in 0..self.size() {
            self.agenda.hold(self.input_lane(to), self.world.view.nodes[to].life.is_none());
            for from in 0..self.size() {
                let lane = self.link_lane(from, to);
                let is_reliable = self.wires[lane].link.mishap_percent.is_none();
                self.agenda.hold(lane, is_reliable && self.is_shut(from, to));
            }
        }
    }

    fn plan_after(&mut self, lasting: u64, end: Event<M>) {
        self.plan(self.world.view.now.saturating_add(lasting), self.fault_lane(), end);
    }
}

/// Nodes past the 64th are never in the group.
fn is_in(group: u64, node: usize) -> bool {
    node < 64 && group >> node & 1 == 1
}

fn sides<M: Message + 'static>(nodes: &[SimNode<M>], group: u64) -> String {
    let side = |inside| {
        let members = nodes.iter().enumerate().filter(|&(node, _)| is_in(group, node) == inside);
        Vec::from_iter(members.map(|(_, node)| node.name.as_str())).join(", ")
    };
    format!("{} from {}", side(true), side(false))
}
