//! Machines that are saved at an awkward moment, or are kept by another actor.

use serde::{Deserialize, Serialize};
use xactor::prelude::*;

#[derive(Clone, Message, Serialize, Deserialize)]
enum Msg {
    Job,
    Poke,
    Replace,
}

#[derive(Serialize, Deserialize)]
struct Race;

#[state_machine(message = Msg, serde)]
impl Race {
    states! { initial Running, Late, Early }

    transitions! {
        Running + after(100) => Late,
        Running + after(50)  => Early,
        Running + msg::Job   / defer,
        _       + msg::Poke  / ignore,
    }
}

fn restored(machine: &Machine<Race>) -> Machine<Race> {
    serde_json::from_str(&serde_json::to_string(machine).unwrap()).unwrap()
}

#[test]
fn overdue_timeouts_keep_the_order_of_their_deadlines() {
    let mut system = Scheduler::<Msg>::default();
    let race = system.spawn(Machine::new(Race));
    system.advance(200);
    let mut copy = restored(system.logic(race).unwrap());
    copy.advance(0).unwrap();
    assert_eq!(copy.state(), RaceState::Early);
}

#[derive(Default, Serialize, Deserialize)]
struct Bells(Vec<u32>);

#[state_machine(message = Msg, serde)]
impl Bells {
    states! { initial Waiting }

    transitions! {
        Waiting + after(300) / { self.0.push(300) },
        Waiting + after(100) / { self.0.push(100) },
        Waiting + after(50)  / { self.0.push(50) },
    }
}

#[test]
fn overdue_timeouts_have_no_time_left_and_the_others_have_theirs() {
    let mut bells = Machine::new(Bells::default());
    bells.start().unwrap();
    bells.note_time(200);
    let mut copy: Machine<Bells> = crate::versions::carried(&bells);
    copy.advance(0).unwrap();
    assert_eq!((&copy.data().0[..], copy.next_deadline()), (&[50, 100][..], Some(100)));
}

struct Keeper(Machine<Race>);

#[actor(message = Msg)]
impl Keeper {
    fn poke(&mut self, on: On<msg::Poke>) -> Handled {
        self.0.dispatch_in(on.turn, on.event)
    }

    fn replace(&mut self, on: On<msg::Replace>) -> xactor::Result<()> {
        std::mem::replace(&mut self.0, Machine::new(Race)).stop_in(on.turn)
    }
}

#[test]
fn what_a_kept_machine_holds_is_a_dead_letter_when_it_or_its_keeper_is_stopped() {
    let mut holding = Machine::new(Race);
    holding.dispatch(msg::Job).unwrap();
    for is_replaced in [false, true] {
        let mut system = Scheduler::<Msg>::default();
        let keeper = system.spawn(Keeper(restored(&holding)));
        system.send(keeper, msg::Poke).unwrap();
        system.run_until_idle();
        match is_replaced {
            true => system.send(keeper, msg::Replace).unwrap(),
            false => _ = system.stop(keeper).unwrap(),
        }
        system.run_until_idle();
        assert_eq!((system.dead_letter_count(), system.pending_timers()), (1, 0));
    }
}
