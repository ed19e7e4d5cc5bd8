//! rustc refuses a static library that needs an allocator and has none.
#![no_std]
#![deny(warnings)]

#[cfg(feature = "mistakes")]
mod mistakes;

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

struct Lamp;

#[state_machine(message = Msg, context = Pins, error = Fault)]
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

#[unsafe(no_mangle)]
pub extern "C" fn is_lit_at(force: u8, now: u64) -> bool {
    let (mut machine, mut pins) = (Machine::new(Lamp), Pins { lamp: false });
    machine.dispatch_with(&mut pins, msg::Press { force }).is_ok()
        && machine.advance_with(&mut pins, now).is_ok()
        && pins.lamp
}

#[panic_handler]
fn halt(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {}
}
