//! Values, guards and actions.

use super::{Model, Raised};
use crate::chart::{Action, Call, Form, Guard, Id, Kind, Message, Row, Sum, Trigger, Value};
use crate::features::Feature;

impl<'a> Model<'a> {
    /// A value, as a row of this state sees it.
    pub fn read(&self, value: Value, state: Id, event: Option<u32>) -> u32 {
        match value {
            Value::Number(number) => number,
            Value::Count => self.data[&self.chart.root_of(state)],
            Value::Event => event.expect("only a row with an event reads it"),
            Value::Data(owner) => self.data[&owner],
        }
    }

    fn add(&self, sum: Sum, state: Id, event: Option<u32>) -> u32 {
        self.read(sum.first, state, event) + self.read(sum.second, state, event)
    }

    pub fn passes(&self, row: &Row, event: Option<u32>) -> bool {
        row.guard.as_ref().is_none_or(|guard| self.holds(guard, row.sources[0], event))
    }

    fn holds(&self, guard: &Guard, state: Id, event: Option<u32>) -> bool {
        match guard {
            Guard::Else => true,
            Guard::In(other) => self.active.contains(other),
            Guard::Test(sum) => self.add(*sum, state, event).is_multiple_of(3),
            Guard::Is(number) => event == Some(*number),
            Guard::Not(inner) => !self.holds(inner, state, event),
            Guard::And(parts) => parts.iter().all(|part| self.holds(part, state, event)),
            Guard::Or(parts) => parts.iter().any(|part| self.holds(part, state, event)),
        }
    }

    /// Runs each `entry` or `exit` row that passes.
    pub fn run_hooks(&mut self, state: Id, trigger: Trigger) {
        for row in self.chart.rows_on(state, trigger) {
            if self.passes(row, None) {
                self.act(state, row, None);
            }
        }
    }

    pub fn act(&mut self, state: Id, row: &'a Row, event: Option<u32>) {
        self.saw_row(state, row);
        for action in &row.actions {
            match action {
                Action::Call(call) => self.call(call, state, event),
                &Action::Raise(raised, value) => {
                    let message = Message(raised, self.read(value, state, event));
                    self.raised.push_back(Raised::Message(message));
                }
                Action::Invoke(work) => self.invoke(state, work),
                Action::Ignore => self.saw(Feature::Ignore),
                Action::Defer => unreachable!("a row that defers does not fire"),
            }
        }
    }

    fn call(&mut self, call: &Call, state: Id, event: Option<u32>) {
        let sum = self.add(call.sum, state, event);
        self.calls.extend(call.is_async.then(|| "yield".to_owned()));
        self.calls.push(format!("{}({sum})", call.name));
        *self.data.entry(self.chart.root_of(state)).or_default() += 1;
        if let Value::Data(owner) = call.sum.first {
            *self.data.entry(owner).or_default() += 1;
            self.saw(Feature::ReadData);
        }
        if let Some(taker) = call.gives {
            let is_sub = self.chart.kind(taker) == Kind::Sub;
            self.given.insert(if is_sub { self.chart.root_in(taker) } else { taker }, sum % 7);
            self.saw(if is_sub { Feature::SubGiven } else { Feature::GiveData });
        }
        self.saw_if(call.is_async, Feature::Await);
        self.saw_if(call.sum.second == Value::Event, Feature::ReadEvent);
        self.saw(match call.sum.form {
            Form::Method => Feature::ActionMethod,
            Form::Arguments => Feature::ActionArguments,
            Form::Block => Feature::ActionBlock,
        });
    }

    fn saw_row(&mut self, state: Id, row: &Row) {
        self.features.extend(match (&row.guard, row.triggers[0]) {
            (Some(Guard::Else), _) => Some(Feature::Else),
            (Some(Guard::In(_)), Trigger::Entry) => Some(Feature::InOnEntry),
            (Some(Guard::In(_)), Trigger::Exit) => Some(Feature::InOnExit),
            (Some(Guard::Test(sum)), _) => Some(match sum.form {
                Form::Method => Feature::GuardMethod,
                Form::Arguments => Feature::GuardArguments,
                Form::Block => Feature::GuardBlock,
            }),
            _ => None,
        });
        let has_history = row.targets.iter().any(|&target| self.chart.is_history(target));
        self.saw_if(row.targets.len() > 1, Feature::Fork);
        self.saw_if(row.targets.len() > 1 && has_history, Feature::ForkToHistory);
        self.saw_if(row.triggers[0] == Trigger::Any, Feature::AnyMessage);
        self.saw_if(row.sources[0] != state, Feature::SeveralSources);
    }
}
