//! The examples that are about charts.

#[expect(dead_code, reason = "its `main` only prints")]
#[path = "../../examples/media_player.rs"]
mod media_player;
#[expect(dead_code, reason = "its `main` only prints")]
#[path = "../../examples/netstrings.rs"]
mod netstrings;
#[expect(dead_code, reason = "its `main` only prints")]
#[path = "../../examples/ppp/main.rs"]
mod ppp;
mod rfc1661;

use netstrings::Malformed;
use ppp::automaton::PppState;

#[test]
fn peers_open_a_link_in_spite_of_losses() {
    let (journal, states) = ppp::negotiate(1).unwrap();
    assert_eq!(states, [Some(PppState::Opened); 2]);
    for word in ["loses", "Timeout"] {
        assert!(journal.iter().any(|line| line.contains(word)), "no line says {word}");
    }
    assert_eq!(ppp::negotiate(1).unwrap().0, journal);
}

#[test]
fn nearly_every_seed_opens_the_link_and_the_rest_give_up() {
    let mut opened = 0;
    for seed in 0..200 {
        let states = ppp::negotiate(seed).unwrap().1.map(Option::unwrap);
        assert!(states.iter().all(|state| matches!(state, PppState::Opened | PppState::Stopped)));
        opened += usize::from(states == [PppState::Opened; 2]);
    }
    assert!(opened > 180, "{opened}");
}

#[test]
fn the_media_player_plays() {
    let expected = [
        "Power at 0 => [Empty, Bright]",
        "loaded Overture",
        "Load at 0 => [Playing, Bright]",
        "Load at 100 => [Playing, Bright]",
        "Overture: 1 s left",
        "the light dims",
        "Overture: 0 s left",
        "put away Overture",
        "loaded Finale",
        "Finale: 59 s left",
        "Pause at 3200 => [Paused, Bright]",
        "Ring at 4000 => [Interrupted, Bright]",
        "the light dims",
        "HangUp at 6000 => [Paused, Dim]",
        "put away Finale",
        "Eject at 7000 => [Empty, Bright]",
        "Power at 7000 => [Off]",
    ];
    assert_eq!(media_player::demonstrate().unwrap(), expected);
}

#[test]
fn the_manual_shows_the_media_players_diagram() {
    let diagram = media_player::diagram("mermaid").unwrap();
    assert!(include_str!("../../docs/diagrams.md").contains(&diagram));
}

#[test]
fn netstrings_parse_however_they_are_cut() {
    let input = b"5:hello,0:,12:3:a,, world!,";
    for size in 1..=input.len() {
        let mut lines = Vec::new();
        assert_eq!(netstrings::parse(input.chunks(size), &mut lines), Ok(()));
        assert_eq!(lines, b"hello\n\n3:a,, world!\n");
    }
}

#[test]
fn malformed_netstrings_are_refused() {
    let cases = [
        (":", Malformed::Unexpected(':')),
        ("1:ab", Malformed::Unexpected('b')),
        ("3:ab", Malformed::Truncated),
        ("99999999999999999999999:", Malformed::TooLong),
    ];
    for (input, error) in cases {
        assert_eq!(netstrings::parse([input.as_bytes()], &mut Vec::new()), Err(error));
    }
}
