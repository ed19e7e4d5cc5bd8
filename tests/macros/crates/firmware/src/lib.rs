//! rustc refuses a static library that needs an allocator and has none.
#![no_std]
#![deny(warnings)]

#[cfg(feature = "mistakes")]
mod mistakes;

#[path = "../../../../../examples/async_driver/driver.rs"]
mod driver;

use core::task::{Context, Waker};

use serde::{Deserialize, Serialize};
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Press { force: u8 },
    Lit,
}

struct Pins {
    lamp: bool,
}

enum Fault {
    TooHard,
    Chart,
}

impl From<xactor::Error> for Fault {
    fn from(_: xactor::Error) -> Self {
        Self::Chart
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Lamp;

#[state_machine(message = Msg, context = Pins, error = Fault, serde)]
impl Lamp {
    states! { initial Off, On(u8) }
    transitions! {
        Off + msg::Press / light / raise(msg::Lit) => On,
        On  + after(*on) / darken                  => Off,
    }

    fn light(press: msg::Press, pins: &mut Pins) -> Result<u8, Fault> {
        pins.lamp = true;
        if press.force < 100 { Ok(press.force) } else { Err(Fault::TooHard) }
    }

    fn darken(pins: &mut Pins) {
        pins.lamp = false;
    }
}

#[derive(Serialize, Deserialize)]
struct Panel;

#[state_machine(message = Msg, context = Pins, error = Fault, serde)]
impl Panel {
    states! { initial parallel Both { chart Left(Lamp), Right } }
    transitions! { Right + every(10) / {} }
}

#[unsafe(no_mangle)]
pub extern "C" fn is_lit_at(force: u8, now: u64) -> bool {
    let (mut machine, mut pins) = (Machine::new(Panel), Pins { lamp: false });
    machine.dispatch_with(&mut pins, msg::Press { force }).is_ok()
        && machine.advance_with(&mut pins, now).is_ok()
        && pins.lamp
}

struct NoBus;

impl driver::Bus for NoBus {
    async fn write(&mut self, _: u8, _: u8) -> Result<(), driver::Fault> {
        Ok(())
    }

    async fn read(&mut self, _: u8) -> Result<u8, driver::Fault> {
        Err(driver::Fault::NoAnswer)
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn wakes_at_once(period: u16) -> bool {
    let (mut sensor, mut bus) = (Machine::new(driver::Sensor::default()), NoBus);
    let call = core::pin::pin!(sensor.dispatch_with(&mut bus, driver::command::Measure { period }));
    call.poll(&mut Context::from_waker(Waker::noop())).is_ready()
}

#[panic_handler]
fn halt(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {}
}
