use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    #[message(reply = Balanse)]
    Deposit,
    Balance,
    #[message(reply = u64)]
    Count,
    #[message(reply)]
    Bare,
    #[message(reply = Vec<u8>)]
    Read,
}

struct Account;

#[actor(message = Msg)]
impl Account {
    fn deposit(_: On<msg::Deposit>) -> msg::Balance {
        msg::Balance
    }
}

#[derive(Message)]
enum Shared {
    Reset,
    Close,
}

#[derive(Message)]
enum Billing {
    #[message(include)]
    Shared(Shared),
}

#[derive(Message)]
enum Twice {
    #[message(include)]
    Billing(Billing),
    #[message(include)]
    Shared(Shared),
}

#[derive(Message)]
enum Malformed {
    #[message(include)]
    Unit,
    #[message(include)]
    Boxed(Box<Shared>),
}

fn main() {}
