use xactor::prelude::*;
use xactor::sim::Coverage;

use crate::turnstile::*;

fn coverage_of(messages: Vec<Msg>, then: u64) -> Coverage {
    let (mut system, mut coverage) = (Scheduler::default(), Coverage::default());
    system.record_notices(true);
    let gate = system.spawn(Machine::new(Gate)).untyped();
    messages.into_iter().for_each(|message| system.send(gate, message).unwrap());
    while system.run_one(&mut coverage) {}
    system.advance(then);
    while system.run_one(&mut coverage) {}
    coverage
}

#[test]
fn missed_rows_are_given_with_file_and_line() {
    let coverage = coverage_of(vec![Msg::Coin(1), Msg::Coin(25), Msg::Push, Msg::Coin(25)], 0);
    assert_eq!(Vec::from_iter(coverage.rows().iter().map(|row| row.fired)), [2, 1, 0, 2, 0, 0]);
    let expected = format!(
        "Gate: 3 of 6 rows fired
  never fired: tests/sim/turnstile.rs:{}: Open + after(30) => Locked
  never fired: tests/sim/turnstile.rs:{}: Open + Coin / defer
  never fired: tests/sim/turnstile.rs:{}: _ + Scrap => Scrapped\n",
        FIRST_ROW + 2,
        FIRST_ROW + 4,
        FIRST_ROW + 5
    );
    assert_eq!(coverage.to_string().replace('\\', "/"), expected);
}

#[test]
#[should_panic = "Open + Push => Locked"]
fn a_missed_row_can_fail_a_test() {
    coverage_of(vec![Msg::Coin(25)], 30).assert_complete();
}

#[test]
#[should_panic = "no chart was seen"]
fn seeing_nothing_is_not_full_coverage() {
    Coverage::default().assert_complete();
}

#[test]
fn runs_add_up() {
    let mut coverage = coverage_of(vec![Msg::Coin(25)], 30);
    coverage.merge(&coverage_of(vec![Msg::Coin(25), Msg::Coin(1), Msg::Push, Msg::Scrap], 0));
    coverage.assert_complete();
    assert_eq!(coverage.rows()[0].fired, 2);
}

mod elsewhere {
    use super::*;

    pub struct Gate;

    #[state_machine(message = Msg)]
    impl Gate {
        states! { initial Shut, Ajar }
        transitions! { Shut + Coin => Ajar }
    }
}

#[test]
fn a_chart_that_never_ran_is_apart_from_its_namesake() {
    let mut coverage = coverage_of(vec![Msg::Coin(25)], 0);
    coverage.include::<elsewhere::Gate>();
    assert_eq!(coverage.missed().len(), 5);
    assert!(coverage.to_string().starts_with("Gate: 0 of 1 rows fired\n"), "{coverage}");
}

#[derive(Default)]
struct Slot;

#[state_machine(message = Msg)]
impl Slot {
    states! { Empty, final Full }
    transitions! { _ + initial => Empty, Empty + Coin => Full }
}

#[derive(Default)]
struct Payment;

#[state_machine(message = Msg)]
impl Payment {
    states! { initial chart Asking(Slot), final Paid }
    transitions! { Asking + done => Paid }
}

struct Booth;

#[state_machine(message = Msg)]
impl Booth {
    states! {
        Idle { history Before, Dark, Lit },
        parallel Busy { Arm { initial Down, Up }, Lamp { initial Red, Green } },
        chart Deposit(Payment),
        chart Rest(Payment),
    }
    transitions! {
        _ + initial => Before,
        Before + initial / {} => Dark,
        Idle + initial => Lit,
        Idle + Coin [{ event.0 > 9 }] => Up & Green,
        Idle + Coin [else] => Deposit,
        Up + entry / invoke(hold),
        Up + every(5) / {},
        Up + Push => reenter Red,
        Busy + Scrap => Idle,
        Deposit + done => Rest,
    }

    fn hold(&self) {}
}

/// Each row of a booth and its sub-charts that fired, and how often. A message takes 5 ms.
fn fired_in_booth(messages: Vec<Msg>) -> (Vec<String>, Coverage) {
    let (mut system, mut coverage) = (Scheduler::default(), Coverage::default());
    system.record_notices(true);
    let booth = system.spawn(Machine::new(Booth)).untyped();
    for (message, step) in messages.into_iter().zip(1..) {
        system.send(booth, message).unwrap();
        while system.run_one(&mut coverage) {}
        system.advance(step * 5);
        while system.run_one(&mut coverage) {}
    }
    let fired = coverage.rows().into_iter().filter(|row| row.fired > 0);
    let texts =
        fired.map(|row| format!("{} {}", row.fired, row.to_string().split_once(": ").unwrap().1));
    (texts.collect(), coverage)
}

#[test]
fn every_sort_of_row_is_counted() {
    let (fired, _) = fired_in_booth(vec![Msg::Coin(10), Msg::Push, Msg::Scrap]);
    let expected = [
        "1 _ + initial => Before",
        "1 Before + initial / {} => Dark",
        "1 Idle + initial => Lit",
        "1 Idle + Coin [{ event.0 > 9 }] => Up & Green",
        "1 Up + entry / invoke(hold)",
        "1 Up + every(5) / {}",
        "1 Up + Push => reenter Red",
        "1 Busy + Scrap => Idle",
    ];
    assert_eq!(fired, expected);
}

#[test]
fn the_rows_of_a_sub_chart_that_was_never_entered_are_missed() {
    let (_, coverage) = fired_in_booth(vec![Msg::Coin(10)]);
    let report = coverage.to_string();
    let totals = Vec::from_iter(report.lines().filter(|line| !line.starts_with(' ')));
    assert_eq!(
        totals,
        ["Slot: 0 of 2 rows fired", "Payment: 0 of 1 rows fired", "Booth: 5 of 10 rows fired"]
    );
}

#[test]
fn the_uses_of_a_sub_chart_add_up() {
    let (fired, _) = fired_in_booth(vec![Msg::Coin(1), Msg::Coin(1), Msg::Coin(1)]);
    let expected = [
        "2 _ + initial => Empty",
        "2 Empty + Coin => Full",
        "2 Asking + done => Paid",
        "1 _ + initial => Before",
        "1 Before + initial / {} => Dark",
        "1 Idle + Coin [else] => Deposit",
        "1 Deposit + done => Rest",
    ];
    assert_eq!(fired, expected);
}
