use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Push,
}

#[derive(Default)]
struct Menu;
#[state_machine(message = Msg)]
impl Menu {
    states! { initial Top, chart Inner(Menu) }
    transitions! { Top + Push => Inner }
}

#[derive(Default)]
struct List<T>(T);
#[state_machine(message = Msg)]
impl<T: Default> List<T> {
    states! { initial Head, chart Tail(Self) }
    transitions! { Head + Push => Tail }
}

#[derive(Default)]
struct Hen;
#[state_machine(message = Msg)]
impl Hen {
    states! { initial Idle, chart Laying(Egg) }
    transitions! { Idle + Push => Laying }
}

#[derive(Default)]
struct Egg;
#[state_machine(message = Msg)]
impl Egg {
    states! { initial Idle, chart Hatching(Hen) }
    transitions! { Idle + Push => Hatching }
}

#[derive(Default)]
struct Around<T>(Option<T>);
#[state_machine(message = Msg)]
impl<T: Default> Around<T> {
    states! { initial Idle, chart Inside(T) }
    transitions! { Idle + Push => Inside }
}

#[derive(Default)]
struct Wrapped;
#[state_machine(message = Msg)]
impl Wrapped {
    states! { initial Idle, chart Again(Around<Wrapped>) }
    transitions! { Idle + Push => Again }
}

fn main() {
    _ = Machine::new(Menu).dispatch(Push);
    _ = Machine::new(Hen).dispatch(Push);
}
