//! `#[message(include)]`, and library actors.

use xactor::prelude::*;
use xactor::{Event, Question};

mod tax {
    #[derive(Debug, xactor::Message, PartialEq)]
    pub enum Msg {
        Rate(u8),
        Reset,
    }
}

mod billing {
    use xactor::prelude::*;
    use xactor::{Event, Reply};

    pub use self::msg::*;

    #[derive(Debug, PartialEq)]
    pub struct Invoice(pub u32);

    #[derive(Debug, Message, PartialEq)]
    pub enum Msg {
        #[message(reply = Total)]
        Invoice(Invoice),
        #[message(include)]
        Tax(super::tax::Msg),
        Total(u32),
        Reset,
    }

    pub struct Ledger(pub u32);

    #[actor(message = M)]
    impl<M> Ledger
    where
        Total: Event<M>,
    {
        fn invoice(&mut self, on: On<Invoice>) -> Total {
            self.0 += on.event.0;
            Total(self.0)
        }

        fn reset(&mut self, _: On<Reset>) {
            self.0 = 0;
        }
    }

    pub struct Desk(pub ActorRef<Ledger>);

    #[actor(message = M)]
    impl<M> Desk
    where
        Invoice: xactor::Question<M, Answer = Total>,
    {
        fn invoice(&self, on: On<Invoice>) -> xactor::Result<xactor::Forwarded<Total>> {
            on.turn.forward(self.0, on.event)
        }
    }

    pub struct Till;

    #[state_machine(message = M)]
    impl<M> Till
    where
        Total: Event<M>,
    {
        states! { initial Open, Shut }
        transitions! { Open + Invoice / total => Shut, Shut + Reset => Open }

        fn total(on: On<Invoice>, reply: Reply<Total>) -> xactor::Result<()> {
            reply.send(on.turn, Total(on.event.0))
        }
    }
}

use billing::Msg as Renamed;

#[derive(Debug, Message, PartialEq)]
enum App {
    #[message(reply = Rate)]
    Start,
    #[message(include)]
    Billing(Renamed),
    #[message(reply = Billing.Tax.Reset)]
    Reset,
}

#[test]
fn names_and_indices_are_flat() {
    let billing =
        ["Invoice", "Tax.Rate", "Tax.Reset", "Total", "Reset"].map(|it| format!("Billing.{it}"));
    assert_eq!(App::NAMES[1..6], billing);
    assert_eq!((App::NAMES[0], App::NAMES[6], App::COUNT), ("Start", "Reset", 7));
    let all: [App; 7] = [
        app::Start.into(),
        billing::Invoice(1).into(),
        tax::msg::Rate(1).into(),
        tax::msg::Reset.into(),
        billing::Total(1).into(),
        billing::Reset.into(),
        app::Reset.into(),
    ];
    assert_eq!(all.each_ref().map(Message::index), [0, 1, 2, 3, 4, 5, 6]);
    assert_eq!(<billing::Reset as Event<App>>::INDEX, 5);
    assert_eq!(all[2], App::Billing(Renamed::Tax(tax::Msg::Rate(1))));
}

#[test]
fn an_included_event_is_taken_or_handed_back_whole() {
    assert!(matches!(tax::msg::Rate::take(App::from(tax::msg::Rate(7))), Ok(tax::msg::Rate(7))));
    let reset = || App::from(tax::msg::Reset);
    assert_eq!(tax::msg::Rate::take(reset()).err(), Some(reset()));
    assert_eq!(tax::msg::Rate::take(App::Start).err(), Some(App::Start));
}

#[test]
fn answers_are_declared_across_enums() {
    assert_eq!(<billing::Invoice as Question<App>>::ANSWER_INDEX, Some(4));
    assert_eq!(<app::Start as Question<App>>::ANSWER_INDEX, Some(2));
    assert_eq!(<app::Reset as Question<App>>::ANSWER_INDEX, Some(3));
}

#[test]
fn a_library_names_only_the_events_that_it_sends() {
    let mut system = Scheduler::<App>::default();
    let (ledger, till) =
        (system.spawn(billing::Ledger(9)), system.spawn(Machine::new(billing::Till)));
    system.send(ledger, billing::Reset).unwrap();
    let (answers, received) = std::sync::mpsc::channel();
    for actor in [system.spawn(billing::Desk(ledger)).untyped(), till.untyped()] {
        let answers = answers.clone();
        system.ask(actor, |_| billing::Invoice(5), 1, move |answer| answers.send(answer).unwrap());
    }
    system.run_until_idle();
    let total = || Ok(billing::Total(5).into());
    assert_eq!(Vec::from_iter(received.try_iter()), [total(), total()]);
}

#[test]
fn enums_in_a_function_and_generic_ones_can_include() {
    #[derive(Message)]
    pub enum Inner {
        Only,
    }

    #[derive(Message)]
    enum Empty {}

    #[derive(Message)]
    #[expect(dead_code, reason = "`Nothing` has no event")]
    enum Outer<T> {
        #[message(include)]
        Nothing(Empty),
        Own(T),
        #[message(include)]
        Inner(Inner),
    }

    assert_eq!(Outer::<u8>::NAMES, ["Own", "Inner.Only"]);
    assert_eq!(
        [Outer::from(outer::Own(1)).index(), Outer::<u8>::from(inner::Only).index()],
        [0, 1]
    );
}

#[test]
fn a_public_enum_can_still_have_a_less_public_event() {
    mod inner {
        pub(crate) struct Secret;

        #[derive(xactor::Message)]
        pub enum Msg {
            Secret(Secret),
        }
    }

    assert_eq!(inner::Msg::from(inner::Secret).index(), 0);
}
