//! The driver of a temperature sensor on an async bus. It needs neither `std` nor an allocator.

use xactor::prelude::*;

use self::command::{Measure, Sleep};

#[derive(Message)]
pub enum Command {
    Measure { period: u16 },
    Sleep,
}

/// What a board's support crate would provide.
pub trait Bus {
    async fn write(&mut self, register: u8, value: u8) -> Result<(), Fault>;
    async fn read(&mut self, register: u8) -> Result<u8, Fault>;
}

#[derive(Debug)]
pub enum Fault {
    NoAnswer,
    Stopped,
}

impl From<xactor::Error> for Fault {
    fn from(_: xactor::Error) -> Self {
        Self::Stopped
    }
}

const POWER: u8 = 0x01;
const FAN: u8 = 0x02;
const TEMPERATURE: u8 = 0x10;

#[derive(Default)]
pub struct Sensor {
    pub degrees: u8,
}

#[state_machine(message = Command, context = B, error = Fault)]
impl<B: Bus> Sensor {
    states! {
        initial Asleep,
        Awake(u16) { initial Warming, Measuring { initial Cool, Hot } },
    }

    transitions! {
        Asleep    + Measure / period                        => Awake,
        Awake     + entry / write(POWER, 1),
        Awake     + exit / write(POWER, 0),
        Awake     + Sleep                                   => Asleep,
        Warming   + after(5)                                => Measuring,
        Measuring + every(*awake) / sample,
        Cool      + always [{ self.degrees > 60 }]          => Hot,
        Hot       + always [{ self.degrees < 50 }]          => Cool,
        Hot       + entry / write(FAN, 1),
        Hot       + exit / write(FAN, 0),
    }

    fn period(measure: Measure) -> u16 {
        measure.period
    }

    async fn write(bus: &mut B, register: u8, value: u8) -> Result<(), Fault> {
        bus.write(register, value).await
    }

    async fn sample(&mut self, bus: &mut B) -> Result<(), Fault> {
        self.degrees = bus.read(TEMPERATURE).await?;
        Ok(())
    }
}
