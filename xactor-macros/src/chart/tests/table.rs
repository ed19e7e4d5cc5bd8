//! Cases, their routes and their waits.

use super::{names, with_chart};

#[test]
fn a_route_leaves_as_little_as_it_can_unless_it_reenters() {
    let cases = [
        ("A + Go => B", "A", "B"),
        ("L + Go => B", "A B", "B"),
        ("L + Go => reenter B", "L A B", "L B"),
        ("A + Go => reenter C", "P L A B R C", "P L A R C"),
        ("Off + Go => B & C", "Off", "P L B R C"),
        ("A + Go => reenter Off", "P L A B R C", "Off"),
    ];
    for (row, exits, enters) in cases {
        with_chart(
            "initial parallel P { L { initial A, B }, R { initial C } }, Off",
            row,
            "",
            |chart| {
                let route = chart.table.cases[0].route.as_ref().unwrap();
                assert_eq!(names(chart, route.exits(chart.tree)), exits, "{row}");
                assert_eq!(names(chart, route.entered(chart.tree)), enters, "{row}");
            },
        );
    }
}

#[test]
fn a_row_has_a_case_for_each_source_and_trigger_and_an_event_one_number() {
    with_chart("initial A, B", "A | B + Go | a::Stop, A + msg::Go | b::Stop", "", |chart| {
        let events =
            Vec::from_iter((0..chart.table.events.len()).map(|it| chart.table.event_text(it)));
        assert_eq!((chart.table.cases.len(), events.join(" ")), (6, "Go a::Stop b::Stop".into()));
    });
}

#[test]
fn only_rows_that_end_in_else_share_a_timeout() {
    let rows = "A + after(1), A + after(1), A + entry / invoke(work), A + every(2) [in A], A + every(2) [else]";
    with_chart("initial A", rows, "fn work() {}", |chart| {
        let texts = Vec::from_iter(chart.waits.all.iter().map(|wait| wait.text.replace(' ', "")));
        assert_eq!(texts, ["after(1)", "after(1)", "invoke(work)", "every(2)"]);
    });
}
