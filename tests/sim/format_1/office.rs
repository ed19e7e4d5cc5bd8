//! The actors of the samples. They use nothing that 0.1.0 lacks, and must not change what they do.

use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::remote::InProcess;
use xactor::{Host, Name, NoAnswer, Offload, Restart, Strategy, Supervisor, ThreadPool};

pub use self::msg::*;

#[derive(Debug, Message, Serialize, Deserialize)]
pub enum Msg {
    Order(u32),
    Price(u32),
    Quote(u32),
    Packed(u32),
    Lost,
    Tick,
}

/// Fails on 13, and never answers 7.
pub struct Pricer;

#[actor(message = Msg)]
impl Pricer {
    fn price(&mut self, on: On<Price>) -> Handled {
        match on.event.0 {
            13 => Err("unlucky".into()),
            7 => Ok(()),
            item => Ok(on.turn.reply(Quote(item * 10))?),
        }
    }
}

/// For each order: a request, then a job, then the answer.
pub struct Clerk {
    pricer: Name<Pricer>,
    work: Offload<Msg>,
    /// Everything that it has been told, in order.
    pub diary: Vec<String>,
}

#[actor(message = Msg)]
impl Clerk {
    #[start]
    fn start(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        turn.wake_after(25, Tick)
    }

    fn order(&mut self, on: On<Order>) -> xactor::Result<()> {
        let Some(pricer) = self.pricer.get() else { return on.turn.reply(Lost) };
        on.turn.request(pricer, Price(on.event.0), 30, |_: NoAnswer| Lost)
    }

    fn quote(&mut self, on: On<Quote>) -> xactor::Result<()> {
        let Quote(price) = on.event;
        self.work.blocking(on.turn, move || Packed(price + 1))
    }

    fn packed(&mut self, on: On<Packed>) -> xactor::Result<()> {
        self.diary.push(on.event.0.to_string());
        on.turn.reply(on.event)
    }

    fn lost(&mut self, on: On<Lost>) -> xactor::Result<()> {
        self.diary.push("lost".into());
        on.turn.reply(Lost)
    }

    fn tick(&mut self, on: On<Tick>) -> xactor::Result<()> {
        self.diary.push(format!("at {}", on.turn.now()));
        self.start(on.turn)
    }
}

fn clerk(host: &mut Host<Msg>, pricer: Name<Pricer>) -> ActorRef<Clerk> {
    host.on_incident(drop);
    host.spawn(Clerk { pricer, work: host.offload(ThreadPool), diary: Vec::new() })
}

pub fn pricer(host: &mut Host<Msg>) -> Name<Pricer> {
    let name = Name::new();
    host.spawn(Supervisor::new(Strategy::OneForOne).named_child(&name, Restart::Always, || Pricer));
    name
}

pub fn alone(host: &mut Host<Msg>) -> ActorRef<Clerk> {
    let pricer = pricer(host);
    clerk(host, pricer)
}

pub fn front(host: &mut Host<Msg>, network: &InProcess) -> ActorRef<Clerk> {
    host.join(network.connect("front").unwrap()).unwrap();
    let pricer = host.follow("back", "pricer").unwrap();
    clerk(host, pricer)
}

pub fn back(host: &mut Host<Msg>, network: &InProcess) -> Name<Pricer> {
    host.on_incident(drop);
    host.join(network.connect("back").unwrap()).unwrap();
    let pricer = pricer(host);
    host.export_name("pricer", pricer.clone()).unwrap();
    pricer
}
