//! `after`, in a chart that is an actor.

use std::time::Duration;

use crate::support::*;

chart!(Blink {
    states! { initial A, B }
    transitions! { A + after(10) / ring, A + Go => B, B + Back => A, A + Next => A }
} ring: "ring");

#[test]
fn a_timeout_with_no_target_fires_once() {
    let mut run = Run::of(Blink);
    assert_eq!([9, 10, 20, 30].map(|now| run.advance(now)), ["", "ring", "", ""]);
}

#[test]
fn leaving_voids_a_timeout_and_returning_arms_it_anew() {
    let mut run = Run::of(Blink);
    run.advance(4);
    run.send(Go);
    assert_eq!(run.system.pending_timers(), 0);
    run.advance(6);
    run.send(Back);
    assert_eq!([10, 15, 16].map(|now| run.advance(now)), ["", "", "ring"]);
}

#[test]
fn a_timeout_is_void_even_in_the_mailbox() {
    for by_tick in [false, true] {
        let mut run = Run::of(Blink);
        run.system.send(run.actor, Next).unwrap();
        if by_tick {
            run.system.clock_tick(10, CorrelationId::new(1));
        }
        assert_eq!([10, 19, 20].map(|now| run.advance(now)), ["", "", "ring"]);
    }
}

struct Delays {
    patience: Option<Duration>,
}

#[state_machine(message = Msg)]
impl Delays {
    states! { initial Idle, Rounded, Optional, Given(u32), Scaled(u32) }
    transitions! {
        Idle     + Go                                  => Rounded,
        Idle     + Next                                => Optional,
        Idle     + Job / delay                         => Given,
        Idle     + Back                                => Scaled,
        Rounded  + after(Duration::from_micros(1500))  => Idle,
        Optional + after(self.patience)                => Idle,
        Given    + after(given)                        => Idle,
        Scaled   + entry / grow,
        Scaled   + after(self.backoff(*scaled))        => Idle,
    }

    fn delay(job: Job) -> u32 {
        job.0
    }

    fn grow(scaled: &mut u32) {
        *scaled = 3;
    }

    fn backoff(&self, attempt: u32) -> u64 {
        100 << attempt
    }
}

#[test]
fn a_delay_is_a_number_a_duration_or_an_option_and_reads_data() {
    let second = Some(Duration::from_secs(1));
    let cases = [
        (None, Msg::Go, Some(2)),
        (None, Msg::Next, None),
        (second, Msg::Next, Some(1000)),
        (Some(Duration::MAX), Msg::Next, Some(u64::MAX)),
        (None, Msg::Job(42), Some(42)),
        (None, Msg::Back, Some(800)),
    ];
    for (patience, event, deadline) in cases {
        let mut run = Run::of(|_| Delays { patience });
        run.send(event);
        assert_eq!(run.system.next_deadline(), deadline);
    }
}

#[test]
fn a_parents_timeout_outlives_its_childrens() {
    chart!(Subject {
        states! { initial P { initial A }, final End }
        transitions! { A + after(4) / inner => A, P + after(10) / outer => End }
    } inner: "inner", outer: "outer");
    let mut run = Run::of(Subject);
    assert_eq!([4, 8, 12].map(|now| run.advance(now)), ["inner", "inner", "outer"]);
    assert_eq!(run.system.pending_timers(), 0);
}

chart!(Ticker {
    states! { initial On, Off }
    transitions! { On + every(100) / tick, On + Go => Off }
} tick: "tick");

#[test]
fn every_does_not_drift_and_skips_the_ticks_that_it_missed() {
    let (mut run, mut alone) = (Run::of(Ticker), Machine::new(Ticker(Calls::default())));
    assert_eq!(alone.next_deadline(), Some(0));
    for (now, calls, next) in
        [(0, "", 100), (130, "tick", 200), (200, "tick", 300), (750, "tick", 800)]
    {
        alone.advance(now).unwrap();
        assert_eq!((alone.data().0.take(), alone.next_deadline()), (calls.into(), Some(next)));
        assert_eq!((run.advance(now), run.system.next_deadline()), (calls.into(), Some(next)));
    }
    run.send(Go);
    assert_eq!(run.system.pending_timers(), 0);
}

#[test]
fn an_actor_has_ticks_until_it_cancels_or_replaces_them() {
    struct Subject(Calls);
    #[actor(message = Msg)]
    impl Subject {
        fn go(on: On<Go>, me: ActorRef<Self>) -> xactor::Result<()> {
            me.wake_every_keyed(on.turn, 100, Next, "tick")
        }
        fn job(on: On<Job>) -> xactor::Result<()> {
            on.turn.wake_after_keyed(on.event.0.into(), Next, "tick")
        }
        fn back(on: On<Back>) {
            on.turn.cancel_timer("tick");
        }
        fn next(&self, on: On<Next>) {
            self.0.push(on.turn.now());
        }
    }
    let mut run = Run::of(|_| Delays { patience: None });
    run.actor = run.system.spawn(Subject(run.calls.clone())).untyped();
    run.send(Go);
    assert_eq!([130, 200, 750, 799].map(|now| run.advance(now)), ["130", "200", "750", ""]);
    // A tick that waits in the mailbox is cancelled too.
    run.system.send(run.actor, Back).unwrap();
    assert_eq!((run.advance(800), run.system.pending_timers()), (String::new(), 0));
    run.send(Go);
    run.send(Job(5));
    assert_eq!([805, 2000].map(|now| run.advance(now)), ["805", ""]);
}
