//! Two towers of four levels, with an entry and an exit action on every state.
//!
//! `Flip` moves between a tower's two leaves, `Cross` to the other tower, and `Again` to the first
//! leaf. `Tick` is handled at the top.

#[derive(Clone, Copy, xactor::Message)]
pub enum Event {
    Flip,
    Cross,
    Again,
    Tick,
}

const EVENTS: [Event; 4] = [Event::Flip, Event::Cross, Event::Again, Event::Tick];

/// Weighs entries, exits and ticks differently.
#[derive(Default)]
struct Score(u64);

const ENTRY: u64 = 1;
const EXIT: u64 = 1 << 16;
const TICK: u64 = 1 << 32;

pub mod with_xactor {
    use super::event::*;
    use super::*;

    pub const EVENTS: [Event; 4] = super::EVENTS;

    #[xactor::state_machine(message = Event)]
    impl Score {
        states! {
            initial A1 { initial A2 { initial A3 { initial A4, A5 } } },
            B1 { initial B2 { initial B3 { initial B4, B5 } } },
        }

        transitions! {
            A1 | A2 | A3 | A4 | A5 | B1 | B2 | B3 | B4 | B5 + entry / enter,
            A1 | A2 | A3 | A4 | A5 | B1 | B2 | B3 | B4 | B5 + exit / leave,
            A4 + Flip => A5, A5 + Flip => A4, A3 + Again => A4, A2 + Cross => B1,
            B4 + Flip => B5, B5 + Flip => B4, B3 + Again => B4, B2 + Cross => A1,
            A1 | B1 + Tick / tick,
        }

        fn enter(&mut self) {
            self.0 += ENTRY;
        }

        fn leave(&mut self) {
            self.0 += EXIT;
        }

        fn tick(&mut self) {
            self.0 += TICK;
        }
    }

    pub fn run(events: &[Event]) -> u64 {
        let mut machine = xactor::Machine::new(Score::default());
        for &event in events {
            machine.dispatch(event).unwrap();
        }
        machine.data().0
    }
}

pub mod with_match {
    use super::*;

    pub const EVENTS: [Event; 4] = super::EVENTS;

    #[derive(Clone, Copy)]
    enum Leaf {
        A4,
        A5,
        B4,
        B5,
    }

    pub fn run(events: &[Event]) -> u64 {
        use {Event::*, Leaf::*};
        let (mut leaf, mut score) = (A4, 4 * ENTRY);
        for event in events {
            let (next, levels) = match (leaf, event) {
                (A4, Flip) => (A5, 1),
                (A5, Flip) => (A4, 1),
                (B4, Flip) => (B5, 1),
                (B5, Flip) => (B4, 1),
                (A4 | A5, Again) => (A4, 1),
                (B4 | B5, Again) => (B4, 1),
                (A4 | A5, Cross) => (B4, 4),
                (B4 | B5, Cross) => (A4, 4),
                (_, Tick) => {
                    score += TICK;
                    continue;
                }
            };
            (leaf, score) = (next, score + levels * (EXIT + ENTRY));
        }
        std::hint::black_box(leaf);
        score
    }
}

pub mod with_statig {
    use statig::prelude::*;

    use super::{ENTRY, EXIT, Event, Score, TICK};

    pub const EVENTS: [Event; 4] = super::EVENTS;

    struct Towers(Score);

    fn on(matches: bool, target: State) -> Outcome<State> {
        if matches { Transition(target) } else { Super }
    }

    #[state_machine(initial = "State::a4()")]
    impl Towers {
        #[action]
        fn enter(&mut self) {
            self.0.0 += ENTRY;
        }

        #[action]
        fn leave(&mut self) {
            self.0.0 += EXIT;
        }

        #[superstate(entry_action = "enter", exit_action = "leave")]
        fn a1(&mut self) -> Outcome<State> {
            self.0.0 += TICK;
            Handled
        }

        #[superstate(superstate = "a1", entry_action = "enter", exit_action = "leave")]
        fn a2(event: &Event) -> Outcome<State> {
            on(matches!(event, Event::Cross), State::b4())
        }

        #[superstate(superstate = "a2", entry_action = "enter", exit_action = "leave")]
        fn a3(event: &Event) -> Outcome<State> {
            on(matches!(event, Event::Again), State::a4())
        }

        #[state(superstate = "a3", entry_action = "enter", exit_action = "leave")]
        fn a4(event: &Event) -> Outcome<State> {
            on(matches!(event, Event::Flip), State::a5())
        }

        #[state(superstate = "a3", entry_action = "enter", exit_action = "leave")]
        fn a5(event: &Event) -> Outcome<State> {
            on(matches!(event, Event::Flip), State::a4())
        }

        #[superstate(entry_action = "enter", exit_action = "leave")]
        fn b1(&mut self) -> Outcome<State> {
            self.0.0 += TICK;
            Handled
        }

        #[superstate(superstate = "b1", entry_action = "enter", exit_action = "leave")]
        fn b2(event: &Event) -> Outcome<State> {
            on(matches!(event, Event::Cross), State::a4())
        }

        #[superstate(superstate = "b2", entry_action = "enter", exit_action = "leave")]
        fn b3(event: &Event) -> Outcome<State> {
            on(matches!(event, Event::Again), State::b4())
        }

        #[state(superstate = "b3", entry_action = "enter", exit_action = "leave")]
        fn b4(event: &Event) -> Outcome<State> {
            on(matches!(event, Event::Flip), State::b5())
        }

        #[state(superstate = "b3", entry_action = "enter", exit_action = "leave")]
        fn b5(event: &Event) -> Outcome<State> {
            on(matches!(event, Event::Flip), State::b4())
        }
    }

    pub fn run(events: &[Event]) -> u64 {
        let mut machine = Towers(Score::default()).uninitialized_state_machine().init();
        events.iter().for_each(|event| machine.handle(event));
        machine.0.0
    }
}
