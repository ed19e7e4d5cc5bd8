//! The source of a ring of 50 states and 50 events, for each library. The build script compiles it
//! with one row for each state, and the compile-time benchmark with twenty.

pub const SIZE: usize = 50;
pub const LIBRARIES: [&str; 5] = ["xactor", "match", "statig", "smlang", "rust-fsm"];

/// Declares `Event`, `EVENTS`, and `run`, which counts the transitions that some events cause.
pub fn ring(library: &str, rows_per_state: usize) -> String {
    let each = |text: &dyn Fn(usize) -> String| String::from_iter((0..SIZE).map(text));
    let rows_of = |state: usize, text: &dyn Fn(usize, usize) -> String| {
        String::from_iter(
            (state..state + rows_per_state).map(|step| text(event(step), (step + 1) % SIZE)),
        )
    };
    let rows = |text: &dyn Fn(usize, usize, usize) -> String| {
        each(&|from| rows_of(from, &|event, to| text(from, event, to)))
    };
    let (events, states) = (each(&|n| format!("E{n}, ")), each(&|n| format!("S{n}, ")));
    let (machine, new, step) = match library {
        "xactor" => (
            format!(
                "use event::*; struct Ring; #[xactor::state_machine(message = Event)] impl Ring {{ states! {{ initial {states} }} transitions! {{ {} }} }}",
                rows(&|from, event, to| format!("S{from} + E{event} => S{to},\n"))
            ),
            "xactor::Machine::new(Ring)",
            "count += u64::from(machine.dispatch(*event).unwrap());",
        ),
        "match" => (
            format!(
                "#[derive(Clone, Copy)] enum State {{ {states} }}
                 fn next(state: State, event: Event) -> Option<State> {{ Some(match (state, event) {{ {} _ => return None }}) }}",
                rows(&|from, event, to| format!("(State::S{from}, Event::E{event}) => State::S{to},\n"))
            ),
            "State::S0",
            "if let Some(state) = next(machine, *event) { machine = state; count += 1; }",
        ),
        "statig" => (
            format!(
                "use statig::prelude::*; struct Ring; #[state_machine(initial = \"State::s0()\")] impl Ring {{ {} }}",
                each(&|from| format!(
                    "#[state] fn s{from}(context: &mut u64, event: &Event) -> Outcome<State> {{
                         let next = match event {{ {} _ => return Handled }}; *context += 1; Transition(next) }}\n",
                    rows_of(from, &|event, to| format!("Event::E{event} => State::s{to}(),\n"))
                ))
            ),
            "Ring.uninitialized_state_machine().init_with_context(&mut count)",
            "machine.handle_with_context(event, &mut count);",
        ),
        "smlang" => (
            format!(
                "smlang::statemachine! {{ derive_events: [Clone, Copy], transitions: {{ *{} }} }}
                 struct Ring; impl StateMachineContext for Ring {{}} pub type Event = Events;",
                rows(&|from, event, to| format!("S{from} + E{event} = S{to},\n"))
            ),
            "StateMachine::new(Ring)",
            "count += u64::from(machine.process_event(*event).is_ok());",
        ),
        _ => (
            format!(
                "rust_fsm::state_machine! {{ #[derive(Clone, Copy)] pub ring(S0) {} }} pub type Event = ring::Input;",
                rows(&|from, event, to| format!("S{from}(E{event}) => S{to},\n"))
            ),
            "ring::StateMachine::new()",
            "count += u64::from(machine.consume(event).is_ok());",
        ),
    };
    let declaration = match library {
        "xactor" => {
            format!("#[derive(Clone, Copy, xactor::Message)] pub enum Event {{ {events} }}")
        }
        "match" | "statig" => format!("#[derive(Clone, Copy)] pub enum Event {{ {events} }}"),
        _ => String::new(),
    };
    format!(
        "{declaration}\n{machine}\npub const EVENTS: [Event; {SIZE}] = [{}];
         pub fn run(events: &[Event]) -> u64 {{ let mut count = 0; let mut machine = {new}; for event in events {{ {step} }} count }}\n",
        each(&|step| format!("Event::E{}, ", event(step)))
    )
}

/// The event that leaves a state of the ring. If it had the state's own number, rustc would reduce
/// a `match` on both to one comparison, as it can for no real machine.
fn event(step: usize) -> usize {
    (step * 7 + 3) % SIZE
}
