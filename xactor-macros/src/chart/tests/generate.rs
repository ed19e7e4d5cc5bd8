//! A chart has code and storage only for what it uses.

use super::with_chart;

#[test]
fn each_feature_brings_its_own_code_and_no_other_does() {
    let cases = [
        ("", "A + every(1)", "__x :: Clock"),
        ("", "A + Stop / defer", "__x :: Parking"),
        ("", "A + Stop / wait", "AsyncStep"),
        ("", "A + exit [in B] / {}", "fn leave"),
        (", chart C(Other)", "", "fn call_sub_charts"),
    ];
    let code = |states: &str, rows: &str| {
        let (states, rows) = (format!("initial A, B {states}"), format!("A + Go => B, {rows}"));
        with_chart(&states, &rows, "async fn wait() {}", crate::chart::generate::chart).to_string()
    };
    let plain = code("", "");
    for (states, rows, sign) in cases {
        assert!(code(states, rows).contains(sign) && !plain.contains(sign), "{sign}");
    }
}

#[test]
fn a_state_needs_default_only_if_it_can_be_entered_with_no_value() {
    let needs_default = |rows: &str| {
        let states = "initial Off, S { A(u8), B, history H }";
        let code = with_chart(states, rows, "fn make() -> u8 {}", crate::chart::generate::chart);
        code.to_string().contains("__x :: fill")
    };
    assert!(!needs_default("Off + Go => S, S + initial / make => A"));
    assert!(needs_default("Off + Go => A, S + initial / make => A"));
    assert!(needs_default("Off + Go => H, S + initial / make => A"));
}
