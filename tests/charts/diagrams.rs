//! Mermaid and Graphviz.

use xactor::Chart;

use crate::support::*;

struct Awkward;

#[state_machine(message = Msg)]
impl Awkward {
    states! {
        initial Note(Option<&'static str>),
        parallel Graph {
            Node { initial Edge, final End, deep history State => Edge },
            Strict { initial _Under_, Class },
            Subgraph,
        },
        final Default,
    }
    transitions! {
        Note     + entry / __wake__,
        Note     + Job / raise(Answer("<i>*a*</i> &lt;".len() as u32)),
        Note     + Go | Next [a_b && !(in Note || a_b)] => Graph,
        Note     + after(2 * 3 * 4) => State,
        Edge     + Job / raise(Answer("<b>a</b> \"&lt;\" \\n `x` $$y$$ %% #1; direction LR".len() as u32)) => End,
        _Under_  + Go => Class,
        Class    + Go => Class,
        Class    + Job [a_b] / __wake__ => Class,
        Strict   + Next => _Under_,
        Subgraph + Answer / defer,
        Node     + done => Note,
        Graph    + Back / __wake__,
        Graph    + after(9) => Graph,
        _        + Back => Default,
        _        + _ / ignore,
    }

    fn a_b() -> bool {
        true
    }

    fn __wake__() {}
}

#[test]
fn mermaid_keeps_names_and_guards_as_text() {
    assert_eq!(Awkward::INFO.mermaid(), include_str!("awkward.mmd"));
}

#[test]
fn graphviz_keeps_names_and_guards_as_text() {
    assert_eq!(Awkward::INFO.graphviz(), include_str!("awkward.dot"));
}
