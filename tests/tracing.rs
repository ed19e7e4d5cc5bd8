//! The feature `tracing`.

use std::io::{Read, pipe};
use std::sync::Mutex;
use std::time::Duration;

use tracing::{Instrument, Level};
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Flip,
    #[message(reply = Pong)]
    Ping,
    Worked,
    Pong,
}

struct Switch;

#[state_machine(message = Msg)]
impl Switch {
    states! { initial Off, Lit }
    transitions! { Off + msg::Flip => Lit }
}

struct Server;

#[actor(message = Msg)]
impl Server {
    fn ping(
        on: On<msg::Ping>,
        _: xactor::Reply<msg::Pong>,
        me: ActorRef<Self>,
    ) -> xactor::Result<()> {
        tracing::info!("asked");
        me.run_blocking(on.turn, || {
            tracing::info!("working");
            msg::Worked
        })
    }

    fn worked(on: On<msg::Worked>, me: ActorRef<Self>) -> xactor::Result<()> {
        tracing::info!("worked");
        on.turn.reply(msg::Pong)?;
        on.turn.send(me, msg::Flip)
    }

    fn flip(_: On<msg::Flip>) {
        tracing::info!("flipped");
    }
}

/// Runs jobs on the thread that has the subscriber.
struct InPlace;

impl xactor::Executor for InPlace {
    fn spawn(&self, work: xactor::Work) {
        futures_lite::future::block_on(work);
    }

    fn spawn_blocking(&self, work: Box<dyn FnOnce() + Send>) {
        work();
    }
}

fn lines_at(level: Level, run: impl FnOnce()) -> Vec<String> {
    let (mut printed, writer) = pipe().unwrap();
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(level)
        .without_time()
        .with_ansi(false)
        .with_writer(Mutex::new(writer));
    let guard = tracing_subscriber::util::SubscriberInitExt::set_default(subscriber.finish());
    run();
    drop(guard);
    let mut text = String::new();
    printed.read_to_string(&mut text).unwrap();
    text.lines().map(|line| line.trim().to_owned()).collect()
}

#[test]
fn a_host_emits_turns_and_transitions() {
    let lines = lines_at(Level::TRACE, || {
        let (mut host, handle) = xactor::Host::new();
        let switch = host.spawn(Machine::new(Switch));
        (0..2).for_each(|_| handle.try_send(switch, msg::Flip).unwrap());
        drop(handle);
        host.run();
    });
    let logic = std::any::type_name::<Machine<Switch>>();
    let turn = format!(r#"turn{{actor=1 logic="{logic}" event="Flip"}}: "#);
    let expected = [
        r#"DEBUG xactor: spawned actor=1"#,
        r#"TRACE TURN xactor: turn event="Flip" to=1 sequence=1 execution=fresh-2"#,
        r#"DEBUG TURN xactor: transition actor=1 chart="Switch" source="Off" trigger="Flip" row=0 target="Lit""#,
        r#"TRACE TURN xactor: turn event="Flip" to=1 sequence=2 execution=fresh-3"#,
        r#"DEBUG TURN xactor: unhandled actor=1 event="Flip""#,
        r#"DEBUG xactor: ended actor=1 status=stopped"#,
    ];
    assert_eq!(lines, expected.map(|line| line.replace("TURN ", &turn)));
}

/// What the handlers log for an ask, and then for a message that has no caller.
fn logged_at(level: Level) -> Vec<String> {
    let lines = lines_at(level, || {
        let (mut host, handle) = xactor::Host::new();
        host.set_executor(InPlace);
        let server = host.spawn(Server);
        let client = async move {
            let ask = handle.ask(server, msg::Ping, Duration::from_secs(60));
            ask.instrument(tracing::info_span!("caller")).await.unwrap();
            handle.send(server, msg::Flip).await.unwrap();
        };
        let host = host.run_async(futures_timer::Delay::new);
        futures_lite::future::block_on(futures_lite::future::zip(client, host));
    });
    lines
        .iter()
        .filter_map(|line| Some(line.strip_prefix("INFO ")?.replace("tracing: ", "")))
        .collect()
}

#[test]
fn the_turns_that_an_ask_causes_are_children_of_its_caller() {
    let turn = |event| format!(r#"turn{{actor=1 logic="tracing::Server" event="{event}"}}"#);
    let expected = [
        format!("caller:{}: asked", turn("Ping")),
        format!("caller:{}: working", turn("Ping")),
        format!("caller:{}: worked", turn("Worked")),
        format!("caller:{}: flipped", turn("Flip")),
        format!("{}: flipped", turn("Flip")),
    ];
    assert_eq!(logged_at(Level::DEBUG), expected);
}

#[test]
fn and_run_in_its_span_where_their_own_are_filtered_out() {
    assert_eq!(
        logged_at(Level::INFO),
        ["caller: asked", "caller: working", "caller: worked", "caller: flipped", "flipped"]
    );
}
