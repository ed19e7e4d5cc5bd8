//! Reaching an actor from another thread, and from a task.

use std::thread;
use std::time::{Duration, Instant};

use msg::*;
use xactor::prelude::*;
use xactor::{Handle, Host};

use super::credit;
use super::node::total;
use crate::race::{Lap, lap, lap_async};

crate::messages::messages! {
    Add(u64),
    #[message(reply = Echoed)]
    Echo(u64),
    Echoed(u64),
    Untyped(u64),
}

#[derive(Default)]
struct Sink {
    sum: u64,
}

#[actor(message = Msg)]
impl Sink {
    fn add(&mut self, on: On<Add>) {
        self.sum += on.event.0;
    }

    fn echo(&mut self, on: On<Echo>) -> Echoed {
        Echoed(on.event.0)
    }

    fn untyped(&mut self, on: On<Untyped>) -> xactor::Result<()> {
        on.turn.reply(Echoed(on.event.0))
    }
}

pub fn send_to_xactor(count: u64) -> Lap {
    let (handle, sink) = Host::on_thread(|host| host.spawn(Sink::default())).unwrap();
    lap(|| {
        (0..count).for_each(|value| handle.blocking_send(sink, Add(value)).unwrap());
        handle.blocking_ask(sink, Echo(0), Duration::MAX).unwrap();
        handle.blocking_call(move |host| host.scheduler().logic::<Sink>(sink).unwrap().sum).unwrap()
    })
}

pub fn send_to_stakker(count: u64) -> Lap {
    use stakker::*;

    #[derive(Default)]
    struct Sink {
        sum: u64,
        count: u64,
    }

    impl Sink {
        fn init(_: CX![]) -> Option<Self> {
            Some(Self::default())
        }

        fn count(&mut self, _: CX![], value: u64) {
            credit::note_handled(value);
            (self.sum, self.count) = (self.sum + value, self.count + 1);
        }
    }

    let (now, this_thread) = (Instant::now(), thread::current());
    let s = &mut Stakker::new(now);
    s.set_poll_waker(move || this_thread.unpark());
    let sink = actor!(s, Sink::init(), ret_nop!());
    let (channel, _guard) = sync::Channel::new(s, fwd_to!([sink], count() as (u64)));
    s.run(now, false);
    lap(|| {
        thread::spawn(move || {
            for value in 0..count {
                credit::wait_for_room(value);
                assert!(channel.send(value));
            }
        });
        while sink.query(s, |sink, _| sink.count) != Some(count) {
            thread::park();
            s.poll_wake();
            s.run(now, false);
        }
        sink.query(s, |sink, _| sink.sum).unwrap()
    })
}

pub fn ask_xactor<const IS_TYPED: bool>(clients: u64, count: u64) -> Lap {
    let (mut host, handle) = Host::new();
    let echo = host.spawn(Sink::default());
    let client = |handle: Handle<Msg>| async move {
        let mut sum = 0;
        for number in 0..count / clients {
            let timeout = Duration::from_secs(5);
            sum += if IS_TYPED {
                handle.ask(echo, Echo(number), timeout).await.unwrap().0
            } else {
                let reply = handle.ask_any(echo, Untyped(number), timeout).await;
                let Ok(Msg::Echoed(answer)) = reply else { panic!("no echo") };
                answer
            };
        }
        sum
    };
    let (runtime, tasks) = (
        tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap(),
        tokio::task::LocalSet::new(),
    );
    tasks.spawn_local(async move { host.run_tokio().await });
    let clients = (0..clients).map(|_| tasks.spawn_local(client(handle.clone())));
    tasks.block_on(&runtime, lap_async(total(clients)))
}
