use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Coin { cents: u32 },
    Push,
}

struct Waits;
#[state_machine(message = Msg)]
impl Waits {
    states! { initial A }
    transitions! { A + Push / wait }
    async fn wait() {}
}

struct Plain;
#[state_machine(message = Msg)]
impl Plain {
    states! { initial A }
    transitions! { A + Push / {} }
}

struct AsyncGuard;
#[state_machine(message = Msg)]
impl AsyncGuard {
    states! { initial A }
    transitions! { A + Push [is_ready] / {} }
    async fn is_ready() -> bool { true }
}

struct AsyncActor;
#[state_machine(message = Msg)]
impl AsyncActor {
    states! { initial A }
    transitions! { A + Push / wait }
    async fn wait(_: On<Push>) {}
}

struct AsyncStop;
#[state_machine(message = Msg)]
impl AsyncStop {
    states! { initial A }
    transitions! { A + Push / wait }
    async fn wait() {}
    #[stop]
    fn stopped(&self) {}
}

#[derive(Clone)]
struct Defers;
#[state_machine(message = Msg)]
impl Defers {
    states! { initial A }
    transitions! { A + Push / defer }
}

#[derive(Default)]
struct Socket;

#[derive(Clone)]
struct Holds;
#[state_machine(message = Msg)]
impl Holds {
    states! { initial A(Socket) }
    transitions! { A + Push / {} }
}

async fn awaits_a_plain_chart() {
    Machine::new(Plain).dispatch(Push).await;
}

fn main() {
    Machine::new(Waits).dispatch(Push).unwrap();
    Scheduler::<Msg>::default().spawn(Machine::new(Waits));
    Machine::new(Defers).clone();
    Machine::new(Holds).clone();
}
