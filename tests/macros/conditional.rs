//! `#[cfg]` on states, rows and methods.

use xactor::Chart;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Go,
    #[cfg(not(test))]
    Debug,
}

struct Build(&'static str);

#[state_machine(message = Msg, exhaustive)]
impl Build {
    states! {
        initial Idle,
        #[cfg(test)]
        Testing { #[cfg(not(test))] initial Absent, #[cfg(test)] initial Present },
        #[cfg(not(test))]
        Debugging(NoSuchType) { initial Deep, Deeper },
    }
    transitions! {
        #[cfg(not(test))]
        Idle + msg::Debug | msg::Go / missing => Debugging,
        /// Both kinds of attribute go on a row.
        #[cfg(all(test, not(false)))]
        Idle + msg::Go / name => Testing,
        #[cfg(false)]
        Idle + msg::Go => Nowhere,
        _ + msg::Go / ignore,
    }

    #[cfg(not(test))]
    fn name(&mut self, _: On<msg::Debug>) {}

    #[cfg(test)]
    fn name(&mut self) {
        self.0 = "test";
    }
}

#[test]
fn a_chart_has_only_what_the_build_has() {
    let mut machine = Machine::new(Build(""));
    machine.dispatch(msg::Go).unwrap();
    assert_eq!((machine.state(), machine.data().0), (BuildState::Present, "test"));
    assert_eq!((Build::INFO.states.len(), Build::INFO.rows.len()), (3, 2));
}

struct Worker(u8);

#[actor(message = Msg)]
impl Worker {
    #[cfg(not(test))]
    fn go(&mut self, _: On<msg::Go>, _: On<msg::Debug>) {}

    #[cfg(test)]
    fn go(&mut self, _: On<msg::Go>) {
        self.0 += 1;
    }
}

#[test]
fn an_actor_has_only_what_the_build_has() {
    let mut system = Scheduler::<Msg>::default();
    let worker = system.spawn(Worker(0));
    system.send(worker, msg::Go).unwrap();
    system.run_until_idle();
    assert_eq!(system.logic::<Worker>(worker).unwrap().0, 1);
}

struct Muted(u32);

#[actor(message = Msg)]
impl Muted {
    #[cfg(not(test))]
    fn go(&mut self, _: On<msg::Go>) {
        self.add(1);
    }

    fn add(&mut self, amount: u32) {
        self.0 += amount;
    }
}

#[test]
fn an_actor_may_have_every_handler_switched_off() {
    let (mut system, mut muted) = (Scheduler::<Msg>::default(), Muted(0));
    muted.add(2);
    let muted = system.spawn(muted);
    system.send(muted.untyped(), msg::Go).unwrap();
    system.run_until_idle();
    assert_eq!(system.logic::<Muted>(muted).map(|muted| muted.0), Some(2));
}
