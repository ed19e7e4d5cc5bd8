//! A turnstile that counts its takings and its alarms.

#[derive(Clone, Copy, xactor::Message)]
pub enum Event {
    Coin,
    Push,
}

const EVENTS: [Event; 2] = [Event::Coin, Event::Push];

#[derive(Default)]
struct Counts {
    takings: u64,
    alarms: u64,
}

impl Counts {
    fn sum(&self) -> u64 {
        self.takings * 1000 + self.alarms
    }
}

pub mod with_xactor {
    use super::event::*;
    use super::{Counts, Event};

    pub const EVENTS: [Event; 2] = super::EVENTS;

    #[xactor::state_machine(message = Event)]
    impl Counts {
        states! { initial Locked, Unlocked }

        transitions! {
            Locked   + Coin / take => Unlocked,
            Locked   + Push / alarm,
            Unlocked + Push        => Locked,
        }

        fn take(&mut self) {
            self.takings += 1;
        }

        fn alarm(&mut self) {
            self.alarms += 1;
        }
    }

    pub fn run(events: &[Event]) -> u64 {
        let mut machine = xactor::Machine::new(Counts::default());
        for &event in events {
            machine.dispatch(event).unwrap();
        }
        machine.data().sum()
    }
}

pub mod with_match {
    use super::{Counts, Event};

    pub const EVENTS: [Event; 2] = super::EVENTS;

    pub fn run(events: &[Event]) -> u64 {
        let (mut locked, mut counts) = (true, Counts::default());
        for event in events {
            match (locked, event) {
                (true, Event::Coin) => (locked, counts.takings) = (false, counts.takings + 1),
                (true, Event::Push) => counts.alarms += 1,
                (false, Event::Push) => locked = true,
                (false, Event::Coin) => {}
            }
        }
        counts.sum()
    }
}

pub mod with_statig {
    use statig::prelude::*;

    use super::{Counts, Event};

    pub const EVENTS: [Event; 2] = super::EVENTS;

    struct Turnstile(Counts);

    #[state_machine(initial = "State::locked()")]
    impl Turnstile {
        #[state]
        fn locked(&mut self, event: &Event) -> Outcome<State> {
            match event {
                Event::Coin => {
                    self.0.takings += 1;
                    Transition(State::unlocked())
                }
                Event::Push => {
                    self.0.alarms += 1;
                    Handled
                }
            }
        }

        #[state]
        fn unlocked(event: &Event) -> Outcome<State> {
            match event {
                Event::Push => Transition(State::locked()),
                Event::Coin => Handled,
            }
        }
    }

    pub fn run(events: &[Event]) -> u64 {
        let mut machine = Turnstile(Counts::default()).uninitialized_state_machine().init();
        events.iter().for_each(|event| machine.handle(event));
        machine.0.sum()
    }
}

pub mod with_smlang {
    pub const EVENTS: [Events; 2] = [Events::Coin, Events::Push];

    smlang::statemachine! {
        derive_events: [Clone, Copy],
        transitions: {
            *Locked + Coin / take = Unlocked,
            Locked + Push / alarm = Locked,
            Unlocked + Push = Locked,
        }
    }

    impl StateMachineContext for super::Counts {
        fn take(&mut self) -> Result<(), ()> {
            self.takings += 1;
            Ok(())
        }

        fn alarm(&mut self) -> Result<(), ()> {
            self.alarms += 1;
            Ok(())
        }
    }

    pub fn run(events: &[Events]) -> u64 {
        let mut machine = StateMachine::new(super::Counts::default());
        events.iter().for_each(|&event| _ = machine.process_event(event));
        machine.context().sum()
    }
}

pub mod with_rust_fsm {
    pub const EVENTS: [gate::Input; 2] = [gate::Input::Coin, gate::Input::Push];

    rust_fsm::state_machine! {
        #[derive(Clone, Copy)]
        pub gate(Locked)

        Locked(Coin) => Unlocked [Take],
        Locked(Push) => Locked [Alarm],
        Unlocked(Push) => Locked,
    }

    pub fn run(events: &[gate::Input]) -> u64 {
        let (mut machine, mut counts) = (gate::StateMachine::new(), super::Counts::default());
        for event in events {
            match machine.consume(event) {
                Ok(Some(gate::Output::Take)) => counts.takings += 1,
                Ok(Some(gate::Output::Alarm)) => counts.alarms += 1,
                _ => {}
            }
        }
        counts.sum()
    }
}
