//! The feature `tracing`.

use std::io::{Read, pipe};
use std::sync::Mutex;

use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Flip,
}

struct Switch;

#[state_machine(message = Msg)]
impl Switch {
    states! { initial Off, Lit }
    transitions! { Off + msg::Flip => Lit }
}

#[test]
fn a_host_emits_turns_and_transitions() {
    let (mut printed, writer) = pipe().unwrap();
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(tracing::Level::TRACE)
        .without_time()
        .with_ansi(false)
        .with_writer(Mutex::new(writer));
    let guard = tracing_subscriber::util::SubscriberInitExt::set_default(subscriber.finish());
    let (mut host, handle) = xactor::Host::new();
    let switch = host.spawn(Machine::new(Switch));
    (0..2).for_each(|_| handle.try_send(switch, msg::Flip).unwrap());
    drop(handle);
    host.run();
    drop(guard);

    let mut text = String::new();
    printed.read_to_string(&mut text).unwrap();
    let expected = [
        r#"DEBUG xactor: spawned actor=1"#,
        r#"TRACE xactor: turn event="Flip" to=1 sequence=1 execution=fresh-2"#,
        r#"DEBUG xactor: transition actor=1 chart="Switch" source="Off" trigger="Flip" row=0 target="Lit""#,
        r#"TRACE xactor: turn event="Flip" to=1 sequence=2 execution=fresh-3"#,
        r#"DEBUG xactor: unhandled actor=1 event="Flip""#,
        r#"DEBUG xactor: ended actor=1 status=stopped"#,
    ];
    assert_eq!(Vec::from_iter(text.lines()), expected);
}
