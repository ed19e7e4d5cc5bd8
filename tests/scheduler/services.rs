//! Fuel must not kill a healthy service.

use std::collections::VecDeque;

use msg::*;
use xactor::prelude::*;
use xactor::{Cause, FifoDriver};

#[derive(Message)]
enum Msg {
    Begin,
    Job(u32),
    Done(u32),
}

const JOBS: u32 = 30_000;
const CLIENTS: u32 = 10;

/// Its jobs are the numbers that leave the remainder `id`, so no other's answer can pass for its own.
struct Client {
    dispatcher: ActorRef<Dispatcher>,
    id: u32,
    asked: u32,
    answered: u32,
}

#[actor(message = Msg)]
impl Client {
    fn begin(&mut self, on: On<Begin>) -> xactor::Result<()> {
        self.asked += 1;
        on.turn.send(self.dispatcher, Job(self.asked * CLIENTS + self.id))
    }

    fn done(&mut self, on: On<Done>) {
        assert_eq!(on.event.0 % CLIENTS, self.id);
        self.answered += 1;
    }
}

struct Worker;

#[actor(message = Msg)]
impl Worker {
    fn work(&mut self, on: On<Job>) -> xactor::Result<()> {
        on.turn.reply(Done(on.event.0))
    }
}

#[derive(Default)]
struct Dispatcher {
    idle: Vec<ActorRef<Worker>>,
    busy: Vec<(ActorRef<Worker>, Cause)>,
    waiting: VecDeque<(Job, Cause)>,
}

#[actor(message = Msg)]
impl Dispatcher {
    fn accept(&mut self, on: On<Job>) -> xactor::Result<()> {
        self.waiting.push_back((on.event, on.turn.keep()));
        self.dispatch(on.turn)
    }

    fn answer(&mut self, on: On<Done>) -> xactor::Result<()> {
        let sender = on.turn.sender().unwrap();
        let place = self.busy.iter().position(|job| job.0 == sender).unwrap();
        let (worker, cause) = self.busy.swap_remove(place);
        self.idle.push(worker);
        on.turn.resume(cause, |turn| turn.reply(on.event))?;
        self.dispatch(on.turn)
    }

    fn dispatch(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        let Some(&worker) = self.idle.last() else { return Ok(()) };
        let Some((job, cause)) = self.waiting.pop_front() else { return Ok(()) };
        self.idle.pop();
        turn.resume(cause, |turn| {
            self.busy.push((worker, turn.keep()));
            turn.send(worker, job)
        })
    }
}

#[test]
fn a_dispatcher_keeps_four_workers_busy_on_each_job_s_own_fuel() {
    let mut system = Scheduler::new(Budgets::fuel(10));
    let idle = Vec::from_iter((0..4).map(|_| system.spawn(Worker)));
    let dispatcher = system.spawn(Dispatcher { idle, ..Dispatcher::default() });
    let client = |id| system.spawn(Client { dispatcher, id, asked: 0, answered: 0 });
    let clients = Vec::from_iter((0..CLIENTS).map(client));
    for round in 0..JOBS / CLIENTS {
        clients.iter().for_each(|&client| system.send(client, Begin).unwrap());
        // A job takes five turns. After a head start for the clients, the queue never empties.
        if round >= 10 {
            FifoDriver::new(&mut system).run_turn(5 * CLIENTS as usize, &mut ());
        }
        if round >= 100 {
            assert!(!system.logic::<Dispatcher>(dispatcher).unwrap().busy.is_empty());
        }
    }
    system.run_until_idle();
    for client in clients {
        assert_eq!(system.logic::<Client>(client).unwrap().answered, JOBS / CLIENTS);
    }
}

struct Marathon {
    steps: u32,
}

#[actor(message = Msg)]
impl Marathon {
    fn step(&mut self, on: On<Begin>) -> xactor::Result<()> {
        self.steps += 1;
        on.turn.wake_after(0, Begin)
    }
}

#[test]
fn wake_after_zero_goes_on_in_a_new_execution() {
    let mut system = Scheduler::new(Budgets::fuel(1));
    let runner = system.spawn(Marathon { steps: 0 });
    system.send(runner, Begin).unwrap();
    for _ in 0..100 {
        assert_eq!(system.run_until_idle(), 1);
        system.advance(0);
    }
    assert_eq!(system.logic::<Marathon>(runner).unwrap().steps, 100);
}
