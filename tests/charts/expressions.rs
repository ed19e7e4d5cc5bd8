//! Expressions, arguments and blocks in rows, `[else]`, and `in` during a step.

use std::cell::Cell;

use crate::support::*;

#[derive(Default)]
struct Till {
    total: u32,
    notes: Vec<String>,
}

#[state_machine(message = Msg)]
impl Till {
    states! { initial Shut, Open(u32) { initial Counting(Vec<u32>) } }
    transitions! {
        Shut + Job [{ event.0 > 10 } && !is_between(20, 30)] / opening(event.0 - 10) => Open,
        Shut + Job [else] / note(format!("refused {}", event.0)),
        Counting + Job [{ *open > counting.len() as u32 }] / { counting.push(event.0); self.total += event.0 },
        Counting + Job [else] / note(format!("{counting:?} of {open}")) / raise(Answer(event.0)),
        Counting + Answer / add(self.total, counting.pop()) => Shut,
        Open + Go / { *open = 0 } / { for event in 0..*open + 2 { self.notes.push(event.to_string()) } },
    }

    fn is_between(job: &Job, low: u32, high: u32) -> bool {
        (low..high).contains(&job.0)
    }

    fn opening(room: u32) -> u32 {
        room
    }

    fn note(&mut self, text: impl Into<String>) {
        self.notes.push(text.into());
    }

    fn add(&mut self, answer: Answer, before: u32, last: Option<u32>) {
        self.notes.push(format!("{} {before} {last:?}", answer.0));
    }
}

#[test]
fn expressions_read_the_chart_its_states_and_the_event() {
    let mut till = Machine::new(Till::default());
    for number in [5, 25, 12, 3, 4, 9] {
        assert_eq!(till.dispatch(Job(number)), Ok(true));
    }
    assert_eq!(till.data().notes, ["refused 5", "refused 25", "[3, 4] of 2", "9 7 Some(4)"]);
    assert_eq!(till.state(), TillState::Shut);
}

#[test]
fn a_block_may_declare_a_name_that_the_chart_has() {
    let mut till = Machine::new(Till::default());
    till.dispatch(Job(12)).unwrap();
    till.dispatch(Go).unwrap();
    assert_eq!((till.state_data().open(), till.data().notes.join(" ")), (Some(&0), "0 1".into()));
}

#[test]
fn a_state_called_event_shadows_the_event() {
    struct Subject(u32);
    #[state_machine(message = Msg)]
    impl Subject {
        states! { initial Event(u32) }
        transitions! { Event + Job / { self.0 = *event + 1 } }
    }
    let mut machine = Machine::new(Subject(0));
    machine.dispatch(Job(7)).unwrap();
    assert_eq!(machine.data().0, 1);
}

#[test]
fn invoke_and_every_are_still_names() {
    chart!(Subject {
        states! { initial A }
        transitions! { A + Go / invoke / every }
    } invoke: "invoke", every: "every");
    assert_eq!(Run::of(Subject).send(Go), "invoke every");
}

#[test]
fn else_on_a_timeout_fires_only_if_no_row_before_it_does() {
    chart!(Subject {
        states! { initial P { initial A, B } }
        transitions! { P + every(10) [in A] / a, P + every(10) [else] / other, A + Go => B }
    } a: "a", other: "other");
    let mut run = Run::of(Subject);
    assert_eq!([run.advance(10), run.send(Go), run.advance(20)], ["a", "", "other"]);
}

#[test]
fn in_sees_the_states_as_they_are_at_that_moment() {
    struct Subject(Calls);
    #[state_machine(message = Msg)]
    impl Subject {
        states! { initial Off, parallel P { L { initial A }, R { initial B } } }
        transitions! {
            Off + Go => P,
            P + Go => Off,
            _ + entry [in Off] / say("never"),
            P | A | R | Off + entry | exit [in P] / say("P"),
            P | A | R | Off + entry | exit [in L] / say("L"),
            P | A | R | Off + entry | exit [in A] / say("A"),
            P | A | R | Off + entry | exit [in B] / say("B"),
            P | A | R | Off + entry | exit / say("."),
        }
        fn say(&self, word: &str) {
            self.0.push(word);
        }
    }
    let mut run = Run::of(Subject);
    assert_eq!(run.send(Go), ". P . P L A . P L A .");
    assert_eq!(run.send(Go), "P L A . P L A . P . .");
}

#[test]
fn the_guard_above_a_defer_runs_once_for_a_message() {
    struct Subject(Cell<u32>);
    #[state_machine(message = Msg)]
    impl Subject {
        states! { initial S }
        transitions! { S + Job [wanted] / {}, S + Job / defer }
        fn wanted(&self) -> bool {
            self.0.update(|calls| calls + 1);
            false
        }
    }
    let mut machine = Machine::new(Subject(Cell::new(0)));
    machine.dispatch(Job(1)).unwrap();
    assert_eq!((machine.held(), machine.data().0.get()), (1, 1));
}
