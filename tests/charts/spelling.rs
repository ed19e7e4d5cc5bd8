//! Rows are told apart by what they mean, and not by how they are spelled.

use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Text(&'static str),
}

#[derive(Default)]
struct Reader(Vec<&'static str>);

#[state_machine(message = Msg)]
impl Reader {
    states! { initial Open }

    transitions! {
        Open + msg::Text [{ event.0 == "a b" }]    / { self.0.push("spaced") },
        Open + msg::Text [{ event.0 == "ab" }]     / { self.0.push("joined") },
        Open + after(1_000) [{ self.0.len() < 9 }] / { self.0.push("guarded") },
        Open + after(1000) [else]                  / { self.0.push("else") },
    }
}

#[test]
fn a_space_in_a_text_counts_and_an_underscore_in_a_number_does_not() {
    let mut reader = Machine::new(Reader::default());
    ["ab", "a b"].into_iter().for_each(|text| _ = reader.dispatch(msg::Text(text)).unwrap());
    reader.advance(1000).unwrap();
    assert_eq!(reader.data().0, ["joined", "spaced", "guarded"]);
}
