//! The actors that both loops run: a traffic light, and a thread that presses its button.

use std::thread;
use std::time::Duration;

use msg::*;
use xactor::Host;
use xactor::prelude::*;

#[derive(Message)]
pub enum Msg {
    Press,
}

pub struct Light;

#[state_machine(message = Msg)]
impl Light {
    states! { initial Green, Amber, Red, final Off }

    transitions! {
        Green + Press     => Amber,
        Amber + after(20) => Red,
        Red   + after(30) => Off,
    }
}

/// Prints each transition.
struct Printer;

impl xactor::Observer<Msg> for Printer {
    fn noticed(&mut self, notice: &xactor::Notice) {
        if let xactor::Notice::Transition(row) = notice {
            println!("{} + {} => {}", row.source, row.trigger, row.target.unwrap_or(row.source));
        }
    }
}

/// A host that ends once the light is off.
pub fn host() -> (Host<Msg>, ActorRef<Light>) {
    let (mut host, handle) = Host::new();
    host.observe(Printer);
    let light = host.spawn(Machine::new(Light));
    thread::spawn(move || {
        thread::sleep(Duration::from_millis(200));
        handle.blocking_send(light, Press)
    });
    (host, light)
}
