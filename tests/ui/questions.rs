use msg::*;
use xactor::prelude::*;
use xactor::{Forwarded, NoAnswer, Reply};

#[derive(Message)]
enum Msg {
    #[message(reply = Balance)]
    Deposit(u64),
    Balance(u64),
    #[message(reply = Receipt)]
    Pay,
    Receipt,
    Tick,
    Failed(NoAnswer),
}

struct NoAnswerGiven;

#[actor(message = Msg)]
impl NoAnswerGiven {
    fn deposit(&mut self, _: On<Deposit>) {}

    fn pay(&mut self, on: On<Pay>) -> xactor::Result<()> {
        on.turn.reply(Receipt)
    }
}

struct WrongAnswer;

#[actor(message = Msg)]
impl WrongAnswer {
    fn deposit(&mut self, _: On<Deposit>) -> Receipt {
        Receipt
    }

    fn pay(&mut self, _: On<Pay>, _: Reply<Balance>) {}

    fn tick(&mut self, _: On<Tick>) -> Balance {
        Balance(0)
    }
}

struct WrongForward;

#[actor(message = Msg)]
impl WrongForward {
    fn deposit(&mut self, on: On<Deposit>) -> xactor::Result<Forwarded<Receipt>> {
        on.turn.forward(on.turn.me(), Pay)
    }
}

struct Rows;

#[state_machine(message = Msg)]
impl Rows {
    states! { initial Open, Shut }

    transitions! {
        Open + Deposit => Shut,
        Open + Pay / wrong,
        Shut + Deposit / ignore,
        Shut + Pay / pass => Open,
    }

    fn wrong(_: Reply<Balance>) {}

    fn pass(turn: &mut Turn<Msg>) -> xactor::Result<Forwarded<Balance>> {
        turn.forward(turn.me(), Deposit(1))
    }
}

struct Deaf;

#[actor(message = Msg)]
impl Deaf {
    #[start]
    fn begin(turn: &mut Turn<Msg>, me: ActorRef<Self>) -> xactor::Result<()> {
        me.wake_after(turn, 10, Tick)?;
        me.request(turn, turn.me(), Deposit(1), 10, Failed)
    }

    fn failed(_: On<Failed>) {}
}

struct Library;

#[actor(message = M)]
impl<M> Library {
    fn pay(_: On<Pay>) -> Receipt {
        Receipt
    }
}

fn main() {}
