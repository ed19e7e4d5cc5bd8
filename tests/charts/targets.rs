//! `initial` rows, forks and `reenter`.

use crate::support::*;

chart!(Nest {
    states! { Off, S { A, Q { initial B, C }, history H } }
    transitions! {
        _ + initial / boot => Off,
        S + initial / first => C,
        H + initial / empty => A,
        Off + Go => S,
        Off + Next => H,
        Off + Job => B,
        S + Back => Off,
        S + entry / s, Q + entry / q, A + entry / a, B + entry / b, C + entry / c,
    }
} boot: "boot", first: "first", empty: "empty", s: "+S", q: "+Q", a: "+A", b: "+B", c: "+C");

#[test]
fn an_initial_row_runs_only_when_its_state_is_entered_by_default() {
    let mut machine = Machine::new(Nest(Calls::default()));
    machine.start().unwrap();
    assert_eq!(machine.data().0.take(), "boot");
    let mut run = Run::of(Nest);
    assert_eq!(
        [run.send(Go), run.send(Back), run.send(Job(0))],
        ["+S first +Q +C", "", "+S +Q +B"]
    );
}

#[test]
fn a_historys_initial_row_runs_until_it_has_something_to_restore() {
    let mut run = Run::of(Nest);
    assert_eq!([run.send(Next), run.send(Back), run.send(Next)], ["+S empty +A", "", "+S +A"]);
}

#[test]
fn an_initial_row_gives_data_that_has_no_default() {
    struct Token(u32);
    struct Subject;
    #[state_machine(message = Msg)]
    impl Subject {
        states! { initial Outer(u32) { Inner(Token) } }
        transitions! { Outer + initial / issue => Inner, Inner + Go => Outer }
        fn issue(outer: &u32) -> Token {
            Token(outer + 1)
        }
    }
    let mut machine = Machine::new(Subject);
    machine.dispatch(Go).unwrap();
    assert_eq!(machine.state_data().inner().map(|token| token.0), Some(1));
}

#[test]
fn a_shallow_history_reaches_the_initial_state_of_a_child() {
    chart!(Subject {
        states! { initial P { history H, initial X, Q { initial Q1, Q2 } }, Off }
        transitions! { X + Go => Q2, P + Back => Off, Off + Go => H, Q1 + entry / q1 }
    } q1: "+Q1");
    let mut run = Run::of(Subject);
    assert_eq!([run.send(Go), run.send(Back), run.send(Go)], ["", "", "+Q1"]);
}

struct Regions(Calls);

#[state_machine(message = Msg)]
impl Regions {
    states! {
        initial Off,
        parallel P { L { initial A, B, history Left }, M { initial C }, R { initial D, E, history Right } },
    }
    transitions! {
        Off + Go => B & E,
        Off + Next => Left & Right,
        P + Back => Off,
        B + Job => reenter D,
        E + Answer => reenter D,
        P + Next => reenter B,
        P + entry / { self.0.push("+P") },
        P + exit / { self.0.push("-P") },
        R + entry / { self.0.push("+R") },
    }
}

#[test]
fn a_fork_enters_its_targets_and_the_other_regions_by_default() {
    use RegionsState::{A, B, C, D, E};
    let mut machine = Machine::new(Regions(Calls::default()));
    let mut after = |event: Msg| {
        machine.dispatch(event).unwrap();
        Vec::from_iter(machine.states())
    };
    assert_eq!(after(Msg::Next), [A, C, D]);
    after(Msg::Back);
    assert_eq!(after(Msg::Go), [B, C, E]);
    after(Msg::Back);
    assert_eq!(after(Msg::Next), [B, C, E]);
}

#[test]
fn reenter_leaves_the_nearest_state_around_both_ends() {
    let cases = [
        (Msg::Job(0), "-P +P +R", "ACD"),
        (Msg::Answer(0), "+R", "BCD"),
        (Msg::Next, "-P +P +R", "BCD"),
    ];
    for (event, calls, states) in cases {
        let mut run = Run::of(Regions);
        run.send(Go);
        assert_eq!(run.send(event), calls);
        assert_eq!(
            String::from_iter(run.machine::<Regions>().states().map(RegionsState::name)),
            states
        );
    }
}
