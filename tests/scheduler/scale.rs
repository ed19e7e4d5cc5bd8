//! Sizes at which recursion would overflow the stack, and a scan in each call would never finish.

use std::rc::Rc;

use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Go,
}

/// Spawns a child like itself, until the line is long enough.
struct Ancestor {
    descendants: u32,
    coupled: bool,
    census: Rc<()>,
}

impl ActorLogic<Msg> for Ancestor {
    fn handle(&mut self, turn: &mut Turn<Msg>, _: Envelope<Msg>) -> Handled {
        let Some(descendants) = self.descendants.checked_sub(1) else { return Ok(()) };
        let child = turn.spawn_child(Self { descendants, census: self.census.clone(), ..*self })?;
        if self.coupled {
            turn.couple(child)?;
        }
        Ok(turn.send(child, Msg::Go)?)
    }
}

fn line_of(length: u32, coupled: bool) -> (Scheduler<Msg>, ActorRef, Rc<()>) {
    let (mut system, census) = (Scheduler::default(), Rc::new(()));
    let root = system.spawn(Ancestor { descendants: length - 1, coupled, census: census.clone() });
    system.send(root, Msg::Go).unwrap();
    system.run_until_idle();
    assert_eq!(Rc::strong_count(&census) - 1, length as usize);
    (system, root, census)
}

#[test]
fn a_family_a_million_deep_stops_and_is_reaped() {
    let (mut system, root, census) = line_of(1_000_000, false);
    let stopped = system.stop(root).unwrap();
    assert!(stopped.iter().map(|actor| actor.address()).eq((1..=1_000_000).rev()));
    assert_eq!(Rc::strong_count(&census), 1);
    let mut reaped = 0;
    system.reap_with(|_, _| reaped += 1);
    assert_eq!(reaped, 1_000_000);
}

#[test]
fn a_family_a_million_deep_is_dropped() {
    let (system, _, census) = line_of(1_000_000, false);
    drop(system);
    assert_eq!(Rc::strong_count(&census), 1);
}

const MANY: u32 = 100_000;

#[test]
fn a_deep_family_is_stopped_one_generation_at_a_time() {
    let (mut system, ..) = line_of(MANY, false);
    for actor in (1..=MANY.into()).rev().map(ActorRef::from_address) {
        assert_eq!(system.stop(actor), Ok(vec![actor]));
    }
}

#[test]
fn a_long_chain_of_couples_ends_together() {
    let (mut system, _, census) = line_of(MANY, true);
    system.stop(ActorRef::from_address(MANY.into())).unwrap();
    assert_eq!(Rc::strong_count(&census), 1);
}

/// Starts with a timer for each of its keys, and cancels one for each message.
struct Sleeper {
    keys: u64,
}

impl ActorLogic<Msg> for Sleeper {
    fn start(&mut self, turn: &mut Turn<Msg>) -> Handled {
        let first = turn.me().address();
        Ok((0..self.keys).try_for_each(|key| turn.wake_at_keyed(first + key, Msg::Go, key))?)
    }

    fn handle(&mut self, turn: &mut Turn<Msg>, _: Envelope<Msg>) -> Handled {
        self.keys -= 1;
        turn.cancel_timer(self.keys);
        Ok(())
    }
}

#[test]
fn ending_an_actor_visits_no_other_actors_timers_or_mail() {
    let mut system = Scheduler::default();
    let actors = Vec::from_iter((0..MANY).map(|_| system.spawn(Sleeper { keys: 1 })));
    actors.iter().rev().for_each(|&actor| system.send(actor, Msg::Go).unwrap());
    for actor in actors {
        assert_eq!(system.next_deadline(), Some(actor.address()));
        system.stop(actor).unwrap();
        system.reap();
    }
    assert_eq!((system.is_idle(), system.pending_timers()), (true, 0));
}

#[test]
fn cancelling_a_released_timer_visits_no_other_key_or_letter() {
    let mut system = Scheduler::default();
    let actor = system.spawn(Sleeper { keys: MANY.into() });
    system.advance(u64::MAX);
    // Each turn takes the oldest letter and cancels the newest.
    assert_eq!(system.run_until_idle(), MANY as usize / 2);
    assert_eq!(system.status_of(actor), Ok(Status::Active));
}
