//! Crashes and partitions.

use std::fmt::Debug;

use super::{Checked, Event, Run};
use crate::Message;
use crate::sim::choice::Question;
use crate::sim::node::SimNode;

/// How often a declared fault happens.
const PERCENT: u8 = 50;

impl<M: Message + Debug + 'static> Run<'_, '_, M> {
    pub(super) fn plan_faults(&mut self) {
        for (fault, declared) in std::mem::take(&mut self.world.faults).into_iter().enumerate() {
            assert!(declared.crashes.is_some() || self.size() > 1, "a partition needs two nodes");
            if self.chooser.sometimes(Question::Strikes { fault }, PERCENT, 1) == 0 {
                continue;
            }
            let time = self.chooser.within(Question::FaultTime { fault }, &declared.at);
            let lasting = self.chooser.within(Question::FaultLength { fault }, &declared.lasting);
            let event = match declared.crashes {
                Some(node) => Event::Crash { node, lasting },
                None => {
                    // The last node is never in the group, so each split comes up once.
                    let groups = 1..=u64::MAX >> 65_usize.saturating_sub(self.size());
                    let group = self.chooser.within(Question::Cut { fault }, &groups);
                    Event::Partition { group, lasting }
                }
            };
            self.plan(time, self.fault_lane(), event);
        }
    }

    #[cold]
    pub(super) fn crash(&mut self, index: usize, lasting: u64) {
        if self.world.view.nodes[index].life.is_none() {
            return;
        }
        self.tell(|nodes| format!("{} crashes", nodes[index].name));
        self.focus(index);
        if let Some(trace) = &mut self.witness.trace {
            trace.lose_node();
        }
        let node = &mut self.world.view.nodes[index];
        (node.life, node.poll_at, node.unpolled) = (None, None, 0);
        node.crashes += 1;
        self.activity.update::<M>(index, None);
        node.outside.close_asks();
        self.end_fault_after(lasting, Event::Restart { node: index });
    }

    #[cold]
    pub(super) fn restart(&mut self, node: usize) -> Checked {
        self.tell_cause(|nodes| format!("{} restarts", nodes[node].name));
        let world = &mut self.world;
        world.view.nodes[node].boot(&world.rules, world.view.now, &mut world.set_ups[node]);
        self.take_stock(node)?;
        self.poll(node)
    }

    #[cold]
    pub(super) fn partition(&mut self, group: u64, lasting: u64) {
        self.tell(|nodes| format!("a partition parts {}", sides(nodes, group)));
        self.partitions.push(group);
        self.end_fault_after(lasting, Event::Heal { group });
    }

    #[cold]
    pub(super) fn heal(&mut self, group: u64) {
        self.tell(|nodes| format!("the partition of {} heals", sides(nodes, group)));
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

    fn end_fault_after(&mut self, lasting: u64, end: Event<M>) {
        self.outcome.faults += 1;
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
