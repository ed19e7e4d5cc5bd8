use std::cell::RefCell;
use std::rc::Rc;
use std::thread::sleep;
use std::time::Duration;

use xactor::prelude::*;
use xactor::{HostBuilder, Next, SlowPolicy};
use xactor::{Name, Restart, Strategy, Supervisor};

use crate::rig::*;

#[test]
fn a_panic_ends_one_actor_and_is_reported_like_an_error() {
    let (mut rig, handle) = Rig::new(HostBuilder::new());
    let [panics, fails] = [(); 2].map(|()| rig.host.spawn(Puppet::default()));
    handle.try_send(panics, order(|_| panic!("on purpose"))).unwrap();
    handle.try_send(fails, order(|_| Err("no".into()))).unwrap();
    handle.try_send(ActorRef::from_address(99), Spin).unwrap();
    handle.try_send(rig.puppet, Number(1)).unwrap();
    assert_eq!(rig.settle(0), Next::WhenWoken);
    assert_eq!(rig.numbers.take(), [1]);
    let expected = [
        "actor 2 failed: the actor panicked (host::rig::Puppet, on Do)",
        "actor 3 failed: no (host::rig::Puppet, on Do)",
    ];
    let (failures, others): (Vec<_>, Vec<_>) =
        rig.incidents.take().into_iter().partition(|it| it.starts_with("actor"));
    assert_eq!(failures, expected);
    assert_eq!(others, ["a message from a handle was dropped: address 99 names no actor"]);
}

struct Bomb {
    in_start: bool,
}

#[actor(message = Msg)]
impl Bomb {
    #[start]
    fn start(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        assert!(!self.in_start, "on purpose");
        turn.wake_at(5, Spin)
    }

    fn fail(&mut self, _: On<Spin>) -> Handled {
        Err("first".into())
    }
}

impl Drop for Bomb {
    fn drop(&mut self) {
        assert!(self.in_start, "on purpose");
    }
}

#[test]
fn a_panic_in_a_childs_start_spares_its_parent() {
    let (mut rig, handle) = Rig::new(HostBuilder::new());
    handle
        .try_send(
            rig.puppet,
            order(|turn| Ok(turn.spawn_child(Bomb { in_start: true }).map(drop)?)),
        )
        .unwrap();
    assert_eq!(rig.settle(0), Next::WhenWoken);
    assert_eq!(rig.incidents.take(), ["actor 2 failed: the actor panicked (host::failures::Bomb)"]);
    assert_eq!(rig.host.scheduler().status_of(rig.puppet), Ok(Status::Active));
}

#[test]
fn a_panic_in_a_drop_hides_no_error_and_stops_no_shutdown() {
    let (mut rig, handle) = Rig::new(HostBuilder::new());
    rig.spawn(|host| host.spawn(Bomb { in_start: false }));
    assert_eq!(rig.settle(5), Next::WhenWoken);
    assert_eq!(rig.incidents.take(), ["actor 2 failed: first (host::failures::Bomb, on Spin)"]);

    (0..3).for_each(|_| _ = rig.spawn(|host| host.spawn(Bomb { in_start: false })));
    handle.shutdown_now();
    assert_eq!(rig.step(5), Next::Never);
    assert_eq!(handle.blocking_join().dropped.len(), 3, "their timers were due");
}

#[test]
fn strikes_follow_each_actors_own_policy() {
    let (mut rig, handle) = Rig::new(HostBuilder::new());
    let [stopped, reported, exempt] = [(); 3].map(|()| rig.host.spawn(Puppet::default()));
    let limit = Duration::from_millis(1);
    rig.host.set_default_slow_policy(SlowPolicy::report(limit, 3));
    rig.host.set_slow_policy(stopped, SlowPolicy::stop(limit, 2));
    rig.host.set_slow_policy(exempt, SlowPolicy::IGNORE);
    for actor in [stopped, reported, exempt].repeat(4) {
        let slow = order(move |_| {
            sleep(limit * 2);
            Ok(())
        });
        handle.try_send(actor, slow).unwrap();
    }
    assert_eq!(rig.settle(0), Next::WhenWoken);

    let mut incidents = rig.incidents.take();
    incidents.sort();
    let verdicts = Vec::from_iter(
        incidents.iter().map(|text| (&text[..15], text.ends_with("so it was stopped"))),
    );
    assert_eq!(
        verdicts,
        [("2 dead letters,", false), ("actor 2 is slow", true), ("actor 3 is slow", false)]
    );
    assert_eq!(
        [stopped, reported, exempt].map(|actor| rig.host.scheduler().status_of(actor).is_ok()),
        [false, true, true]
    );
}

#[test]
fn forgetting_an_output_that_panics_hides_no_error() {
    let (mut rig, handle) = Rig::new(HostBuilder::new());
    handle.try_send(rig.puppet, order(|turn| Ok(turn.finish(explosive())?))).unwrap();
    for _ in 0..xactor::KEPT_ENDINGS {
        let doomed = rig.host.spawn(Puppet::default());
        handle.try_send(doomed, order(|_| Err("no".into()))).unwrap();
        assert_eq!(rig.settle(0), Next::WhenWoken);
    }
    assert_eq!(rig.incidents.take().len(), xactor::KEPT_ENDINGS);
}

#[test]
fn dead_letters_are_handed_over_whole_and_reported_once_a_second() {
    let (mut rig, handle) = Rig::new(HostBuilder::new());
    let taken = Rc::new(RefCell::new(Vec::new()));
    let list = taken.clone();
    rig.host.on_dead_letter(move |letter| list.borrow_mut().extend(number(Some(letter.payload))));
    let mut reply = |numbers: std::ops::Range<u32>, now| {
        for n in numbers {
            handle.try_send(rig.puppet, order(move |turn| Ok(turn.reply(Number(n))?))).unwrap();
        }
        (rig.settle(now), rig.incidents.take())
    };
    let report = |count| vec![format!("{count}: Number: it is a reply, and nobody asked")];
    assert_eq!(reply(0..1, 0), (Next::WhenWoken, report("a dead letter")));
    assert_eq!(reply(1..100, 999), (Next::At(1000), vec![]));
    assert_eq!(reply(0..0, 1000), (Next::WhenWoken, report("99 dead letters, the last one")));
    assert_eq!(taken.take(), Vec::from_iter(0..100));
}

#[test]
fn an_error_or_a_panic_in_a_stop_method_is_an_incident() {
    struct Stubborn(fn() -> Handled);
    #[actor(message = Msg)]
    impl Stubborn {
        #[stop]
        fn stop(&mut self) -> Handled {
            self.0()
        }
    }
    let (mut rig, handle) = Rig::new(HostBuilder::new());
    rig.spawn(|host| host.spawn(Stubborn(|| Err("no".into()))));
    rig.spawn(|host| host.spawn(Stubborn(|| panic!("on purpose"))));
    handle.shutdown();
    assert_eq!(rig.settle(0), Next::Never);
    let incidents = rig.incidents.take();
    let expected = [
        "actor 3 failed to stop cleanly: the actor panicked",
        "actor 2 failed to stop cleanly: no",
    ];
    assert_eq!(Vec::from_iter(incidents.iter().filter_map(|it| it.split(" (").next())), expected);
}

#[test]
fn a_handle_sends_and_asks_by_name_through_a_restart() {
    let (handle, name) = on_thread(HostBuilder::new(), |host| {
        let name = Name::new();
        let supervisor = Supervisor::new(Strategy::OneForOne);
        host.spawn(supervisor.named_child(&name, Restart::Always, Puppet::default));
        name
    });
    for n in 0..8 {
        handle.blocking_send(&name, order(|_| Err("a bad job".into()))).unwrap();
        let echo = order(move |turn| Ok(turn.reply(Number(n))?));
        assert_eq!(number(handle.blocking_ask(&name, echo, PATIENCE).ok()), Some(n));
    }
}
