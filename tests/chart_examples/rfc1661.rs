//! The PPP example against the state transition table of RFC 1661, section 4.1 (W. Simpson,
//! editor, "The Point-to-Point Protocol", 1994).

use xactor::Machine;

use crate::ppp::automaton::Event::{self, *};
use crate::ppp::automaton::{Action, Ppp, PppState};

/// A cell is `actions/state`, a state alone, or `-` for an illegal event. A letter after the state
/// refers to a note in the RFC.
#[rustfmt::skip]
const TABLE: [(Event, &str); 16] = [
    (Up,          "2     irc,scr/6 -         -             -     -     -         -         -         -"),
    (Down,        "-     -         0         tls/1         0     1     1         1         1         tld/1"),
    (Open,        "tls/1 1         irc,scr/6 3r            5r    5r    6         7         8         9r"),
    (Close,       "0     tlf/0     2         2             4     4     irc,str/4 irc,str/4 irc,str/4 tld,irc,str/4"),
    (Timeout,     "-     -         -         -             str/4 str/5 scr/6     scr/6     scr/8     -"),
    (LastTimeout, "-     -         -         -             tlf/2 tlf/3 tlf/3p    tlf/3p    tlf/3p    -"),
    (GoodRequest, "-     -         sta/2     irc,scr,sca/8 4     5     sca/8     sca,tlu/9 sca/8     tld,scr,sca/8"),
    (BadRequest,  "-     -         sta/2     irc,scr,scn/6 4     5     scn/6     scn/7     scn/6     tld,scr,scn/6"),
    (Ack,         "-     -         sta/2     sta/3         4     5     irc/7     scr/6x    irc,tlu/9 tld,scr/6x"),
    (Nak,         "-     -         sta/2     sta/3         4     5     irc,scr/6 scr/6x    irc,scr/8 tld,scr/6x"),
    (TermRequest, "-     -         sta/2     sta/3         sta/4 sta/5 sta/6     sta/6     sta/6     tld,zrc,sta/5"),
    (TermAck,     "-     -         2         3             tlf/2 tlf/3 6         6         8         tld,scr/6"),
    (UnknownCode, "-     -         scj/2     scj/3         scj/4 scj/5 scj/6     scj/7     scj/8     scj/9"),
    (MildReject,  "-     -         2         3             4     5     6         6         8         9"),
    (FatalReject, "-     -         tlf/2     tlf/3         tlf/2 tlf/3 tlf/3     tlf/3     tlf/3     tld,irc,str/5"),
    (Echo,        "-     -         2         3             4     5     6         7         8         ser/9"),
];

/// The table's columns, each with events that lead to it.
const STATES: [(PppState, &[Event]); 10] = [
    (PppState::Initial, &[]),
    (PppState::Starting, &[Open]),
    (PppState::Closed, &[Up]),
    (PppState::Stopped, &[Up, Open, LastTimeout]),
    (PppState::Closing, &[Up, Open, Close]),
    (PppState::Stopping, &[Up, Open, Close, Open]),
    (PppState::ReqSent, &[Up, Open]),
    (PppState::AckRcvd, &[Up, Open, Ack]),
    (PppState::AckSent, &[Up, Open, GoodRequest]),
    (PppState::Opened, &[Up, Open, GoodRequest, Ack]),
];

fn action(name: &str) -> Action {
    match name {
        "tlu" => Action::LayerUp,
        "tld" => Action::LayerDown,
        "tls" => Action::LayerStarted,
        "tlf" => Action::LayerFinished,
        "irc" => Action::InitRestartCount,
        "zrc" => Action::ZeroRestartCount,
        "scr" => Action::SendRequest,
        "sca" => Action::SendAck,
        "scn" => Action::SendNak,
        "str" => Action::SendTermRequest,
        "sta" => Action::SendTermAck,
        "scj" => Action::SendCodeReject,
        "ser" => Action::SendEchoReply,
        _ => panic!("the RFC has no action {name}"),
    }
}

fn expected(cell: &str, state: PppState) -> (Vec<Action>, PppState) {
    if cell == "-" {
        return (vec![Action::Illegal], state);
    }
    let (actions, target) = cell.split_once('/').unwrap_or(("", cell));
    let target: usize = target[..1].parse().unwrap();
    (actions.split_terminator(',').map(action).collect(), STATES[target].0)
}

#[test]
fn all_160_cells_agree() {
    let mut checked = 0;
    for (event, cells) in TABLE {
        for (cell, (state, path)) in cells.split_whitespace().zip(STATES) {
            let (mut machine, mut actions) = (Machine::new(Ppp), Vec::new());
            for &step in path {
                machine.dispatch_with(&mut Vec::new(), step).unwrap();
            }
            assert_eq!(machine.state(), state);
            assert_eq!(machine.dispatch_with(&mut actions, event), Ok(true));
            assert_eq!((actions, machine.state()), expected(cell, state), "{state:?} + {event:?}");
            checked += 1;
        }
    }
    assert_eq!(checked, 160);
}
