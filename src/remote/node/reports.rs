//! Incidents and dead letters, until the node's driver takes them.

use std::collections::{BTreeSet, VecDeque};

use crate::remote::{NodeIncident, Refusal, Undecoded};
use crate::{ActorRef, Error};

/// Under load, a trouble with one variant strikes every message of it. It is reported this often.
const REPEAT_AFTER: u64 = 60_000;

/// How many such troubles are reported in that time.
const MOST_TROUBLES: usize = 256;

#[derive(Default)]
pub struct Reports {
    incidents: VecDeque<NodeIncident>,
    /// The last frame refused, since its sender will try again and again.
    last_refusal: Option<NodeIncident>,
    /// By node, variant and kind.
    troubles: BTreeSet<(String, String, u8)>,
    troubles_since: u64,
    /// How many messages could not be decoded, with the last one's receiver and reason.
    pub undecoded: Option<(u64, ActorRef, Error)>,
    pub on_undecoded: Option<Box<dyn FnMut(Undecoded)>>,
}

impl Reports {
    pub fn add(&mut self, incident: NodeIncident) {
        self.incidents.push_back(incident);
    }

    pub fn next(&mut self) -> Option<NodeIncident> {
        self.incidents.pop_front()
    }

    pub fn refuse_frame(&mut self, node: Option<&str>, why: Refusal) {
        let refusal = NodeIncident::Refused { node: node.map(Into::into), why };
        if self.last_refusal.as_ref() != Some(&refusal) {
            self.incidents.push_back(self.last_refusal.insert(refusal).clone());
        }
    }

    pub fn unsendable(
        &mut self,
        now: u64,
        node: &str,
        variant: &'static str,
        error: Error,
        why: String,
    ) {
        if self.is_news(now, node, variant, error) {
            self.add(NodeIncident::Unsendable { node: node.into(), variant, why });
        }
    }

    pub fn undecodable(&mut self, now: u64, letter: Undecoded, error: Error) {
        let Undecoded { node, to, variant, why, .. } = &letter;
        let before = self.undecoded.map_or(0, |(count, ..)| count);
        self.undecoded = Some((before + 1, *to, error));
        if self.is_news(now, node, variant, error) {
            let why = Refusal::Undecodable(format!("`{variant}`: {why}"));
            self.add(NodeIncident::Refused { node: Some(node.clone()), why });
        }
        if let Some(receive) = &mut self.on_undecoded {
            crate::runtime::shielded(|| receive(letter));
        }
    }

    fn is_news(&mut self, now: u64, node: &str, variant: &str, error: Error) -> bool {
        if self.troubles.is_empty() || now.saturating_sub(self.troubles_since) >= REPEAT_AFTER {
            (self.troubles, self.troubles_since) = (BTreeSet::new(), now);
        }
        let kind = match error {
            Error::TooLarge { .. } => 0,
            Error::Unsendable => 1,
            _ => 2,
        };
        self.troubles.len() < MOST_TROUBLES
            && self.troubles.insert((node.into(), variant.into(), kind))
    }
}
