use std::cell::Cell;
use std::rc::Rc;

use msg::*;
use xactor::prelude::*;
use xactor::{Name, Restart, Strategy, Supervisor, TooManyRestarts};

use crate::Diary;

#[derive(Message)]
enum Msg {
    Fail,
    Finish,
    DrainAndStop,
    Ping,
    Pong,
    Pester(ActorRef<Worker>),
    Hire,
}

struct Worker {
    label: &'static str,
    diary: Diary,
}

#[actor(message = Msg)]
impl Worker {
    #[start]
    fn start(&mut self, turn: &mut Turn<Msg>) -> Handled {
        self.diary.write(format!("+{} at {}", self.label, turn.now()));
        match self.label {
            "doomed" => Err("doomed".into()),
            "brief" => Ok(turn.finish(Finish)?),
            "greedy" => Ok(turn.spend(turn.fuel())?),
            _ => Ok(()),
        }
    }

    fn fail(&mut self, _: On<Fail>) -> Handled {
        Err("told to".into())
    }

    fn finish(&mut self, on: On<Finish>) -> xactor::Result<()> {
        on.turn.finish(Finish)
    }

    fn drain_and_stop(&mut self, on: On<DrainAndStop>) -> xactor::Result<()> {
        on.turn.spend(on.turn.fuel()).and(on.turn.stop())
    }

    fn ping(&mut self, on: On<Ping>) -> xactor::Result<()> {
        on.turn.reply(Pong)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.diary.write(format!("-{}", self.label));
    }
}

fn worker(label: &'static str, diary: &Diary) -> impl FnMut() -> Worker + use<> {
    let diary = diary.clone();
    move || Worker { label, diary: diary.clone() }
}

struct Team {
    system: Scheduler<Msg>,
    supervisor: ActorRef,
    names: [Name<Worker>; 3],
    diary: Diary,
}

impl Team {
    fn new(strategy: Strategy, restart: Restart) -> Self {
        let (mut system, diary, names) =
            (Scheduler::new(Budgets::fuel(101)), Diary::default(), <[Name<Worker>; 3]>::default());
        let strict = Supervisor::new(strategy).restart_limit(5, 30_000);
        let hire = |team: Supervisor<Msg>, (name, label)| {
            team.named_child(name, restart, worker(label, &diary))
        };
        let supervisor = system.spawn(names.iter().zip(["a", "b", "c"]).fold(strict, hire));
        assert_eq!(diary.take(), ["+a at 0", "+b at 0", "+c at 0"]);
        Self { system, supervisor, names, diary }
    }

    fn tell(&mut self, child: usize, message: impl Into<Msg>) {
        self.system.send(self.names[child].get().unwrap().untyped(), message).unwrap();
    }

    fn until(&mut self, end: u64) -> Vec<String> {
        self.system.run_until(end);
        self.diary.take()
    }
}

#[test]
fn each_strategy_restarts_its_own_group() {
    let cases: [(Strategy, &[&str]); 3] = [
        (Strategy::OneForOne, &["-b", "+b at 10"]),
        (Strategy::OneForAll, &["-b", "-c", "-a", "+a at 10", "+b at 10", "+c at 10"]),
        (Strategy::RestForOne, &["-b", "-c", "+b at 10", "+c at 10"]),
    ];
    for (strategy, expected) in cases {
        let mut team = Team::new(strategy, Restart::OnFailure);
        team.tell(1, Fail);
        assert_eq!(team.until(1000), expected);
    }
}

#[test]
fn two_failures_at_once_restart_each_child_once_and_in_order() {
    let mut team = Team::new(Strategy::OneForAll, Restart::OnFailure);
    team.tell(2, Fail);
    team.tell(0, Fail);
    assert_eq!(team.until(1000), ["-c", "-a", "-b", "+a at 10", "+b at 10", "+c at 10"]);
}

#[test]
fn a_child_that_finishes_comes_back_only_under_always() {
    let mut always = Team::new(Strategy::OneForOne, Restart::Always);
    always.tell(0, Finish);
    assert_eq!(always.until(1000), ["-a", "+a at 10"]);

    let mut team = Team::new(Strategy::OneForAll, Restart::OnFailure);
    team.tell(0, Finish);
    team.tell(1, Fail);
    assert_eq!(team.until(1000), ["-a", "-b", "-c", "+b at 10", "+c at 10"]);
    assert_eq!(team.names[0].get(), None);
}

#[test]
fn a_name_follows_its_child() {
    let mut team = Team::new(Strategy::OneForOne, Restart::OnFailure);
    let first = team.names[1].get().unwrap();
    team.tell(1, Fail);
    team.until(9);
    assert_eq!(team.names[1].get(), None);
    team.until(10);
    assert_ne!(team.names[1].get().unwrap(), first);
    team.tell(1, Finish);
    assert_eq!(team.until(1000), ["-b"], "the replacement got it");

    team.system.stop(team.supervisor).unwrap();
    assert_eq!(team.names.each_ref().map(Name::get), [None; 3]);
}

#[test]
fn a_child_that_always_fails_is_retried_with_growing_delays_and_then_its_supervisor_fails() {
    let (mut system, diary) = (Scheduler::<Msg>::default(), Diary::default());
    let supervisor = Supervisor::new(Strategy::OneForOne).backoff(10, 50).restart_limit(4, 1000);
    let labels = ["brief", "doomed", "steady"];
    let supervisor = system.spawn(
        labels
            .into_iter()
            .fold(supervisor, |team, label| team.child(Restart::OnFailure, worker(label, &diary))),
    );
    system.run_until(10_000);

    let starts = Vec::from_iter(diary.take().into_iter().filter(|line| line.starts_with('+')));
    let retries = ["+doomed at 10", "+doomed at 30", "+doomed at 70", "+doomed at 120"];
    assert_eq!(starts, [&["+brief at 0", "+doomed at 0", "+steady at 0"], &retries[..]].concat());
    assert_eq!(
        system.error_of(supervisor).unwrap().downcast_ref::<TooManyRestarts>().unwrap().restarts,
        4
    );
    let statuses = [2, 4].map(|address| system.status_of(ActorRef::from_address(address)).unwrap());
    assert_eq!(statuses, [Status::Done, Status::Stopped]);
}

#[test]
fn a_stable_child_starts_its_count_anew() {
    let mut team = Team::new(Strategy::OneForOne, Restart::OnFailure);
    for round in 1..=20 {
        team.until(round * 40_000);
        team.tell(0, Fail);
        assert_eq!(
            team.until(round * 40_000 + 10),
            ["-a".to_owned(), format!("+a at {}", round * 40_000 + 10)]
        );
    }
}

#[test]
fn giving_up_escalates_to_the_supervisor_above() {
    let (mut system, diary, name) = (Scheduler::<Msg>::default(), Diary::default(), Name::new());
    let (inner_name, inner_diary) = (name.clone(), diary.clone());
    let inner = move || {
        Supervisor::new(Strategy::OneForOne).restart_limit(0, 1000).named_child(
            &inner_name,
            Restart::Always,
            worker("a", &inner_diary),
        )
    };
    system.spawn(
        Supervisor::new(Strategy::OneForOne).backoff(77, 77).child(Restart::OnFailure, inner),
    );
    system.send(name.get().unwrap(), Fail).unwrap();
    system.run_until(1000);
    assert_eq!(diary.take(), ["+a at 0", "-a", "+a at 77"]);
    assert_eq!(system.status_of(name.get().unwrap()), Ok(Status::Active));
}

struct Runaway;

#[actor(message = Msg)]
impl Runaway {
    fn pester(&mut self, on: On<Pester>) -> xactor::Result<()> {
        on.turn.send(on.event.0, Ping)
    }

    fn again(&mut self, on: On<Pong>) -> xactor::Result<()> {
        on.turn.reply(Ping)
    }
}

#[test]
fn a_server_that_a_runaway_client_drains_is_restarted() {
    let mut team = Team::new(Strategy::OneForOne, Restart::OnFailure);
    let (client, server) = (team.system.spawn(Runaway), team.names[0].get().unwrap());
    team.system.send(client, Pester(server)).unwrap();
    assert_eq!(team.until(1000), ["-a", "+a at 10"]);
    assert!(team.system.error_of(server).unwrap().to_string().starts_with("out of fuel"));
}

#[test]
fn a_supervisor_needs_no_fuel_from_the_execution_of_its_child() {
    let mut team = Team::new(Strategy::OneForOne, Restart::Always);
    team.tell(0, DrainAndStop);
    assert_eq!(team.until(1000), ["-a", "+a at 10"]);

    let supervisor = team.system.spawn(
        Supervisor::new(Strategy::OneForOne).child(Restart::Always, worker("greedy", &team.diary)),
    );
    assert_eq!(team.system.status_of(supervisor), Ok(Status::Active));
}

struct Errand(Rc<Cell<u32>>);

#[actor(message = Msg)]
impl Errand {
    #[start]
    fn start(&mut self, turn: &mut Turn<Msg>, me: ActorRef<Self>) -> xactor::Result<()> {
        turn.send(me, Finish)
    }

    fn finish(&mut self, on: On<Finish>) -> xactor::Result<()> {
        self.0.set(self.0.get() + 1);
        on.turn.finish(Finish)
    }
}

#[test]
fn memory_follows_the_live_children() {
    let (mut system, done) = (Scheduler::<Msg>::default(), Rc::new(Cell::new(0)));
    let counter = done.clone();
    let recruit = move |message| {
        let counter = counter.clone();
        matches!(message, Msg::Hire).then_some(move || Errand(counter.clone()))
    };
    let supervisor = system
        .spawn(Supervisor::new(Strategy::OneForOne).child_per_message(Restart::OnFailure, recruit));
    let heap = allocation_counter::measure(|| {
        for _ in 0..100_000 {
            (0..10).for_each(|_| system.send(supervisor, Hire).unwrap());
            system.run_until_idle();
            system.reap();
        }
    });
    assert_eq!(done.get(), 1_000_000);
    assert!(heap.bytes_max < 64 * 1024, "{heap:?}");
}

#[test]
fn a_restart_that_overlaps_another_keeps_the_order_and_the_longer_backoff() {
    for strategy in [Strategy::RestForOne, Strategy::OneForAll] {
        let mut team = Team::new(strategy, Restart::OnFailure);
        team.tell(0, Fail);
        team.until(100);
        team.tell(0, Fail);
        team.tell(1, Fail);
        assert_eq!(team.until(1000), ["-a", "-b", "-c", "+a at 120", "+b at 120", "+c at 120"]);
    }
}

#[test]
fn a_stable_life_breaks_the_row_even_if_a_sibling_ends_it() {
    let mut team = Team::new(Strategy::OneForAll, Restart::OnFailure);
    for round in 1..=5 {
        team.tell(0, Fail);
        team.until(round * 1000);
    }
    team.until(50_000);
    team.tell(1, Fail);
    team.until(51_000);
    team.tell(0, Fail);
    assert_eq!(team.until(52_000)[3..], ["+a at 51010", "+b at 51010", "+c at 51010"]);
}

#[test]
fn a_group_that_fails_all_at_once_takes_linear_memory() {
    const CHILDREN: u64 = 2000;
    let (mut system, diary) = (Scheduler::<Msg>::default(), Diary::default());
    let hire = |team: Supervisor<Msg>, _| team.child(Restart::Always, worker("doomed", &diary));
    system.spawn((0..CHILDREN).fold(Supervisor::new(Strategy::OneForAll), hire));
    let heap = allocation_counter::measure(|| _ = system.run_until(9));
    assert!(heap.bytes_max < CHILDREN * 1000, "{heap:?}");
    diary.take();
    system.run_until(10);
    assert_eq!(diary.take().len() as u64, 2 * CHILDREN, "each starts and ends once");
}

struct Spendthrift(ActorRef);

#[actor(message = Msg)]
impl Spendthrift {
    #[start]
    fn start(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        turn.spend(turn.fuel() - 2)?;
        turn.send(self.0, Hire).and(turn.send(self.0, Hire))
    }
}

#[test]
fn a_child_that_a_dry_execution_asks_for_starts_in_a_fresh_one() {
    let (mut system, diary) = (Scheduler::<Msg>::new(Budgets::fuel(1000)), Diary::default());
    let hired = diary.clone();
    let supervisor = system.spawn(
        Supervisor::new(Strategy::OneForOne)
            .child_per_message(Restart::OnFailure, move |_| Some(worker("a", &hired))),
    );
    for _ in 0..2 {
        system.spawn(Spendthrift(supervisor));
        system.run_until(0);
        assert_eq!(diary.take(), ["+a at 0"; 2]);
    }
}

#[test]
fn a_child_whose_start_takes_all_the_fuel_only_delays_its_siblings() {
    let (mut system, diary) = (Scheduler::<Msg>::new(Budgets::fuel(1000)), Diary::default());
    let hire = |team: Supervisor<Msg>, label| team.child(Restart::Always, worker(label, &diary));
    system.spawn(
        ["greedy", "greedy", "a"].into_iter().fold(Supervisor::new(Strategy::OneForAll), hire),
    );
    system.run_until(0);
    assert_eq!(diary.take(), ["+greedy at 0", "+greedy at 0", "+a at 0"]);
}

#[test]
fn a_budget_that_can_never_start_a_child_fails_the_supervisor() {
    let mut system = Scheduler::<Msg>::new(Budgets::fuel(2));
    let supervisor = system.spawn(
        Supervisor::new(Strategy::OneForOne).child(Restart::Always, worker("a", &Diary::default())),
    );
    system.run_until(0);
    assert!(system.error_of(supervisor).unwrap().to_string().starts_with("out of fuel"));
}

#[test]
fn a_child_that_is_added_while_its_group_waits_starts_after_the_group() {
    let (mut system, diary, name) = (Scheduler::<Msg>::default(), Diary::default(), Name::new());
    let hired = diary.clone();
    let supervisor = system.spawn(
        Supervisor::new(Strategy::RestForOne)
            .named_child(&name, Restart::Always, worker("a", &diary))
            .child_per_message(Restart::Always, move |_| Some(worker("b", &hired))),
    );
    system.send(name.get().unwrap(), Fail).unwrap();
    system.run_until(5);
    system.send(supervisor, Hire).unwrap();
    system.run_until(100);
    assert_eq!(diary.take(), ["+a at 0", "-a", "+a at 10", "+b at 10"]);
}
