#![forbid(warnings)]

use billing::{Billing, Cashier, Paid, Pay};
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Failed(xactor::NoAnswer),
    #[message(include)]
    Billing(Billing),
}

struct Customer;

#[actor(message = Msg)]
impl Customer {
    #[start]
    fn pay(turn: &mut Turn<Msg>, me: ActorRef<Self>) -> xactor::Result<()> {
        let cashier = turn.spawn_child(Cashier)?;
        me.request(turn, cashier, Pay(5), 10, msg::Failed)
    }

    fn paid(on: On<Paid>) -> xactor::Result<()> {
        on.turn.finish(on.event)
    }

    fn failed(on: On<msg::Failed>) -> Result<(), xactor::NoAnswer> {
        Err(on.event.0)
    }
}

fn main() {
    assert_eq!(Msg::NAMES, ["Failed", "Billing.Pay", "Billing.Paid", "Billing.Tax.Note"]);
    assert_eq!(Msg::from(String::new()).index(), 3);
    let mut system = Scheduler::default();
    let customer = system.spawn(Customer);
    system.run_until_idle();
    assert!(matches!(system.output_of(customer), Some(Msg::Billing(Billing::Paid(5)))));
}
