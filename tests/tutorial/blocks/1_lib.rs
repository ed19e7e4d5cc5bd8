use std::time::Duration;

use xactor::prelude::*;

pub use self::msg::*;

#[derive(Message)]
pub enum Msg {
    Hold { buyer: String },
    Pay { buyer: String },
}

pub struct Seat;

#[state_machine(message = Msg)]
impl Seat {
    states! { initial Free, Held(String), Sold(String) }

    transitions! {
        Free + Hold / hold                    => Held,
        Held + Pay / sell                     => Sold,
        Held + after(Duration::from_mins(10)) => Free,
    }

    fn hold(hold: Hold) -> String {
        hold.buyer
    }

    fn sell(held: String) -> String {
        held
    }
}

#[test]
fn a_hold_lasts_ten_minutes() -> xactor::Result<()> {
    let mut seat = Machine::new(Seat);
    seat.dispatch(Hold { buyer: "ada".into() })?;
    assert_eq!(seat.state(), SeatState::Held);

    seat.advance(600_000)?; // you bring the time, in milliseconds
    assert_eq!(seat.state(), SeatState::Free);
    assert!(!seat.dispatch(Pay { buyer: "ada".into() })?); // no row takes it now
    Ok(())
}
