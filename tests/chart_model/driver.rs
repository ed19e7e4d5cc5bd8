//! Part of the scratch crate, not of the test: runs a chart, and prints a line after each input.

use std::cell::RefCell;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::task::{Context, Poll, Waker};

pub use msg::*;
use serde::de::DeserializeOwned;
pub use serde::{Deserialize, Serialize};
pub use std::convert::identity;
pub use xactor::prelude::*;

use crate::mode::{Host, SUCCESSORS, Successor, prefix};

/// How far the clock moves between a save and its restore. No timeout should notice.
const DOWNTIME: u64 = 1001;

#[derive(Clone, Message, Serialize, Deserialize)]
pub enum Msg {
    A(u32),
    B(u32),
    C(u32),
    D(u32),
    Jump(u32),
}

pub enum Input {
    Send(Msg),
    Time(u64),
}

thread_local! {
    static CALLS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

fn record(call: &str) {
    CALLS.with_borrow_mut(|calls| calls.push(call.to_owned()));
}

pub fn note(name: &str, sum: u32) -> u32 {
    record(&format!("{name}({sum})"));
    sum
}

pub fn work(turn: &mut Turn<Msg>, name: &str, delay: u64, message: Msg) {
    record(name);
    turn.wake_after(delay, message).unwrap();
}

pub fn yield_once() -> impl Future<Output = ()> {
    let mut has_yielded = false;
    std::future::poll_fn(move |context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut has_yielded, true) { Poll::Ready(()) } else { Poll::Pending }
    })
}

pub fn poll_to_end<T>(future: impl Future<Output = T>) -> T {
    let mut future = pin!(future);
    loop {
        match future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(output) => return output,
            Poll::Pending => record("yield"),
        }
    }
}

pub trait Show: xactor::Chart<State: Debug> + Default + 'static {
    fn show_data(machine: &Machine<Self>, words: &mut Vec<String>);
}

fn show<T: Show>(machine: &Machine<T>) -> String {
    let mut words = Vec::new();
    for state in machine.states() {
        words.push(format!("{state:?}"));
    }
    T::show_data(machine, &mut words);
    words.join(" ")
}

pub fn number(words: &mut Vec<String>, name: &str, data: Option<&u32>) {
    words.extend(data.map(|data| format!("{name}={data}")));
}

pub fn sub_chart<T: Show>(words: &mut Vec<String>, name: &str, machine: Option<&Machine<T>>) {
    if let Some(machine) = machine {
        words.push(format!("{name}=({})", show(machine)));
    }
}

struct Run {
    prefix: String,
    successor: Successor,
    /// The time of the last input.
    now: u64,
    /// How far the machine's clock is ahead of that.
    offset: u64,
}

impl Run {
    fn each(seed: u64, host: Host, run: &dyn Fn(&mut Self)) {
        for successor in SUCCESSORS {
            let prefix = prefix(seed, host, successor);
            let mut this = Self { prefix, successor, now: 0, offset: 0 };
            if catch_unwind(AssertUnwindSafe(|| run(&mut this))).is_err() {
                println!("{}{} | panicked", this.prefix, CALLS.take().join(" "));
            }
        }
    }

    fn clock(&self) -> u64 {
        self.now + self.offset
    }

    fn successor<V: Clone + Serialize + DeserializeOwned>(&mut self, machine: &V) -> Option<V> {
        match self.successor {
            Successor::Itself => None,
            Successor::Cloned => Some(machine.clone()),
            Successor::Restored => {
                self.offset += DOWNTIME;
                Some(serde_json::from_str(&serde_json::to_string(machine).unwrap()).unwrap())
            }
        }
    }

    fn report<T: Show>(&self, machine: Option<&Machine<T>>, deadline: Option<u64>) {
        let (prefix, calls) = (&self.prefix, CALLS.take().join(" "));
        let next = deadline.map(|deadline| deadline.wrapping_sub(self.offset));
        match machine {
            Some(it) => {
                println!("{prefix}{calls} | {} | held {} | next {next:?}", show(it), it.held())
            }
            None if next.is_some() => println!("{prefix}{calls} | finished | next {next:?}"),
            None => println!("{prefix}{calls} | finished"),
        }
    }
}

/// The bounds of `dispatch` are hidden, so its callers are written out for each chart.
macro_rules! alone {
    ($seed:literal, $finish:ident) => {
        run_alone::<Table0>(
            $seed,
            INPUTS,
            |machine| $finish(machine.start::<Msg, _>()).unwrap(),
            |machine, message| $finish(machine.dispatch::<Msg, _>(message)).unwrap(),
            |machine, now| $finish(machine.advance::<Msg, _>(now)).unwrap(),
        )
    };
}
pub(crate) use alone;

pub fn run_alone<T: Show>(
    seed: u64,
    inputs: &[Input],
    start: fn(&mut Machine<T>),
    dispatch: fn(&mut Machine<T>, Msg) -> bool,
    advance: fn(&mut Machine<T>, u64),
) where
    Machine<T>: Clone + Serialize + DeserializeOwned,
{
    let replace = |run: &mut Run, machine: &mut Machine<T>| {
        if let Some(successor) = run.successor(machine) {
            *machine = successor;
        }
        if run.successor == Successor::Restored {
            advance(machine, run.clock());
        }
    };
    Run::each(seed, Host::Alone, &|run| {
        let machine = &mut Machine::new(T::default());
        replace(run, machine);
        for input in [None].into_iter().chain(inputs.iter().map(Some)) {
            match input {
                None => start(machine),
                Some(Input::Send(message)) => {
                    if !dispatch(machine, message.clone()) {
                        record("unhandled");
                    }
                }
                Some(&Input::Time(now)) => {
                    run.now = now;
                    advance(machine, run.clock());
                }
            }
            replace(run, machine);
            run.report((!machine.is_finished()).then_some(machine), machine.next_deadline());
        }
    });
}

pub fn as_actor<T: Show>(seed: u64, inputs: &[Input])
where
    Machine<T>: ActorLogic<Msg, T> + Clone + Serialize + DeserializeOwned,
{
    Run::each(seed, Host::Actor, &|run| {
        let mut system = Scheduler::<Msg>::default();
        let mut actor = system.spawn(Machine::new(T::default())).untyped();
        for input in [None].into_iter().chain(inputs.iter().map(Some)) {
            match input {
                None => {}
                Some(Input::Send(message)) => system.send(actor, message.clone()).unwrap(),
                Some(&Input::Time(now)) => {
                    run.now = now;
                    system.advance(run.clock());
                }
            }
            system.run_until_idle();
            if let Some(error) = system.error_of(actor) {
                panic!("{error}");
            }
            let machine = system.logic::<Machine<T>>(actor);
            if let Some(successor) = machine.and_then(|machine| run.successor(machine)) {
                system.stop(actor).unwrap();
                system.advance(run.clock());
                actor = system.spawn(successor).untyped();
                system.run_until_idle();
            }
            run.report(system.logic::<Machine<T>>(actor), system.next_deadline());
        }
    });
}
