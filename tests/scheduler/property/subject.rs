//! The real scheduler, running the same plans as the model.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use xactor::prelude::*;
use xactor::{Cause, Error, FifoDriver, LogEntry, Notice, Observer, Signal, TimerKey, Undelivered};

use super::plan::{Key, Mix, Op, Seed, Who};
use super::trace::{Call, Execution, Line, Payload, Reason, unanswered};

struct Planned {
    seed: Seed,
    /// Its place in [`Shared::fates`], if it was sent.
    number: Option<usize>,
    _counted: Rc<()>,
}

impl Message for Planned {
    const NAMES: &'static [&'static str] = &["Planned"];

    fn index(&self) -> usize {
        0
    }
}

struct Shared {
    mix: Mix,
    trace: RefCell<Vec<Line>>,
    payloads: Rc<()>,
    logics: Rc<()>,
    /// How often each message that was sent has been handled, or has been a dead letter.
    fates: RefCell<Vec<u8>>,
}

impl Shared {
    fn record(&self, line: Line) {
        self.trace.borrow_mut().push(line);
    }

    fn message(&self, seed: Seed) -> Planned {
        Planned { seed, number: None, _counted: self.payloads.clone() }
    }

    fn mail(&self, seed: Seed) -> Planned {
        let mut fates = self.fates.borrow_mut();
        fates.push(0);
        Planned { number: Some(fates.len() - 1), ..self.message(seed) }
    }

    fn account_for(&self, message: &Planned) {
        message.number.inspect(|&number| self.fates.borrow_mut()[number] += 1);
    }
}

impl Observer<Planned> for &Shared {
    fn delivered(&mut self, entry: &LogEntry, _: Option<&Planned>) {
        self.record(Line::Logged {
            sequence: entry.sequence,
            to: entry.to.address(),
            from: number(entry.from),
            execution: execution(entry.correlation),
            fuel: entry.remaining_fuel,
            index: entry.payload_index,
        });
    }

    fn wants_notices(&self) -> bool {
        false
    }
}

/// `KIND` only makes two types of it, since the scheduler stores each type apart.
struct Player<const KIND: bool> {
    shared: Rc<Shared>,
    start: (Seed, u32),
    last_child: u64,
    last_supervised: Option<ActorRef>,
    kept: VecDeque<Cause>,
    _counted: Rc<()>,
}

impl<const KIND: bool> ActorLogic<Planned> for Player<KIND> {
    fn handle(&mut self, turn: &mut Turn<Planned>, cause: Envelope<Planned>) -> Handled {
        assert_eq!(
            (cause.to, cause.from, cause.correlation),
            (turn.me(), turn.sender(), turn.correlation())
        );
        self.shared.account_for(&cause.payload);
        self.receive(turn, Payload::Message(cause.payload.seed))
    }

    fn start(&mut self, turn: &mut Turn<Planned>) -> Handled {
        Ok(self.perform(turn, self.start.0, self.start.1)?)
    }

    fn signal(&mut self, turn: &mut Turn<Planned>, signal: Signal) -> Handled {
        let Signal::Ended(ended) = signal else { panic!("nothing arms {signal:?}") };
        self.receive(turn, Payload::Ended(ended.actor.address(), ended.status))
    }
}

impl<const KIND: bool> Player<KIND> {
    fn new(shared: &Rc<Shared>, start: Seed, depth: u32) -> Self {
        Self {
            shared: shared.clone(),
            start: (start, depth),
            last_child: 0,
            last_supervised: None,
            kept: VecDeque::new(),
            _counted: shared.logics.clone(),
        }
    }

    fn receive(&mut self, turn: &mut Turn<Planned>, payload: Payload) -> Handled {
        self.shared.record(Line::Handled(payload));
        Ok(self.perform(turn, payload.seed(turn.me().address()), 0)?)
    }

    fn perform(&mut self, turn: &mut Turn<Planned>, seed: Seed, depth: u32) -> xactor::Result<()> {
        self.shared.record(Line::Acting {
            me: turn.me().address(),
            parent: number(turn.parent()),
            sender: number(turn.sender()),
            execution: execution(turn.correlation()),
        });
        for op in self.shared.mix.plan(seed, depth) {
            if matches!(op, Op::Fail) {
                return Err(Error::Unhandled("planned"));
            }
            let answer = self.act(turn, op, depth).map_err(|error| error.kind());
            self.shared.record(Line::Did(answer, turn.fuel()));
        }
        Ok(())
    }

    fn act(&mut self, turn: &mut Turn<Planned>, op: Op, depth: u32) -> xactor::Result<Vec<u64>> {
        let (me, parent, child) = (turn.me().address(), number(turn.parent()), self.last_child);
        let find = |who: Who| ActorRef::from_address(who.address(me, parent, child));
        let shared = &self.shared;
        match op {
            Op::Send(who, seed) => turn.send(find(who), shared.mail(seed))?,
            Op::Reply(seed) => turn.reply(shared.mail(seed))?,
            Op::Spawn { start, coupled } => {
                let child = match coupled {
                    true => turn.spawn_coupled(Player::<true>::new(shared, start, depth + 1))?,
                    false => turn.spawn_child(Player::<false>::new(shared, start, depth + 1))?,
                };
                self.last_child = child.address();
                return Ok(vec![self.last_child]);
            }
            Op::StopChild(who) => return turn.stop_child(find(who)).map(numbers),
            Op::Finish => turn.finish(shared.message(0))?,
            Op::Stop => turn.stop()?,
            Op::Fail => unreachable!("it ends the plan"),
            Op::Wake { delay, seed, key: None } => turn.wake_after(delay, shared.message(seed))?,
            Op::Wake { delay, seed, key: Some(key) } => {
                turn.wake_after_keyed(delay, shared.message(seed), timer_key(key))?
            }
            Op::Cancel(key) => turn.cancel_timer(timer_key(key)),
            Op::Spend(units) => turn.spend(units)?,
            Op::Watch(who) => turn.watch(find(who))?,
            Op::Unwatch(who) => turn.unwatch(find(who)),
            Op::Couple(who) => turn.couple(find(who))?,
            Op::Request { who, seed, timeout, converts } => {
                let (asks, makes) = (shared.clone(), shared.clone());
                let instead = move |why| makes.message(unanswered(seed, why));
                if converts {
                    let outcome = |got: Result<_, _>| got.unwrap_or_else(instead);
                    turn.request_with(find(who), move |_| asks.mail(seed), timeout, outcome)?;
                } else {
                    turn.request(find(who), shared.mail(seed), timeout, instead)?;
                }
            }
            Op::InScope(scope, seed) => {
                turn.in_scope(scope.into(), |turn| self.perform(turn, seed, depth + 1))?;
            }
            Op::CloseScope(scope) => turn.close_scope(scope.into()),
            Op::Supervise { start, rank } => {
                let logic = Player::<false>::new(shared, start, depth + 1);
                let child = turn.spawn_supervised(logic, rank, self.last_supervised)?;
                (self.last_child, self.last_supervised) = (child.address(), Some(child));
                return Ok(vec![self.last_child]);
            }
            Op::ReleaseMail => {
                self.last_supervised.into_iter().for_each(|it| turn.release_mail(it))
            }
            Op::Keep => self.kept.push_back(turn.keep()),
            Op::DropCause => _ = self.kept.pop_front(),
            Op::Resume(seed) => {
                if let Some(cause) = self.kept.pop_front() {
                    turn.resume(cause, |turn| self.perform(turn, seed, depth + 1))?;
                }
            }
        }
        Ok(Vec::new())
    }
}

pub struct Subject {
    system: Scheduler<Planned>,
    shared: Rc<Shared>,
}

impl Subject {
    pub fn new(mix: Mix) -> Self {
        let mut system = Scheduler::new(mix.fuel.map_or_else(Budgets::default, Budgets::fuel));
        system.keep_dead_letters(true);
        system.record_notices(true);
        Self {
            system,
            shared: Rc::new(Shared {
                mix,
                trace: RefCell::default(),
                payloads: Rc::new(()),
                logics: Rc::new(()),
                fates: RefCell::default(),
            }),
        }
    }

    pub fn call(&mut self, call: Call) -> Vec<Line> {
        let answer = self.answer(call).map_err(|error| error.kind());
        let mut trace = self.shared.trace.take();
        trace.push(Line::Returned(answer));
        trace.extend(self.system.take_notices().into_iter().filter_map(line));
        trace.extend(self.take_dead_letters());
        trace
    }

    fn take_dead_letters(&mut self) -> Vec<Line> {
        let letters = std::iter::from_fn(|| self.system.next_dead_letter());
        Vec::from_iter(letters.map(|letter| {
            self.shared.account_for(&letter.payload);
            let reason = match letter.reason {
                Undelivered::Ended => Reason::Ended,
                Undelivered::NoSender => Reason::NoSender,
                Undelivered::Cancelled => Reason::Cancelled,
                Undelivered::Refused(_) => Reason::Refused,
                other => panic!("nothing causes {other:?}"),
            };
            let (to, from) = (number(letter.to), number(letter.from));
            Line::Dead { to, from, seed: letter.payload.seed, reason }
        }))
    }

    /// The messages that have had more than one fate. If every actor is stopped first, also those
    /// that have had none.
    pub fn end_and_list_unaccounted(&mut self, stops: bool) -> Vec<usize> {
        if stops {
            self.system.stop_all();
            self.take_dead_letters();
        }
        let fates = self.shared.fates.borrow();
        Vec::from_iter((0..fates.len()).filter(|&at| fates[at] > 1 || stops && fates[at] == 0))
    }

    pub fn state(&self) -> Line {
        Line::State {
            now: self.system.now(),
            idle: self.system.is_idle(),
            timers: self.system.pending_timers(),
            payloads: Rc::strong_count(&self.shared.payloads) - 1,
            logics: Rc::strong_count(&self.shared.logics) - 1,
        }
    }

    pub fn waiting(&self) -> usize {
        self.system.waiting()
    }

    /// Drops the scheduler, and counts the payloads and logics that outlive it.
    pub fn into_leaks(self) -> usize {
        drop(self.system);
        Rc::strong_count(&self.shared.payloads) + Rc::strong_count(&self.shared) - 2
    }

    fn answer(&mut self, call: Call) -> xactor::Result<Vec<u64>> {
        let Self { system, shared } = self;
        let (at, named) = (ActorRef::from_address, CorrelationId::new);
        match call {
            Call::Spawn(start) => {
                return Ok(vec![system.spawn(Player::<true>::new(shared, start, 1)).address()]);
            }
            Call::Send(to, seed) => system.send(at(to), shared.mail(seed))?,
            Call::Deliver(to, seed, name) => {
                system.deliver(at(to), shared.mail(seed), named(name))?
            }
            Call::Run { limit, observed } => {
                let mut driver = FifoDriver::new(system);
                let turns = match observed {
                    true => driver.run_turn(limit, &mut &**shared),
                    false => driver.run_turn(limit, &mut ()),
                };
                return Ok(vec![turns as u64]);
            }
            Call::Advance(now) => system.advance(now),
            Call::Tick(now, name) => system.clock_tick(now, named(name)),
            Call::Release(now, name) => {
                return Ok(vec![system.release_next(now, named(name)).into()]);
            }
            Call::Stop(actor) => return system.stop(at(actor)).map(numbers),
            Call::Fail(actor) => system.fail(at(actor), "planned")?,
            Call::Shrink => system.shrink_to_fit(),
            Call::Reap => system.reap_with(|actor, outcome| {
                shared.record(Line::Reaped(actor.address(), outcome.status()));
            }),
            Call::Inspect { actor, execution } => shared.record(Line::Inspected {
                status: system.status_of(at(actor)).map_err(|error| error.kind()),
                fuel: system.fuel_of(named(execution)),
                next_deadline: system.next_deadline(),
            }),
        }
        Ok(Vec::new())
    }
}

fn line(notice: Notice) -> Option<Line> {
    Some(match notice {
        Notice::Relayed { .. } | Notice::Requested { .. } | Notice::Concluded { .. } => {
            return None;
        }
        Notice::Spawned { actor, parent } => {
            Line::Spawned { actor: actor.address(), parent: number(parent) }
        }
        Notice::Ended { actor, status } => Line::Ended(actor.address(), status),
        Notice::Dropped { to, from, correlation, payload_index } => Line::Dropped {
            to: to.address(),
            from: number(from),
            execution: execution(correlation),
            index: payload_index,
        },
        other => panic!("nothing causes {other:?}"),
    })
}

fn timer_key(key: Key) -> TimerKey {
    match key {
        Key::Number(number) => number.into(),
        Key::Literal(text) => text.into(),
        Key::Owned(text) => text.to_owned().into(),
    }
}

fn execution(name: CorrelationId) -> Execution {
    if name.is_fresh() { Execution::Fresh(name.number()) } else { Execution::Named(name.number()) }
}

fn number(actor: Option<ActorRef>) -> u64 {
    actor.map_or(0, ActorRef::address)
}

fn numbers(actors: Vec<ActorRef>) -> Vec<u64> {
    actors.into_iter().map(ActorRef::address).collect()
}
