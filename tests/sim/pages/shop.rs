//! Requests, dead letters, crashes, panics and entities.

use msg::*;
use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::sim::{Link, NodeId, Simulation, Trace, World};
use xactor::{Entity, EntityKind, EntityRef, Requests, Result};

use super::{assert_tells, keep};

#[derive(Debug, Message, Serialize, Deserialize)]
enum Msg {
    Buy(u32),
    Quote(u32),
    Price(u32),
    NoPrice,
    Close,
    Add(u32),
    Expire,
}

/// It does not answer for item 0, and panics for item 13.
struct Stock;

#[state_machine(message = Msg)]
impl Stock {
    states! { initial Fresh, Busy, final Closed }

    transitions! {
        Fresh | Busy + Quote [{ event.0 > 0 }] / quote => Busy,
        Fresh | Busy + Quote / ignore,
        _            + Close                           => Closed,
    }

    fn quote(on: On<Quote>) -> Result<()> {
        assert!(on.event.0 != 13, "an unlucky item");
        on.turn.reply(Price(on.event.0 * 10))
    }
}

struct Till(ActorRef);

#[actor(message = Msg)]
impl Till {
    fn buy(&mut self, on: On<Buy>) -> Result<()> {
        on.turn.request(self.0, Msg::Quote(on.event.0), 50, |_| NoPrice)
    }

    fn price(&mut self, _: On<Price>) {}

    fn no_price(&mut self, _: On<NoPrice>) {}
}

#[derive(Default, Serialize, Deserialize)]
struct Cart(u32);

impl Entity for Cart {
    const KIND: &str = "cart";
}

#[actor(message = Msg)]
impl Cart {
    fn add(&mut self, on: On<Add>) -> Result<()> {
        self.0 += on.event.0;
        on.turn.wake_after(20, Expire)?;
        on.turn.reply(Price(self.0))
    }

    fn expire(&mut self, _: On<Expire>) {
        self.0 = 0;
    }
}

fn depot(world: &mut World<Msg>) -> (NodeId, ActorRef) {
    world.node("depot", |node| {
        let stock = node.spawn(Machine::new(Stock)).untyped();
        node.export("stock", stock);
        stock
    })
}

fn shop(world: &mut World<Msg>) -> (NodeId, ActorRef<Till>) {
    world.node("shop", |node| {
        let stock = node.import("depot", "stock");
        node.spawn(Till(stock))
    })
}

/// The first run in which the declared fault strikes.
fn run_that(tells: &str, simulation: &Simulation<Msg>) -> Trace {
    let mut traces = (0..50).map(|seed| simulation.trace(seed));
    traces.find(|trace| trace.to_string().contains(tells)).unwrap()
}

#[test]
fn requests_have_their_outcomes() {
    let simulation = Simulation::new(|world| {
        let (depot, stock) = depot(world);
        let (shop, till) = shop(world);
        world.links(Link::reliable(2..=2));
        world.send(0..=0, shop, till, Buy(0));
        world.send(10..=10, shop, till, Buy(4));
        world.ask(60..=60, depot, stock, Msg::Quote(7), 5);
        world.ask(70..=70, depot, stock, Msg::Quote(0), 5);
        world.send(80..=80, depot, stock, Msg::Close);
        world.send(90..=90, depot, stock, Msg::Quote(9));
    });
    let story = keep("requests", &simulation.budgets(xactor::Budgets::fuel(100)).trace(0));
    assert_tells(&story, &["answered Price(70)", "no answer came in time", "dropped Quote(9)"]);
}

#[test]
fn lost_frames_and_a_partition() {
    let simulation = Simulation::new(|world| {
        let (_, (shop, till)) = (depot(world), shop(world));
        world.links(Link::lossy(1..=5, 30));
        world.may_partition(20..=20, 10..=10);
        (1..=5).for_each(|item| world.send(0..=50, shop, till, Buy(item)));
    });
    let story = keep("lossy", &run_that("partition", &simulation));
    // A request that arrives after its timeout is still its asker's.
    assert_tells(&story, &["a frame from", "shop/Till#2: dropped Price"]);
    assert!(!story.contains("actor#"), "{story}");
}

#[test]
fn a_crash_and_a_restart() {
    let simulation = Simulation::new(|world| {
        let stock = xactor::Name::<Stock>::default();
        let name = stock.clone();
        let (depot, ()) = world.node("depot", move |node| {
            // So that its address is another in each life.
            (0..node.restarts()).for_each(|_| _ = node.outlet());
            name.set(Some(node.spawn(Machine::new(Stock))));
        });
        world.send(0..=0, depot, &stock, Quote(0));
        world.send(5..=5, depot, &stock, Quote(1));
        world.may_crash(depot, 10..=10, 10..=10);
        world.send(30..=30, depot, &stock, Quote(2));
    });
    let story = keep("restart", &run_that("crashes", &simulation));
    assert_tells(&story, &["depot/Stock#1: Quote(1)", "depot'/Stock#2: Quote(2)"]);
}

#[test]
fn a_panic_in_an_action() {
    let simulation = Simulation::new(|world| {
        let (depot, stock) = depot(world);
        world.send(0..=9, depot, stock, Msg::Quote(13));
    });
    let failure = simulation.search(7..8).unwrap_err();
    assert_tells(&keep("panic", failure.trace()), &["Quote(13)", "ended: error"]);
}

#[test]
fn an_entity_has_its_name_and_its_own_messages() {
    let simulation = Simulation::one_node(|world| {
        let (shop, ()) = world.node("shop", |node| {
            node.open_store();
            node.add_kind(EntityKind::actor(|_| Cart::default()));
        });
        let cart = EntityRef::<Cart>::new("ada");
        world.ask(0..=0, shop, cart.idempotent("click"), Add(3), 1000);
        world.may_crash(shop, 50..=50, 10..=10);
        world.ask(70..=70, shop, &cart, Add(4), 1000);
    });
    let story = keep("entities", &run_that("crashes", &simulation));
    let lines = [
        r#"-> shop/cart "ada": Add(3)  [queued]"#,
        r#"shop/cart "ada", from its queue: Add(3)"#,
        r#"shop/cart "ada" -> itself: Expire"#,
        r#"shop'/cart "ada": answered Price(4)"#,
        "shop commits 1 record\n",
    ];
    assert_tells(&story, &lines);
    assert!(!story.contains("Timeout"), "{story}");
}
