//! Each rule lets a right table pass, and finds the mistake in one that is nearly the same.

use super::with_chart;
use crate::errors::Errors;

#[test]
fn a_small_change_makes_the_difference() {
    let regions = "initial parallel P { L { initial A(u8), B }, R { initial C(u8) } }";
    let cases = [
        (
            "initial S { A, B }",
            "S + initial => A, A + Go => B",
            "S + initial => A, B + Go => A",
            "`B` is unreachable",
        ),
        (
            "initial Off, S { A, B }",
            "Off + Go => S, S + initial => A, A + Go => B",
            "Off + Go => B, S + initial => A",
            "`A` is unreachable",
        ),
        (
            "initial A",
            "A + Go [in A], A + Go [else]",
            "A + Go [else], A + Go [in A]",
            "can never fire",
        ),
        (
            "initial A",
            "A + every(1), A + every(1)",
            "A + every(1), A + every(1) [else]",
            "can never fire",
        ),
        (
            "initial A, B",
            "A + always => B",
            "A + always [else] => B, B + always => A",
            "cycle for ever",
        ),
        (
            regions,
            "A + exit [in C] / { *c = 1 }, A + Go => B",
            "A + entry / { *c = 1 }, A + Go => B",
            "may not be active",
        ),
        (
            regions,
            "A + Go / { drop(event) } / own => B",
            "A + Go / own / { drop(event) } => B",
            "a block needs it afterwards",
        ),
        ("initial A", "A + Go / { drop(event) }", "A + Go | Stop / { drop(event) }", "has `event`"),
        ("initial A", "A + entry / change", "A + entry / invoke(change)", "takes `&self`"),
        ("initial A", "A + Go / wait", "A + Go [wait]", "guards never wait"),
    ];
    let methods = "fn own(go: Go) {} fn change(&mut self) {} async fn wait() {}";
    for (states, right, wrong, message) in cases {
        let [right, wrong] = [right, wrong].map(|rows| {
            let mut errors = Errors::default();
            with_chart(states, rows, methods, |chart| crate::chart::check::all(chart, &mut errors));
            errors.into_tokens().to_string()
        });
        assert!(right.is_empty() && wrong.contains(message), "{message}: {right} {wrong}");
    }
}

#[test]
fn an_expression_has_only_the_names_that_it_declares() {
    let errors = |block: &str| {
        let (rows, mut errors) = (format!("A + Go | Stop / {{ {block} }} => B"), Errors::default());
        with_chart("initial A, B, Busy(u8)", &format!("{rows}, B + Go => Busy"), "", |chart| {
            crate::chart::check::all(chart, &mut errors);
        });
        errors.into_tokens().to_string()
    };
    let own = [
        "let NAME = 1; f(NAME)",
        "let NAME: u8; NAME = 1",
        "let (0..=9, NAME) = g() else { return }; f(NAME)",
        "if let X(NAME) | Y { z: NAME } = g() { f(NAME) }",
        "for (_, NAME) in g() { f(NAME) }",
        "g(a | b, |x, NAME: u8| f(NAME))",
        "match g() { X => {} Y(NAME) if NAME > 1 => f(NAME), _ => {} }",
        "assert!(matches!(g(), Some(NAME) if NAME > 1))",
        "fn h(NAME: u8) { f(NAME) }",
    ];
    let not_own = [
        "let _ = NAME;",
        "let x = 1; f(x, NAME)",
        "for x in NAME.0 { f(x) }",
        "g(|x| x + NAME.0)",
        "match NAME.0 { 0 => {} _ => {} }",
        "match g() { 0 => f(NAME), _ => {} }",
        "let x = 1; println!(\"{x} {NAME}\")",
    ];
    for (name, message) in [("event", "has `event`"), ("busy", "may not be active")] {
        for block in own {
            assert_eq!(errors(&block.replace("NAME", name)), "", "{block}");
        }
        for block in not_own {
            assert!(errors(&block.replace("NAME", name)).contains(message), "{block}");
        }
    }
}
