//! Services that run for tens of millions of messages on the default budgets, and runaways that
//! fill the real limits. Each test weighs what its own thread allocates.

use std::cell::Cell;
use std::rc::Rc;

use allocation_counter::measure;
use msg::*;
use xactor::prelude::*;
use xactor::{Error, FifoDriver, Name, NoAnswer, Restart, Strategy, Supervisor, Topic};

#[derive(Message)]
#[message(derive(Clone))]
enum Msg {
    Job(u64),
    Answer(u64),
    Lost(NoAnswer),
    Credit(u32),
    Item(u64),
    Subscribe,
    News,
    Heard,
}

type Count = Rc<Cell<u64>>;

/// Fails on one job in a thousand, if it is fragile.
struct Worker {
    is_fragile: bool,
}

#[actor(message = Msg)]
impl Worker {
    fn job(&mut self, on: On<Job>) -> Handled {
        if self.is_fragile && on.event.0 % 1000 == 999 {
            return Err("a bad job".into());
        }
        Ok(on.turn.reply(Answer(on.event.0))?)
    }
}

/// Sends the next job on each answer.
struct Dispatcher {
    worker: ActorRef<Worker>,
    done: Count,
}

#[actor(message = Msg)]
impl Dispatcher {
    fn answer(&mut self, on: On<Answer>) -> xactor::Result<()> {
        assert_eq!(self.done.replace(on.event.0 + 1), on.event.0);
        on.turn.send(self.worker, Job(self.done.get()))
    }
}

struct Source {
    next: u64,
}

#[actor(message = Msg)]
impl Source {
    fn credit(&mut self, on: On<Credit>) -> xactor::Result<()> {
        for _ in 0..on.event.0 {
            on.turn.reply(Item(self.next))?;
            self.next += 1;
        }
        Ok(())
    }
}

/// Passes items down and credits up.
struct Stage {
    source: ActorRef<Source>,
    sink: Option<ActorRef>,
}

#[actor(message = Msg)]
impl Stage {
    fn credit(&mut self, on: On<Credit>) -> xactor::Result<()> {
        self.sink = on.turn.sender();
        on.turn.send(self.source, on.event)
    }

    fn item(&mut self, on: On<Item>) -> Handled {
        Ok(on.turn.send(self.sink.ok_or("an item with no credit")?, on.event)?)
    }
}

struct Sink {
    stage: ActorRef<Stage>,
    taken: Count,
}

#[actor(message = Msg)]
impl Sink {
    #[start]
    fn start(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        turn.send(self.stage, Credit(16))
    }

    fn item(&mut self, on: On<Item>) -> xactor::Result<()> {
        assert_eq!(self.taken.replace(on.event.0 + 1), on.event.0);
        if self.taken.get().is_multiple_of(8) { on.turn.reply(Credit(8)) } else { Ok(()) }
    }
}

/// Publishes again once everybody has heard.
struct Publisher {
    topic: Topic<News>,
    unheard: usize,
    editions: Count,
}

#[actor(message = Msg)]
impl Publisher {
    fn subscribe(&mut self, on: On<Subscribe>) -> Handled {
        self.topic.subscribe(on.turn, on.turn.sender().ok_or("nobody")?);
        self.unheard += 1;
        Ok(on.turn.reply(News)?)
    }

    fn heard(&mut self, on: On<Heard>) -> xactor::Result<()> {
        self.unheard -= 1;
        if self.unheard == 0 {
            self.unheard = self.topic.publish(on.turn, News)?;
            self.editions.update(|count| count + 1);
        }
        Ok(())
    }
}

struct Subscriber(ActorRef<Publisher>);

#[actor(message = Msg)]
impl Subscriber {
    #[start]
    fn start(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        turn.send(self.0, Subscribe)
    }

    fn news(&mut self, on: On<News>) -> xactor::Result<()> {
        on.turn.reply(Heard)
    }
}

/// Keeps one request out to the pool.
struct Client {
    pool: [Name<Worker>; 3],
    sent: Count,
    lost: Count,
}

#[actor(message = Msg)]
impl Client {
    #[start]
    fn ask(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        let job = self.sent.replace(self.sent.get() + 1);
        turn.request(&self.pool[job as usize % 3], Job(job), 1000, Lost)
    }

    fn answer(&mut self, on: On<Answer>) -> xactor::Result<()> {
        self.ask(on.turn)
    }

    fn lost(&mut self, on: On<Lost>) -> xactor::Result<()> {
        assert_eq!(on.event.0, NoAnswer::Ended(Some(Status::Error)));
        self.lost.update(|count| count + 1);
        self.ask(on.turn)
    }
}

#[test]
fn four_services_run_for_twenty_million_messages_in_flat_memory() {
    const CLIENTS: u64 = 8;
    let mut system = Scheduler::default();
    let [done, taken, editions, sent, lost] = <[Count; 5]>::default();
    let worker = system.spawn(Worker { is_fragile: false });
    let dispatcher = system.spawn(Dispatcher { worker, done: done.clone() });
    system.send(dispatcher, Answer(0)).unwrap();

    let source = system.spawn(Source { next: 0 });
    let stage = system.spawn(Stage { source, sink: None });
    system.spawn(Sink { stage, taken: taken.clone() });

    let publisher =
        system.spawn(Publisher { topic: Topic::new(), unheard: 0, editions: editions.clone() });
    (0..20).for_each(|_| _ = system.spawn(Subscriber(publisher)));

    let pool = <[Name<Worker>; 3]>::default();
    system.spawn(pool.iter().fold(Supervisor::new(Strategy::OneForOne), |supervisor, name| {
        supervisor.named_child(name, Restart::OnFailure, || Worker { is_fragile: true })
    }));
    for _ in 0..CLIENTS {
        system.spawn(Client { pool: pool.clone(), sent: sent.clone(), lost: lost.clone() });
    }

    let mut run = |steps: u32| {
        for _ in 0..steps {
            assert_eq!(FifoDriver::new(&mut system).run_turn(500, &mut ()), 500);
            system.advance(system.now() + 1);
            system.reap();
        }
    };
    run(1000);
    let used = measure(|| run(40_000));
    assert!(used.bytes_max < 4096, "{used:?}");

    for count in [done.get(), taken.get(), editions.get() * 20, sent.get()] {
        assert!(count > 500_000, "a service stopped at {count}");
    }
    assert!((0..=CLIENTS).contains(&(sent.get() / 1000 - lost.get())), "only bad jobs are lost");
    assert_eq!(system.dead_letter_count(), 0);
}

#[test]
fn the_memory_of_a_burst_is_given_back() {
    struct Burst;
    #[actor(message = Msg)]
    impl Burst {
        fn job(&mut self, on: On<Job>) -> xactor::Result<()> {
            for job in 0..on.event.0 {
                let worker = on.turn.spawn_child(Mayfly)?;
                on.turn.request(worker, Job(job), 10, Lost)?;
                on.turn.wake_after(1, Answer(job))?;
                (0..8).try_for_each(|_| on.turn.send(on.turn.me(), Answer(job)))?;
            }
            Ok(())
        }

        fn answer(&mut self, _: On<Answer>) {}
    }
    struct Mayfly;
    #[actor(message = Msg)]
    impl Mayfly {
        fn job(&mut self, on: On<Job>) -> xactor::Result<()> {
            on.turn.reply(Answer(on.event.0)).and(on.turn.stop())
        }
    }

    let mut system = Scheduler::default();
    let burst = system.spawn(Burst);
    let used = measure(|| {
        system.send(burst, Job(200_000)).unwrap();
        system.run_until(1);
        system.reap();
        // An actor that outlives the burst must not hold its memory in place.
        system.spawn(Mayfly);
        system.run_until(2000);
    });
    assert!(used.bytes_max > 100_000_000 && used.bytes_current < 100_000, "{used:?}");
}

#[test]
fn an_actor_that_sends_without_end_is_refused_at_ten_million() {
    struct Flood;
    #[actor(message = Msg)]
    impl Flood {
        #[start]
        fn start(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
            loop {
                turn.send(turn.me(), News)?;
            }
        }
    }
    let mut system = Scheduler::default();
    let flood = system.spawn(Flood);
    let error = system.error_of(flood).and_then(|error| error.downcast_ref());
    assert_eq!(error, Some(&Error::WaitingLimit(10_000_000)));
    assert_eq!((system.dead_letter_count(), system.waiting()), (10_000_001, 0));
}
