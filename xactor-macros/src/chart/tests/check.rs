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
