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
