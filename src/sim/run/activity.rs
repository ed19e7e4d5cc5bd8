//! Which nodes have mail, and when each one's next timer is due, kept so that a step need not ask
//! every scheduler.

use crate::runtime::Runtime;

pub struct Activity {
    nodes: Vec<Seen>,
    busy: usize,
}

#[derive(Clone, Default)]
struct Seen {
    is_busy: bool,
    /// As of when the node was last idle. Time moves only while all are.
    timer: Option<u64>,
}

impl Activity {
    pub fn new(nodes: usize) -> Self {
        Self { nodes: vec![Seen::default(); nodes], busy: 0 }
    }

    /// To be called after anything that changes a node's scheduler. A node that is down has none.
    #[inline]
    pub fn update<M>(&mut self, node: usize, runtime: Option<&Runtime<M>>) {
        let (seen, is_busy) =
            (&mut self.nodes[node], runtime.is_some_and(|it| !it.scheduler().is_idle()));
        self.busy = self.busy + usize::from(is_busy) - usize::from(seen.is_busy);
        seen.is_busy = is_busy;
        if !is_busy {
            seen.timer = runtime.and_then(Runtime::next_deadline);
        }
    }

    /// How many nodes have mail.
    #[inline]
    pub fn busy(&self) -> usize {
        self.busy
    }

    #[inline]
    pub fn nth_busy(&self, which: usize) -> usize {
        let mut busy = self.nodes.iter().enumerate().filter(|(_, seen)| seen.is_busy);
        busy.nth(which).expect("that many are busy").0
    }

    pub fn is_timer_due(&self, node: usize, now: u64) -> bool {
        self.nodes[node].timer.is_some_and(|time| time <= now)
    }

    pub fn next_timer(&self) -> Option<u64> {
        self.nodes.iter().filter_map(|seen| seen.timer).min()
    }
}
