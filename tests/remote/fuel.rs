//! Executions end across nodes.

use std::cell::RefCell;
use std::rc::Rc;

use xactor::prelude::*;
use xactor::remote::Settings;

use crate::rig::*;

#[test]
fn two_replies_to_every_message_spend_one_budget_on_each_node() {
    let net = Net::with(Settings::default(), Budgets::fuel(30), &["a", "b"]);
    let (mut net, client, server, far) = pair_in(net);
    net.at("a").run(&client, move |turn| turn.send(far, Msg::Split));
    net.pass(1000);
    let splits = client.take().len() + server.take().len();
    assert!((30..=60).contains(&splits), "{splits} messages");
    net.pass(1000);
    assert_eq!(client.take().len() + server.take().len(), 0);
}

/// Notes the execution and fuel of each of its turns.
struct Meter(Rc<RefCell<Vec<(CorrelationId, u32)>>>);

impl ActorLogic<Msg> for Meter {
    fn handle(&mut self, turn: &mut Turn<Msg>, cause: Envelope<Msg>) -> Handled {
        self.0.borrow_mut().push((turn.correlation(), turn.fuel()));
        if let Msg::Meet(far) = cause.payload {
            turn.watch(far)?;
            turn.send(far, Msg::Echo(0))?;
        }
        Ok(())
    }
}

#[test]
fn a_reply_comes_back_in_the_same_execution_with_both_sends_paid() {
    let (mut net, _, _, far) = pair();
    let turns = Rc::default();
    let meter: ActorRef = net.at("a").scheduler.spawn(Meter(Rc::clone(&turns)));
    net.at("a").send(meter, [Msg::Meet(far)]);
    net.settle();
    let [(first, before), (second, after)] = turns.borrow()[..] else { panic!("two turns") };
    assert_eq!((second, after), (first, before - 3));
}

#[test]
fn a_balance_is_kept_for_the_stated_time_and_then_forgotten() {
    let net = Net::with(Settings::default().keep_balances(1000), Budgets::fuel(30), &["a", "b"]);
    let (mut net, _, _, far) = pair_in(net);
    let turns = Rc::default();
    let meter: ActorRef = net.at("a").scheduler.spawn(Meter(Rc::clone(&turns)));
    net.at("a").send(meter, [Msg::Meet(far)]);
    net.pass(1000);
    let (execution, _) = turns.borrow()[0];
    assert_eq!(net.at("a").scheduler.fuel_of(execution), 27);
    net.pass(1100);
    assert_eq!(net.at("a").scheduler.fuel_of(execution), 30);
}
