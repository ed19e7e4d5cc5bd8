//! Signals, watchers and couples.

use crate::support::*;

fn ends_heard(system: &System, watcher: ActorRef) -> Vec<(ActorRef, Option<Status>)> {
    let end = |signal: &Signal| match signal {
        Signal::Ended(ended) => (ended.actor, ended.status),
        other => panic!("nothing arms {other:?}"),
    };
    system.puppet(watcher).signals.iter().map(end).collect()
}

#[test]
fn a_watch_prepays_one_signal_which_follows_the_actors_last_words() {
    let (mut system, [watcher, watched]) = stage(2);
    system.act(watcher, move |turn| turn.watch(watched).and(turn.watch(watched))).unwrap();
    system.act_in(2, watched, move |turn| {
        turn.finish(Note(0)).and(turn.send(watcher, Note(1))).and(turn.spend(1)).unwrap();
    });
    let log = system.run_logged();
    assert_eq!(
        lines(&log),
        [
            "#3 Note to 1 from 2, execution 2, fuel 0",
            "#4 xactor::Ended to 1 from 2, execution 2, fuel 0"
        ]
    );
    assert!(log.entries()[1].payload_index >= Msg::COUNT);
    assert_eq!(ends_heard(&system, watcher), [(watched, Some(Status::Done))]);
}

#[test]
fn the_signal_of_an_error_is_released_like_a_timer_with_fuel_to_act_on() {
    let (mut system, [server]) = stage(5);
    let supervisor = puppet().on_signal(|turn| Ok(turn.spend(5)?));
    let supervisor = system.spawn(supervisor.starting(move |turn| Ok(turn.watch(server)?)));
    system.advance(30);
    system.send(server, script(|turn| Ok(turn.spend(5).and(turn.spend(1))?))).unwrap();
    assert_eq!(system.run_until_idle(), 1);
    assert_eq!(system.next_deadline(), Some(30));
    system.advance(30);
    assert_eq!(system.run_until_idle(), 1);
    assert_eq!(ends_heard(&system, supervisor), [(server, Some(Status::Error))]);
}

#[test]
fn watching_after_the_end_reports_it_and_after_a_reap_has_no_status() {
    let (mut system, [watcher, watched]) = stage(10);
    system.stop(watched).unwrap();
    for _ in 0..2 {
        system.act(watcher, move |turn| turn.watch(watched)).unwrap();
        system.run_until_idle();
        system.reap();
    }
    assert_eq!(ends_heard(&system, watcher), [(watched, Some(Status::Stopped)), (watched, None)]);
}

#[test]
fn unwatch_revokes_a_signal_that_is_on_its_way() {
    let (mut system, [watcher, watched]) = stage(10);
    system.act(watcher, move |turn| turn.watch(watched)).unwrap();
    system.make_fail(watched);
    system.act(watcher, move |turn| turn.unwatch(watched));
    system.advance(0);
    assert_eq!(system.run_until_idle(), 0);
}

#[test]
fn an_error_from_signal_ends_the_actor() {
    let (mut system, [watched]) = stage(10);
    let watcher = puppet().on_signal(|_| Err("bereft".into()));
    let watcher = system.spawn(watcher.starting(move |turn| Ok(turn.watch(watched)?)));
    system.stop(watched).unwrap();
    system.run_until_idle();
    assert_eq!(system.error_of(watcher).unwrap().to_string(), "bereft");
}

#[test]
fn a_coupled_child_with_a_repeating_timer_leaves_nothing() {
    fn tick(turn: &mut Turn<Msg>) -> Handled {
        Ok(turn.wake_after(10, script(tick))?)
    }
    for tick_is_in_the_mailbox in [false, true] {
        let (mut system, [parent]) = stage(10);
        let child = system.act(parent, |turn| turn.spawn_coupled(puppet().starting(tick))).unwrap();
        system.advance(10);
        assert_eq!((system.run_until_idle(), system.next_deadline()), (1, Some(20)));
        system.send(parent, script(|turn| Ok(turn.finish(Note(0))?))).unwrap();
        system.advance(if tick_is_in_the_mailbox { 20 } else { 19 });
        assert_eq!(system.run_until_idle(), 1);
        assert_eq!(system.status_of(child), Ok(Status::Stopped));
        assert_eq!((system.pending_timers(), system.next_deadline()), (0, None));
    }
}

#[test]
fn in_a_crowd_that_watches_itself_each_end_reaches_its_watchers_once_and_in_order() {
    const CROWD: usize = 12;
    for seed in 0..50 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut system, actors) = stage::<CROWD>(u32::MAX);
        let mut watches = Vec::new();
        for _ in 0..400 {
            let pair @ (watcher, watched) =
                (actors[random.usize(..CROWD)], actors[random.usize(..CROWD)]);
            if random.u8(..4) == 0 {
                system.act(watcher, move |turn| turn.unwatch(watched));
                watches.retain(|&other| other != pair);
            } else {
                system.act(watcher, move |turn| turn.watch(watched)).unwrap();
                watches.extend(Some(pair).filter(|pair| !watches.contains(pair)));
            }
        }
        for ending in actors {
            system.stop(ending).unwrap();
            watches.retain(|&(watcher, _)| watcher != ending);
            let expected = watches.iter().filter(|watch| watch.1 == ending).map(|watch| watch.0);
            let told = Vec::from_iter(system.run_logged().entries().iter().map(|entry| entry.to));
            assert_eq!(told, Vec::from_iter(expected), "seed {seed}");
        }
    }
}
