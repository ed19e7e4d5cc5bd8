//! Values, guards and actions that a row may use.

use super::Table;
use crate::chart::{Action, Call, EVENTS, Flavor, Form, Guard, Id, Kind, Row, Sum, Trigger, Value};

impl Table<'_> {
    pub fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}_{}", self.number, self.names)
    }

    pub fn value(&mut self, row: &Row) -> Value {
        let mut options = vec![Value::Number(self.rng.u32(..6)), Value::Count];
        if let [Trigger::Event(_)] = row.triggers[..] {
            options.extend([Value::Event; 2]);
        }
        let is_hook = matches!(row.triggers[0], Trigger::Entry | Trigger::Exit);
        let readable = self.those(|chart, id| {
            let is_around = row.sources.iter().all(|&source| chart.is_within(source, id));
            let is_tested = !is_hook && row.guard == Some(Guard::In(id));
            chart.states[id].has_data && (is_around || is_tested)
        });
        options.extend(readable.into_iter().map(Value::Data));
        self.pick(&options)
    }

    pub fn form(&mut self) -> Form {
        self.pick(&[Form::Method, Form::Arguments, Form::Block])
    }

    fn sum(&mut self, row: &Row) -> Sum {
        Sum { first: self.value(row), second: self.value(row), form: self.form() }
    }

    pub fn guard(&mut self, row: &Row, depth: u32) -> Guard {
        let inner = |table: &mut Self| table.guard(row, depth + 1);
        match self.rng.u8(if depth < 2 { 0..10 } else { 0..6 }) {
            0..3 => Guard::In(self.state_to_test(row.sources[0])),
            3..6 => Guard::Test(self.sum(row)),
            6..8 => Guard::Not(Box::new(inner(self))),
            8 => Guard::And(Box::new([inner(self), inner(self)])),
            _ => Guard::Or(Box::new([inner(self), inner(self)])),
        }
    }

    /// Mostly one that can be active together with the source.
    fn state_to_test(&mut self, source: Id) -> Id {
        let is_any = self.chance(20);
        let options = self.those(|chart, id| {
            let is_related = chart.is_within(id, source) || chart.is_within(source, id);
            !chart.is_history(id) && (is_any || is_related || chart.are_concurrent(id, source))
        });
        self.pick(&options)
    }

    pub fn call(&mut self, row: &Row) -> Call {
        let (name, sum) = (self.name("act"), self.sum(row));
        let may_await = self.chart.flavor == Flavor::Async && sum.form != Form::Block;
        Call { name, sum, gives: None, is_async: may_await && self.chance(60) }
    }

    pub fn raise(&mut self, row: &Row) -> Action {
        Action::Raise(self.pick(&EVENTS), self.value(row))
    }

    pub fn add_actions(&mut self, row: &mut Row) {
        let count = self.pick(&[0, 1, 1, 1, 1, 2]).max(usize::from(row.targets.is_empty()));
        let mut takers =
            Vec::from_iter(row.targets.iter().copied().filter(|&id| self.takes_data(id)));
        for _ in 0..count {
            let mut call = self.call(row);
            if call.sum.form != Form::Block {
                call.gives = takers.pop();
            }
            row.actions.push(Action::Call(call));
        }
        if self.chance(12) {
            let raise = self.raise(row);
            row.actions.insert(self.rng.usize(..=count), raise);
        }
    }

    /// An action's type says which state it gives to, so no other may have that type.
    fn takes_data(&self, state: Id) -> bool {
        let table = |sub: Id| self.chart.table_of(self.chart.root_in(sub));
        let subs = self.those(|chart, id| chart.kind(id) == Kind::Sub);
        match self.chart.kind(state) {
            Kind::Sub => subs.into_iter().all(|sub| sub == state || table(sub) != table(state)),
            _ => self.chart.states[state].has_data,
        }
    }
}
