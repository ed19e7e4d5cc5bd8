use seats::*;
use xactor::prelude::*;
use xactor::{Name, Restart, Strategy, Supervisor};

#[test]
fn a_seat_that_ends_is_replaced() -> xactor::Result<()> {
    let mut system = Scheduler::<Msg>::default();
    let seat = Name::new();
    let supervisor = Supervisor::new(Strategy::OneForOne);
    system.spawn(supervisor.named_child(&seat, Restart::Always, || Machine::new(Seat)));
    system.send(&seat, Hold { buyer: "ada".into() })?;
    system.run_until_idle();

    system.stop(seat.get().unwrap())?; // as a bug would
    system.send(&seat, Hold { buyer: "bob".into() })?; // this waits for the restart
    system.run_until(100);

    let machine = system.logic::<Machine<Seat>>(seat.get().unwrap()).unwrap();
    assert_eq!(machine.state_data().held().unwrap(), "bob");
    Ok(())
}
