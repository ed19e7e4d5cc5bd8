//! Generated code means the same whatever names surround it.

use xactor::prelude::*;

/// All three macros, with every feature of a chart, in one module's scope.
macro_rules! everything {
    () => {
        #[derive(::xactor::Message)]
        pub enum Msg {
            Ok,
            Send(::core::primitive::u8),
            None,
        }

        pub struct Echo;

        #[::xactor::actor(message = Msg)]
        impl Echo {
            fn ok(&mut self, on: ::xactor::On<msg::Ok>) -> ::xactor::Result<()> {
                on.turn.stop()
            }
        }

        pub struct Subject(::core::primitive::u8);

        #[::xactor::state_machine(message = Msg)]
        impl Subject {
            states! {
                initial parallel Some {
                    Left { initial Ok(::core::primitive::u8), final Err, deep history Back },
                    Right { initial final None },
                },
                Default,
                final Box,
            }
            transitions! {
                Ok + msg::Send [in None && !big] / add,
                Ok + after(self.0 + *ok) => Err,
                Ok + msg::None / defer,
                Some + done / raise(msg::Ok) => Default,
                Default + always [big] => Back,
                Default + msg::None => Box,
            }

            fn big(&self) -> ::core::primitive::bool {
                self.0 > 9
            }

            fn add(
                &mut self,
                send: &msg::Send,
                ok: &mut ::core::primitive::u8,
            ) -> ::xactor::Handled {
                *ok += send.0;
                self.0 = ::core::convert::TryFrom::try_from(::core::primitive::i32::from(*ok))?;
                ::core::result::Result::Ok(())
            }
        }

        #[test]
        fn runs() {
            let mut machine = ::xactor::Machine::new(Subject(1));
            machine.dispatch(msg::Send(2)).unwrap();
            machine.dispatch(msg::None).unwrap();
            machine.advance(1).unwrap();
            ::core::assert!(machine.is_finished() && machine.data().0 == 2);
            let mut system = ::xactor::Scheduler::<Msg>::new(::xactor::Budgets::fuel(9));
            ::core::assert!(system.spawn(Echo).address() == 1);
        }
    };
}

#[no_implicit_prelude]
mod without_prelude {
    use ::core::convert::From as _;
    everything!();
}

#[allow(dead_code, non_camel_case_types, non_upper_case_globals, unused_macros)]
mod shadowed {
    macro_rules! shadow {
        ($($name:ident)*) => { $(struct $name;)* };
    }
    shadow!(Ok Err Some None Result Option Box Vec String Default Clone Copy Into Sized Send Debug);
    shadow!(bool str u16 u32 u64 usize core std xactor Turn Machine Message Event Error);
    shadow!(turn cause event frame index message state);
    everything!();
}

#[derive(Message)]
#[allow(non_camel_case_types)]
enum Raw {
    r#move,
    Turn(u8),
    On,
}

struct Keywords(u8);

#[state_machine(message = Raw)]
impl Keywords {
    states! { initial r#Type(String), Loop(u8) }
    transitions! {
        Type + raw::r#move [r#if] / r#do => r#Loop,
        Loop + raw::Turn / turn,
        Loop + raw::On / on,
    }

    fn r#if(r#type: &str) -> bool {
        r#type.is_empty()
    }

    fn r#do(r#type: String) -> u8 {
        r#type.into_bytes().pop().unwrap_or(1)
    }

    fn turn(&mut self, turn: &raw::Turn, r#loop: &mut u8) {
        self.0 = turn.0 + *r#loop;
    }

    fn on(&mut self, _: raw::On) {
        self.0 *= 2;
    }
}

#[test]
fn keywords_and_our_own_names_are_names() {
    let mut machine = Machine::new(Keywords(0));
    for message in [Raw::r#move, Raw::Turn(2), Raw::On] {
        assert_eq!(machine.dispatch(message), Ok(true));
    }
    assert_eq!((machine.data().0, Raw::NAMES[0]), (6, "move"));
}

macro_rules! toggle {
    ($name:ty, $message:ty, $event:path, $delay:expr, $data:ty, $($rows:tt)*) => {
        #[state_machine(message = $message)]
        impl $name {
            states! { initial Off, On($data) }
            transitions! { Off + $event => On, On + after($delay * 2) => Off, $($rows)* }
        }
    };
}

macro_rules! handlers {
    ($name:ident, $sum:expr, $body:block, $($method:item)*) => {
        #[actor(message = Raw)]
        impl $name {
            #[start]
            fn start(&mut self) { self.0 = $sum * Self::factor(); }
            fn factor() -> u8 $body
            $($method)*
        }
    };
}

#[test]
fn fragments_of_macro_rules_work_in_a_function_body() {
    struct Lamp(u8);
    struct Tally(u8);
    toggle!(Lamp, Raw, raw::On, 1 + 2, u8, Off + after(self.0) => On);
    handlers!(
        Tally,
        1 + 2,
        { 2 },
        fn turn(&mut self, on: On<raw::Turn>) {
            self.0 += on.event.0;
        }
    );

    let mut machine = Machine::new(Lamp(50));
    machine.dispatch(raw::On).unwrap();
    assert_eq!((machine.state(), machine.next_deadline()), (LampState::On, Some(6)));

    let mut system = Scheduler::<Raw>::default();
    let tally = system.spawn(Tally(0));
    system.send(tally, raw::Turn(4)).unwrap();
    system.run_until_idle();
    assert_eq!(system.logic::<Tally>(tally).unwrap().0, 10);
}
