use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Coin { cents: u32 },
    Push,
}

#[derive(Message)]
enum Other {
    Ping,
}

#[derive(Default)]
struct Plain;

#[derive(Default)]
struct Waits;
#[state_machine(message = Msg)]
impl Waits {
    states! { initial A }
    transitions! { A + Push / wait }
    async fn wait() {}
}

#[derive(Default)]
struct Pings;
#[state_machine(message = Other)]
impl Pings {
    states! { initial A }
    transitions! { A + other::Ping / {} }
}

#[derive(Default)]
struct Owns;
#[state_machine(message = Msg)]
impl Owns {
    states! { initial A }
    transitions! { A + Coin / keep }
    fn keep(_: Coin) {}
}

struct NoChart;
#[state_machine(message = Msg)]
impl NoChart {
    states! { initial A, chart B(Plain) }
    transitions! { A + Push => B, B + done => A }
}

struct HasAsync;
#[state_machine(message = Msg)]
impl HasAsync {
    states! { initial A, chart B(Waits) }
    transitions! { A + Push => B }
}

struct OtherMessages;
#[state_machine(message = Msg)]
impl OtherMessages {
    states! { initial A, chart B(Pings) }
    transitions! { A + Push => B }
}

struct InRegion;
#[state_machine(message = Msg)]
impl InRegion {
    states! { initial parallel P { chart L(Owns), R } }
    transitions! { R + Coin / { _ = event.cents } }
}

struct NeverDone;
#[state_machine(message = Msg)]
impl NeverDone {
    states! { initial chart A(Owns), B }
    transitions! { A + done => B }
}

struct Listed;
#[state_machine(message = Msg)]
impl Listed {
    states! { initial chart A(Owns: Coin | Push), B }
    transitions! { A + Push => B }
}

struct AsyncAround;
#[state_machine(message = Msg)]
impl AsyncAround {
    states! { initial chart A(Owns) }
    transitions! { A + Push / wait }
    async fn wait() {}
}

struct Unparsed;
#[state_machine(message = Msg)]
impl Unparsed {
    states! { initial chart A, chart B(Owns, Owns) }
    transitions! { A + Push => B }
}

#[derive(Default)]
struct WithChildren;
#[state_machine(message = Msg)]
impl WithChildren {
    states! { initial chart A(Owns) { initial B } }
    transitions! { A + Push / {} }
}

// A mistake in a sub-chart is not reported again for the chart around it.
struct AroundMistake;
#[state_machine(message = Msg)]
impl AroundMistake {
    states! { initial chart A(WithChildren), B }
    transitions! { A + done => B }
}

fn main() {
    Machine::new(NoChart).dispatch(Push);
    Machine::new(HasAsync).dispatch(Push);
    Scheduler::<Msg>::default().spawn(Machine::new(OtherMessages));
}
