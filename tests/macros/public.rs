//! A documented public chart, with private parts, gives no warning.

use xactor::prelude::*;

/// What a door hears.
#[derive(Message)]
pub enum Msg {
    /// Somebody knocks.
    Knock {
        /// How often.
        times: u8,
    },
    /// The key turns.
    Unlock(u32),
}

#[derive(Default)]
struct Knocks(u8);

/// A door.
pub struct Door;

#[state_machine(message = Msg)]
impl Door {
    states! {
        /// Nobody gets in.
        initial Shut(Knocks),
        Open,
    }
    transitions! {
        /// Knocks add up.
        Shut + msg::Knock           / count / stay_quiet,
        Shut + msg::Unlock [fits]   / greet => Open,
    }

    fn count(&mut self, knock: &msg::Knock, shut: &mut Knocks) {
        shut.0 += knock.times;
    }

    fn stay_quiet(&mut self) {}

    fn fits(&self, key: &msg::Unlock) -> bool {
        key.0 == 7
    }

    fn greet(&mut self, key: &msg::Unlock, shut: &Knocks) {
        assert_eq!((key.0, shut.0), (7, 2));
    }
}

#[test]
fn a_public_chart_keeps_private_data() {
    let mut machine = Machine::new(Door);
    machine.dispatch(msg::Knock { times: 2 }).unwrap();
    machine.dispatch(msg::Unlock(7)).unwrap();
    assert!(machine.is_in(DoorState::Open));
}
