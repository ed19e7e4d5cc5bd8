//! An account, as a durable chart.

use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::{Entity, EntityRef, Reply};

pub use self::msg::*;

#[derive(Message, Serialize, Deserialize)]
pub enum Msg {
    #[message(reply = Statement)]
    Read,
    #[message(reply = Balance)]
    Deposit {
        cents: u64,
    },
    #[message(reply = Balance)]
    Transfer {
        to: EntityRef<Account>,
        cents: u64,
    },
    #[message(reply = Balance)]
    Freeze {
        ms: u64,
    },
    /// The other half of a transfer. It arrives once, whatever crashes.
    Credit {
        cents: u64,
    },
    Statement {
        cents: u128,
        is_frozen: bool,
    },
    /// A refusal is part of the answer, so that a retry gets it too.
    Balance(Result<u128, Refusal>),
}

#[derive(Debug, Serialize, Deserialize, thiserror::Error)]
pub enum Refusal {
    #[error("the account has only {0} cents")]
    Lacks(u128),
    #[error("the account is frozen")]
    Frozen,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Account {
    /// Wider than an amount, so that no credit overflows it.
    cents: u128,
    frozen_for: u64,
}

impl Entity for Account {
    const KIND: &str = "account";
}

#[state_machine(message = Msg, serde)]
impl Account {
    states! { initial Open, Frozen }

    transitions! {
        Open   + Read              / state(false),
        Open   + Transfer [covers] / transfer,
        Open   + Transfer [else]   / refuse(Refusal::Lacks(self.cents)),
        Open   + Credit            / { self.cents += u128::from(event.cents) },

        Frozen + Read                   / state(true),
        Frozen + Transfer               / refuse(Refusal::Frozen),
        Frozen + Credit                 / defer,
        Frozen + after(self.frozen_for) => Open,

        _ + Deposit / deposit,
        _ + Freeze  / freeze => Frozen,
    }

    fn covers(&self, transfer: &Transfer) -> bool {
        self.cents >= transfer.cents.into()
    }

    fn state(&self, on: On<Read>, reply: Reply<Statement>, is_frozen: bool) -> xactor::Result<()> {
        reply.send(on.turn, Statement { cents: self.cents, is_frozen })
    }

    fn deposit(&mut self, on: On<Deposit>, reply: Reply<Balance>) -> xactor::Result<()> {
        self.cents += u128::from(on.event.cents);
        reply.send(on.turn, Balance(Ok(self.cents)))
    }

    fn transfer(&mut self, on: On<Transfer>, reply: Reply<Balance>) -> xactor::Result<()> {
        let Transfer { to, cents } = on.event;
        self.cents -= u128::from(cents);
        on.turn.send(to, Credit { cents })?;
        reply.send(on.turn, Balance(Ok(self.cents)))
    }

    fn refuse(on: On<Transfer>, reply: Reply<Balance>, why: Refusal) -> xactor::Result<()> {
        reply.send(on.turn, Balance(Err(why)))
    }

    fn freeze(&mut self, on: On<Freeze>, reply: Reply<Balance>) -> xactor::Result<()> {
        self.frozen_for = on.event.ms;
        reply.send(on.turn, Balance(Ok(self.cents)))
    }
}
