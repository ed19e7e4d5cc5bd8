//! A chart of over fifty states, with every sort of state and row.

use msg::*;
use xactor::prelude::*;
use xactor::sim::Trace;

#[derive(Debug, Message)]
enum Msg {
    Power,
    Done,
    Go { metres: u32 },
    Obstacle,
    Sample,
    Signal,
    Cold,
    Storm,
    Clear,
    Fault,
    Ping,
    Retire,
}

#[derive(Default)]
struct Upload;

#[state_machine(message = Msg)]
impl Upload {
    states! { initial Packing, Sending, Confirming, final Sent }

    transitions! {
        Packing    + after(10) => Sending,
        Sending    + Signal    => Confirming,
        Confirming + Signal    => Sent,
        Confirming + Fault     => Sending,
    }
}

#[derive(Default)]
struct Rover {
    pings: u32,
    trips: u32,
}

#[state_machine(message = Msg)]
impl Rover {
    states! {
        initial Off,
        Booting { initial SelfTest, Calibrating, Deploying, final Booted },
        parallel Awake {
            Mission {
                initial Idle,
                Driving { initial Planning, Rolling, Avoiding { initial Scanning, Reversing, Turning }, Parking },
                Science {
                    initial Aiming,
                    Drilling { initial Lowering, Boring, Raising },
                    Analysing { initial Heating, Measuring },
                    chart Reporting(Upload),
                },
                deep history Resumed,
            },
            Radio { initial Silent, Listening, Linked { initial Greeting, chart Dumping(Upload), Waiting } },
            Climate { initial Mild, Warming, Venting },
        },
        Safe { initial Folding, Sheltering, Checking },
        Broken { initial Diagnosing, Patching, Rebooting },
        final Retired,
    }

    transitions! {
        Off         + Power                         => Booting,
        SelfTest    + Done                          => Calibrating,
        SelfTest    + Fault                         => Diagnosing,
        Calibrating + Done                          => Deploying,
        Deploying   + Done                          => Booted,
        Booting     + done                          => Awake,
        Idle        + Go [{ event.metres > 0 }] / count => Driving,
        Idle        + Sample                        => Science,
        Planning    + Done                          => Rolling,
        Rolling     + Obstacle                      => Avoiding,
        Rolling     + Done                          => Parking,
        Rolling     + after(5000)                   => Rolling,
        Scanning    + Done                          => Reversing,
        Reversing   + Done                          => Turning,
        Turning     + Done                          => Planning,
        Parking     + Done                          => Idle,
        Driving     + Sample / defer,
        Aiming      + Done                          => Drilling,
        Lowering    + Done                          => Boring,
        Boring      + Done | Obstacle               => Raising,
        Raising     + Done                          => Analysing,
        Heating     + Done                          => Measuring,
        Measuring   + Done                          => Reporting,
        Reporting   + done                          => Idle,
        Silent      + Signal                        => Listening,
        Listening   + Signal                        => Linked,
        Greeting    + Signal                        => Dumping,
        Dumping     + done                          => Waiting,
        Waiting     + after(9000)                   => Silent,
        Mild        + Cold                          => Warming,
        Warming     + after(600)                    => Venting,
        Venting     + after(100)                    => Mild,
        Awake       + Storm                         => Safe,
        Awake       + Fault                         => Broken,
        Awake       + entry / count,
        Folding     + Done                          => Sheltering,
        Sheltering  + Clear                         => Checking,
        Checking    + Done                          => Resumed,
        Checking    + Cold                          => Listening & Warming,
        Diagnosing  + Done                          => Patching,
        Patching    + Done                          => Rebooting,
        Rebooting   + Power                         => Booting,
        _           + Ping / { self.pings += 1 },
        _           + Retire                        => Retired,
    }

    fn count(&mut self) {
        self.trips += 1;
    }
}

#[test]
fn a_large_chart() {
    let (mut system, mut trace) = (Scheduler::<Msg>::default(), Trace::default());
    let rover = system.spawn(Machine::new(Rover::default())).untyped();
    let done = |times| (0..times).map(|_| Msg::Done);
    let drive = [Msg::Go { metres: 5 }, Msg::Done, Msg::Sample, Msg::Obstacle];
    let talk = [Msg::Signal, Msg::Signal, Msg::Signal, Msg::Ping, Msg::Signal, Msg::Storm];
    let messages = [Msg::Power].into_iter().chain(done(3)).chain(drive).chain(done(6)).chain(talk);
    for (now, message) in (1..).zip(messages) {
        system.advance(now * 10);
        system.send(rover, message).unwrap();
        trace.run(&mut system);
    }
    assert!(Rover::INFO.states.len() + 2 * Upload::INFO.states.len() >= 50);
    super::assert_tells(&super::keep("rover", &trace), &["[Sending + Signal => Confirming]"]);
}
