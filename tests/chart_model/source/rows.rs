//! The text of rows, and of the methods that they name.

use std::collections::BTreeSet;

use super::{Writer, join};
use crate::chart::{
    Action, Call, Delay, Form, Guard, Id, Kind, Message, Row, Sum, Trigger, Value, Work,
};

impl Writer<'_> {
    pub fn row(&mut self, row: &Row) -> String {
        let triggers = join(row.triggers.iter().map(|&trigger| self.trigger(trigger)), " | ");
        let mut text = format!("{} + {triggers}", self.names(&row.sources, " | "));
        if let Some(guard) = &row.guard {
            text += &format!(" [{}]", self.guard(guard, row));
        }
        for action in &row.actions {
            text += &format!(" / {}", self.action(action, row));
        }
        if !row.targets.is_empty() {
            let reenter = if row.reenters { "reenter " } else { "" };
            text += &format!(" => {reenter}{}", self.names(&row.targets, " & "));
        }
        text
    }

    fn names(&self, states: &[Id], separator: &str) -> String {
        join(states.iter().map(|&state| self.chart.name(state)), separator)
    }

    fn trigger(&self, trigger: Trigger) -> String {
        let delay = |Delay(value)| format!("2 + {} % 6 * 2", self.value(value));
        match trigger {
            Trigger::Event(event) => format!("{event:?}"),
            Trigger::Any => "_".to_owned(),
            Trigger::Entry => "entry".to_owned(),
            Trigger::Exit => "exit".to_owned(),
            Trigger::Initial => "initial".to_owned(),
            Trigger::Always => "always".to_owned(),
            Trigger::Done => "done".to_owned(),
            Trigger::After(after) => format!("after({})", delay(after)),
            Trigger::Every(every) => format!("every({})", delay(every)),
        }
    }

    fn value(&self, value: Value) -> String {
        match value {
            Value::Number(number) => number.to_string(),
            Value::Count => "self.count".to_owned(),
            Value::Event => "event.0".to_owned(),
            Value::Data(state) => format!("*{}", self.data_name(state)),
        }
    }

    fn guard(&mut self, guard: &Guard, row: &Row) -> String {
        let mut pair = |parts: &[Guard; 2], operator| {
            format!("({})", join(parts.iter().map(|part| self.guard(part, row)), operator))
        };
        match guard {
            Guard::And(parts) => pair(parts, " && "),
            Guard::Or(parts) => pair(parts, " || "),
            Guard::Not(inner) => format!("!{}", self.guard(inner, row)),
            Guard::Else => "else".to_owned(),
            Guard::In(state) => format!("in {}", self.chart.name(*state)),
            Guard::Is(number) => format!("{{ event.0 == {number} }}"),
            &Guard::Test(sum) => {
                let body = format!("{{ ({}) % 3 == 0 }}", self.sum(sum));
                if sum.form == Form::Block {
                    return body;
                }
                let (name, parameters) =
                    (format!("test{}", self.methods.len()), self.parameters(sum, row, "&"));
                self.methods.push(format!("fn {name}({parameters}) -> bool {body}"));
                self.mention(&name, sum)
            }
        }
    }

    fn action(&mut self, action: &Action, row: &Row) -> String {
        match action {
            Action::Call(call) => self.call(call, row),
            Action::Raise(event, value) => format!("raise({event:?}({}))", self.value(*value)),
            Action::Defer => "defer".to_owned(),
            Action::Ignore => "ignore".to_owned(),
            Action::Invoke(Work { name, delay, message: Message(event, number) }) => {
                self.methods.push(format!(
                    "fn {name}(&self, turn: &mut Turn<Msg>) {{ \
                     work(turn, {name:?}, {delay}, Msg::{event:?}({number})) }}"
                ));
                format!("invoke({name})")
            }
        }
    }

    fn call(&mut self, Call { name, sum, gives, is_async }: &Call, row: &Row) -> String {
        let mut body = format!("let sum = note({name:?}, {}); self.count += 1;", self.sum(*sum));
        if let Value::Data(_) = sum.first {
            body += &format!(" {} += 1;", self.value(sum.first));
        }
        if sum.form == Form::Block {
            return format!("{{ {body} }}");
        }
        let output = gives.map(|state| self.data_type(state));
        body += &match gives.map(|state| self.chart.kind(state)).zip(output.as_ref()) {
            Some((Kind::Sub, table)) => format!(" {table} {{ count: sum % 7 }}"),
            Some(_) => " sum % 7".to_owned(),
            None => String::new(),
        };
        let output = output.map(|output| format!(" -> {output}")).unwrap_or_default();
        let signature = format!("fn {name}({}){output}", self.parameters(*sum, row, "&mut "));
        self.methods.push(if *is_async {
            format!("async {signature} {{ yield_once().await; {body} }}")
        } else {
            format!("{signature} {{ {body} }}")
        });
        self.mention(name, *sum)
    }

    fn sum(&self, Sum { first, second, form }: Sum) -> String {
        let second = if form == Form::Arguments { "given".to_owned() } else { self.value(second) };
        format!("{} + {second}", self.value(first))
    }

    fn parameters(&self, Sum { first, second, form }: Sum, row: &Row, borrow: &str) -> String {
        let found = [first].into_iter().chain((form == Form::Method).then_some(second));
        let found = BTreeSet::from_iter(found.filter_map(|value| match value {
            Value::Event => Some(format!("event: &{}", self.trigger(row.triggers[0]))),
            Value::Data(id) => {
                Some(format!("{}: {borrow}{}", self.data_name(id), self.data_type(id)))
            }
            Value::Number(_) | Value::Count => None,
        }));
        let given = (form == Form::Arguments).then(|| "given: u32".to_owned());
        join([format!("{borrow}self")].into_iter().chain(found).chain(given), ", ")
    }

    /// How a row names a method.
    fn mention(&self, name: &str, sum: Sum) -> String {
        match sum.form {
            Form::Arguments => format!("{name}({})", self.value(sum.second)),
            _ => name.to_owned(),
        }
    }
}
