//! From tokens to `Syntax`.

use super::parsed;
use crate::chart::syntax::{Form, Row};

#[test]
fn each_form_of_row_reads_back_as_it_was_written() {
    let rows = [
        "A | B + Go | Stop [!ready && in C] / act / raise(Back) => C",
        "_ + initial / act(1 , 2) => A & B",
        "A + every(5) [else] / { } => reenter A",
        "A + entry / invoke(work) / invoke",
        "A + every => reenter",
    ];
    let (_, syntax, errors) = parsed("initial A", &rows.join(","), "");
    assert!(errors.is_empty());
    let squash = |text: &str| text.replace(' ', "");
    assert_eq!(
        Vec::from_iter(syntax.rows.iter().map(Row::text).map(|it| squash(&it))),
        rows.map(squash)
    );
    assert!(syntax.rows[2].guard.is_none() && syntax.rows[4].reenter.is_none());
}

#[test]
fn chart_is_a_keyword_only_before_a_name() {
    let (_, syntax, errors) =
        parsed("initial chart A(Inner<u8>: Go | msg::Stop), chart(u8)", "", "");
    let [sub_chart, plain] = &syntax.states[..] else { panic!("there are two states") };
    assert!(errors.is_empty() && sub_chart.form == Form::Chart && plain.form == Form::Plain);
    assert_eq!(sub_chart.data_text.as_deref(), Some("Inner<u8>"));
    assert_eq!(sub_chart.events.as_ref().map(Vec::len), Some(2));
}

#[test]
fn it_goes_on_after_a_mistake() {
    let (_, syntax, errors) = parsed("initial A", "A + Go -> A, A + Stop => A, A +", "");
    assert_eq!(
        (syntax.rows.len(), errors.into_tokens().to_string().matches("compile_error").count()),
        (1, 2)
    );
}

#[test]
fn a_guard_proves_only_what_must_have_held() {
    let (_, syntax, _) = parsed("initial A", "A + Go [in B && (in C && x || y) && !in D && z]", "");
    let (guard, _) = syntax.rows[0].guard.as_ref().unwrap();
    let proven = |leaf| String::from_iter(guard.proves(leaf).iter().map(ToString::to_string));
    let at_each = Vec::from_iter(guard.leaves().into_iter().map(Some).chain([None]).map(proven));
    assert_eq!(at_each, ["", "B", "BC", "B", "B", "B", "B"]);
}
