//! Methods, their parameters, and the names in expressions.

use super::{id, names, with_chart};
use crate::block::parameter::Role;

#[test]
fn arguments_fill_the_last_parameters_and_the_rest_are_found() {
    let methods = "fn act(&self, a: &u8, go: Go, turn: &mut Turn<Msg>, b: &u8) {}";
    with_chart("initial A(u8) { initial B(u8) }", "B + Go / act / act(&1)", methods, |chart| {
        let roles = |(_, callee): (_, &crate::chart::bind::Callee<'_>)| {
            Vec::from_iter(callee.parameters.iter().map(|it| it.role))
        };
        let roles = Vec::from_iter(chart.calls.actions(&chart.table.cases[0]).map(roles));
        let common = [Role::Data(0), Role::Event, Role::Turn];
        assert!(
            roles == [Role::Data(1), Role::Argument(0)].map(|last| [&common[..], &[last]].concat())
        );
    });
}

#[test]
fn returned_data_goes_to_the_target_first_and_then_to_the_outermost() {
    let methods = "fn make() -> Result<u8> {}";
    with_chart(
        "initial Off, A(u8) { initial B(u8) }",
        "Off + Go / make / make => B",
        methods,
        |chart| {
            let returns = chart.calls.returns(&chart.table.cases[0]);
            assert_eq!(
                Vec::from_iter(returns.iter().map(|it| (it.can_fail, it.gives))),
                ["B", "A"].map(|it| (true, Some(id(chart, it))))
            );
        },
    );
}

#[test]
fn only_a_variable_in_an_expression_is_a_states_data() {
    let cases = [
        ("*busy = 0", "Busy", false),
        ("(0..busy).contains(event.idle)", "Busy", true),
        ("busy(idle::X, Y { busy: 1 }, busy!())", "", false),
        (r#"print!("{busy:?} {{idle}} {event}")"#, "Busy", true),
        ("drop(idle)", "Idle", false),
        ("let idle = busy;", "Busy", false),
        ("loop {}", "", false),
    ];
    for (block, data, has_event) in cases {
        with_chart(
            "initial Busy(u8), Idle(u8), Loop(u8)",
            &format!("Busy + Go / {{ {block} }}"),
            "",
            |chart| {
                let (_, found) = chart.all_names(&chart.table.cases[0]).remove(0);
                let found = (names(chart, found.data.iter().map(|it| it.1)), found.event.is_some());
                assert_eq!(found, (data.to_owned(), has_event), "{block}");
            },
        );
    }
}
