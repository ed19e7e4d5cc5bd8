//! A library whose enum includes another, and is exported under a new name.
#![forbid(warnings, missing_docs)]

mod messages {
    #[derive(xactor::Message)]
    /// Included from two levels up.
    pub enum Tax {
        /// Its type is declared in neither crate.
        #[message(event)]
        Note(String),
    }

    /// The messages.
    #[derive(xactor::Message)]
    pub enum Msg {
        /// A question.
        #[message(reply = Paid)]
        Pay(u32),
        /// Its answer.
        Paid(u32),
        /// More events.
        #[message(include)]
        Tax(Tax),
    }
}

pub use messages::msg::{Paid, Pay};
pub use messages::{Msg as Billing, Tax};
use xactor::prelude::*;

/// Answers in any enum that includes [`Billing`].
pub struct Cashier;

#[actor(message = M)]
impl<M> Cashier
where
    Paid: xactor::Event<M>,
{
    fn pay(on: On<Pay>) -> Paid {
        Paid(on.event.0)
    }
}
