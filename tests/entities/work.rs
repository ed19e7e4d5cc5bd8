//! Requests, jobs and children, which begin again after a crash.

use std::cell::RefCell;
use std::rc::Rc;

use xactor::prelude::*;
use xactor::{EntityKind, Retry};

use crate::rig::{Disk, MINUTE, Rig, Sink, log};
use crate::script::Op::*;
use crate::script::{self, Go, Msg, Note, Script, Worked, ops, script};

/// The key of each attempt.
type Attempts = Rc<RefCell<Vec<String>>>;

/// The work `wait` ends after a minute, with this outcome.
fn waiting(attempts: &Attempts, outcome: &'static str) -> EntityKind<Msg, Script> {
    script::kind().lend(attempts.clone()).invokes("wait", move |_, turn| {
        turn.lent::<Attempts>()?.borrow_mut().push(turn.work_key()?);
        Ok(turn.wake_after(MINUTE, Worked(outcome.into()))?)
    })
}

fn worked(disk: &Disk) -> Vec<String> {
    disk.record("script", "a").unwrap().state::<Script>().unwrap().worked
}

#[test]
fn work_begins_again_with_its_key_until_it_has_ended() {
    let (disk, attempts) = (Disk::default(), Attempts::default());
    let start = || Rig::new(Some(&disk), |host| host.add_kind(waiting(&attempts, "done")));
    start().run("a", [Invoke("wait".into())]).unwrap();

    let mut rig = start();
    rig.until(|_| (attempts.borrow().len() == 2).then_some(()));
    rig.wait(MINUTE);
    rig.log("a");
    assert_eq!(worked(&disk), ["done"]);
    drop(rig);

    start().run("a", [Invoke("wait".into())]).unwrap();
    let [first, second, third] = &attempts.take()[..] else { panic!("there are three attempts") };
    assert!(first == second && first != third && first.starts_with("script/a/"), "{first} {third}");
}

#[test]
fn work_that_begins_again_still_answers_the_key_that_caused_it() {
    let (disk, attempts) = (Disk::default(), Attempts::default());
    let start = || {
        Rig::new(Some(&disk), |host| {
            host.add_kind(script::kind().lend(attempts.clone()).invokes("ask", |_, turn| {
                turn.lent::<Attempts>()?.borrow_mut().push(turn.work_key()?);
                let outcome = |_| Worked("over".into());
                Ok(turn.request(script("silent"), ops([]), MINUTE, outcome)?)
            }));
        })
    };
    let ask =
        |rig: &mut Rig| rig.begin(script("a").idempotent("k"), ops([Add(1), Invoke("ask".into())]));
    let mut rig = start();
    let _lost = ask(&mut rig);
    rig.log("a");
    drop(rig);

    let mut rig = start();
    let retry = ask(&mut rig);
    rig.log("a");
    rig.wait(MINUTE);
    assert_eq!(rig.finish(retry).map(log), Ok(vec![1]));
}

#[test]
fn work_that_is_cancelled_has_no_outcome() {
    let (disk, attempts) = (Disk::default(), Attempts::default());
    let mut rig = Rig::new(Some(&disk), |host| host.add_kind(waiting(&attempts, "done")));
    rig.run("a", [Invoke("wait".into())]).unwrap();
    rig.run("a", [CancelInvoke("wait".into())]).unwrap();
    rig.wait(MINUTE);
    rig.log("a");
    assert_eq!((worked(&disk), disk.record("script", "a").unwrap().deadline), (vec![], None));
}

#[test]
fn work_whose_outcome_fails_begins_again_after_a_growing_pause() {
    let attempts = Attempts::default();
    let mut rig = Rig::new(None, |host| host.add_kind(waiting(&attempts, "poison")));
    rig.run("a", [Invoke("wait".into())]).unwrap();
    let counts = [MINUTE, 999, 1, MINUTE, 1999, 1].map(|time| {
        rig.wait(time);
        attempts.borrow().len()
    });
    assert_eq!(counts, [1, 1, 2, 2, 2, 3]);
    assert_eq!(rig.dead(), vec![Msg::Worked("poison".into()); 2]);
}

#[test]
fn work_that_cannot_begin_again_is_paused_and_keeps_no_message_out() {
    let (disk, attempts) = (Disk::default(), Attempts::default());
    let mut rig = Rig::new(Some(&disk), |host| host.add_kind(waiting(&attempts, "done")));
    ["a", "b"].into_iter().for_each(|key| _ = rig.run(key, [Invoke("wait".into())]).unwrap());
    drop(rig);

    let broken = script::kind().invokes("wait", |_, _| Err("it is broken".into()));
    let mut rig = Rig::new(Some(&disk), |host| host.add_kind(broken));
    assert_eq!(rig.run("a", [Add(1)]), Ok(vec![1]));
    assert_eq!(rig.run("b", [CancelInvoke("wait".into())]), Ok(vec![]));
    rig.take_incidents();
    rig.wait(1000);
    assert!(matches!(&rig.incidents.take()[..], [one] if one.contains(r#"script "a""#)));
    assert_eq!((rig.log("a"), rig.dead()), (vec![1], vec![]));
    drop(rig);

    let mut rig = Rig::new(Some(&disk), |host| host.add_kind(waiting(&attempts, "done")));
    ["a", "b"].into_iter().for_each(|key| _ = rig.log(key));
    let [first, _, again] = &attempts.take()[..] else { panic!("only one begins again") };
    assert_eq!(first, again);
}

#[test]
fn a_job_that_panics_begins_again() {
    let disk = Disk::default();
    let kind = script::kind().lend(Attempts::default()).invokes("job", |_, turn| {
        let attempts = turn.lent::<Attempts>()?;
        attempts.borrow_mut().push(turn.work_key()?);
        let attempt = attempts.borrow().len();
        Ok(turn.run_blocking(move || {
            assert_ne!(attempt, 1);
            Worked(format!("attempt {attempt}"))
        })?)
    });
    let mut rig = Rig::new(Some(&disk), |host| host.add_kind(kind));
    rig.send(script("a"), ops([Invoke("job".into())]));
    rig.until(|rig| {
        rig.wait(100);
        disk.record("script", "a").and_then(|_| (worked(&disk) == ["attempt 2"]).then_some(()))
    });
    assert!(rig.take_incidents().contains("its offloaded work panicked"));
}

#[test]
fn a_job_and_a_child_start_only_after_the_commit() {
    let (disk, sink) = (Disk::default(), Sink::default());
    let mut rig = Rig::new(Some(&disk), |_| ());
    let plain = rig.host.spawn(sink.clone());
    let (started, starts) = std::sync::mpsc::channel();
    rig.host.add_kind(script::kind().invokes("both", move |_, turn| {
        let (me, started) = (turn.me(), started.clone());
        Retry::new(1)
            .backoff(1, 1)
            .request(turn, me, plain, Go, 5, |why| Worked(why.to_string()))?;
        Ok(turn.run_blocking(move || Worked(format!("{:?}", started.send(()))))?)
    }));
    rig.log("a");
    disk.set(|it| it.is_stalled = true);
    rig.send(script("a"), ops([Invoke("both".into())]));
    (0..50).for_each(|_| rig.wait(1));
    assert_eq!((sink.0.borrow().len(), starts.try_recv().is_ok()), (0, false));

    disk.set(|it| it.is_stalled = false);
    let mut outcomes = rig.until(|_| Some(worked(&disk)).filter(|worked| worked.len() == 2));
    outcomes.sort();
    assert_eq!(outcomes, ["Ok(())", "answer 0"]);
}

#[test]
fn work_goes_on_through_turns_that_fail_even_if_they_cancelled_it() {
    let attempts = Attempts::default();
    let mut rig = Rig::new(None, |host| host.add_kind(waiting(&attempts, "poison")));
    rig.run("a", [Invoke("wait".into())]).unwrap();
    for first in [Add(1), CancelInvoke("wait".into()), After(1, vec![Fail])] {
        rig.wait(MINUTE / 4);
        let is_timer = matches!(first, After(..));
        let result = rig.run("a", if is_timer { vec![first] } else { vec![first, Panic] });
        assert_eq!(result.is_ok(), is_timer);
    }
    rig.wait(MINUTE / 4);
    assert_eq!(attempts.borrow().len(), 1);
    assert!(rig.dead().contains(&Worked("poison".into()).into()));
}

#[test]
fn work_that_fails_disturbs_no_other_and_no_message_ends_its_pause() {
    let (disk, attempts) = (Disk::default(), Attempts::default());
    let kind = waiting(&attempts, "done").invokes("bad", |_, turn| {
        turn.lent::<Attempts>()?.borrow_mut().push("bad".into());
        Ok(turn.wake_after(MINUTE - 500, Worked("poison".into()))?)
    });
    let mut rig = Rig::new(Some(&disk), |host| host.add_kind(kind));
    rig.run("a", [Invoke("wait".into()), Invoke("bad".into())]).unwrap();
    let counts = [MINUTE - 500, 500, 499, 1].map(|time| {
        rig.wait(time);
        rig.run("a", [Fail]).unwrap_err();
        (attempts.borrow().len(), worked(&disk).len())
    });
    assert_eq!(counts, [(2, 0), (2, 1), (2, 1), (3, 1)]);
}

/// Tells an actor when it starts and stops.
struct Reporter(ActorRef);

#[actor(message = Msg)]
impl Reporter {
    #[start]
    fn start(&self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        turn.send(self.0, Note(1))
    }

    #[stop]
    fn stop(&self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        turn.send(self.0, Note(2))
    }

    fn go(_: On<Go>) {}
}

#[test]
fn a_child_s_stop_sends_only_after_the_commit_that_cancelled_it() {
    let (disk, sink) = (Disk::default(), Sink::default());
    let mut rig = Rig::new(Some(&disk), |_| ());
    let plain = rig.host.spawn(sink.clone());
    let spawn = move |_: &Script, turn: &mut Turn<Msg>| -> Handled {
        turn.spawn_child(Reporter(plain))?;
        Ok(())
    };
    let broken = move |script: &Script, turn: &mut Turn<Msg>| {
        spawn(script, turn).and(Err("it is broken".into()))
    };
    rig.host.add_kind(script::kind().invokes("child", spawn).invokes("broken", broken));
    rig.run("a", [Invoke("broken".into())]).unwrap_err();
    rig.run("a", [Invoke("child".into())]).unwrap();
    rig.run("a", [CancelInvoke("child".into()), Fail]).unwrap_err();

    disk.set(|it| it.is_stalled = true);
    // The second child is cancelled before it has started.
    for op in [CancelInvoke, Invoke, CancelInvoke] {
        rig.send(script("a"), ops([op("child".into())]));
    }
    assert_eq!(*sink.0.borrow(), [Msg::Note(1)]);
    disk.set(|it| it.is_stalled = false);
    rig.log("a");
    assert_eq!(*sink.0.borrow(), [Msg::Note(1), Msg::Note(2)]);
}

/// Has a plain actor send these to the entity `a`, in one turn.
fn send_together(rig: &mut Rig, messages: impl Into<Vec<Vec<script::Op>>>) {
    struct Sender(Vec<Vec<script::Op>>);

    #[actor(message = Msg)]
    impl Sender {
        fn go(&mut self, on: On<Go>) -> xactor::Result<()> {
            self.0.drain(..).try_for_each(|it| on.turn.send(script("a"), ops(it)))
        }
    }

    let sender = rig.host.spawn(Sender(messages.into()));
    rig.send(sender, Go);
}

#[test]
fn work_that_is_over_does_not_begin_again_for_a_bad_message_behind_it() {
    let attempts = Attempts::default();
    let kind = script::kind().lend(attempts.clone()).invokes("child", |_, turn| {
        turn.lent::<Attempts>()?.borrow_mut().push(turn.work_key()?);
        Ok(turn.spawn_child(Sink::default()).map(drop)?)
    });
    let kind = kind.invokes("nothing", |_, turn| {
        turn.lent::<Attempts>()?.borrow_mut().push(turn.work_key()?);
        Ok(())
    });
    let mut rig = Rig::new(None, |host| host.add_kind(kind));
    rig.run("a", [Invoke("child".into())]).unwrap();
    let over = vec![CancelInvoke("child".into()), Invoke("nothing".into())];
    send_together(&mut rig, [over, vec![Fail]]);
    rig.wait(MINUTE);
    assert_eq!((attempts.borrow().len(), rig.dead().len()), (2, 1));
}

#[test]
fn a_child_s_last_message_comes_before_its_successor_s_first() {
    let (mut rig, sink) = (Rig::new(None, |_| ()), Sink::default());
    let plain = rig.host.spawn(sink.clone());
    let spawn = move |_: &Script, turn: &mut Turn<Msg>| -> Handled {
        Ok(turn.spawn_child(Reporter(plain)).map(drop)?)
    };
    rig.host.add_kind(script::kind().invokes("child", spawn));
    rig.run("a", [Invoke("child".into())]).unwrap();
    send_together(&mut rig, [CancelInvoke, Invoke].map(|op| vec![op("child".into())]));
    assert_eq!(*sink.0.borrow(), [1, 2, 1].map(Msg::Note));
}

#[test]
fn a_child_that_a_failed_turn_stops_goes_on() {
    let (mut rig, sink) = (Rig::new(None, |_| ()), Sink::default());
    let (plain, child) = (rig.host.spawn(sink.clone()), Rc::new(std::cell::Cell::new(None)));
    let spawned = child.clone();
    rig.host.add_kind(script::kind().invokes("child", move |_, turn| {
        spawned.set(Some(turn.spawn_child(Reporter(plain))?.untyped()));
        Ok(())
    }));
    rig.run("a", [Invoke("child".into())]).unwrap();
    let stop = StopChild(child.get().unwrap());
    rig.run("a", [stop.clone(), Fail]).unwrap_err();
    assert_eq!(*sink.0.borrow(), [Msg::Note(1)]);
    rig.run("a", [stop]).unwrap();
    assert_eq!(*sink.0.borrow(), [1, 2].map(Msg::Note));
}

#[test]
fn work_whose_child_fails_begins_again_unless_that_is_watched() {
    struct Clumsy;

    #[actor(message = Msg)]
    impl Clumsy {
        fn go(_: On<Go>) -> Handled {
            Err("dropped it".into())
        }
    }

    for is_watched in [false, true] {
        let attempts = Attempts::default();
        let kind = script::kind().lend(attempts.clone()).invokes("child", move |_, turn| {
            turn.lent::<Attempts>()?.borrow_mut().push(turn.work_key()?);
            let child = turn.spawn_child(Clumsy)?;
            is_watched.then(|| turn.watch(child)).transpose()?;
            Ok(turn.send(child, Go)?)
        });
        let mut rig = Rig::new(None, |host| host.add_kind(kind));
        rig.run("a", [Invoke("child".into())]).unwrap();
        rig.wait(1000);
        assert_eq!(attempts.borrow().len(), if is_watched { 1 } else { 2 });
    }
}

/// Keeps a question until it is stopped.
#[derive(Default)]
struct Procrastinator(xactor::Reply<Note>);

#[actor(message = Msg)]
impl Procrastinator {
    fn go(&mut self, on: On<Go>) {
        self.0 = xactor::Reply::new(on.turn);
    }

    #[stop]
    fn stop(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        std::mem::take(&mut self.0).send(turn, Note(7))
    }
}

#[test]
fn an_answer_from_a_cancelled_child_s_stop_arrives_after_the_commit() {
    let (disk, child) = (Disk::default(), Rc::new(std::cell::Cell::new(None)));
    let spawned = child.clone();
    let kind = script::kind().invokes("child", move |_, turn| {
        spawned.set(Some(turn.spawn_child(Procrastinator::default())?));
        Ok(())
    });
    let mut rig = Rig::new(Some(&disk), |host| host.add_kind(kind));
    rig.run("a", [Invoke("child".into())]).unwrap();
    let mut asked = rig.begin(child.get().unwrap(), Go);

    disk.set(|it| it.is_stalled = true);
    rig.send(script("a"), ops([CancelInvoke("child".into())]));
    assert_eq!(crate::rig::poll(asked.as_mut()), None);
    disk.set(|it| it.is_stalled = false);
    assert_eq!(rig.finish(asked), Ok(Msg::Note(7)));
}

#[test]
fn a_child_that_a_job_s_panic_stops_sends_only_after_a_commit() {
    let (disk, sink) = (Disk::default(), Sink::default());
    let mut rig = Rig::new(Some(&disk), |_| ());
    let plain = rig.host.spawn(sink.clone());
    let barrier = std::sync::Arc::new(std::sync::Barrier::new(2));
    let in_job = barrier.clone();
    rig.host.add_kind(script::kind().invokes("both", move |_, turn| {
        turn.spawn_child(Reporter(plain))?;
        let in_job = in_job.clone();
        Ok(turn.run_blocking(move || -> Go {
            in_job.wait();
            panic!("told to panic")
        })?)
    }));
    rig.run("a", [Invoke("both".into())]).unwrap();

    disk.set(|it| it.is_stalled = true);
    barrier.wait();
    rig.until(|rig| rig.take_incidents().contains("its offloaded work panicked").then_some(()));
    assert_eq!(*sink.0.borrow(), [Msg::Note(1)]);
    disk.set(|it| it.is_stalled = false);
    rig.until(|_| (sink.0.borrow().len() == 2).then_some(()));
    assert_eq!(sink.0.borrow()[1], Msg::Note(2));
}
