use xactor::prelude::*;

#[derive(Message)]
struct Coin {
    cents: u32,
}

#[derive(Message)]
#[message(rename = events)]
enum UnknownOption {
    Push,
}

#[derive(Message)]
enum UnknownVariantOption {
    #[message(skip)]
    Push,
}

#[derive(Message)]
enum TwoFields {
    #[message(event)]
    Move(u8, u8),
}

#[derive(Message)]
enum OneEventTwice {
    #[message(event)]
    Ask(u32),
    #[message(event)]
    Answer(u32),
}

#[derive(Message)]
enum Parameter<T> {
    #[message(event)]
    Item(T),
}

#[derive(Message)]
enum Super {
    Push,
}

fn main() {}
