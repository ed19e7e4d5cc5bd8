//! Timeouts, and the timers of invoked work.

use super::Model;
use super::step::Choice;
use crate::chart::{Action, Delay, Guard, Id, Message, Row, TOP, Trigger, Work};
use crate::features::Feature;

pub struct Timer<'a> {
    pub owner: Id,
    pub deadline: u64,
    purpose: Purpose<'a>,
}

enum Purpose<'a> {
    /// The first of the rows that passes fires.
    Timeout {
        rows: Vec<&'a Row>,
        period: Option<u64>,
    },
    Outcome(Message),
}

impl Timer<'_> {
    fn is_outcome(&self) -> bool {
        matches!(self.purpose, Purpose::Outcome(_))
    }
}

impl<'a> Model<'a> {
    pub fn arm_timeouts(&mut self, owner: Id) {
        for row in self.chart.rows_of(owner) {
            let trigger = row.triggers[0];
            let (Trigger::After(Delay(value)) | Trigger::Every(Delay(value))) = trigger else {
                continue;
            };
            let alike = Vec::from_iter(self.chart.rows_on(owner, trigger));
            let is_shared = alike.iter().any(|row| row.guard == Some(Guard::Else));
            if is_shared && !std::ptr::eq(alike[0], row) {
                continue;
            }
            let delay = u64::from(2 + self.read(value, owner, None) % 6 * 2);
            let purpose = Purpose::Timeout {
                rows: if is_shared { alike } else { vec![row] },
                period: matches!(trigger, Trigger::Every(_)).then_some(delay),
            };
            self.timers.push(Timer { owner, deadline: self.now + delay, purpose });
        }
    }

    pub fn invoke(&mut self, owner: Id, work: &'a Work) {
        self.calls.push(work.name.clone());
        self.invoked.push((owner, work));
        let purpose = Purpose::Outcome(work.message);
        self.timers.push(Timer { owner, deadline: self.now + work.delay, purpose });
    }

    /// What a spawn does for a machine that has run before: table by table, outermost first.
    pub fn invoke_again(&mut self) {
        let (chart, invoked) = (self.chart, std::mem::take(&mut self.invoked));
        self.timers.retain(|timer| !timer.is_outcome());
        self.held.retain(|(_, invoker)| invoker.is_none());
        let mut rows = Vec::from_iter(&chart.rows);
        rows.sort_by_key(|row| chart.root_of(row.sources[0]));
        for action in rows.into_iter().flat_map(|row| &row.actions) {
            if let Action::Invoke(work) = action
                && let Some(&(owner, _)) = invoked.iter().find(|it| std::ptr::eq(it.1, work))
            {
                self.saw(Feature::InvokedAgain);
                self.invoke(owner, work);
            }
        }
    }

    pub fn cancel_timers(&mut self, owner: Id) {
        self.invoked.retain(|&(state, _)| state != owner);
        self.held.retain(|&(_, invoker)| invoker != Some(owner));
        for timer in Vec::from_iter(self.timers.extract_if(.., |timer| timer.owner == owner)) {
            match (timer.is_outcome(), timer.deadline <= self.now) {
                (true, true) => self.saw(Feature::InvokeVoid),
                (true, false) => self.saw(Feature::InvokeCancelled),
                (false, is_due) => self.saw_if(is_due, Feature::VoidTimeout),
            }
        }
    }

    pub fn advance(&mut self, now: u64) {
        self.now = now;
        // No delay is 0, so what is armed meanwhile is not due.
        while let Some(deadline) = self.next_deadline().filter(|&deadline| deadline <= now) {
            let first = self.timers.iter().position(|timer| timer.deadline == deadline);
            let Timer { owner, purpose, .. } = self.timers.remove(first.expect("it is armed"));
            match purpose {
                Purpose::Timeout { rows, period } => self.time_out(owner, deadline, rows, period),
                Purpose::Outcome(message) => {
                    let is_taken = self.receive(message, Some(owner));
                    self.saw_if(is_taken, Feature::InvokeOutcome);
                }
            }
        }
    }

    pub fn next_deadline(&self) -> Option<u64> {
        self.timers.iter().map(|timer| timer.deadline).min()
    }

    fn time_out(&mut self, owner: Id, deadline: u64, rows: Vec<&'a Row>, period: Option<u64>) {
        let (passing, is_shared) =
            (rows.iter().copied().find(|row| self.passes(row, None)), rows.len() > 1);
        self.saw_if(self.next_deadline() == Some(deadline), Feature::TiedTimeouts);
        if let Some(period) = period {
            let mut next = deadline;
            while next <= self.now {
                next += period;
            }
            self.saw_if(next > deadline + period, Feature::LateTick);
            self.saw_if(passing.is_none(), Feature::SkippedTick);
            let purpose = Purpose::Timeout { rows, period: Some(period) };
            self.timers.push(Timer { owner, deadline: next, purpose });
        }
        let Some(row) = passing else { return };
        self.saw(if period.is_some() { Feature::Every } else { Feature::After });
        self.saw_if(self.chart.root_of(owner) != TOP, Feature::SubTimeout);
        if self.chart.rows_on(owner, row.triggers[0]).count() > 1 {
            self.saw(if is_shared { Feature::SharedTimeout } else { Feature::TwinTimeouts });
        }
        self.step(&[Choice { source: owner, row }], None);
        self.settle();
    }
}
