//! No output leaves before its turn is in the store.

use std::task::Waker;
use std::time::Duration;

use xactor::store::StoreErrorKind;
use xactor::{AskError, HostBuilder, SendError};

use crate::rig::{Disk, Rig, Sink, log, poll};
use crate::script::Op::*;
use crate::script::{self, Msg, ops, script};

#[test]
fn answers_and_mail_wait_for_the_commit() {
    let (disk, sink) = (Disk::default(), Sink::default());
    let mut rig = Rig::scripts(Some(&disk));
    let plain = rig.host.spawn(sink.clone());
    ["a", "b"].into_iter().for_each(|key| _ = rig.log(key));
    disk.set(|it| it.is_stalled = true);
    let mut change = rig.begin(script("a"), ops([Add(1), Tell(plain, 1), Answer]));
    let mut read = rig.begin(script("b"), ops([Answer]));
    rig.wait(100);
    assert_eq!(
        (poll(change.as_mut()), poll(read.as_mut()), sink.0.borrow().len()),
        (None, None, 0)
    );

    disk.set(|it| it.is_stalled = false);
    assert_eq!((rig.finish(change).map(log), rig.finish(read).map(log)), (Ok(vec![1]), Ok(vec![])));
    assert_eq!(*sink.0.borrow(), [Msg::Note(1)]);
}

#[test]
fn turns_that_wait_as_a_commit_ends_share_the_next_one_but_delay_it_only_briefly() {
    for (turns, commits) in [(5, 1), (6, 2)] {
        let (disk, builder) = (Disk::default(), HostBuilder::new().turns_per_step(1));
        let mut rig = Rig::built(builder, Some(&disk), |host| host.add_kind(script::kind()));
        rig.log("a");
        disk.set(|it| it.is_stalled = true);
        rig.send(script("a"), ops([Add(0)]));
        let (parker, unparker) = parking::pair();
        _ = rig.host.step(rig.now, &Waker::from(unparker));
        disk.set(|it| it.is_stalled = false);
        parker.park();

        let before = disk.set(|it| it.commits);
        (0..turns).for_each(|_| rig.host.send(script("a"), ops([Add(1)])).unwrap());
        rig.step();
        assert_eq!(rig.log("a").len(), turns + 1);
        assert_eq!(disk.set(|it| it.commits) - before, commits);
    }
}

#[test]
fn a_commit_that_fails_is_reported_once_and_made_again() {
    let disk = Disk::default();
    let mut rig = Rig::scripts(Some(&disk));
    rig.log("a");
    let before = disk.set(|it| {
        it.failure = Some(StoreErrorKind::Unavailable);
        it.commits
    });
    let mut asked = rig.begin(script("a"), ops([Add(1), Answer]));
    rig.until(|rig| {
        rig.wait(1);
        (disk.set(|it| it.commits) > before + 3).then_some(())
    });
    assert_eq!(poll(asked.as_mut()), None);
    assert_eq!(rig.take_incidents(), "the store failed: the disk is full");

    disk.set(|it| it.failure = None);
    let answer = rig.until(|rig| {
        rig.wait(1);
        poll(asked.as_mut())
    });
    assert_eq!(answer.map(log), Ok(vec![1]));
}

#[test]
fn an_owner_that_was_replaced_answers_nothing_and_ends() {
    let disk = Disk::default();
    let mut rig = Rig::scripts(Some(&disk));
    rig.log("a");
    disk.set(|it| it.failure = Some(StoreErrorKind::Replaced));
    assert_eq!(rig.run("a", []), Err(AskError::Closed));
    assert!(rig.has_ended && rig.handle.blocking_join().was_replaced);
}

#[test]
fn a_read_that_follows_the_refused_commit_releases_nothing() {
    let disk = Disk::default();
    let mut rig = Rig::scripts(Some(&disk));
    rig.log("a");
    let loads = disk.set(|it| {
        (it.is_stalled, it.failure) = (true, Some(StoreErrorKind::Replaced));
        it.loads
    });
    let asked = rig.begin(script("a"), ops([Add(1), Answer]));
    ["b", "c"].into_iter().for_each(|key| rig.send(script(key), ops([])));
    disk.set(|it| it.is_stalled = false);
    while disk.set(|it| it.loads) < loads + 2 {
        std::thread::yield_now();
    }
    assert_eq!(rig.finish(asked), Err(AskError::Closed));
}

#[test]
fn a_shutdown_does_not_wait_for_a_store_that_fails() {
    let disk = Disk::default();
    let mut rig = Rig::scripts(Some(&disk));
    disk.set(|it| it.failure = Some(StoreErrorKind::Unavailable));
    rig.send(script("a"), ops([Add(1)]));
    rig.handle.shutdown();
    rig.until(|rig| {
        rig.wait(1);
        rig.has_ended.then_some(())
    });
    assert_eq!(disk.record("script", "a"), None);
}

#[test]
fn a_stalled_store_holds_senders_to_entities_and_no_others() {
    let (disk, sink) = (Disk::default(), Sink::default());
    let mut rig = Rig::scripts(Some(&disk));
    let plain = rig.host.spawn(sink.clone());
    rig.log("a");
    disk.set(|it| it.is_stalled = true);
    let mut accepted = 0;
    let refusal = loop {
        match rig.handle.try_send(script("a"), ops(vec![Tell(plain, 0); 20])) {
            Ok(()) => accepted += 1,
            Err(refusal) => break refusal,
        }
        rig.step();
        assert!(accepted < 10_000, "nothing bounds what waits at the gate");
    };
    assert!(matches!(refusal, SendError::Full(_)));
    let handle = rig.handle.clone();
    assert!(rig.finish(handle.ask_any(plain, Msg::Go, Duration::MAX)).is_ok());

    disk.set(|it| it.is_stalled = false);
    rig.until(|_| (sink.0.borrow().len() == accepted * 20 + 1).then_some(()));
}
