use crate::turnstile::*;

#[test]
fn the_story_tells_messages_rows_and_ends() {
    let trace = trace_of(1, [Msg::Push, Msg::Coin(25), Msg::Scrap, Msg::Push]);
    let expected = [
        "   1.     1 ms  outside -> Gate#1: Push  [unhandled]",
        "   2.     2 ms  outside -> Gate#1: Coin(25)  [Locked + Coin => Open]",
        "   3.     3 ms  outside -> Gate#1: Scrap  [_ + Scrap => Scrapped]  [ended: stopped]",
        "   4.     4 ms  between turns  [Gate#1: dropped Push]",
    ];
    assert_eq!(Vec::from_iter(trace.to_string().lines()), expected);
}

#[test]
fn the_diagram_has_an_arrow_for_each_turn_and_a_note_for_each_row() {
    let expected = [
        "sequenceDiagram",
        "  participant outside",
        "  participant a0 as Gate#35;1",
        "  outside->>a0: 1 ms, Coin(25)",
        "  Note over a0: Locked #43; Coin #61;#62; Open",
    ];
    assert_eq!(Vec::from_iter(trace_of(1, [Msg::Coin(25)]).mermaid().lines()), expected);
}

#[test]
fn a_payload_cannot_add_to_a_diagram_or_a_story() {
    let trace = trace_of(1, [Msg::Say(Raw("a;\nend\r%% <b>#9;\u{1b}".into()))]);
    let arrow =
        "  outside->>a0: 1 ms, Say(a#59;#92;nend#92;r#37;#37; #60;b#62;#35;9#59;#92;u#123;1b#125;)";
    assert_eq!(trace.mermaid().lines().nth(3), Some(arrow));
    assert!(!trace.to_string().trim_end().contains(char::is_control));
}

#[test]
fn traces_differ_by_payload_and_by_length() {
    let [one, other, longer] = [&[1, 2][..], &[1, 3], &[1, 2, 3]]
        .map(|cents| trace_of(1, cents.iter().copied().map(Msg::Coin)));
    assert_eq!(one.first_difference(&one), None);
    let difference = one.first_difference(&other).unwrap();
    assert_eq!(difference.step, 2);
    assert!(difference.left.unwrap().contains("Coin(2)"));
    assert!(difference.right.unwrap().contains("Coin(3)"));
    assert_eq!(one.first_difference(&longer).map(|end| (end.step, end.left)), Some((3, None)));
}

/// So that a search can run on each core, and its results be added up.
#[test]
fn what_a_search_gives_can_leave_its_thread() {
    let search = std::thread::spawn(|| {
        let simulation = xactor::sim::Simulation::<Msg>::one_node(|world| {
            world.node("n", |_| ());
            world.at_end("never", |_| false);
        });
        simulation.search(4..5)
    });
    assert_eq!(search.join().unwrap().unwrap_err().seed(), Some(4));
}
