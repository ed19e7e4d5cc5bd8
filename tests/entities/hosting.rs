//! Coming into memory, leaving it, and coming back after a restart.

use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use xactor::prelude::*;
use xactor::store::Store;
use xactor::{EntityError, EntityRef, Host, Recording};

use crate::rig::{Disk, MINUTE, Rig, Sink, refused};
use crate::script::Op::*;
use crate::script::{self, Msg, Script, ops, script};

#[test]
fn the_first_message_creates_an_entity_for_its_key() {
    let mut rig = Rig::scripts(None);
    assert_eq!(rig.run("a", [Add(1)]), Ok(vec![1]));
    assert_eq!(rig.run("b", [Add(2)]), Ok(vec![2]));
    assert_eq!(rig.run("a", [Add(3)]), Ok(vec![1, 3]));
    assert_eq!(rig.take_incidents(), "");
}

#[test]
fn an_idle_entity_leaves_memory_and_its_timer_brings_it_back() {
    let mut rig = Rig::scripts(None);
    let address = rig.host.scheduler().next_address();
    rig.run("a", [Add(1), After(10 * MINUTE, vec![Add(2), Mail("b".into(), vec![Add(3)])])])
        .unwrap();
    assert!(rig.host.scheduler().describe(address).is_some());
    rig.wait(2 * MINUTE);
    assert!(rig.host.scheduler().describe(address).is_none());
    rig.wait(8 * MINUTE);
    assert_eq!((rig.log("b"), rig.log("a")), (vec![3], vec![1, 2]));
}

#[test]
fn a_repeating_timer_skips_missed_ticks_and_can_be_cancelled() {
    let mut rig = Rig::scripts(None);
    rig.run("a", [Every(100, vec![Add(1)])]).unwrap();
    [100, 350, 49, 1].into_iter().for_each(|time| rig.wait(time));
    assert_eq!(rig.run("a", [CancelEvery]), Ok(vec![1, 1, 1]));
    rig.wait(1000);
    assert_eq!(rig.log("a"), [1, 1, 1]);
}

#[test]
fn a_timer_that_came_due_while_no_host_ran_goes_before_the_first_message() {
    let disk = Disk::default();
    let mut rig = Rig::scripts(Some(&disk));
    rig.run("a", [After(MINUTE, vec![Add(1)]), After(MINUTE, vec![Add(2)])]).unwrap();
    drop(rig);

    let mut rig = Rig::scripts(Some(&disk));
    rig.now = 2 * MINUTE;
    let mut asked = rig.begin(script("a"), ops([Add(3), Answer]));
    let answer = rig.until(|rig| {
        rig.wait(1);
        crate::rig::poll(asked.as_mut())
    });
    assert_eq!(answer, Ok(Msg::Log(vec![1, 2, 3])));
}

#[test]
fn state_and_timers_outlive_a_host() {
    let disk = Disk::default();
    let mut rig = Rig::scripts(Some(&disk));
    rig.run("a", [Add(1), After(MINUTE, vec![Mail("b".into(), vec![Add(2)])])]).unwrap();
    drop(rig);

    let mut rig = Rig::scripts(Some(&disk));
    assert_eq!(rig.log("b"), [0; 0]);
    rig.wait(MINUTE);
    rig.until(|rig| (rig.log("b") == [2]).then_some(()));
    assert_eq!(rig.log("a"), [1]);
    assert_eq!(disk.record("script", "a").unwrap().deadline, None);
}

#[test]
fn time_counts_from_1970_and_never_goes_back() {
    let before = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64;
    let disk = Disk::default();
    let mut rig = Rig::scripts(Some(&disk));
    assert!(rig.host.scheduler().now() >= before);
    rig.wait(1000 * MINUTE);
    rig.run("a", [Add(1)]).unwrap();
    let last = rig.host.scheduler().now();
    drop(rig);
    assert_eq!(Rig::scripts(Some(&disk)).host.scheduler().now(), last);
}

#[test]
fn a_turn_that_changes_nothing_writes_nothing() {
    let disk = Disk::default();
    let mut rig = Rig::scripts(Some(&disk));
    rig.run("a", [After(MINUTE, vec![])]).unwrap();
    let before = disk.set(|it| (it.commits, it.loads));
    rig.wait(5);
    rig.log("a");
    assert_eq!(disk.set(|it| (it.commits, it.loads)), before);
}

#[test]
fn a_plain_address_lasts_as_long_as_its_host_and_then_names_nobody() {
    let (disk, sink) = (Disk::default(), Sink::default());
    let start = || {
        let mut rig = Rig::scripts(Some(&disk));
        let address = rig.host.spawn(sink.clone());
        (rig, address)
    };
    let (mut rig, first) = start();
    rig.run("a", [Remember(first)]).unwrap();
    rig.wait(2 * MINUTE);
    rig.run("a", [TellRemembered(1)]).unwrap();
    drop(rig);

    let (mut rig, second) = start();
    assert_eq!(first, second);
    rig.run("a", [TellRemembered(2)]).unwrap();
    assert_eq!(*sink.0.borrow(), [Msg::Note(1)]);
    assert_eq!(rig.dead(), [Msg::Note(2)]);
}

#[test]
fn the_address_of_an_entity_comes_back_as_that_entity() {
    let disk = Disk::default();
    let mut rig = Rig::scripts(Some(&disk));
    rig.run("a", [Mail("b".into(), vec![RememberSender])]).unwrap();
    rig.log("b");
    drop(rig);

    let mut rig = Rig::scripts(Some(&disk));
    rig.run("b", [TellRemembered(7)]).unwrap();
    assert_eq!(rig.log("a"), [7]);
}

#[test]
fn an_entity_that_stops_is_removed_and_can_be_created_again() {
    let disk = Disk::default();
    let mut rig = Rig::scripts(Some(&disk));
    assert_eq!(rig.run("a", [Add(1), After(5, vec![Add(2)]), Stop]), Ok(vec![1]));
    assert_eq!(disk.record("script", "a"), None);
    rig.wait(10);
    assert_eq!(rig.log("a"), [0; 0]);
}

#[test]
fn an_operator_lists_reads_and_deletes() {
    let disk = Disk::default();
    let mut rig = Rig::scripts(Some(&disk));
    ["a", "b"].into_iter().for_each(|key| _ = rig.run(key, [Add(1)]).unwrap());
    assert_eq!(disk.record("script", "a").unwrap().state::<Script>().unwrap().log, [1]);
    let handle = rig.handle.clone();
    assert_eq!(rig.finish(handle.delete(&script("a"))), Ok(()));
    assert_eq!(disk.memory.clone().list("script", None, None, 9).unwrap(), ["b"]);
    assert_eq!(rig.log("a"), [0; 0]);
}

#[test]
fn a_deletion_comes_after_what_was_sent_before() {
    let disk = Disk::default();
    let mut rig = Rig::scripts(Some(&disk));
    let handle = rig.handle.clone();
    let sent_and_deleted = async {
        handle.try_send(script("a"), ops([Add(1)])).unwrap();
        handle.delete(&script("a")).await
    };
    assert_eq!(rig.finish(sent_and_deleted), Ok(()));
    assert_eq!(rig.log("a"), [0; 0]);
}

#[test]
fn an_unknown_kind_and_a_long_key_are_refused() {
    let mut rig = Rig::new(None, |_| ());
    assert_eq!(rig.run("a", []), refused(EntityError::UnknownKind));
    rig.host.add_kind(script::kind());
    assert_eq!(rig.run(&"k".repeat(512), []), Ok(vec![]));
    assert_eq!(rig.run(&"k".repeat(513), []), refused(EntityError::KeyTooLong(512)));
    let long = script("a").idempotent("k".repeat(1025));
    assert_eq!(rig.ask(long, ops([])), refused(EntityError::KeyTooLong(1024)));
}

struct Gateway;

#[actor(message = Msg)]
impl Gateway {
    fn worked(on: On<script::Worked>) -> xactor::Result<()> {
        on.turn.forward_any(script(&on.event.0).idempotent("once"), ops([Answer]))
    }
}

#[test]
fn no_caller_ends_a_gateway_by_a_long_key_or_by_not_waiting() {
    let mut rig = Rig::scripts(None);
    let gateway = rig.host.spawn(Gateway);
    rig.send(gateway, script::Worked("a".into()));
    assert_eq!(rig.dead(), [ops([Answer]).into()]);
    let mut ask = |key: String| rig.ask(gateway, script::Worked(key));
    assert_eq!(ask("k".repeat(513)), refused(EntityError::KeyTooLong(512)));
    assert_eq!(ask("a".into()), Ok(Msg::Log(vec![])));
}

#[test]
fn a_reference_is_stored_as_its_key() {
    assert_eq!(serde_json::to_string(&script("a")).unwrap(), r#""a""#);
    assert_eq!(serde_json::from_str::<EntityRef<Script>>(r#""a""#).unwrap(), script("a"));
}

#[test]
#[should_panic = "call `open_store` on a new host"]
fn a_store_is_opened_first() {
    Rig::scripts(None).host.open_store(Disk::default()).unwrap();
}

#[test]
fn a_shutdown_commits_what_was_accepted() {
    let disk = Disk::default();
    let store = disk.clone();
    let (handle, ()) = Host::on_thread(move |host| {
        host.open_store(store).unwrap();
        host.add_kind(script::kind());
    })
    .unwrap();
    (0..100).for_each(|it| {
        handle.blocking_send(script("a"), ops([Mail("b".into(), vec![Add(it)])])).unwrap()
    });
    handle.shutdown();
    assert_eq!(handle.blocking_join().dropped, []);
    let stored = disk.record("script", "b").unwrap().state::<Script>().unwrap();
    assert_eq!(stored.log, Vec::from_iter(0..100));
}

#[derive(Clone, Default)]
struct Tape(Arc<Mutex<Vec<u8>>>);

impl std::io::Write for Tape {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_recording_replays_with_no_store() {
    let (disk, tape) = (Disk::default(), Tape::default());
    Rig::scripts(Some(&disk)).run("a", [Add(1), After(50, vec![Add(2)])]).unwrap();

    let kind = || script::kind().idle_after(Duration::from_millis(10));
    let mut rig = Rig::new(Some(&disk), |host| {
        host.add_kind(kind());
        host.record(tape.clone()).unwrap();
    });
    rig.ask(script("a").idempotent("k"), ops([Mail("b".into(), vec![Add(3)]), Answer])).unwrap();
    rig.wait(100);
    assert_eq!((rig.log("a"), rig.log("b")), (vec![1, 2], vec![3]));
    drop(rig);

    let bytes = tape.0.lock().unwrap().clone();
    let replayed = Recording::<Msg>::from_bytes(&bytes).unwrap().replay(|host| {
        host.open_store(Disk::default()).unwrap();
        host.add_kind(kind());
    });
    let (replayed, ()) = replayed.unwrap();
    assert!(replayed.turns > 5 && !replayed.is_cut_short, "{replayed}");
}

#[test]
fn a_thread_deletes_and_waits_for_the_commit() {
    let disk = Disk::default();
    Rig::scripts(Some(&disk)).run("a", [Add(1)]).unwrap();
    let store = disk.clone();
    let set_up =
        |host: &mut Host<Msg>| host.open_store(store).map(|()| host.add_kind(script::kind()));
    let (handle, opened) = Host::on_thread(set_up).unwrap();
    assert_eq!((opened.is_ok(), handle.blocking_delete(&script("a"))), (true, Ok(())));
    assert_eq!(disk.record("script", "a"), None);
}

#[test]
#[should_panic = "the host's own thread"]
fn a_blocking_deletion_on_the_hosts_own_thread_panics() {
    _ = Rig::scripts(None).handle.blocking_delete(&script("a"));
}
