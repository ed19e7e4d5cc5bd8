//! A machine as a value: cloned, placed in states, driven by hand, and looked into.

use xactor::{Signal, StatesError};

use crate::support::*;

#[derive(Clone)]
struct Oven(Calls);

#[state_machine(message = Msg)]
impl Oven {
    states! { initial Cold, Hot }
    transitions! {
        Cold + Go => Hot,
        Cold + Job / answer,
        Hot + Job / defer,
        Hot + after(100) / { self.0.push("ring") } => Cold,
    }

    fn answer(&self, job: Job) {
        self.0.push(job.0);
    }
}

#[test]
fn a_clone_of_an_actor_has_its_timeouts_and_held_messages() {
    let mut run = Run::of(Oven);
    run.send(Go);
    run.send(Job(7));
    run.advance(60);
    let mut alone = run.machine::<Oven>().clone();
    run.system.spawn(alone.clone());
    assert_eq!((alone.next_deadline(), alone.held()), (Some(100), 1));
    assert_eq!([run.advance(99), run.advance(100)], ["", "ring 7 ring 7"]);
    alone.advance(100).unwrap();
    assert_eq!(run.calls.take(), "ring 7");
}

#[test]
fn messages_that_a_machine_brings_are_dead_letters_if_it_ends() {
    let (mut system, mut oven) =
        (Scheduler::<Msg>::default(), Machine::new(Oven(Calls::default())));
    system.keep_dead_letters(true);
    oven.dispatch(Go).unwrap();
    oven.dispatch(Job(7)).unwrap();
    let oven = system.spawn(oven);
    system.stop(oven).unwrap();
    assert!(matches!(system.next_dead_letter().map(|dead| dead.payload), Some(Msg::Job(7))));
}

/// `Go` is for the first, with the turn. `Next` is for the second, and `Back` for it with no turn.
struct Kitchen([Machine<Oven>; 2]);

impl ActorLogic<Msg> for Kitchen {
    fn handle(&mut self, turn: &mut Turn<Msg>, mut cause: Envelope<Msg>) -> Handled {
        match std::mem::replace(&mut cause.payload, Msg::Go) {
            Msg::Go => self.0[0].handle(turn, cause),
            Msg::Next => self.0[1].handle(turn, cause),
            _ => Ok(self.0[1].advance(turn.now())?),
        }
    }

    fn signal(&mut self, turn: &mut Turn<Msg>, signal: Signal) -> Handled {
        self.0.iter_mut().try_for_each(|oven| oven.signal(turn, signal))
    }
}

#[test]
fn machines_that_share_an_actor_each_keep_their_timeouts() {
    let mut run = Run::of(Oven);
    let ovens = [(); 2].map(|()| Machine::new(Oven(run.calls.clone())));
    run.actor = run.system.spawn(Kitchen(ovens));
    run.send(Go);
    run.advance(30);
    run.send(Next);
    assert_eq!([99, 100, 129, 130].map(|now| run.advance(now)), ["", "ring", "", "ring"]);
    run.send(Next);
    run.system.send(run.actor, Back).unwrap();
    assert_eq!([run.advance(230), run.advance(1000)], ["ring", ""]);
}

#[derive(Debug)]
struct Player;

#[state_machine(message = Msg, debug, derive(PartialOrd, Ord, Default, Clone))]
impl Player {
    states! {
        initial Off,
        parallel On { Deck { Stopped, #[serde(alias = "Running")] Playing }, Light { initial Bright, Dim } },
        Loading(u32) { initial Waiting },
        final Gone,
    }
    transitions! {
        Deck + initial => Stopped,
        Off + Go => On, Off + Next => Loading, Off + Back => Gone,
        Stopped + Go => Playing,
        Playing + entry / { unreachable!() },
        Bright + after(50) => Dim,
    }
}

#[test]
fn at_runs_no_action_and_counts_timeouts_from_the_next_advance() {
    use PlayerState::{Bright, Dim, Playing, Stopped};
    let mut player = Machine::at(Player, [Playing]).unwrap();
    assert_eq!(
        (Vec::from_iter(player.states()), player.next_deadline()),
        (vec![Playing, Bright], Some(0))
    );
    player.advance(1000).unwrap();
    assert_eq!(player.next_deadline(), Some(1050));
    assert!(Machine::at(Player, [Dim]).unwrap().states().eq([Stopped, Dim]));
    assert!(Machine::at(Player, [PlayerState::Gone]).unwrap().is_finished());
}

#[test]
fn at_refuses_states_that_conflict_or_have_data() {
    use PlayerState::{Bright, Dim, Off, Waiting};
    let error = |states: &[PlayerState]| Machine::at(Player, states.to_vec()).unwrap_err();
    assert_eq!(error(&[Bright, Dim]), StatesError::Conflict("Bright", "Dim"));
    assert_eq!(error(&[Off, Dim]), StatesError::Conflict("Off", "Dim"));
    assert_eq!(error(&[Waiting]), StatesError::HasData("Loading"));
}

#[test]
fn the_state_enum_has_names_and_derives() {
    assert!(PlayerState::ALL.is_sorted() && PlayerState::ALL.len() == 11);
    assert!(PlayerState::ALL.into_iter().all(|it| PlayerState::from_name(it.name()) == Some(it)));
    assert_eq!(["Running", "off"].map(PlayerState::from_name), [Some(PlayerState::Playing), None]);
    assert_eq!(PlayerState::default().name(), "Off");
}

#[test]
fn state_data_can_be_read_and_shown() {
    let mut player = Machine::new(Player);
    assert_eq!(player.state_data().loading(), None);
    player.dispatch(Next).unwrap();
    assert_eq!(player.state_data().loading(), Some(&0));
    assert_eq!(format!("{player:?}"), "Machine [Loading(0), Waiting] Player");
}

chart! {
    Placed {
        states! {
            initial Passing,
            parallel Working { Left { initial Busy, final Over }, Right { initial final Empty } },
            Resting,
        }
        transitions! {
            Passing + always / always => Working,
            Busy + Go => Over,
            Left + done / left,
            Working + done / both => Resting,
        }
    }
    always: "always", left: "left", both: "both"
}

#[test]
fn a_machine_at_a_state_settles_when_it_first_runs() {
    use PlacedState::{Busy, Over, Passing, Resting};
    for (state, expected, end) in [(Passing, "always", Busy), (Over, "left both", Resting)] {
        let run = Run::of(Placed);
        let (Run { mut system, calls, .. }, at) = (run, |it| Machine::at(Placed(it), [state]));
        let actor = system.spawn(at(calls.clone()).unwrap());
        assert!(system.logic::<Machine<Placed>>(actor).unwrap().is_in(end));
        assert_eq!(calls.take(), expected);
        let mut alone = at(calls.clone()).unwrap();
        alone.start().unwrap();
        assert_eq!((alone.is_in(end), calls.take()), (true, expected.into()));
    }
}
