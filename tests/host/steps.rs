use xactor::{HostBuilder, Next, SendError};

use crate::rig::*;

#[test]
fn a_step_says_when_to_come_back() {
    let (mut rig, handle) = Rig::new(HostBuilder::new());
    assert_eq!((rig.step(0), rig.wakes()), (Next::WhenWoken, 0));

    handle.try_send(rig.puppet, order(|turn| Ok(turn.wake_after(50, Number(1))?))).unwrap();
    assert_eq!(rig.wakes(), 1);
    assert_eq!([5, 54].map(|now| rig.step(now)), [Next::At(55); 2]);
    assert_eq!(rig.wakes(), 0, "an idle host does not wake itself");

    drop(handle);
    assert_eq!(rig.wakes(), 1);
    assert_eq!([54, 55, 56].map(|now| rig.step(now)), [Next::At(55), Next::Never, Next::Never]);
    assert_eq!(rig.numbers.take(), [1]);
}

#[test]
fn a_busy_host_serves_its_timers_its_inbox_and_its_loop() {
    let (mut rig, handle) = Rig::new(HostBuilder::new().turns_per_step(8));
    for _ in 0..100 {
        let spinner = rig.host.spawn(Puppet::default());
        rig.host.send(spinner, Spin).unwrap();
    }
    handle.try_send(rig.puppet, order(|turn| Ok(turn.wake_at(60, Number(2))?))).unwrap();
    handle.try_send(rig.puppet, Number(1)).unwrap();
    for now in 0..200 {
        assert_eq!(rig.step(now), Next::Now);
    }
    assert_eq!(rig.numbers.take(), [1, 2]);
}

#[test]
fn a_full_inbox_hands_the_message_back_and_shutdown_still_gets_through() {
    let (mut rig, handle) = Rig::new(HostBuilder::new().inbox(4));
    (1..=4).for_each(|sent| handle.try_send(rig.puppet, Number(sent)).unwrap());
    let refused = handle.try_send(rig.puppet, Number(5)).unwrap_err();
    assert!(matches!(refused, SendError::Full(_)));
    assert!(matches!(refused.into_message(), Msg::Number(5)));
    handle.shutdown();
    assert_eq!(rig.settle(0), Next::Never);
    assert_eq!(rig.numbers.take(), [1, 2, 3, 4]);
}

#[test]
fn input_that_outruns_the_actors_waits_in_the_inbox_and_not_in_mailboxes() {
    let (mut rig, handle) = Rig::new(HostBuilder::new().inbox(16).turns_per_step(8));
    let heavy = || order(|turn| Ok((0..100).try_for_each(|_| turn.send(turn.me(), Number(0)))?));
    for now in 0..5000 {
        while handle.try_send(rig.puppet, heavy()).is_ok() {}
        let _ = rig.step(now);
        assert!(rig.host.scheduler().waiting() < 20_000);
    }
    assert!(rig.numbers.borrow().len() > 30_000, "and it kept working");
}

#[test]
fn a_host_reaps_by_itself() {
    let (mut rig, handle) = Rig::new(HostBuilder::new());
    let ends = [order(|turn| Ok(turn.stop()?)), order(|turn| Ok(turn.finish(Spin)?))];
    let mut live_briefly = |rounds: u64| {
        for now in 0..rounds {
            let brief = rig.host.spawn(Puppet::default());
            handle.try_send(brief, ends[now as usize % 2].clone()).unwrap();
            assert_eq!(rig.settle(now), Next::WhenWoken);
        }
    };
    live_briefly(5000);
    assert_eq!(allocation_counter::measure(|| live_briefly(10_000)).bytes_current, 0);
}

#[test]
fn mail_that_grows_faster_than_it_is_delivered_does_not_shut_out_the_inbox() {
    fn flood(sink: xactor::ActorRef<Puppet>) -> Do {
        order(move |turn| {
            (0..100).try_for_each(|_| turn.send(sink, Number(0)))?;
            Ok(turn.wake_after(0, flood(sink))?)
        })
    }
    let (mut rig, handle) = Rig::new(HostBuilder::new().turns_per_step(8));
    let [source, sink] = [(); 2].map(|()| rig.host.spawn(Puppet::default()));
    handle.try_send(source, flood(sink)).unwrap();
    (0..50).for_each(|now| assert_eq!(rig.step(now), Next::Now));
    handle.try_send(rig.puppet, Number(1)).unwrap();
    (50..55).for_each(|now| assert_eq!(rig.step(now), Next::Now));
    assert_eq!(rig.numbers.take(), [1]);
}

#[test]
fn a_host_gives_back_the_memory_of_a_burst() {
    type Burst = fn(&mut xactor::Turn<Msg>, u64) -> xactor::Result<()>;
    let bursts: [Burst; 4] = [
        |turn, _| turn.send(xactor::ActorRef::from_address(2), Spin),
        |turn, _| turn.wake_after(5, Number(0)),
        |turn, key| turn.wake_after_keyed(5, Number(0), key),
        |turn, _| turn.send(turn.me(), Number(0)),
    ];
    for burst in bursts {
        let (mut rig, handle) = Rig::new(HostBuilder::new());
        let ended = rig.host.spawn(Puppet::default());
        rig.host.stop(ended).unwrap();
        let burst = order(move |turn| Ok((0..30_000).try_for_each(|key| burst(turn, key))?));
        let used = allocation_counter::measure(|| {
            handle.try_send(rig.puppet, burst).unwrap();
            let mut next = rig.settle(0);
            while let Next::At(time) = next {
                next = rig.settle(time);
            }
            rig.numbers.take();
        });
        // A store with room for a few thousand is left as it is.
        assert!(used.bytes_max > 2_000_000 && used.bytes_current < 500_000, "{used:?}");
    }
}
