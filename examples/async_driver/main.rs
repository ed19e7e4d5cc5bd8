//! Runs an async chart with no executor, on a bus that only pretends.

mod driver;

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use xactor::prelude::*;

use self::driver::command::{Measure, Sleep};
use self::driver::{Bus, Fault, Sensor};

/// It gives these temperatures.
struct FakeBus(std::array::IntoIter<u8, 3>);

impl Bus for FakeBus {
    async fn write(&mut self, register: u8, value: u8) -> Result<(), Fault> {
        println!("register {register} = {value}");
        Ok(())
    }

    async fn read(&mut self, _: u8) -> Result<u8, Fault> {
        self.0.next().ok_or(Fault::NoAnswer)
    }
}

async fn run() -> Result<(), Fault> {
    let (mut sensor, mut bus) =
        (Machine::new(Sensor::default()), FakeBus([40, 70, 45].into_iter()));
    sensor.dispatch_with(&mut bus, Measure { period: 100 }).await?;
    // A board would sleep until each deadline.
    while let Some(now) = sensor.next_deadline().filter(|&deadline| deadline < 400) {
        sensor.advance_with(&mut bus, now).await?;
        println!("{now}: {} at {} degrees", sensor.state().name(), sensor.data().degrees);
    }
    sensor.dispatch_with(&mut bus, Sleep).await?;
    Ok(())
}

fn main() -> Result<(), Fault> {
    let (mut run, mut context) = (pin!(run()), Context::from_waker(Waker::noop()));
    loop {
        if let Poll::Ready(result) = run.as_mut().poll(&mut context) {
            return result;
        }
    }
}
