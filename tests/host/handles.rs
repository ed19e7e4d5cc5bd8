use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use xactor::prelude::*;
use xactor::{AskError, Host, HostBuilder, KEPT_ENDINGS, Next, NoAnswer};

use crate::rig::*;

fn on_thread() -> (Running, ActorRef<Puppet>) {
    crate::rig::on_thread(HostBuilder::new().inbox(2), |host| host.spawn(Puppet::default()))
}

#[test]
fn threads_send_through_a_small_inbox_each_in_its_own_order() {
    let (handle, puppet) = on_thread();
    thread::scope(|scope| {
        for first in [0, 1000, 2000] {
            let handle = xactor::Handle::clone(&handle);
            scope.spawn(move || {
                (first..first + 1000)
                    .for_each(|sent| handle.blocking_send(puppet, Number(sent)).unwrap())
            });
        }
    });
    assert!(handle.blocking_ask(puppet, order(|turn| Ok(turn.reply(Spin)?)), PATIENCE).is_ok());
    let mut numbers = handle
        .blocking_call(move |host| host.scheduler().logic::<Puppet>(puppet).unwrap().numbers.take())
        .unwrap();
    numbers.sort_by_key(|number| number / 1000);
    assert_eq!(numbers, Vec::from_iter(0..3000));
}

#[test]
fn an_ask_gets_the_answer_a_timeout_or_the_end() {
    let (handle, puppet) = on_thread();
    assert_eq!(
        number(
            handle.blocking_ask(puppet, order(|turn| Ok(turn.reply(Number(3))?)), PATIENCE).ok()
        ),
        Some(3)
    );

    let timeout = Some(AskError::NoAnswer(NoAnswer::Timeout));
    assert_eq!(handle.blocking_ask(puppet, Number(0), Duration::from_millis(5)).err(), timeout);
    assert_eq!(
        futures_lite::future::block_on(handle.ask(puppet, Number(0), Duration::ZERO)).err(),
        timeout
    );

    let ended = |status| Some(AskError::NoAnswer(NoAnswer::Ended(status)));
    assert_eq!(
        handle.blocking_ask(puppet, order(|_| Err("no".into())), Duration::MAX).err(),
        ended(Some(Status::Error))
    );
    assert_eq!(handle.blocking_ask(puppet, Number(0), Duration::MAX).err(), ended(None));
}

#[test]
fn an_ask_can_carry_its_reply_address() {
    let (handle, puppet) = on_thread();
    let answer = handle.blocking_ask_with(
        puppet,
        |reply_to| order(move |turn| Ok(turn.send(reply_to, Number(4))?)),
        PATIENCE,
    );
    assert_eq!(number(answer.ok()), Some(4));
}

#[test]
fn a_blocking_ask_times_out_even_if_the_host_is_stuck() {
    let ((handle, puppet), (_release, stuck)) = (on_thread(), mpsc::channel::<()>());
    let stuck = std::sync::Mutex::new(stuck);
    handle.blocking_send(puppet, order(move |_| Ok(stuck.lock().unwrap().recv()?))).unwrap();
    for _ in 0..5 {
        assert_eq!(
            handle.blocking_ask(puppet, Number(0), Duration::from_millis(5)).err(),
            Some(NoAnswer::Timeout.into())
        );
    }
}

#[test]
fn a_handle_spawns_and_waits_before_or_after_the_end() {
    let (handle, _) = on_thread();
    let [early, late] = [(); 2].map(|()| handle.blocking_spawn(Puppet::default).unwrap());
    handle.blocking_send(early, order(|turn| Ok(turn.finish(Number(1))?))).unwrap();
    handle
        .blocking_send(late, order(|turn| Ok(turn.wake_after(20, order(|_| Err("late".into())))?)))
        .unwrap();

    assert_eq!(handle.blocking_wait(late).unwrap().error.unwrap().to_string(), "late");
    let [first, second] = [(); 2].map(|()| handle.blocking_wait(early).unwrap());
    assert_eq!((first.status, number(first.output)), (Some(Status::Done), Some(1)));
    assert_eq!((second.status, number(second.output)), (Some(Status::Done), None));
    assert_eq!(handle.blocking_wait(ActorRef::from_address(99)).unwrap().status, None);
}

#[test]
fn many_stops_do_not_push_out_an_output() {
    let (handle, puppet) = on_thread();
    handle.blocking_send(puppet, order(|turn| Ok(turn.finish(Number(1))?))).unwrap();
    for _ in 0..2 * KEPT_ENDINGS {
        handle.blocking_ask(puppet, Spin, PATIENCE).map(drop).unwrap_err();
    }
    assert_eq!(number(handle.blocking_wait(puppet).unwrap().output), Some(1));
}

#[test]
fn an_outlet_carries_mail_out_until_it_is_dropped() {
    let (mut rig, handle) = Rig::new(HostBuilder::new());
    let (read, unread) = (rig.host.outlet(2), rig.host.outlet(2));
    let (to, abandoned) = (read.address(), unread.address());
    drop(unread);
    handle.try_send(rig.puppet, order(move |turn| Ok(turn.send(to, Number(1))?))).unwrap();
    assert_eq!(rig.settle(0), Next::WhenWoken);
    assert!(rig.host.scheduler().status_of(abandoned).is_err(), "it has been stopped and reaped");
    drop(rig);
    assert_eq!([read.try_recv(), read.blocking_recv()].map(number), [Some(1), None]);
    assert!(!read.is_cut_off());
}

#[test]
fn an_address_that_this_host_never_issued_is_refused() {
    let ((here, _), (there, _)) = (on_thread(), on_thread());
    let foreign = there.blocking_spawn(Puppet::default).unwrap();
    let refusal = NoAnswer::Refused(xactor::Error::UnknownActor(foreign.untyped()));
    assert_eq!(here.blocking_ask(foreign, Spin, PATIENCE).err(), Some(refusal.into()));
}

#[test]
fn a_panic_in_the_callers_closure_reaches_the_caller() {
    let (running, puppet) = on_thread();
    let handle = &*running;
    let panicked =
        thread::scope(|scope| scope.spawn(|| handle.blocking_call(|_| panic!("mine"))).join());
    assert_eq!(panicked.unwrap_err().downcast_ref(), Some(&"mine"));
    let ask = handle.ask_with(puppet, |_| -> Spin { panic!("mine too") }, PATIENCE);
    let panicked =
        thread::scope(|scope| scope.spawn(|| futures_lite::future::block_on(ask).err()).join());
    assert_eq!(panicked.unwrap_err().downcast_ref(), Some(&"mine too"));
    assert_eq!(handle.blocking_call(|_| 5), Ok(5));

    let set_up = thread::spawn(|| Host::<Msg>::on_thread(|_| panic!("set-up")).map(drop)).join();
    assert_eq!(set_up.unwrap_err().downcast_ref(), Some(&"set-up"));
}

#[test]
fn an_answer_that_comes_as_its_caller_gives_up_is_a_dead_letter() {
    let (mut rig, handle) = Rig::new(HostBuilder::new());
    let (list, taken) = std::sync::mpsc::channel();
    rig.host.on_dead_letter(move |letter| list.send(number(Some(letter.payload))).unwrap());
    let ask = handle.ask(rig.puppet, order(|turn| Ok(turn.reply(Number(7))?)), PATIENCE);
    assert!(futures_lite::future::block_on(futures_lite::future::poll_once(ask)).is_none());
    let _ = rig.settle(0);
    assert_eq!(Vec::from_iter(taken.try_iter()), [Some(7)]);
}

#[test]
fn a_blocking_call_that_would_wait_on_the_hosts_own_thread_panics_and_says_so() {
    let (mut host, handle) = HostBuilder::new().inbox(1).build();
    let puppet = host.spawn(Puppet::default());
    handle.blocking_send(puppet, Number(1)).unwrap();
    let outlet = host.outlet(1);
    let calls: [&dyn Fn(); 5] = [
        &|| _ = outlet.blocking_recv(),
        &|| _ = handle.blocking_send(puppet, Number(2)),
        &|| _ = handle.blocking_ask(puppet, Number(3), Duration::MAX),
        &|| _ = handle.blocking_call(|_| ()),
        &|| _ = handle.blocking_join(),
    ];
    for call in calls {
        let panic = std::panic::catch_unwind(std::panic::AssertUnwindSafe(call)).unwrap_err();
        assert!(panic.downcast_ref::<String>().unwrap().contains("the host's own thread"));
    }
    drop(host);
    assert_eq!(handle.blocking_join().dropped, [(puppet.untyped(), "Number")]);
}
