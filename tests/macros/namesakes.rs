//! Events whose types have the same name.

use xactor::prelude::*;

struct Item<T>(T);
struct A;
struct B;

mod a {
    pub struct Stop;
}

mod b {
    pub struct Stop;
}

#[derive(Message)]
enum Msg {
    #[message(event)]
    ItemA(Item<A>),
    #[message(event)]
    ItemB(Item<B>),
    #[message(event)]
    StopA(a::Stop),
    #[message(event)]
    StopB(b::Stop),
}

#[derive(Default)]
struct Table(Vec<&'static str>);

#[state_machine(message = Msg, exhaustive)]
impl Table {
    states! { initial Open }
    transitions! {
        Open + Item<A> / take_a,
        Open + Item<B> / { let B = event.0; self.0.push("Item<B>"); },
        Open + a::Stop / { self.0.push("a::Stop") },
        Open + b::Stop / stop_b,
    }

    fn take_a(&mut self, Item(A): Item<A>) {
        self.0.push("Item<A>");
    }

    fn stop_b(&mut self, _: b::Stop) {
        self.0.push("b::Stop");
    }
}

#[derive(Default)]
struct Methods(Vec<&'static str>);

#[actor(message = Msg)]
impl Methods {
    fn item_a(&mut self, _: On<Item<A>>) {
        self.0.push("Item<A>");
    }

    fn item_b(&mut self, _: On<Item<B>>) {
        self.0.push("Item<B>");
    }

    fn stop_a(&mut self, _: On<a::Stop>) {
        self.0.push("a::Stop");
    }

    fn stop_b(&mut self, _: On<b::Stop>) {
        self.0.push("b::Stop");
    }
}

const SENT: [&str; 4] = ["b::Stop", "Item<B>", "a::Stop", "Item<A>"];

/// Through a typed address, which must take each of them.
macro_rules! send_all {
    ($system:ident, $actor:ident) => {
        $system.send($actor, b::Stop).unwrap();
        $system.send($actor, Item(B)).unwrap();
        $system.send($actor, a::Stop).unwrap();
        $system.send($actor, Item(A)).unwrap();
        $system.run_until_idle();
    };
}

#[test]
fn a_table_tells_them_apart() {
    let mut system = Scheduler::<Msg>::default();
    let table = system.spawn(Machine::new(Table::default()));
    send_all!(system, table);
    assert_eq!(system.logic::<Machine<Table>>(table).unwrap().data().0, SENT);
    let triggers = Vec::from_iter(Table::INFO.rows.iter().map(|row| row.triggers[0]));
    assert_eq!(triggers, ["Item<A>", "Item<B>", "a::Stop", "b::Stop"]);
}

#[test]
fn an_actor_tells_them_apart() {
    let mut system = Scheduler::<Msg>::default();
    let actor = system.spawn(Methods::default());
    send_all!(system, actor);
    assert_eq!(system.logic::<Methods>(actor).unwrap().0, SENT);
}
