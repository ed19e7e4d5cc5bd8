//! A chart as an entity: timeouts, held messages, `invoke` and final states.

use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::store::Store;
use xactor::{AskError, Entity, EntityError, EntityKind, EntityRef, Error, NoAnswer};

use crate::rig::{Disk, MINUTE, Rig, log, refused};
use crate::script::{self, Go, Item, Log, Msg, Note, Op, Worked};

pub const POISON: u32 = 666_666;

#[derive(Default, Serialize, Deserialize)]
pub struct Order {
    pub items: Vec<u32>,
    pub payment: String,
    fails_to_open: bool,
}

impl Entity for Order {
    const KIND: &str = "order";
}

#[state_machine(message = Msg, serde)]
impl Order {
    states! {
        initial Active { initial Locked, Open, Paying },
        final Paid,
    }

    transitions! {
        Locked + Item               / defer,
        Locked + after(10 * MINUTE) / open => Open,
        Open   + Item               / add,
        Open   + Go                 => Paying,
        Paying + entry              / invoke(pay),
        Paying + Item               / defer,
        Paying + Worked             / { self.payment = event.0.clone() } => Paid,
        Active + Note               / show,
    }

    fn open(&self) -> Handled {
        if self.fails_to_open { Err("it is stuck".into()) } else { Ok(()) }
    }

    fn add(&mut self, on: On<Item>) -> Handled {
        assert_ne!(on.event.0, POISON);
        self.items.push(on.event.0);
        let asker = on.turn.sender().filter(|&sender| sender != on.turn.me() && on.event.0 == 0);
        Ok(asker.map_or(Ok(()), |_| on.turn.reply(Log(self.items.clone())))?)
    }

    fn pay(&self, turn: &mut Turn<Msg>) -> Handled {
        if turn.lent::<Outage>().is_ok() {
            return Err("payments are down".into());
        }
        let key = turn.work_key()?;
        Ok(turn.wake_after(MINUTE, Worked(key))?)
    }

    fn show(&self, on: On<Note>) -> Handled {
        assert_ne!(on.event.0, POISON);
        Ok(on.turn.reply(Log(self.items.clone()))?)
    }
}

/// While a kind lends this, no payment can begin.
struct Outage;

pub fn order(key: &str) -> EntityRef<Order> {
    EntityRef::new(key)
}

pub fn kind() -> EntityKind<Msg, Order> {
    EntityKind::chart(|key| Order { fails_to_open: key == "stuck", ..Order::default() })
}

fn start(disk: Option<&Disk>) -> Rig {
    Rig::new(disk, |host| {
        host.add_kind(kind());
        host.add_kind(script::kind());
    })
}

fn items(rig: &mut Rig, key: &str) -> Vec<u32> {
    log(rig.ask(order(key), Note(0)).unwrap())
}

fn mail(numbers: impl IntoIterator<Item = u32>) -> Vec<Op> {
    numbers.into_iter().map(|number| Op::Item("a".into(), number)).collect()
}

#[test]
fn held_messages_and_the_deadline_outlive_a_host_and_make_no_dead_letters() {
    let disk = Disk::default();
    let mut rig = start(Some(&disk));
    rig.send(order("a"), Item(1));
    rig.run("s", mail([2])).unwrap();
    rig.wait(9 * MINUTE);
    rig.send(order("a"), Item(3));
    assert_eq!(items(&mut rig, "a"), [0; 0]);
    rig.handle.shutdown();
    rig.until(|rig| rig.has_ended.then_some(()));
    assert_eq!((rig.dead(), rig.handle.blocking_join().dropped), (vec![], vec![]));

    let mut rig = start(Some(&disk));
    rig.wait(MINUTE);
    assert_eq!(items(&mut rig, "a"), [1, 2, 3]);
}

#[test]
fn a_held_ask_is_answered_after_its_entity_has_left_memory() {
    let mut rig = start(None);
    let asked = rig.begin(order("a"), Item(0));
    (0..10).for_each(|_| rig.wait(MINUTE));
    assert_eq!(rig.finish(asked).map(log), Ok(vec![0]));
}

#[test]
fn more_mail_than_a_record_holds_arrives_once_and_in_order() {
    let disk = Disk::default();
    let mut rig = start(Some(&disk));
    rig.run("s", mail(1..300)).unwrap();
    assert_eq!(items(&mut rig, "a"), [0; 0]);
    assert!(disk.record("order", "a").unwrap().body.len() < 10_000);
    drop(rig);

    let mut rig = start(Some(&disk));
    rig.run("s", mail(300..400)).unwrap();
    rig.wait(10 * MINUTE);
    assert_eq!(items(&mut rig, "a"), Vec::from_iter(1..400));
    assert_eq!(rig.dead(), []);
    drop(rig);
    assert_eq!(disk.memory.clone().acquire().unwrap().unwrap().mail, []);
}

#[test]
fn one_more_message_from_outside_than_it_may_hold_is_refused() {
    let mut rig = start(None);
    (0..256).for_each(|_| rig.host.send(order("a"), Item(1)).unwrap());
    rig.step();
    assert_eq!(rig.ask(order("a"), Item(0)), refused(Error::HeldLimit(256)));
    rig.wait(10 * MINUTE);
    assert_eq!(items(&mut rig, "a"), [1; 256]);
}

#[test]
fn a_held_message_that_fails_is_used_up_and_not_the_timeout_that_released_it() {
    let mut rig = start(None);
    rig.send(order("a"), Item(1));
    let poisoned = rig.begin(order("a"), Item(POISON));
    rig.send(order("a"), Item(2));
    rig.wait(10 * MINUTE);
    assert_eq!(rig.finish(poisoned), refused(EntityError::TurnFailed));
    assert_eq!((items(&mut rig, "a"), rig.dead()), (vec![1, 2], vec![Msg::Item(POISON)]));
}

#[test]
fn a_timeout_that_fails_is_used_up() {
    let disk = Disk::default();
    let mut rig = start(Some(&disk));
    items(&mut rig, "stuck");
    rig.wait(10 * MINUTE);
    items(&mut rig, "stuck");
    let record = disk.record("order", "stuck").unwrap();
    assert_eq!((record.states.as_str(), record.deadline), ("Locked Active", None));
    let incidents = rig.incidents.take();
    assert!(
        matches!(&incidents[..], [one] if one.contains("it is stuck") && one.contains("charts.rs")),
        "{incidents:?}"
    );
}

#[test]
fn invoked_work_begins_again_with_no_message_and_a_final_state_is_kept() {
    let disk = Disk::default();
    let mut rig = start(Some(&disk));
    items(&mut rig, "a");
    rig.wait(10 * MINUTE);
    rig.send(order("a"), Go);
    items(&mut rig, "a");
    drop(rig);

    let mut rig = start(Some(&disk));
    let record = rig.until(|rig| {
        rig.wait(MINUTE);
        disk.record("order", "a").filter(|record| record.states == "Paid")
    });
    assert!(record.state::<Machine<Order>>().unwrap().data().payment.ends_with(".1"));
    assert_eq!(rig.ask(order("a"), Note(0)), Err(AskError::NoAnswer(NoAnswer::Unhandled)));
    assert_eq!(disk.memory.clone().list("order", Some("Paid"), None, 9).unwrap(), ["a"]);
}

#[test]
fn a_chart_whose_work_cannot_begin_again_answers_and_keeps_that_work() {
    let disk = Disk::default();
    let mut rig = start(Some(&disk));
    items(&mut rig, "a");
    rig.wait(10 * MINUTE);
    rig.send(order("a"), Go);
    items(&mut rig, "a");
    drop(rig);

    let mut rig = Rig::new(Some(&disk), |host| host.add_kind(kind().lend(Outage)));
    assert_eq!(rig.ask(order("a"), Note(0)), Ok(Msg::Log(vec![])));
    drop(rig);

    let mut rig = start(Some(&disk));
    let record = rig.until(|rig| {
        rig.wait(MINUTE);
        disk.record("order", "a").filter(|record| record.states == "Paid")
    });
    assert!(record.state::<Machine<Order>>().unwrap().data().payment.ends_with(".1"));
}

#[test]
fn what_a_finished_chart_still_holds_is_refused() {
    let mut rig = start(None);
    items(&mut rig, "a");
    rig.wait(10 * MINUTE);
    rig.send(order("a"), Go);
    let held = rig.begin(order("a"), Item(0));
    rig.wait(MINUTE);
    assert_eq!(rig.finish(held), Err(AskError::NoAnswer(NoAnswer::Unhandled)));
    assert_eq!(rig.dead(), [Msg::Item(0)]);
}

#[test]
fn a_state_s_work_goes_on_through_messages_that_fail() {
    let disk = Disk::default();
    let mut rig = start(Some(&disk));
    items(&mut rig, "a");
    rig.wait(10 * MINUTE);
    rig.send(order("a"), Go);
    for _ in 0..4 {
        assert_eq!(rig.ask(order("a"), Note(POISON)), refused(EntityError::TurnFailed));
        rig.wait(MINUTE / 4);
    }
    rig.log("s");
    assert_eq!(disk.record("order", "a").unwrap().states, "Paid");
}

/// The next version of `Order`, which has work in a state that had none.
#[derive(Serialize, Deserialize)]
struct Audited {
    items: Vec<u32>,
}

impl Entity for Audited {
    const KIND: &str = "order";
}

#[state_machine(message = Msg, serde)]
impl Audited {
    states! { initial Active { initial Locked } }

    transitions! {
        Locked + entry  / invoke(audit),
        Locked + Worked / { self.items.push(7) },
        Locked + Note   / show,
    }

    fn audit(&self, turn: &mut Turn<Msg>) -> Handled {
        if turn.lent::<std::cell::Cell<bool>>()?.replace(true) {
            return Ok(turn.wake_after(1, Worked(String::new()))?);
        }
        Err("the auditor is away".into())
    }

    fn show(&self, on: On<Note>) -> Handled {
        Ok(on.turn.reply(Log(self.items.clone()))?)
    }
}

#[test]
fn new_work_that_cannot_begin_keeps_no_message_out_and_is_tried_again() {
    let disk = Disk::default();
    items(&mut start(Some(&disk)), "a");
    let kind = EntityKind::chart(|_| Audited { items: vec![] }).lend(std::cell::Cell::new(false));
    let mut rig = Rig::new(Some(&disk), |host| host.add_kind(kind));
    let logs = [0, 999, 1, 1].map(|time| {
        rig.wait(time);
        rig.ask(EntityRef::<Audited>::new("a"), Note(0)).map(log).unwrap()
    });
    assert_eq!(logs, [vec![], vec![], vec![], vec![7]]);
    assert!(rig.take_incidents().contains("the auditor is away"));
}

/// `Order`, whose work has another name.
#[derive(Serialize, Deserialize)]
struct Renamed {
    payment: String,
}

impl Entity for Renamed {
    const KIND: &str = "order";
}

#[state_machine(message = Msg, serde)]
impl Renamed {
    states! { initial Active { initial Paying } }

    transitions! {
        Paying + entry  / invoke(charge),
        Paying + Note   / show,
    }

    fn charge(&self, turn: &mut Turn<Msg>) -> Handled {
        turn.lent::<std::cell::RefCell<String>>()?.replace(turn.work_key()?);
        Ok(turn.wake_after(MINUTE, Note(0))?)
    }

    fn show(on: On<Note>) -> Handled {
        let key = on.turn.lent::<std::cell::RefCell<String>>()?.take();
        Ok(on.turn.reply(Worked(key))?)
    }
}

fn renamed() -> EntityKind<Msg, Renamed> {
    EntityKind::chart(|_| Renamed { payment: String::new() })
        .lend(std::cell::RefCell::new(String::new()))
}

#[test]
fn work_that_is_renamed_is_refused_until_a_migration_keeps_its_key() {
    let disk = Disk::default();
    let mut rig = start(Some(&disk));
    items(&mut rig, "a");
    rig.wait(10 * MINUTE);
    rig.send(order("a"), Go);
    items(&mut rig, "a");
    drop(rig);

    let mut rig = Rig::new(Some(&disk), |host| host.add_kind(renamed()));
    assert_eq!(rig.ask(EntityRef::<Renamed>::new("a"), Note(0)), refused(EntityError::Unreadable));
    assert!(rig.take_incidents().contains("`invoke(charge)` may be earlier work under a new name"));
    drop(rig);

    let migrated = renamed().migration(|snapshot| {
        let waits = snapshot["waits"].as_array_mut().into_iter().flatten();
        waits
            .filter(|it| it["name"] == "invoke(pay)")
            .for_each(|it| it["name"] = "invoke(charge)".into());
    });
    let mut rig = Rig::new(Some(&disk), |host| host.add_kind(migrated));
    let answer = rig.ask(EntityRef::<Renamed>::new("a"), Note(0));
    assert!(matches!(&answer, Ok(Msg::Worked(key)) if key.ends_with(".1")), "{answer:?}");
}

#[test]
fn so_is_work_that_ended_several_hosts_ago() {
    #[derive(Default, Serialize, Deserialize)]
    struct Settled {
        payment: String,
    }

    impl Entity for Settled {
        const KIND: &str = "order";
    }

    #[state_machine(message = Msg, serde)]
    impl Settled {
        states! { initial Active { initial Paying } }
        transitions! { Paying + entry / invoke(pay), Paying + Note / note }

        fn pay(&self, _: &mut Turn<Msg>) {}

        fn note(&mut self, on: On<Note>) -> xactor::Result<()> {
            self.payment.push('.');
            on.turn.reply(Go)
        }
    }

    let disk = Disk::default();
    for _ in 0..3 {
        let kind = EntityKind::chart(|_| Settled::default());
        let mut rig = Rig::new(Some(&disk), |host| host.add_kind(kind));
        rig.ask(EntityRef::<Settled>::new("a"), Note(0)).unwrap();
    }
    let mut rig = Rig::new(Some(&disk), |host| host.add_kind(renamed()));
    assert_eq!(rig.ask(EntityRef::<Renamed>::new("a"), Note(0)), refused(EntityError::Unreadable));
    assert!(rig.take_incidents().contains("may be earlier work under a new name"));
}
