//! Executions end across nodes.

use std::cell::{Cell, RefCell};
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
    let [(first, before), (second, after)] = round_trip(Budgets::fuel(30));
    assert_eq!((second, after), (first, before - 3));
}

#[test]
fn default_budgets_keep_no_balances() {
    let [(first, before), (second, after)] = round_trip(Budgets::default());
    assert_ne!(first, second, "the first execution was held open");
    assert_eq!([before, after], [u32::MAX; 2]);
}

fn round_trip(budgets: Budgets) -> [(CorrelationId, u32); 2] {
    let (mut net, _, _, far) = pair_in(Net::with(Settings::default(), budgets, &["a", "b"]));
    let turns = Rc::default();
    let meter: ActorRef = net.at("a").scheduler.spawn(Meter(Rc::clone(&turns)));
    net.at("a").send(meter, [Msg::Meet(far)]);
    net.settle();
    turns.take().try_into().expect("two turns")
}

#[test]
fn an_execution_is_held_open_for_the_stated_time_and_then_closed() {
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

/// More executions than a node holds open.
const CROWD: u64 = 10_000;

/// Has a crowd of executions cross from `a` to an actor of their own.
fn bustle(net: &mut Net) {
    let (client, _) = (net.at("a").probe(), net.at("b").serve("busy"));
    let far = net.at("a").import("b", "busy");
    net.settle();
    (0..CROWD)
        .for_each(|number| net.at("a").run(&client, move |it| it.send(far, Msg::Number(number))));
    net.settle();
}

/// Spends all that it can, and notes how much that was. `Split` waits until after the next message.
struct Spender(Rc<RefCell<Vec<u32>>>, Option<xactor::Cause>);

impl ActorLogic<Msg> for Spender {
    fn handle(&mut self, turn: &mut Turn<Msg>, cause: Envelope<Msg>) -> Handled {
        if cause.payload == Msg::Split {
            self.1 = Some(turn.keep());
            return Ok(());
        }
        let spend = |turn: &mut Turn<Msg>| {
            self.0.borrow_mut().push(turn.fuel());
            turn.spend(turn.fuel())
        };
        spend(turn)?;
        Ok(self.1.take().map_or(Ok(()), |kept| turn.resume(kept, spend))?)
    }
}

/// What two messages of one execution can spend on `b`, if this happens between them.
fn spent_around(first: Msg, pause: impl FnOnce(&mut Net)) -> Vec<u32> {
    let mut net = Net::with(Settings::default(), Budgets::fuel(30), &["a", "b"]);
    let spent = Rc::default();
    let Site { node, scheduler, .. } = net.at("b");
    let spender: ActorRef = scheduler.spawn(Spender(Rc::clone(&spent), None));
    node.export(scheduler, "spender", spender).unwrap();
    let (far, client) = (net.at("a").import("b", "spender"), net.at("a").probe());
    let kept = Rc::new(Cell::new(None));
    let keep = kept.clone();
    net.at("a").run(&client, move |turn| {
        keep.set(Some(turn.keep()));
        turn.send(far, first)
    });
    net.settle();
    pause(&mut net);
    let cause = kept.take().unwrap();
    net.at("a").run(&client, move |turn| turn.resume(cause, |turn| turn.send(far, Msg::Number(1))));
    net.settle();
    spent.take()
}

#[test]
fn a_balance_lasts_for_the_stated_time_however_many_executions_cross() {
    let pause = |time| {
        move |net: &mut Net| {
            bustle(net);
            net.pass(time);
        }
    };
    assert_eq!(spent_around(Msg::Number(0), pause(59_000)), [29, 0]);
    assert_eq!(spent_around(Msg::Number(0), pause(180_100)), [29, 28]);
}

#[test]
fn an_execution_that_waits_while_a_crowd_passes_keeps_its_one_balance() {
    assert_eq!(spent_around(Msg::Split, bustle), [28, 0]);
}

#[test]
fn a_runaway_in_a_crowd_costs_no_other_execution_its_fuel() {
    // Jobs go to two nodes in turn, so each of those sees every second execution.
    let mut net = Net::with(Settings::default(), Budgets::fuel(1000), &["a", "b", "c"]);
    let client = net.at("a").probe();
    let servers = ["b", "c"].map(|node| net.at(node).serve("server"));
    let [to_b, to_c] = ["b", "c"].map(|node| net.at("a").import(node, "server"));
    let job = |net: &mut Net, to, cost| {
        net.at("a").run(&client, move |turn| turn.spend(cost).and(turn.send(to, Msg::Number(0))));
    };
    let kept = Rc::new(Cell::new(None));
    for round in 0..30 {
        job(&mut net, to_b, 999);
        if round == 10 {
            let keep = kept.clone();
            net.at("a").run(&client, move |turn| {
                keep.set(Some(turn.keep()));
                turn.send(to_c, Msg::Number(0))
            });
        }
        [to_b, to_c].repeat(1000).into_iter().for_each(|to| job(&mut net, to, 600));
        net.settle();
        servers.iter().for_each(|server| drop(server.take()));
    }
    let healthy = kept.take().unwrap();
    net.at("a")
        .run(&client, move |turn| turn.resume(healthy, |turn| turn.send(to_b, Msg::Echo(7))));
    net.settle();
    assert_eq!(client.messages(), [Msg::Number(7)]);
}

/// Spends most of its first message's fuel, and holds that execution until its second.
struct Hoarder(Rc<RefCell<Vec<u32>>>, Option<xactor::Cause>);

impl ActorLogic<Msg> for Hoarder {
    fn handle(&mut self, turn: &mut Turn<Msg>, _: Envelope<Msg>) -> Handled {
        self.0.borrow_mut().push(turn.fuel());
        self.1 = (self.0.borrow().len() == 1).then(|| turn.keep());
        Ok(turn.spend(if self.1.is_some() { 900 } else { 0 })?)
    }
}

#[test]
fn the_stated_time_counts_from_a_message_that_closes_a_long_execution() {
    let settings = Settings::default().keep_balances(10_000);
    let (mut net, fuel) = (Net::with(settings, Budgets::fuel(1000), &["a", "b"]), Rc::default());
    let Site { node, scheduler, .. } = net.at("b");
    let hoarder: ActorRef = scheduler.spawn(Hoarder(Rc::clone(&fuel), None));
    node.export(scheduler, "hoarder", hoarder).unwrap();
    let (client, far) = (net.at("a").probe(), net.at("a").import("b", "hoarder"));
    let kept = Rc::new(Cell::new(None));
    for time in [0, 29_900, 30_100] {
        net.pass(time - net.now);
        let kept = kept.clone();
        net.at("a").run(&client, move |turn| {
            let cause = kept.take().unwrap_or_else(|| turn.keep());
            turn.resume(cause, |turn| {
                kept.set(Some(turn.keep()));
                turn.send(far, Msg::Number(0))
            })
        });
    }
    net.pass(100);
    assert_eq!(fuel.take(), [999, 99, 99]);
}

#[test]
fn the_default_budgets_send_no_balances() {
    let [plain, metered] = [Budgets::default(), Budgets::fuel(1000)].map(|budgets| {
        let (mut net, _, _, far) = pair_in(Net::with(Settings::default(), budgets, &["a", "b"]));
        net.at("a").send(far, (0..1000).map(|_| Msg::Number(1)));
        net.settle();
        net.history.iter().map(|frame| frame.bytes.len()).max().unwrap() / 1000
    });
    // Ten bytes of message, and two for its kind and length.
    assert_eq!([plain, metered], [12, 15]);
}
