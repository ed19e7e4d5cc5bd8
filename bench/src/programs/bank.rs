//! Tellers move money between random accounts: teller, account, account, teller.

use crate::race::Plan;

#[derive(Clone, Copy)]
pub struct Size {
    pub tellers: u64,
    pub accounts: usize,
    pub transfers: u64,
}

impl Size {
    pub fn of(plan: &Plan, times: usize) -> Self {
        let (tellers, accounts) = (50 * times as u64, 1000 * times);
        Self { tellers, accounts, transfers: plan.size(2_000_000, 1000) / tellers }
    }

    pub fn messages(self) -> u64 {
        3 * self.tellers * self.transfers
    }
}

pub fn run(plan: &Plan, times: usize) -> Vec<f64> {
    let size = Size::of(plan, times);
    plan.race(size.messages(), &[&|| ours::run(size), &|| theirs::run(size)])
}

/// xactor's side, for the enum `Msg` that is in scope.
macro_rules! bank {
    () => {
        use std::rc::Rc;

        use xactor::prelude::*;

        use $crate::race::{Lap, lap};

        struct Account(u64);

        #[actor(message = Msg)]
        impl Account {
            fn debit(&mut self, on: On<msg::Debit>) -> xactor::Result<()> {
                let msg::Debit { to, teller, cents } = on.event;
                self.0 = self.0.wrapping_sub(cents);
                on.turn.send(to, msg::Credit { teller, cents })
            }

            fn credit(&mut self, on: On<msg::Credit>) -> xactor::Result<()> {
                self.0 = self.0.wrapping_add(on.event.cents);
                on.turn.send(on.event.teller, msg::Booked)
            }
        }

        struct Teller {
            accounts: Rc<[ActorRef<Account>]>,
            random: fastrand::Rng,
            left: u64,
        }

        #[actor(message = Msg)]
        impl Teller {
            fn booked(&mut self, on: On<msg::Booked>) -> xactor::Result<()> {
                let Some(left) = self.left.checked_sub(1) else { return Ok(()) };
                self.left = left;
                let [from, to] =
                    [(); 2].map(|()| self.accounts[self.random.usize(..self.accounts.len())]);
                let teller = on.turn.me();
                on.turn.send(from, msg::Debit { to: to.untyped(), teller, cents: left })
            }
        }

        pub fn run(size: $crate::programs::bank::Size) -> Lap {
            let mut system = Scheduler::<Msg>::default();
            let accounts = Rc::from_iter((0..size.accounts).map(|_| system.spawn(Account(0))));
            for seed in 0..size.tellers {
                let (accounts, random) = (Rc::clone(&accounts), fastrand::Rng::with_seed(seed));
                let teller = system.spawn(Teller { accounts, random, left: size.transfers });
                system.send(teller, msg::Booked).unwrap();
            }
            lap(|| {
                system.run_until_idle();
                system.logic::<Account>(accounts[0]).unwrap().0
            })
        }
    };
}

pub(super) use bank;

mod ours {
    use crate::programs::{Msg, msg};

    bank!();
}

mod theirs {
    use std::rc::Rc;
    use std::time::Instant;

    use stakker::*;

    use super::Size;
    use crate::race::{Lap, lap};

    struct Account(u64);

    impl Account {
        fn init(_: CX![]) -> Option<Self> {
            Some(Self(0))
        }

        fn debit(&mut self, _: CX![], to: Actor<Self>, teller: Actor<Teller>, cents: u64) {
            self.0 = self.0.wrapping_sub(cents);
            call!([to], credit(teller, cents));
        }

        fn credit(&mut self, _: CX![], teller: Actor<Teller>, cents: u64) {
            self.0 = self.0.wrapping_add(cents);
            call!([teller], booked());
        }
    }

    struct Teller {
        accounts: Rc<[ActorOwn<Account>]>,
        random: fastrand::Rng,
        left: u64,
    }

    impl Teller {
        fn init(_: CX![], teller: Self) -> Option<Self> {
            Some(teller)
        }

        fn booked(&mut self, cx: CX![]) {
            let Some(left) = self.left.checked_sub(1) else { return };
            self.left = left;
            let [from, to] =
                [(); 2].map(|()| &self.accounts[self.random.usize(..self.accounts.len())]);
            let (to, teller) = (Actor::clone(to), cx.this().clone());
            call!([from], debit(to, teller, left));
        }
    }

    pub fn run(size: Size) -> Lap {
        let now = Instant::now();
        let s = &mut Stakker::new(now);
        let accounts =
            Rc::from_iter((0..size.accounts).map(|_| actor!(s, Account::init(), ret_nop!())));
        let tellers = Vec::from_iter((0..size.tellers).map(|seed| {
            let (accounts, random) = (Rc::clone(&accounts), fastrand::Rng::with_seed(seed));
            let teller = Teller { accounts, random, left: size.transfers };
            actor!(s, Teller::init(teller), ret_nop!())
        }));
        s.run(now, false);
        tellers.iter().for_each(|teller| call!([teller], booked()));
        lap(|| {
            s.run(now, false);
            accounts[0].query(s, |account, _| account.0).unwrap()
        })
    }
}
