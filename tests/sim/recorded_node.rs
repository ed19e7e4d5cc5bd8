//! Recording a host that is one node of two.

use std::task::Waker;

use xactor::prelude::*;
use xactor::remote::InProcess;
use xactor::{EnvelopeLog, Host, Recording, ReplayError};

use crate::recording::File;
use crate::support::*;

/// Counts down with the other node.
fn set_up(host: &mut Host<Msg>, network: &InProcess, [name, other]: [&str; 2]) -> ActorRef {
    host.on_incident(drop);
    host.join(network.connect(name).unwrap()).unwrap();
    let other: ActorRef = host.import(other, "player").unwrap();
    let player = host.spawn(does(move |turn, message| match message {
        Msg::Number(left @ 1..) => Ok(turn.send(other, Msg::Number(left - 1))?),
        _ => Ok(turn.watch(other)?),
    }));
    host.export("player", player).unwrap();
    player
}

#[test]
fn a_node_replays_without_the_other() {
    let (network, file) = (InProcess::new(), File::new());
    let [(mut a, _), (mut b, _)] = [Host::new(), Host::new()];
    let player = set_up(&mut a, &network, ["a", "b"]);
    set_up(&mut b, &network, ["b", "a"]);
    b.observe(EnvelopeLog::default());
    b.record(file.clone()).unwrap();
    a.send(player, Msg::Number(9)).unwrap();
    for now in 0..30 {
        _ = (a.step(now, Waker::noop()), b.step(now, Waker::noop()));
    }
    drop(a);
    (30..33).for_each(|now| _ = b.step(now, Waker::noop()));
    let log = b.observer::<EnvelopeLog>().unwrap().clone();
    drop(b);
    assert!(log.entries().len() == 10 && log.to_string().contains("Ended"), "{log}");

    let open = || Recording::<Msg>::from_bytes(file.text().as_bytes()).unwrap();
    let (replayed, _) = open().replay(|host| set_up(host, &InProcess::new(), ["b", "a"])).unwrap();
    assert_eq!(replayed.log, log);
    assert!(matches!(open().replay(|_| ()), Err(ReplayError::NotJoined(name)) if name == "b"));
}
