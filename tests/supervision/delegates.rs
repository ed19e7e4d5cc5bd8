//! Children that work for their parent, and give it one outcome.

use xactor::Error;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Done,
}

struct Hasty;

impl ActorLogic<Msg> for Hasty {
    fn start(&mut self, turn: &mut Turn<Msg>) -> Handled {
        Ok(turn.finish_delegate(Msg::Done)?)
    }

    fn handle(&mut self, _: &mut Turn<Msg>, _: Envelope<Msg>) -> Handled {
        Ok(())
    }
}

struct Owner;

#[actor(message = Msg)]
impl Owner {
    #[start]
    fn begin(turn: &mut Turn<Msg>) -> xactor::Result<()> {
        turn.spawn_delegate(Hasty).map(drop)
    }

    fn done(_: On<msg::Done>) {}
}

#[test]
fn an_owner_does_not_wait_for_ever_for_one_that_finishes_in_its_start() {
    let mut system = Scheduler::<Msg>::default();
    let owner = system.spawn(Owner);
    let error = system.error_of(owner).and_then(|error| error.downcast_ref());
    assert!(matches!(error, Some(Error::DelegateLost(_))), "{error:?}");
}
