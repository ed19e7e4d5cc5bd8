//! The feature `metrics`.

use std::collections::BTreeMap;
use std::pin::pin;
use std::task::Waker;
use std::time::Duration;

use futures_lite::future::{block_on, poll_once};
use metrics_util::debugging::{DebugValue, DebuggingRecorder, Snapshotter};
use msg::*;
use xactor::prelude::*;
use xactor::{Host, Name, Next, Restart, Strategy, Supervisor};

#[derive(Message)]
enum Msg {
    Flip,
    Break,
    Stray,
}

struct Switch;

#[state_machine(message = Msg)]
impl Switch {
    states! { initial Off, Lit }
    transitions! { Off + Flip => Lit, Lit + Flip / ignore, _ + Break / fail }

    fn fail() -> Result<(), &'static str> {
        Err("broken")
    }
}

/// Adds what is new to each figure. That of a histogram is how many values it has.
fn add_up(snapshotter: &Snapshotter, figures: &mut BTreeMap<String, f64>) {
    for (key, _, _, value) in snapshotter.snapshot().into_vec() {
        let labels = key.key().labels().map(|label| format!(" {}", label.value()));
        *figures.entry(key.key().name().to_owned() + &String::from_iter(labels)).or_default() +=
            match value {
                DebugValue::Counter(count) => count as f64,
                DebugValue::Gauge(level) => level.into_inner(),
                DebugValue::Histogram(values) => values.len() as f64,
            };
    }
}

#[test]
fn a_host_reports_what_its_actors_do() {
    let recorder = DebuggingRecorder::new();
    let _installed = metrics::set_default_local_recorder(&recorder);
    let ((mut host, handle), name) = (Host::<Msg>::new(), Name::new());
    host.on_incident(drop);
    let supervisor = Supervisor::new(Strategy::OneForOne);
    host.spawn(supervisor.named_child(&name, Restart::Always, || Machine::new(Switch)));
    for message in [Msg::Flip, Msg::Stray, Msg::Break, Msg::Flip] {
        handle.try_send(name.untyped(), message).unwrap();
    }
    let mut ask = pin!(handle.ask(&name, Flip, Duration::from_secs(60)));
    assert!(block_on(poll_once(&mut ask)).is_none());

    let mut figures = BTreeMap::new();
    let mut settle = |now| {
        while host.step(now, Waker::noop()) == Next::Now {}
        add_up(&recorder.snapshotter(), &mut figures);
        figures.clone()
    };
    let waiting = settle(0);
    assert_eq!(
        [waiting["xactor_waiting_messages"], waiting["xactor_pending_requests"]],
        [2.0, 1.0]
    );

    settle(2000);
    let (figures, chart) = (settle(120_000), std::any::type_name::<Machine<Switch>>());
    let expected = [
        (format!("xactor_turns_total {chart}"), 5.0),
        (format!("xactor_turn_seconds {chart}"), 5.0),
        ("xactor_transitions_total Switch Off Flip Lit".into(), 2.0),
        ("xactor_dead_letters_total".into(), 1.0),
        ("xactor_restarts_total".into(), 1.0),
        ("xactor_waiting_messages".into(), 0.0),
        ("xactor_pending_requests".into(), 0.0),
    ];
    for (name, value) in expected {
        assert_eq!(figures.get(&name), Some(&value), "{name} in {figures:#?}");
    }
}
