use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Coin { cents: u32 },
    Push,
}

use serde::{Deserialize, Serialize};

#[derive(Default)]
struct Socket;

struct NoDerives;
#[state_machine(message = Msg, serde)]
impl NoDerives {
    states! { initial A }
    transitions! { A + Push / {} }
}

#[derive(Serialize, Deserialize)]
struct InData;
#[state_machine(message = Msg, serde)]
impl InData {
    states! { initial A(Socket) }
    transitions! { A + Push / {} }
}

#[derive(Serialize, Deserialize)]
struct InMessages;
#[state_machine(message = Msg, serde)]
impl InMessages {
    states! { initial A }
    transitions! { A + Push / defer }
}

#[derive(Default, Serialize, Deserialize)]
struct NoOption;
#[state_machine(message = Msg)]
impl NoOption {
    states! { initial A }
    transitions! { A + Push / {} }
}

#[derive(Serialize, Deserialize)]
struct InSubChart;
#[state_machine(message = Msg, serde)]
impl InSubChart {
    states! { initial chart A(NoOption) }
    transitions! { A + Push / {} }
}

fn main() {
    Machine::new(NoOption).serialize(serde_json::value::Serializer);
}
