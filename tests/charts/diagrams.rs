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

#[derive(Default)]
struct Card;

#[state_machine(message = Msg)]
impl Card {
    states! { Typing, final Typed }
    transitions! { _ + initial / { _ = "beep" } => Typing, Typing + Go => Typed }
}

#[derive(Default)]
struct Payment;

#[state_machine(message = Msg)]
impl Payment {
    states! { initial chart Asking(Card), final Paid }
    transitions! { Asking + done => Paid, _ + Back => Asking }
}

struct Shop(u32);

#[state_machine(message = Msg)]
impl Shop {
    states! {
        Closed,
        Open {
            history Resume,
            parallel Serving {
                Door { initial Shut, Ajar },
                Till { initial Idle, Busy(u32) },
            },
        },
        chart Deposit(Payment),
        chart Rest(Payment),
    }
    transitions! {
        _       + initial / count(0) => Closed,
        Open    + initial / count(1) => Ajar,
        Resume  + initial / count(2) => Shut & Busy,
        Closed  + Go => Open,
        Closed  + Back => Resume,
        Closed  + Job [{ event.0 > 1 && self.0 < 9 }] => Ajar & Busy,
        Closed  + Job [else] => Deposit,
        Ajar    + Next => reenter Idle,
        Busy    + entry / invoke(work),
        Busy    + every(5) / { *busy += [1, 2].map(|it| it * 2).len() as u32 + "<b>\"{}\"</b> %% é".len() as u32; },
        Open    + Back => Closed,
        Deposit + exit / count(3),
        Deposit + done => Rest,
        Rest    + done => Closed,
    }

    fn count(&mut self, by: u32) {
        self.0 += by;
    }

    fn work(&self) {}
}

#[test]
fn mermaid_draws_initial_rows_forks_and_sub_charts() {
    assert_eq!(Shop::INFO.mermaid(), include_str!("shop.mmd"));
}

#[test]
fn graphviz_draws_initial_rows_forks_and_sub_charts() {
    assert_eq!(Shop::INFO.graphviz(), include_str!("shop.dot"));
}

/// A chart with one row, whose block has `$text` in it 1,296 times.
macro_rules! long_row {
    ($text:tt) => { long_row!([x x x x] $text); };
    ([x $($more:tt)*] $($text:tt)*) => {
        long_row!([$($more)*] $($text)* $($text)* $($text)* $($text)* $($text)* $($text)*);
    };
    ([] $($text:tt)*) => {
        struct Long;

        #[state_machine(message = Msg)]
        impl Long {
            states! { initial A }
            transitions! { A + Go / { _ = stringify!($($text)*) } => A }
        }
    };
}
long_row!("forty characters, with the next space");

#[test]
fn mermaid_says_why_it_will_not_draw_a_long_diagram() {
    let text = Long::INFO.mermaid();
    let (comment, diagram) = text.split_once('\n').unwrap();
    let size = diagram.len();
    let expected =
        format!("%% This diagram has {size} characters, and Mermaid draws at most 50000.");
    assert!(comment.starts_with(&expected), "{comment}");
    assert_eq!(diagram.matches("forty").count(), 1296);
}

#[test]
fn graphviz_breaks_a_long_row_into_lines() {
    let text = Long::INFO.graphviz();
    let (_, label) = text.split_once("s0 -> s0").unwrap();
    assert!(label.split("\\l").all(|line| line.len() < 80));
    assert_eq!(label.matches("forty").count(), 1296);
}
