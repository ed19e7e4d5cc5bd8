use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;
use std::task::Waker;
use std::time::Duration;

use msg::*;
use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::sim::Trace;
use xactor::{
    EnvelopeLog, Executor, Host, HostBuilder, Incident, Offload, Outlet, Recording, Replay,
    ReplayError, SlowPolicy, Work,
};

/// Made by `session`, in version 1 of the format. It must never be made again.
const SAMPLE: &str = include_str!("samples/version-1.jsonl");

#[derive(Debug, Message, Serialize, Deserialize)]
enum Msg {
    Add(u32),
    Total(u32),
    Fetch(Option<u32>),
    Remind(ActorRef),
    Panic,
    #[serde(skip)]
    Secret,
}

struct Till {
    total: u32,
    work: Offload<Msg>,
    answers: bool,
}

#[actor(message = Msg)]
impl Till {
    fn add(&mut self, on: On<Add>) -> xactor::Result<()> {
        self.total += on.event.0;
        if self.answers && on.turn.sender().is_some() {
            on.turn.reply(Total(self.total))?;
        }
        Ok(())
    }

    fn fetch(&mut self, on: On<Fetch>) -> xactor::Result<()> {
        let found = on.event.0;
        self.work.blocking(on.turn, move || Add(found.expect("lost work is never run")))
    }

    fn remind(&mut self, on: On<Remind>) -> xactor::Result<()> {
        if on.turn.sender().is_none() {
            on.turn.watch(on.event.0)?;
            return on.turn.wake_after(10, on.event);
        }
        if self.answers { on.turn.send(on.event.0, Total(self.total)) } else { Ok(()) }
    }

    fn panic(&mut self, _: On<Panic>) {
        std::panic::resume_unwind(Box::new("as told"));
    }
}

struct Bystander;

impl ActorLogic<Msg> for Bystander {
    fn handle(&mut self, _: &mut Turn<Msg>, _: Envelope<Msg>) -> Handled {
        Ok(())
    }
}

/// Holds work until the test runs or drops it.
#[derive(Clone, Default)]
struct Shelf(Rc<RefCell<Vec<Job>>>);

type Job = Box<dyn FnOnce() + Send>;

impl Executor for Shelf {
    fn spawn(&self, _: Work) {
        unreachable!("the till has no futures")
    }

    fn spawn_blocking(&self, work: Job) {
        self.0.borrow_mut().push(work);
    }
}

/// A file in memory, on a disk with so much room.
#[derive(Clone)]
pub struct File(Rc<RefCell<Vec<u8>>>, usize);

impl File {
    pub fn new() -> Self {
        Self(Rc::default(), usize::MAX)
    }

    pub fn text(&self) -> String {
        String::from_utf8(self.0.borrow().clone()).unwrap()
    }
}

impl Write for File {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = self.1 - self.0.borrow().len();
        self.0.borrow_mut().write(&bytes[..bytes.len().min(room)])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Shop {
    tills: [ActorRef<Till>; 3],
    outlet: Outlet<Msg>,
    shelf: Shelf,
}

fn shop(host: &mut Host<Msg>, answers: bool) -> Shop {
    host.on_incident(drop);
    let shelf = Shelf::default();
    let work = host.offload(shelf.clone());
    let tills = [(); 3].map(|()| host.spawn(Till { total: 0, work: work.clone(), answers }));
    Shop { tills, outlet: host.outlet(1), shelf }
}

fn step(host: &mut Host<Msg>, now: u64) {
    while host.step(now, Waker::noop()) == xactor::Next::Now {}
}

/// Every kind of input.
fn session() -> (String, EnvelopeLog) {
    let ((mut host, handle), file) =
        (HostBuilder::new().budgets(Budgets::fuel(99)).build(), File::new());
    let Shop { tills: [till, unlucky, fragile], outlet, shelf } = shop(&mut host, true);
    host.observe(EnvelopeLog::default());
    host.record(file.clone()).unwrap();

    for to in [till, ActorRef::from_address(77).assume()] {
        let ask = std::pin::pin!(handle.ask(to, Add(2), Duration::from_millis(50)));
        assert!(ask.poll(&mut std::task::Context::from_waker(Waker::noop())).is_pending());
    }
    handle.try_send(till, Fetch(Some(40))).unwrap();
    handle.try_send(unlucky, Fetch(None)).unwrap();
    handle.try_send(fragile, Panic).unwrap();
    step(&mut host, 1);
    shelf.0.take().into_iter().skip(1).for_each(|work| work());
    let (bystander, late_outlet) = (host.spawn(Bystander), host.outlet(5));
    let watched = [outlet.address(), outlet.address(), bystander, late_outlet.address()];
    for to in watched.into_iter().chain([unlucky.untyped()]) {
        host.send(till, Remind(to)).unwrap();
    }
    step(&mut host, 2);
    step(&mut host, 15);
    host.stop(bystander).unwrap();
    drop(late_outlet);
    step(&mut host, 16);
    let log = host.observer::<EnvelopeLog>().unwrap().clone();
    drop(host);
    (file.text(), log)
}

fn prepare(text: &str, answers: bool) -> Result<(Replay<'static, Msg>, Shop), ReplayError> {
    let mut replay = Replay::new(Recording::from_bytes(text.as_bytes())?);
    let shop = shop(replay.host_mut(), answers);
    replay.on_spawn(|host, logic| logic.ends_with("Bystander").then(|| host.spawn(Bystander)));
    Ok((replay, shop))
}

fn replay(text: &str) -> Result<xactor::Replayed<Msg>, ReplayError> {
    prepare(text, true)?.0.run()
}

fn turns(log: &EnvelopeLog) -> Vec<(ActorRef, Option<ActorRef>, usize)> {
    Vec::from_iter(log.entries().iter().map(|turn| (turn.to, turn.from, turn.payload_index)))
}

#[test]
fn every_kind_of_input_replays_to_the_same_log() {
    let (text, log) = session();
    for kind in [
        "time",
        "send",
        "ask",
        "stop",
        "job_lost",
        "job_done",
        "spawn",
        "open_outlet",
        "output",
        "reap",
    ] {
        assert!(text.contains(&format!("\"{kind}\"")), "no {kind} in {text}");
    }
    let (replay, shop) = prepare(&text, true).unwrap();
    let replayed = replay.run().unwrap();
    assert_eq!((&replayed.log, replayed.is_cut_short), (&log, false));
    assert_eq!(replayed.host.scheduler().logic::<Till>(shop.tills[0]).unwrap().total, 42);
    assert!(matches!(shop.outlet.try_recv(), Some(Msg::Total(42))));
    assert!(shop.shelf.0.borrow().is_empty(), "a replay runs no outside work");
}

#[test]
fn the_sample_of_version_1_still_replays() {
    let recording = Recording::<Msg>::open("tests/sim/samples/version-1.jsonl").unwrap();
    // Its two asks were actors, with turns of their own.
    let mut recorded = turns(&recording.log());
    recorded.retain(|(to, ..)| ![5, 6].contains(&to.address()));
    assert_eq!(turns(&replay(SAMPLE).unwrap().log), recorded);
}

#[test]
fn the_sample_of_version_2_still_replays() {
    let replayed = replay(include_str!("samples/version-2.jsonl")).unwrap();
    assert_eq!((replayed.turns, replayed.is_cut_short), (22, false));
}

#[test]
fn a_changed_answer_to_an_ask_diverges() {
    let error = prepare(&session().0, false).unwrap().0.run().unwrap_err().to_string();
    assert!(error.contains("ask 5 was answered with a `Total`"), "{error}");
}

#[test]
fn a_changed_actor_gives_the_first_difference() {
    let error = prepare(SAMPLE, false).unwrap().0.run().unwrap_err();
    let ReplayError::Diverged { line, difference, unrecorded: None, .. } = &error else {
        panic!("{error}")
    };
    assert_eq!(difference.left.unwrap().payload_index, Msg::Total(0).index());
    assert!(SAMPLE.lines().nth(line - 1).unwrap().starts_with("{\"turn\""));
    assert!(error.to_string().contains("Total to 4 from 1"), "{error}");
}

#[test]
fn a_recording_cut_at_any_byte_replays_up_to_the_cut() {
    let (text, whole) = session();
    let header = text.find('\n').unwrap();
    for cut in 0..header - 1 {
        assert!(matches!(replay(&text[..cut]), Err(ReplayError::NotARecording)));
    }
    for cut in header..text.trim_end().len() {
        let replayed = replay(&text[..cut]).unwrap();
        assert!(replayed.is_cut_short && replayed.to_string().contains("cut short"));
        assert_eq!(
            replayed.log.entries(),
            &whole.entries()[..text[..cut]
                .split_inclusive("]}")
                .filter(|it| it.contains("{\"turn") && it.ends_with("]}"))
                .count()]
        );
    }
    assert!(replay(&format!("{}\0\0\0", &text[..header + 1])).unwrap().is_cut_short);
}

#[test]
fn an_editors_line_ends_and_byte_order_mark_do_no_harm() {
    let saved = format!("\u{feff}{}\r\n", SAMPLE.replace('\n', "\r\n"));
    assert_eq!(replay(&saved).unwrap().to_string(), replay(SAMPLE).unwrap().to_string());
}

#[test]
fn a_recording_that_does_not_fit_gets_a_clear_error() {
    let error =
        |from: &str, to: &str| replay(&SAMPLE.replacen(from, to, 1)).unwrap_err().to_string();
    assert!(error("_recording\":1", "_recording\":3").contains("format version 3"));
    assert!(error("{\"Add\":2}", "{\"Add\":\"2\"}").starts_with("line 3 of the recording"));
    assert!(error("{\"time\":1}", "{\"time\":").starts_with("line 2 of the recording"));
    assert!(error("Bystander", "Stranger").contains("Replay::on_spawn"));
    assert!(replay(&SAMPLE.repeat(2)).unwrap_err().to_string().contains("follows the end"));
    assert!(
        Recording::<Msg>::open("no/such.jsonl").unwrap_err().to_string().contains("no/such.jsonl")
    );
}

#[test]
fn a_call_on_the_scheduler_is_named_as_the_likely_cause() {
    let ((mut host, _handle), file) = (Host::new(), File::new());
    let shop = shop(&mut host, true);
    host.record(file.clone()).unwrap();
    host.scheduler_mut().send(shop.tills[0], Add(1)).unwrap();
    step(&mut host, 0);
    let error = replay(&file.text()).unwrap_err();
    assert!(error.to_string().contains("at line 2 came a `scheduler_mut`"), "{error}");
    assert!(host.record(File::new()).is_err(), "it has stepped");
}

#[test]
fn a_recording_that_cannot_go_on_is_reported_once_and_the_host_goes_on() {
    for (room, message, reason) in
        [(260, Msg::Add(0), "write"), (usize::MAX, Msg::Secret, "Secret")]
    {
        let ((mut host, _handle), file) = (Host::new(), File(Rc::default(), room));
        let (till, incidents) = (shop(&mut host, true).tills[0], Rc::new(RefCell::new(Vec::new())));
        let log = incidents.clone();
        host.on_incident(move |incident: Incident| log.borrow_mut().push(incident.to_string()));
        host.record(file.clone()).unwrap();
        host.send(till.untyped(), message).unwrap();
        for now in 0..3 {
            host.send(till, Add(1)).unwrap();
            step(&mut host, now);
        }
        assert_eq!(host.scheduler().logic::<Till>(till).unwrap().total, 3);
        drop(host);
        let mut incidents = incidents.take();
        // The till has no method for the secret.
        incidents.retain(|incident| !incident.starts_with("a dead letter: Secret"));
        assert!(matches!(&incidents[..], [only] if only.contains(reason)), "{incidents:?}");
        assert!(replay(&file.text()).unwrap().is_cut_short);
    }
}

#[test]
fn a_slow_actors_stop_comes_from_the_recording_and_not_from_the_replays_clock() {
    struct Dawdler;
    impl ActorLogic<Msg> for Dawdler {
        fn handle(&mut self, _: &mut Turn<Msg>, _: Envelope<Msg>) -> Handled {
            std::thread::sleep(Duration::from_millis(1));
            Ok(())
        }
    }
    let set_up = |host: &mut Host<Msg>, strikes| {
        let (till, slow) = (shop(host, true).tills[0], host.spawn(Dawdler));
        host.set_slow_policy(slow, SlowPolicy::stop(Duration::ZERO, strikes));
        (till, slow)
    };
    let ((mut host, _handle), file) = (Host::new(), File::new());
    let (till, slow) = set_up(&mut host, 2);
    host.observe(EnvelopeLog::default());
    host.record(file.clone()).unwrap();
    host.send(till, Remind(slow)).unwrap();
    (0..4).for_each(|_| host.send(slow, Add(1)).unwrap());
    step(&mut host, 0);
    let log = host.observer::<EnvelopeLog>().unwrap().clone();
    let receivers = Vec::from_iter(log.entries().iter().map(|entry| entry.to));
    assert_eq!(receivers, [till.untyped(), slow, slow, till.untyped()], "two turns, then its end");
    drop(host);

    // Under these, the replay's own clock would stop it a turn sooner, or never.
    for strikes in [1, 5] {
        let recording = Recording::from_bytes(file.text().as_bytes()).unwrap();
        let (replayed, _) = recording.replay(|host| set_up(host, strikes)).unwrap();
        assert_eq!(replayed.log, log);
        assert!(replayed.host.scheduler().logic::<Dawdler>(slow).is_none());
    }
}

#[test]
fn a_replay_can_be_traced() {
    let mut trace = Trace::default();
    trace.replay(prepare(SAMPLE, true).unwrap().0).unwrap();
    assert!(trace.to_string().contains("15 ms  Till#1 -> Bystander#7: Total(42)"), "{trace}");
}

#[test]
fn a_replay_that_diverges_has_a_page() {
    let mut trace = Trace::default();
    let error = trace.replay(prepare(SAMPLE, false).unwrap().0).unwrap_err();
    assert!(matches!(error, ReplayError::Diverged { .. }), "{error}");
    crate::pages::keep("diverged", &trace);
}

#[test]
fn a_result_replays_with_its_sender_and_is_shown_as_from_outside() {
    let ((mut host, handle), file) = (Host::new(), File::new());
    let Shop { tills: [till, ..], shelf, outlet: _outlet } = shop(&mut host, true);
    host.record(file.clone()).unwrap();
    let mut answer = Box::pin(handle.ask(till, Fetch(Some(5)), Duration::MAX));
    let mut poll = || answer.as_mut().poll(&mut std::task::Context::from_waker(Waker::noop()));
    assert!(poll().is_pending());
    step(&mut host, 0);
    shelf.0.take().into_iter().for_each(|job| job());
    step(&mut host, 1);
    assert!(matches!(poll(), std::task::Poll::Ready(Ok(Msg::Total(5)))));

    let ((replay, _shop), mut trace) = (prepare(&file.text(), true).unwrap(), Trace::default());
    trace.replay(replay).unwrap();
    let story = trace.to_string();
    assert!(story.contains("Ask#5 -> Till#1: Fetch"), "{story}");
    assert!(story.contains("outside -> Till#1: Add(5)"), "{story}");
    assert!(story.contains("answered Total"), "{story}");
}
