//! The order of exits, actions and entries. `+S` is the entry of `S`, and `-S` its exit.

use crate::support::*;

#[test]
fn a_row_to_its_own_source_leaves_it_and_one_with_no_target_does_not() {
    chart!(Subject {
        states! { initial A }
        transitions! { A + entry / enter, A + exit / leave, A + Go / act => A, A + Next / act }
    } enter: "+A", leave: "-A", act: "act");
    let mut run = Run::of(Subject);
    assert_eq!(run.send(Go), "-A act +A");
    assert_eq!(run.send(Next), "act");
}

#[test]
fn exits_go_outward_and_entries_inward() {
    chart!(Subject {
        states! { initial P { initial A }, Q { initial B } }
        transitions! {
            A + exit / leave_a, P + exit / leave_p, Q + entry / enter_q, B + entry / enter_b,
            A + Go / act => B,
        }
    } leave_a: "-a", leave_p: "-P", act: "act", enter_q: "+Q", enter_b: "+b");
    assert_eq!(Run::of(Subject).send(Go), "-a -P act +Q +b");
}

#[test]
fn a_raised_event_waits_for_the_end_of_the_step() {
    chart!(Subject {
        states! { initial A, B }
        transitions! {
            A + exit / leave, B + entry / enter,
            A + Go / raise(Next) / act => B,
            B + Next / raised,
        }
    } leave: "-A", act: "act", enter: "+B", raised: "r");
    assert_eq!(Run::of(Subject).send(Go), "-A act +B r");
}

#[test]
fn only_a_history_remembers() {
    chart!(Subject {
        states! {
            initial P { initial Q { initial A, B }, history Shallow, deep history Deep },
            Away,
        }
        transitions! {
            P + entry / enter_p, Q + entry / enter_q, A + entry / enter_a, B + entry / enter_b,
            A + Next => B,
            P + Go => Away,
            Away + Back => P,
            Away + Job => Shallow,
            Away + Answer => Deep,
        }
    } enter_p: "+P", enter_q: "+Q", enter_a: "+a", enter_b: "+b");
    let ways_back =
        [(Msg::Back, "+P +Q +a"), (Msg::Job(0), "+P +Q +a"), (Msg::Answer(0), "+P +Q +b")];
    for (way_back, expected) in ways_back {
        let mut run = Run::of(Subject);
        run.send(Next);
        run.send(Go);
        assert_eq!(run.send(way_back), expected);
    }
}

#[test]
fn always_does_not_depend_on_entry_actions() {
    chart!(With {
        states! { initial P { initial A, B } }
        transitions! { A + always => B, P | A | B + entry / enter }
    } enter: "+");
    struct Without;
    #[state_machine(message = Msg)]
    impl Without {
        states! { initial P { initial A, B } }
        transitions! { A + always => B }
    }
    assert_eq!(Run::of(With).machine::<With>().state(), WithState::B);
    assert_eq!(Run::of(|_| Without).machine::<Without>().state(), WithoutState::B);
}

#[test]
fn a_row_in_one_region_leaves_the_others_alone() {
    chart!(Subject {
        states! { initial parallel P { A { initial Inner, history Again }, B } }
        transitions! {
            A + entry / enter_a, A + exit / leave_a, B + entry | exit / in_b,
            Inner + Go => A,
            Inner + Back => Again,
        }
    } enter_a: "+A", leave_a: "-A", in_b: "B");
    let mut run = Run::of(Subject);
    assert_eq!(run.send(Go), "-A +A");
    assert_eq!(run.send(Back), "");
}

#[test]
fn regions_exit_together_then_act_then_enter() {
    chart!(Subject {
        states! { initial parallel P { L { initial A }, R { initial B } } }
        transitions! {
            A + entry / enter_a, A + exit / leave_a, B + entry / enter_b, B + exit / leave_b,
            B + Go / right => B,
            A + Go / left => A,
        }
    } enter_a: "+a", leave_a: "-a", enter_b: "+b", leave_b: "-b", left: "l", right: "r");
    let mut run = Run::of(Subject);
    assert_eq!(run.send(Go), "-b -a l r +a +b");
    assert!(run.machine::<Subject>().states().eq([SubjectState::A, SubjectState::B]));
}

#[test]
fn the_innermost_and_then_the_first_row_wins() {
    chart!(Subject {
        states! { initial P { initial A, B } }
        transitions! {
            _ + _ / any,
            P + Go | Next / outer,
            A + Go / first => B,
            A | B + Go [!in P || in B] / second,
        }
    } any: "any", outer: "outer", first: "first", second: "second");
    let mut run = Run::of(Subject);
    let calls = [run.send(Go), run.send(Go), run.send(Next), run.send(Back)];
    assert_eq!(calls, ["first", "second", "outer", "any"]);
}

#[test]
fn a_stop_from_outside_runs_no_exit() {
    chart!(Subject {
        states! { initial A }
        transitions! { A + exit / leave, A + Go => A }
    } leave: "-A");
    let mut run = Run::of(Subject);
    run.system.stop(run.actor).unwrap();
    assert_eq!(run.calls.take(), "");
}
