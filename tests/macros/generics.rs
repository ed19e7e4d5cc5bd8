//! Lifetime, type and const parameters, and messages that a library does not know.

use std::fmt::Debug;

use library::{Echo, Latch, Ping, Pong, Store};
use xactor::prelude::*;

#[derive(Message)]
enum Feed<T> {
    Item(T),
    Flush,
}

struct Buffer<'a, T, const N: usize> {
    sink: &'a mut Vec<String>,
    last: Option<T>,
}

#[state_machine(message = Feed<T>)]
impl<'a, T: Clone, const N: usize> Buffer<'a, T, N>
where
    T: Debug,
{
    states! { initial Filling(Vec<T>), Full(Option<&'a str>) }
    transitions! {
        Filling + feed::Item<T>         / store,
        Filling + always [is_full]      / write => Full,
        Full    + feed::Item<T>         / defer,
        Full    + feed::Flush                   => Filling,
        Full    + after(N)                      => Filling,
    }

    fn store(&mut self, item: feed::Item<T>, filling: &mut Vec<T>) {
        self.last = Some(item.0.clone());
        filling.push(item.0);
    }

    fn is_full(filling: &[T]) -> bool {
        filling.len() == N
    }

    fn write(&mut self, filling: Vec<T>) {
        self.sink.push(format!("{:?}", filling.into_boxed_slice()));
    }
}

#[test]
fn a_chart_has_every_kind_of_parameter() {
    let mut sink = Vec::new();
    let mut machine = Machine::new(Buffer::<char, 2> { sink: &mut sink, last: None });
    for letter in "abcd".chars() {
        machine.dispatch(feed::Item(letter)).unwrap();
    }
    machine.dispatch(feed::Flush).unwrap();
    assert_eq!(machine.into_data().last, Some('d'));
    assert_eq!(sink, ["['a', 'b']", "['c', 'd']"]);
}

#[derive(Message)]
enum Input<'b> {
    Word(&'b str),
}

struct Matcher<'a>(&'a str);

#[state_machine(message = Input<'b>)]
impl<'a, 'b> Matcher<'a> {
    states! { initial Idle, Matched(&'a str) }
    transitions! { Idle + input::Word<'b> [begins] / rest => Matched }

    fn begins(&self, word: &input::Word<'b>) -> bool {
        self.0.starts_with(word.0)
    }

    fn rest(&self, word: &input::Word<'_>) -> &'a str {
        &self.0[word.0.len()..]
    }
}

struct Lengths(usize);

#[state_machine(message = Input<'_>)]
impl Lengths {
    states! { initial Counting }
    transitions! { Counting + input::Word / count }

    fn count(&mut self, word: &input::Word) {
        self.0 += word.0.len();
    }
}

#[test]
fn states_and_events_borrow_apart() {
    let text = String::from("statechart");
    let (mut matcher, mut lengths) = (Machine::new(Matcher(&text)), Machine::new(Lengths(0)));
    for (word, matches) in [("chart", false), ("state", true)] {
        let word = word.to_owned();
        assert_eq!(matcher.dispatch(input::Word(&word)), Ok(matches));
        lengths.dispatch(input::Word(&word)).unwrap();
    }
    assert_eq!(lengths.data().0, 10);
}

mod library {
    use xactor::Event;
    use xactor::prelude::*;

    pub struct Ping;
    pub struct Pong;
    pub struct Echo;

    #[actor(message = M)]
    impl<M> Echo
    where
        Ping: Event<M>,
        Pong: Event<M>,
    {
        fn ping(&mut self, on: On<Ping>) -> xactor::Result<()> {
            Self::answer(on.turn)
        }

        fn answer(turn: &mut Turn<M>) -> xactor::Result<()> {
            turn.reply(Pong)
        }
    }

    pub struct Latch(pub ActorRef<Echo>);

    #[state_machine(message = M)]
    impl<M: Message> Latch
    where
        Ping: Event<M>,
        Pong: Event<M>,
    {
        states! { initial Waiting, Answered(u8), final Done }
        transitions! {
            Waiting  + entry / ask,
            Waiting  + Ping  / defer,
            Waiting  + Pong  / raise(Pong) => Answered,
            Answered + Ping                => Done,
        }

        fn ask(&self, turn: &mut Turn<M>) -> xactor::Result<()> {
            turn.send(self.0, Ping)
        }
    }

    pub struct Store<M>(pub Vec<M>);

    #[actor(message = M)]
    impl<M: Message + 'static> Store<M> {
        fn any(&mut self, on: On<M>) {
            self.0.push(on.event);
        }
    }
}

#[derive(Message)]
enum App {
    Other,
    Pong(Pong),
    Ping(Ping),
}

#[test]
fn a_library_does_not_know_the_enum() {
    let mut system = Scheduler::<App>::default();
    let echo = system.spawn(Echo);
    let latch = system.spawn(Machine::new(Latch(echo)));
    let store = system.spawn(Store(Vec::new()));
    system.send(latch, Ping).unwrap();
    system.send(store, app::Other).unwrap();
    system.run_until_idle();
    assert_eq!(system.status_of(latch), Ok(Status::Stopped));
    assert_eq!(system.logic::<Store<App>>(store).unwrap().0.len(), 1);
}

trait Pin {
    fn toggle(&mut self);
}

impl Pin for bool {
    fn toggle(&mut self) {
        *self = !*self;
    }
}

struct Blinker;

#[state_machine(message = App, context = P)]
impl<P: Pin> Blinker {
    states! { initial Blinking }
    transitions! { Blinking + Ping / toggle }

    fn toggle(pin: &mut P) {
        pin.toggle();
    }
}

struct Borrowed<'a>(&'a mut bool);

impl Pin for Borrowed<'_> {
    fn toggle(&mut self) {
        self.0.toggle();
    }
}

struct DynBlinker;

#[state_machine(message = App, context = dyn Pin)]
impl DynBlinker {
    states! { initial Blinking }
    transitions! { Blinking + Ping / toggle }

    fn toggle(pin: &mut dyn Pin) {
        pin.toggle();
    }
}

#[test]
fn a_context_may_be_generic_or_a_trait_object() {
    let mut pin = false;
    Machine::new(Blinker).dispatch_with(&mut pin, Ping).unwrap();
    assert!(pin);
    Machine::new(DynBlinker).dispatch_with(&mut pin as &mut dyn Pin, Ping).unwrap();
    assert!(!pin);

    let borrowed: &mut dyn Pin = &mut Borrowed(&mut pin);
    Machine::new(DynBlinker).dispatch_with(borrowed, Ping).unwrap();
    assert!(pin);
}
