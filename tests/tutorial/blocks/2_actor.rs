use seats::*;
use xactor::prelude::*;

#[test]
fn the_first_buyer_gets_the_seat() -> xactor::Result<()> {
    let mut system = Scheduler::<Msg>::default();
    let seat = system.spawn(Machine::new(Seat));
    system.send(seat, Hold { buyer: "ada".into() })?;
    system.send(seat, Hold { buyer: "bob".into() })?;
    system.run_until_idle();

    let machine = system.logic::<Machine<Seat>>(seat).unwrap();
    assert_eq!(machine.state_data().held().unwrap(), "ada");
    Ok(())
}
