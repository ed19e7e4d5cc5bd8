//! The rows of each state.

use super::Table;
use crate::chart::{
    Action, Chart, Delay, EVENTS, Flavor, Form, Guard, Id, Kind, Message, Row, Sum, TOP, Trigger,
    Value, Work,
};

fn row(source: Id, trigger: Trigger) -> Row {
    Row { sources: vec![source], triggers: vec![trigger], ..Row::default() }
}

fn can_finish(chart: &Chart, state: Id) -> bool {
    let mut children = chart.children(state);
    match chart.kind(state) {
        Kind::Parallel | Kind::Sub => children.all(|child| can_finish(chart, child)),
        _ => children.any(|child| chart.kind(child) == Kind::Final),
    }
}

impl Table<'_> {
    pub fn add_rows(&mut self) {
        for history in self.those(Chart::is_history) {
            self.add_history_default(history);
        }
        let mut states = self.those(|chart, id| !chart.is_history(id));
        states.push(self.root);
        // Table order must not be mistaken for declaration order.
        self.rng.shuffle(&mut states);
        self.add_region_endings();
        for state in states {
            self.add_hooks(state);
            match self.chart.kind(state) {
                Kind::Final => continue,
                Kind::Root(_) | Kind::Compound => self.add_initial(state),
                _ => {}
            }
            self.add_message_rows(state);
            self.add_timeouts(state);
            if state != self.root && can_finish(self.chart, state) && self.chance(85) {
                self.add_alternatives(state, Trigger::Done);
            }
            if self.chance(10) {
                self.add_guarded_always(state);
            }
        }
        self.add_passing_leaf();
    }

    /// Left to chance, a parallel state would hardly ever be done.
    fn add_region_endings(&mut self) {
        let trigger = Trigger::Event(self.pick(&EVENTS));
        for end in self.those(|chart, id| chart.kind(id) == Kind::Final) {
            let region = self.chart.parent(end);
            let is_region =
                region != self.root && self.chart.kind(self.chart.parent(region)) == Kind::Parallel;
            if is_region && can_finish(self.chart, self.chart.parent(region)) {
                self.chart.add_row(Row { targets: vec![end], ..row(region, trigger) });
            }
        }
    }

    fn add_hooks(&mut self, state: Id) {
        let is_last =
            self.chart.kind(state) == Kind::Final && self.chart.parent(state) == self.root;
        let is_left = state != self.root && !is_last;
        for trigger in [Trigger::Entry, Trigger::Exit] {
            let count =
                if trigger == Trigger::Entry || is_left { self.pick(&[0, 1, 1, 2]) } else { 0 };
            for _ in 0..count {
                let mut row = row(state, trigger);
                row.guard = self.chance(35).then(|| self.guard(&row, 0));
                row.actions.push(Action::Call(self.call(&row)));
                if self.chance(4) {
                    row.actions.push(self.raise(&row));
                }
                self.chart.add_row(row);
            }
        }
        match self.chart.flavor {
            Flavor::Async if state == self.root => {
                // One is sure to be async, so that the chart is.
                let mut row = row(state, Trigger::Entry);
                let mut call = self.call(&row);
                (call.sum.form, call.is_async) = (Form::Method, true);
                row.actions.push(Action::Call(call));
                self.chart.add_row(row);
            }
            Flavor::Invoking => self.add_invoke(state),
            _ => {}
        }
    }

    fn add_invoke(&mut self, state: Id) {
        for _ in 0..self.pick(&[0, 0, 0, 1, 1, 2]) {
            let mut row = row(state, Trigger::Entry);
            row.guard = self.chance(30).then(|| self.guard(&row, 0));
            if self.chance(30) {
                row.actions.push(Action::Call(self.call(&row)));
            }
            let message = Message(self.pick(&EVENTS), self.rng.u32(..6));
            let work = Work { name: self.name("work"), delay: self.pick(&[1, 3, 9]), message };
            row.actions.push(Action::Invoke(work));
            self.chart.add_row(row);
        }
    }

    fn add_message_rows(&mut self, state: Id) {
        for (action, percent) in [(Action::Defer, 15), (Action::Ignore, 5)] {
            if self.chance(percent) && state != TOP {
                let mut row = row(state, Trigger::Event(self.pick(&EVENTS)));
                // This holds some messages of a variant while it lets others go.
                let sum = Sum { first: Value::Count, second: Value::Event, form: self.form() };
                row.guard = match self.rng.u8(..4) {
                    0 => Some(self.guard(&row, 0)),
                    1 => Some(Guard::Not(Box::new(Guard::Test(sum)))),
                    _ => None,
                };
                row.actions.push(action);
                self.add_unless_hidden(row);
            }
        }
        for _ in 0..self.pick(&[1, 1, 2]) {
            let event = self.pick(&EVENTS);
            self.add_alternatives(state, Trigger::Event(event));
        }
        if self.chance(12) {
            let others = self.those(|chart, id| {
                id != state && !chart.is_history(id) && chart.kind(id) != Kind::Final
            });
            let events = self.rng.choose_multiple(EVENTS, 2);
            let mut row = row(state, Trigger::Event(events[0]));
            row.triggers.extend(self.chance(50).then_some(Trigger::Event(events[1])));
            row.sources.extend(self.rng.choice(others).filter(|_| state != self.root));
            self.complete(row);
        }
        // On a root it would hide the jumps.
        if state != self.root && self.chance(4) {
            self.add_alternatives(state, Trigger::Any);
        }
    }

    fn add_timeouts(&mut self, state: Id) {
        for _ in 0..self.pick(&[0, 0, 0, 0, 1, 1, 2]) {
            let delay = Delay(self.value(&row(state, Trigger::Entry)));
            let trigger =
                if self.chance(50) { Trigger::Every(delay) } else { Trigger::After(delay) };
            self.add_alternatives(state, trigger);
        }
    }

    /// One row, or a guarded one and another for the same trigger.
    fn add_alternatives(&mut self, state: Id, trigger: Trigger) {
        let (mut first, mut second) = (row(state, trigger), row(state, trigger));
        let is_guarded = self.chance(45);
        first.guard = is_guarded.then(|| self.guard(&first, 0));
        self.complete(first);
        if is_guarded && self.chance(50) {
            second.guard = match self.rng.u8(..4) {
                0 => Some(self.guard(&second, 0)),
                2.. => Some(Guard::Else),
                _ => None,
            };
            self.complete(second);
        }
    }

    fn complete(&mut self, mut row: Row) {
        let is_timeout = matches!(row.triggers[0], Trigger::After(_) | Trigger::Every(_));
        if self.chance(if is_timeout { 45 } else { 80 }) {
            self.aim(&mut row);
        }
        self.add_actions(&mut row);
        self.add_unless_hidden(row);
    }

    /// Its action changes what its guard reads, so it tends to stop.
    fn add_guarded_always(&mut self, state: Id) {
        let mut row = row(state, Trigger::Always);
        let sum = Sum { first: Value::Count, second: Value::Number(1), form: self.form() };
        row.guard = Some(Guard::And(Box::new([Guard::Test(sum), self.guard(&row, 1)])));
        if self.chance(75) {
            self.aim(&mut row);
        }
        row.actions.push(Action::Call(self.call(&row)));
        self.chart.add_row(row);
    }

    /// At most one `always` with no guard, to another leaf, since the macro refuses a cycle.
    fn add_passing_leaf(&mut self) {
        let leaves = self.those(|chart, id| chart.kind(id) == Kind::Leaf);
        if let [from, to] = self.rng.choose_multiple(leaves, 2)[..]
            && self.chart.domain(from, &[to], false).is_some()
            && !self.chart.are_concurrent(from, to)
            && self.chance(30)
        {
            let mut row = Row { targets: vec![to], ..row(from, Trigger::Always) };
            self.add_actions(&mut row);
            self.chart.add_row(row);
        }
    }

    fn add_unless_hidden(&mut self, row: Row) {
        let hides = |earlier: &Row| {
            let matches = |trigger: &Trigger| match trigger {
                Trigger::Event(_) if earlier.triggers == [Trigger::Any] => true,
                _ => earlier.triggers.contains(trigger),
            };
            let is_sure = matches!(earlier.guard, None | Some(Guard::Else));
            row.triggers.iter().any(matches) && (is_sure || earlier.guard == row.guard)
        };
        if !row.sources.iter().flat_map(|&source| self.chart.rows_of(source)).any(hides) {
            self.chart.add_row(row);
        }
    }
}
