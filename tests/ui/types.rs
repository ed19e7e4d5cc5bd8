use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Coin { cents: u32 },
    Push,
}

struct Returns;
#[state_machine(message = Msg)]
impl Returns {
    states! { initial A, B }
    transitions! { A + Push [count] / count => B }
    fn count(&self) -> u32 { 0 }
}

struct Answers;
#[actor(message = Msg)]
impl Answers {
    fn push(&mut self, _: On<Push>) -> u32 { 0 }
}

struct Session;
struct NoDefault;
#[state_machine(message = Msg)]
impl NoDefault {
    states! { initial A, B(Session) }
    transitions! { A + Push => B }
}

struct NoDelay;
#[state_machine(message = Msg)]
impl NoDelay {
    states! { initial A, B }
    transitions! { A + after("soon") => B }
}

struct Fault;
struct OwnError;
#[state_machine(message = Msg, error = Fault)]
impl OwnError {
    states! { initial A, B }
    transitions! { A + always [in A] => B }
}

struct OtherError;
#[state_machine(message = Msg)]
impl OtherError {
    states! { initial A, B }
    transitions! { A + Push / act => B }
    fn act(&mut self) -> Result<(), Fault> { Ok(()) }
}

struct DataType;
#[state_machine(message = Msg)]
impl DataType {
    states! { initial A(u8) }
    transitions! { A + Push / read }
    fn read(&mut self, _a: &String) {}
}

fn main() {}
