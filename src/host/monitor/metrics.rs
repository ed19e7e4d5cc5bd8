//! A host's figures, for the recorder of the `metrics` crate.

use std::collections::HashMap;
use std::time::Duration;

use metrics::{Counter, Gauge, Histogram, Unit, counter, gauge, histogram};

use super::Monitor;
use crate::{Notice, Observer, Scheduler, Transition};

/// How long handles are kept, in milliseconds. A recorder that is installed late is so found too.
const REFRESH: u64 = 1000;

/// A transition's chart, source, trigger and target.
type Row = [&'static str; 4];

#[derive(Default)]
pub struct Metrics {
    turns: HashMap<&'static str, (Counter, Histogram)>,
    transitions: HashMap<Row, Counter>,
    totals: Option<Totals>,
    refresh_at: u64,
    logic: &'static str,
    /// How many dead letters and restarts have been counted.
    counted: [u64; 2],
}

struct Totals {
    counters: [Counter; 2],
    /// Each has this host's share. Several hosts add up.
    gauges: [(Gauge, f64); 2],
}

impl Totals {
    fn new() -> Self {
        metrics::describe_counter!("xactor_turns_total", "Turns, by the actor's type");
        metrics::describe_histogram!("xactor_turn_seconds", Unit::Seconds, "How long turns took");
        metrics::describe_counter!("xactor_transitions_total", "The rows of charts that fired");
        metrics::describe_counter!("xactor_dead_letters_total", "Messages that were not handled");
        metrics::describe_counter!("xactor_restarts_total", "Restarts of supervised actors");
        metrics::describe_gauge!("xactor_waiting_messages", "Messages that wait for their turn");
        metrics::describe_gauge!("xactor_pending_requests", "Requests and asks with no outcome");
        Self {
            counters: [counter!("xactor_dead_letters_total"), counter!("xactor_restarts_total")],
            gauges: [
                (gauge!("xactor_waiting_messages"), 0.0),
                (gauge!("xactor_pending_requests"), 0.0),
            ],
        }
    }

    fn set(&mut self, values: [usize; 2]) {
        for ((gauge, share), value) in self.gauges.iter_mut().zip(values.map(|it| it as f64)) {
            gauge.increment(value - std::mem::replace(share, value));
        }
    }
}

impl Drop for Totals {
    fn drop(&mut self) {
        self.set([0; 2]);
    }
}

impl<M> Observer<M> for Metrics {
    fn noticed(&mut self, notice: &Notice) {
        let Notice::Transition(Transition { chart, source, trigger, target, .. }) = *notice else {
            return;
        };
        let target = target.unwrap_or("");
        let register = || {
            counter!("xactor_transitions_total",
                "chart" => chart, "source" => source, "trigger" => trigger, "target" => target)
        };
        self.transitions
            .entry([chart, source, trigger, target])
            .or_insert_with(register)
            .increment(1);
    }

    fn wants_deliveries(&self) -> bool {
        false
    }
}

impl<M> Monitor<M> for Metrics {
    fn follows_turns(&self) -> bool {
        true
    }

    fn begin(&mut self, logic: &'static str) {
        self.logic = logic;
    }

    fn end(&mut self, took: Duration) {
        let logic = self.logic;
        let (turns, time) = self.turns.entry(logic).or_insert_with(|| {
            (
                counter!("xactor_turns_total", "actor" => logic),
                histogram!("xactor_turn_seconds", "actor" => logic),
            )
        });
        turns.increment(1);
        time.record(took);
    }

    fn stepped(&mut self, scheduler: &Scheduler<M>) {
        if scheduler.now() >= self.refresh_at {
            self.refresh_at = scheduler.now().saturating_add(REFRESH);
            (self.turns, self.transitions, self.totals) = Default::default();
        }
        let totals = self.totals.get_or_insert_with(Totals::new);
        let counts = [scheduler.dead_letter_count(), scheduler.restart_count()];
        for ((counter, counted), count) in totals.counters.iter().zip(&mut self.counted).zip(counts)
        {
            counter.increment(count - std::mem::replace(counted, count));
        }
        totals.set([scheduler.waiting_anywhere(), scheduler.pending_requests()]);
    }
}
