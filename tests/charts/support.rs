use std::cell::RefCell;
use std::rc::Rc;

pub use msg::*;
pub use xactor::prelude::*;

#[derive(Message, Clone)]
pub enum Msg {
    Go,
    Back,
    Next,
    Job(u32),
    Answer(u32),
}

/// What has been called, shared between a test and its chart.
#[derive(Clone, Default)]
pub struct Calls(Rc<RefCell<Vec<String>>>);

impl Calls {
    pub fn push(&self, call: impl ToString) {
        self.0.borrow_mut().push(call.to_string());
    }

    /// The calls since the last time.
    pub fn take(&self) -> String {
        self.0.take().join(" ")
    }
}

/// A chart on `$name(Calls)`, with actions that only record a word.
macro_rules! chart {
    ($name:ident { $($table:tt)* } $($action:ident: $word:literal),*) => {
        struct $name(Calls);

        #[state_machine(message = Msg)]
        impl $name {
            $($table)*
            $(fn $action(&self) { self.0.push($word); })*
        }
    };
}
pub(crate) use chart;

/// A scheduler with one chart.
pub struct Run {
    pub system: Scheduler<Msg>,
    pub actor: ActorRef,
    pub calls: Calls,
}

impl Run {
    pub fn of<T: xactor::Chart + 'static>(chart: impl FnOnce(Calls) -> T) -> Self
    where
        Machine<T>: ActorLogic<Msg, T>,
    {
        let (mut system, calls) = (Scheduler::new(Budgets::fuel(1000)), Calls::default());
        system.record_notices(true);
        let actor = system.spawn(Machine::new(chart(calls.clone()))).untyped();
        calls.take();
        Self { system, actor, calls }
    }

    /// The calls that an event leads to.
    pub fn send(&mut self, event: impl Into<Msg>) -> String {
        self.system.send(self.actor, event).unwrap();
        self.system.run_until_idle();
        self.calls.take()
    }

    /// The calls that moving time leads to.
    pub fn advance(&mut self, now: u64) -> String {
        self.system.advance(now);
        self.system.run_until_idle();
        self.calls.take()
    }

    pub fn machine<T: xactor::Chart + 'static>(&self) -> &Machine<T> {
        self.system.logic(self.actor).expect("the chart is active")
    }

    pub fn error(&self) -> Option<xactor::Error> {
        self.system.error_of(self.actor)?.downcast_ref().copied()
    }
}
