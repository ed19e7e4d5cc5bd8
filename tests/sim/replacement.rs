//! Replacing a node whose supervised server fails, and takes its time to answer.

use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::sim::{Link, Simulation, World};
use xactor::{Name, Restart, Strategy, Supervisor};

#[derive(Debug, Message, Serialize, Deserialize)]
enum Msg {
    Poison,
    Put(u32),
    ByJob(u32),
    ByTimer(u32),
    Ring(Option<ActorRef>, u32),
    Done(u32),
    Got(u32),
}

struct Server(ActorRef);

#[actor(message = Msg)]
impl Server {
    fn poison(&mut self, _: On<msg::Poison>) -> Handled {
        Err("poisoned".into())
    }

    fn put(&mut self, on: On<msg::Put>) -> xactor::Result<()> {
        on.turn.send(self.0, on.event)
    }

    fn by_job(&mut self, on: On<msg::ByJob>) -> xactor::Result<()> {
        on.turn.run_blocking(move || msg::Done(on.event.0))
    }

    fn done(&mut self, on: On<msg::Done>) -> xactor::Result<()> {
        on.turn.reply(msg::Got(on.event.0))
    }

    fn by_timer(&mut self, on: On<msg::ByTimer>) -> xactor::Result<()> {
        on.turn.wake_after(100, msg::Ring(on.turn.sender(), on.event.0))
    }

    fn ring(&mut self, on: On<msg::Ring>) -> xactor::Result<()> {
        on.event.0.map_or(Ok(()), |asker| on.turn.send(asker, msg::Got(on.event.1)))
    }
}

/// Gives the nodes, the server's outlet, and the client's name for it.
fn nodes(world: &mut World<Msg>) -> ([xactor::sim::NodeId; 2], ActorRef, Name<Server>) {
    let (back, outlet) = world.node("back", |node| {
        let (outlet, name) = (node.outlet(), Name::new());
        node.set_job_time(30..=1500);
        node.spawn(Supervisor::new(Strategy::OneForOne).named_child(
            &name,
            Restart::Always,
            move || Server(outlet),
        ));
        node.export_name("server", name);
        outlet
    });
    let server = Name::new();
    let own = server.clone();
    let (front, ()) = world.node("front", move |node| node.follow_as(&own, "back", "server"));
    world.links(Link::reliable(1..=30));
    world.may_shut_down(back, 50..=400, 10..=300);
    ([front, back], outlet, server)
}

#[test]
fn no_mail_is_lost_though_the_server_fails_meanwhile() {
    let simulation = Simulation::new(|world| {
        let ([front, back], outlet, server) = nodes(world);
        let sends = Vec::from_iter(
            (0..100).map(|id| world.try_send(id * 5..=id * 5, front, &server, msg::Put(id as u32))),
        );
        (0..8).for_each(|_| world.send(0..=500, front, &server, msg::Poison));
        world.at_end("each arrives once, in order", move |view| {
            let sent = (0..).zip(&sends).filter(|&(_, &it)| view.was_accepted(it) == Some(true));
            let arrived = view.outlet(back, outlet).iter();
            sent.map(|it| it.0).eq(arrived.map(|it| if let Msg::Put(id) = it { *id } else { !0 }))
        });
    });
    assert!(simulation.allow_errors().search(0..200).unwrap().faults > 50);
}

#[test]
fn no_ask_is_lost_though_answers_wait_for_jobs_and_timers() {
    let simulation = Simulation::new(|world| {
        let ([front, _], _, server) = nodes(world);
        let asks = Vec::from_iter((0..60).map(|id| match id % 2 {
            0 => world.ask(0..=3000, front, &server, msg::ByJob(id), 60_000),
            _ => world.ask(0..=600, front, &server, msg::ByTimer(id), 60_000),
        }));
        world.at_end("each is answered", move |view| {
            (0..).zip(&asks).all(|(id, &ask)| {
                view.answer(ask).is_none_or(|it| matches!(it, Ok(Msg::Got(got)) if *got == id))
            })
        });
    });
    assert!(simulation.search(0..200).unwrap().faults > 50);
}
