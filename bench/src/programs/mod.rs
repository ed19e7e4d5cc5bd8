//! Five programs of realistic shape, after problems of the Savina suite. One enum serves them all.

mod all_to_all;
mod bank;
mod diners;
pub mod enums;
mod fork_join;
mod requests;

use xactor::{ActorRef, NoAnswer};

use crate::actors::Workload;

pub const ALL: [(&str, Workload); 5] = [
    ("bank", bank::run),
    ("diners", diners::run),
    ("all to all", all_to_all::run),
    ("fork and join", fork_join::run),
    ("requests with a timeout", requests::run),
];

crate::messages::messages! {
    Start,
    Debit { to: ActorRef, teller: ActorRef, cents: u64 },
    Credit { teller: ActorRef, cents: u64 },
    Booked,
    Hungry(u32),
    Eat,
    Sated(u32),
    Ping(u64),
    Pong(u64),
    Fork,
    Work(u64),
    Worked(u64),
    #[message(reply = Answer)]
    Question(u64),
    Answer(u64),
    Unanswered(NoAnswer),
}
