//! Random charts that the macro should accept.

mod expressions;
mod rows;
mod states;
mod targets;

use fastrand::Rng;

use crate::chart::{
    Chart, EVENTS, Event, Flavor, Guard, Id, Input, Kind, Message, Row, TOP, Trigger,
};
use crate::mode::{Host, Successor};
use crate::model;

/// Running is cheap beside compiling.
const INPUTS: usize = 120;

pub fn chart(seed: u64) -> Chart {
    let flavors = [Flavor::Plain, Flavor::Invoking, Flavor::Plain, Flavor::Async];
    let (mut rng, flavor) = (Rng::with_seed(seed), flavors[(seed % 4) as usize]);
    loop {
        if let Some(chart) = attempt(&mut rng, flavor) {
            return chart;
        }
    }
}

/// `None` if it is too small or large, never comes to rest, or finishes early.
fn attempt(rng: &mut Rng, flavor: Flavor) -> Option<Chart> {
    let mut chart = Chart { flavor, ..Chart::default() };
    Table::add(&mut chart, rng.u64(..u64::MAX / 2), 0, None);
    if !(10..=32).contains(&chart.states.len()) {
        return None;
    }
    chart.inputs = inputs(rng, &[]);
    let jumps = add_jumps(&mut chart)?;
    let (ends, jumps): (Vec<_>, Vec<_>) = jumps
        .into_iter()
        .partition(|&(leaf, _)| chart.kind(leaf) == Kind::Final && chart.parent(leaf) == TOP);
    chart.inputs = inputs(rng, &jumps);
    if let Some(&(_, number)) = ends.first() {
        chart.inputs[INPUTS - 5] = Input::Send(Message(Event::Jump, number));
    }
    let lasts = |&successor: &Successor| {
        model::run(&chart, Host::Actor, successor).is_some_and(|run| run.lifetime > INPUTS / 2)
    };
    // Invoking again moves timers, so that run differs.
    [Successor::Itself, Successor::Cloned].iter().all(lasts).then_some(chart)
}

/// Adds a row to each leaf that a trial run misses, since the macro refuses an unreachable state.
/// It has to find the way to all the others by itself.
fn add_jumps(chart: &mut Chart) -> Option<Vec<(Id, u32)>> {
    let entered = model::run(chart, Host::Actor, Successor::Itself)?.entered;
    let number = |state: Id| (100 * chart.table_of(state) + state - chart.root_of(state)) as u32;
    let is_missed = |&state: &Id| entered.iter().all(|&other| number(other) != number(state));
    let missed = chart.ids().filter(|&state| chart.is_leaf(state)).filter(is_missed);
    let missed = Vec::from_iter(missed.map(|leaf| (leaf, number(leaf))));
    for &(leaf, number) in &missed {
        chart.add_row(Row {
            sources: vec![chart.root_of(leaf)],
            triggers: vec![Trigger::Event(Event::Jump)],
            guard: Some(Guard::Is(number)),
            targets: vec![leaf],
            ..Row::default()
        });
    }
    Some(missed)
}

fn inputs(rng: &mut Rng, jumps: &[(Id, u32)]) -> Vec<Input> {
    let mut now = 0;
    let input = |_| match rng.u8(..10) {
        0..3 => {
            now += [2, 2, 4, 6, 22][rng.usize(..5)];
            Input::Time(now)
        }
        3 if let Some(&(_, number)) = rng.choice(jumps) => {
            Input::Send(Message(Event::Jump, number))
        }
        _ => Input::Send(Message(EVENTS[rng.usize(..EVENTS.len())], rng.u32(..6))),
    };
    (0..INPUTS).map(input).collect()
}

/// Makes one `#[state_machine]`.
struct Table<'a> {
    chart: &'a mut Chart,
    /// With the table's number, this decides all of it. That is how a sub-chart is used twice.
    seed: u64,
    number: usize,
    rng: Rng,
    root: Id,
    names: u32,
}

impl<'a> Table<'a> {
    fn add(chart: &'a mut Chart, seed: u64, number: usize, parent: Option<Id>) {
        let (rng, root) = (Rng::with_seed(seed + number as u64), chart.states.len());
        let mut table = Self { chart, seed, number, rng, root, names: 0 };
        table.add_state(Kind::Root(number), parent, 0);
        table.add_rows();
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())]
    }

    /// This table's states and histories that pass a test.
    fn those(&self, test: impl Fn(&Chart, Id) -> bool) -> Vec<Id> {
        self.chart.declared_in(self.root).filter(|&id| test(self.chart, id)).collect()
    }
}
