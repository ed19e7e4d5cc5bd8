//! Carrying the nodes' frames.

use std::fmt::Debug;

use super::{Checked, Event, Run};
use crate::Message;
use crate::remote::{Frame, NodeIncident};
use crate::runtime::Input;
use crate::sim::choice::Question;
use crate::sim::trace::EventKind;
use crate::sim::{Link, Violation, World};

/// A frame that is overtaken, or the copy of one, is late by up to this many of the link's
/// longest delays.
const LATENESS: u64 = 3;

/// How often a batch ends after its first turn or frame, its second, and so on.
const FLUSH_PERCENT: [u8; 9] = [50, 20, 10, 5, 3, 2, 2, 1, 1];

/// What can befall a frame on a lossy link, in the order of the answers from 1.
const MISHAPS: [Mishap; 3] = [Mishap::Lost, Mishap::Repeated, Mishap::Late];

#[derive(Clone, Copy, PartialEq)]
enum Mishap {
    Lost,
    Repeated,
    Late,
}

/// One direction of a link.
#[derive(Clone)]
pub struct Wire {
    pub link: Link,
    frames: u64,
    /// When the last frame that keeps its place arrives.
    clear_at: u64,
}

impl Wire {
    pub fn all_of<M: Message + 'static>(world: &World<M>) -> Vec<Self> {
        let nodes = world.view.nodes.len();
        let mut wires =
            vec![Self { link: world.links.clone(), frames: 0, clear_at: 0 }; nodes * nodes];
        for (one, other, link) in &world.special_links {
            wires[one.0 * nodes + other.0].link = link.clone();
            wires[other.0 * nodes + one.0].link = link.clone();
        }
        wires
    }
}

impl<M: Message + Debug + 'static> Run<'_, '_, M> {
    /// Lets the nodes meet before time begins, so that no choice is spent on their greetings.
    pub(super) fn introduce_nodes(&mut self) -> Checked {
        let mut is_quiet = false;
        while !std::mem::replace(&mut is_quiet, true) {
            for node in 0..self.size() {
                self.call_protocol(node, Input::Poll)?;
                while let Some((to, bytes)) = self.next_frame(node) {
                    self.count_step()?;
                    self.call_protocol(to, Input::Frame(bytes))?;
                    is_quiet = false;
                }
            }
        }
        Ok(())
    }

    pub(super) fn poll(&mut self, node: usize) -> Checked {
        self.call_protocol(node, Input::Poll)?;
        while let Some((to, bytes)) = self.next_frame(node) {
            self.send_frame(node, to, bytes);
        }
        Ok(())
    }

    /// A host sends a batch at the end of a step, and a step can end after any turn. Seeds end one
    /// most often early in a burst, where a broadcast is half sent.
    #[inline]
    pub(super) fn consider_polling(&mut self, node: usize) -> Checked {
        let unpolled = &mut self.world.view.nodes[node].unpolled;
        let percent = FLUSH_PERCENT.get(usize::from(*unpolled)).copied().unwrap_or(0);
        *unpolled = unpolled.saturating_add(1);
        match self.chooser.sometimes(Question::Flush { turn: self.outcome.turns }, percent, 1) {
            0 => Ok(()),
            _ => self.poll(node),
        }
    }

    /// Polls each node that has news, before time moves. Says whether there was one.
    pub(super) fn poll_the_rest(&mut self) -> Checked<bool> {
        let mut has_polled = false;
        for node in 0..self.size() {
            if self.world.view.nodes[node].unpolled > 0 {
                self.poll(node)?;
                has_polled = true;
            }
        }
        Ok(has_polled)
    }

    pub(super) fn arrive(&mut self, from: usize, to: usize, bytes: Vec<u8>) -> Checked {
        // Only a lossy link's frames get here while the way is shut.
        if !self.is_shut(from, to) {
            self.call_protocol(to, Input::Frame(bytes))?;
        }
        Ok(())
    }

    /// Whether all mail is confirmed, and every node knows which others have restarted.
    pub(super) fn is_network_settled(&self) -> bool {
        let nodes = self.world.view.nodes.iter();
        let protocols = nodes.filter_map(|node| node.life.as_ref()?.runtime.node());
        protocols.clone().all(|node| node.is_settled())
            && protocols.clone().all(|node| protocols.clone().all(|other| !node.misjudges(other)))
    }

    /// `input` is a frame or a poll.
    fn call_protocol(&mut self, index: usize, input: Input<M>) -> Checked {
        self.focus(index);
        let node = &mut self.world.view.nodes[index];
        let Some(life) = node.life.as_mut().filter(|life| life.runtime.has_joined()) else {
            return Ok(());
        };
        let is_poll = matches!(input, Input::Poll);
        if self.monitor.trace.is_some()
            && let Some((protocol, _)) = life.runtime.node_mut()
        {
            protocol.remember_proxies();
        }
        life.runtime.give(input);
        if is_poll {
            life.runtime.review_load();
        }
        let Some(protocol) = life.runtime.node() else { return Ok(()) };
        if is_poll {
            (node.poll_at, node.unpolled) = (protocol.next_deadline(), 0);
        } else {
            node.unpolled = node.unpolled.max(1);
        }
        if let Some(trace) = &mut self.monitor.trace {
            trace.meet_new_actors(life.scheduler(), true);
            trace.resolve_proxies(protocol);
            trace.follow_executions(protocol);
        }
        self.collect(index)
    }

    #[cold]
    pub(super) fn report(&mut self, index: usize, incident: NodeIncident) -> Checked {
        use NodeIncident::{Gap, Overflow, Refused, Unsendable};
        self.world.view.nodes[index].incidents.push(incident.clone());
        let node = self.world.view.nodes[index].name.clone();
        if !matches!(incident, Gap { .. }) {
            self.tell_cause(EventKind::Other, index, |_| format!("{node} reports: {incident}"));
        }
        match incident {
            Refused { .. } | Unsendable { .. } | Overflow { .. }
                if !(self.world.rules.allows)(&incident) =>
            {
                Err(Violation::Mail { node, incident: Box::new(incident) }.into())
            }
            _ => Ok(()),
        }
    }

    fn next_frame(&mut self, from: usize) -> Option<(usize, Vec<u8>)> {
        let nodes = &mut self.world.view.nodes;
        let Frame { to, bytes, .. } =
            nodes[from].life.as_mut()?.runtime.node_mut()?.0.next_frame()?;
        let Some(receiver) = nodes.iter().position(|node| node.name == *to) else {
            panic!(
                "node `{}` imports from `{to}`, and the world has no such node",
                nodes[from].name
            )
        };
        Some((receiver, bytes))
    }

    fn send_frame(&mut self, from: usize, to: usize, bytes: Vec<u8>) {
        let link = self.link_lane(from, to);
        let wire = &mut self.wires[link];
        wire.frames += 1;
        let frame = wire.frames;
        let delay = self.chooser.within(Question::Delay { link, frame }, &wire.link.delay);
        let on_time = self.world.view.now.saturating_add(delay).max(wire.clear_at);
        let mishap = wire.link.mishap_percent.filter(|&percent| percent > 0).and_then(|percent| {
            let question = Question::Mishap { link, frame };
            let answer = self.chooser.sometimes(question, percent, MISHAPS.len() as u64);
            Some(MISHAPS[answer.checked_sub(1)? as usize])
        });
        let Some(mishap) = mishap else {
            wire.clear_at = on_time;
            return self.agenda.add(on_time, link, Event::Frame { from, to, bytes });
        };
        if mishap == Mishap::Repeated {
            wire.clear_at = on_time;
            self.agenda.add(on_time, link, Event::Frame { from, to, bytes: bytes.clone() });
        }
        if mishap != Mishap::Lost {
            let most = wire.link.delay.end().saturating_mul(LATENESS).max(1);
            let late = self.chooser.within(Question::Lateness { link, frame }, &(1..=most));
            self.agenda.add(on_time.saturating_add(late), link, Event::Frame { from, to, bytes });
        }
        self.outcome.faults += 1;
        let fate = match mishap {
            Mishap::Lost => "is lost",
            Mishap::Repeated => "is repeated",
            Mishap::Late => "falls behind",
        };
        self.tell(EventKind::Frame, &[from, to], |nodes| {
            format!("a frame from {} to {} {fate}", nodes[from].name, nodes[to].name)
        });
    }
}
