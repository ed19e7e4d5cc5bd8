//! Keeping a turn's sender and execution for a later turn.

use std::cell::Cell;
use std::rc::Rc;

use xactor::Cause;

use crate::support::*;

/// Has `keeper` keep the cause of a message from `sender`, in execution 7, which has paid 1.
pub fn kept(system: &mut System, sender: ActorRef, keeper: ActorRef) -> Cause {
    let cause = Rc::new(Cell::new(None));
    let place = cause.clone();
    let keep = script(move |turn| {
        place.set(Some(turn.keep()));
        Ok(())
    });
    system.act_in(7, sender, move |turn| turn.send(keeper, keep)).unwrap();
    system.run_until_idle();
    cause.take().unwrap()
}

#[test]
fn under_a_kept_cause_its_sender_is_answered_and_its_execution_pays() {
    let (mut system, [client, server]) = stage(10);
    let cause = kept(&mut system, client, server);
    assert_eq!(cause.sender(), Some(client));
    system.act(server, |turn| {
        turn.resume(cause, |turn| turn.reply(Note(1))).unwrap();
        assert_eq!((turn.sender(), turn.correlation(), turn.fuel()), (None, named(1), 10));
    });
    assert_eq!(lines(&system.run_logged()), ["#4 Note to 1 from 2, execution 7, fuel 8"]);
}

#[test]
fn a_cause_keeps_its_execution_open_until_it_is_dropped() {
    let (mut system, [client, server]) = stage(10);
    let cause = kept(&mut system, client, server);
    let again = system.act(server, |turn| turn.resume(cause, |turn| Ok::<_, Error>(turn.keep())));
    system.reap();
    assert_eq!(system.fuel_of(named(7)), 9);
    drop(again);
    system.reap();
    assert_eq!(system.fuel_of(named(7)), 10);
}

#[test]
fn only_its_keeper_resumes_a_cause() {
    let (mut system, [client, server]) = stage(10);
    let (mut elsewhere, [_, namesake]) = stage(10);
    let resume = |cause| move |turn: &mut Turn<Msg>| turn.resume(cause, |turn| turn.spend(1));
    let [first, second] = [(); 2].map(|()| kept(&mut system, client, server));
    assert_eq!(system.act(client, resume(first)), Err(Error::ForeignCause));
    assert_eq!(elsewhere.act(namesake, resume(second)), Err(Error::ForeignCause));
    system.reap();
    assert_eq!(system.fuel_of(named(7)), 10);
}
