//! `#[actor]`, and `Ended` in both macros.

use msg::{Add, Get, Quit, Total};
use xactor::prelude::*;
use xactor::{Ended, Notice, Only};

#[derive(Message)]
enum Msg {
    Add(u32),
    Get { reply_to: ActorRef<Only<Total>> },
    Total(u32),
    Quit,
}

#[derive(Default)]
struct Counter(u32);

#[actor(message = Msg)]
impl Counter {
    const LIMIT: u32 = 100;

    fn add(&mut self, mut on: On<Add>) -> Result<(), &'static str> {
        on.event.0 += self.0;
        self.0 = on.event.0;
        if self.0 > Self::LIMIT { Err("too much") } else { Ok(()) }
    }

    fn get(&self, On { event, turn }: On<&Get>) -> xactor::Result<()> {
        turn.send(event.reply_to, Total(self.0))
    }

    fn quit(&mut self, on: On<'_, Quit, Msg>) -> Handled {
        Ok(on.turn.stop()?)
    }
}

#[derive(Default)]
struct Parent {
    child: Option<ActorRef<Counter>>,
    seen: Vec<String>,
}

#[actor(message = Msg, unhandled = fail)]
impl Parent {
    #[start]
    fn start(&mut self, me: ActorRef<Self>, turn: &mut Turn<Msg>) -> Handled {
        let child = *self.child.insert(turn.spawn_child(Counter::default())?);
        turn.watch(child)?;
        turn.send(child, Add(3))?;
        turn.send(child, Get { reply_to: me.only() })?;
        Ok(turn.send(child, Quit)?)
    }

    fn total(&mut self, on: On<Total>) {
        self.seen.push(format!("total {}", on.event.0));
    }

    fn ended(&mut self, on: On<Ended>) {
        self.seen.push(format!("{} ended", on.event.actor));
    }
}

#[test]
fn handlers_start_and_me_work_together() {
    let mut system = Scheduler::<Msg>::default();
    let parent = system.spawn(Parent::default());
    system.run_until_idle();
    assert_eq!(system.logic::<Parent>(parent).unwrap().seen, ["total 3", "2 ended"]);
}

#[test]
fn an_error_ends_the_actor() {
    let mut system = Scheduler::<Msg>::default();
    let counter = system.spawn(Counter::default());
    system.send(counter, Add(101)).unwrap();
    system.run_until_idle();
    assert_eq!(system.error_of(counter).unwrap().to_string(), "too much");
}

#[test]
fn an_unhandled_message_is_noticed_or_fatal() {
    let mut system = Scheduler::<Msg>::default();
    let counter = system.spawn(Counter::default()).untyped();
    let parent = system.spawn(Parent::default()).untyped();
    system.record_notices(true);
    system.send(counter, Total(1)).unwrap();
    system.send(parent, Quit).unwrap();
    system.run_until_idle();
    let notice = Notice::Unhandled { actor: counter, payload_index: 2 };
    assert!(system.take_notices().contains(&notice));
    assert_eq!(system.status_of(counter), Ok(Status::Active));
    assert_eq!(system.error_of(parent).unwrap().to_string(), "nothing handles the message `Quit`");
}

struct Watcher(ActorRef<Counter>, Option<Status>);

#[state_machine(message = Msg)]
impl Watcher {
    states! { initial Watching, Mourning }
    transitions! {
        Watching + entry                   / watch,
        Watching + _                       / ignore,
        Watching + Ended [is_ours] / note => Mourning,
    }

    fn watch(&self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        turn.watch(self.0)
    }

    fn is_ours(&self, ended: &Ended) -> bool {
        ended.actor == self.0
    }

    fn note(&mut self, on: On<Ended>) {
        self.1 = on.event.status;
    }
}

#[test]
fn a_chart_takes_a_watched_end_as_an_event() {
    let mut system = Scheduler::<Msg>::default();
    let counter = system.spawn(Counter::default());
    let watcher = system.spawn(Machine::new(Watcher(counter, None)));
    system.stop(counter).unwrap();
    system.run_until_idle();
    let machine = system.logic::<Machine<Watcher>>(watcher).unwrap();
    assert_eq!(machine.state(), WatcherState::Mourning);
    assert_eq!(machine.data().1, Some(Status::Stopped));
}

mod own_ended {
    use xactor::Ended as Gone;
    use xactor::prelude::*;

    #[derive(Message)]
    enum Game {
        Ended(u8),
    }

    struct Board(ActorRef, Vec<u8>);

    #[actor(message = Game)]
    impl Board {
        #[start]
        fn start(&mut self, turn: &mut Turn<Game>) -> xactor::Result<()> {
            turn.watch(self.0)
        }

        fn score(&mut self, on: On<game::Ended>) {
            self.1.push(on.event.0);
        }

        fn gone(&mut self, _on: On<Gone>) {
            self.1.push(0);
        }
    }

    struct Match;

    #[state_machine(message = Game)]
    impl Match {
        states! { initial Playing, final Over }
        transitions! { Playing + game::Ended => Over }
    }

    #[test]
    fn a_variant_called_ended_is_an_ordinary_event() {
        let mut system = Scheduler::<Game>::default();
        let game = system.spawn(Machine::new(Match));
        let board = system.spawn(Board(game.untyped(), Vec::new()));
        system.send(board, game::Ended(7)).unwrap();
        system.send(game, game::Ended(7)).unwrap();
        system.run_until_idle();
        assert_eq!(system.logic::<Board>(board).unwrap().1, [7, 0]);
    }
}
