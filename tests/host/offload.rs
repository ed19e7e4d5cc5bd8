use std::cell::RefCell;
use std::rc::Rc;
use std::sync::mpsc;
use std::thread;

use xactor::prelude::*;
use xactor::{Executor, Host, HostBuilder, Next, Offload, ThreadPool, Work};

use crate::rig::*;

type Job = Box<dyn FnOnce(&Offload<Msg>, &mut Turn<Msg>) -> xactor::Result<()>>;

/// Starts one job, and finishes with its result.
struct Employer(Offload<Msg>, Option<Job>);

#[actor(message = Msg)]
impl Employer {
    #[start]
    fn start(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        self.1.take().unwrap()(&self.0, turn)
    }

    fn result(&mut self, on: On<Number>) -> xactor::Result<()> {
        on.turn.finish(on.event)
    }
}

fn employ(
    host: &mut Host<Msg>,
    executor: impl Executor,
    job: impl FnOnce(&Offload<Msg>, &mut Turn<Msg>) -> xactor::Result<()> + 'static,
) -> ActorRef<Employer> {
    host.spawn(Employer(host.offload(executor), Some(Box::new(job))))
}

#[test]
fn work_runs_elsewhere_and_comes_back_as_a_message() {
    let (handle, employers) = on_thread(HostBuilder::new(), |host| {
        let here = thread::current().id();
        let elsewhere = move || Number((thread::current().id() != here).into());
        [
            employ(host, ThreadPool, move |offload, turn| offload.blocking(turn, elsewhere)),
            employ(host, ThreadPool, move |offload, turn| {
                offload.future(turn, async move { elsewhere() })
            }),
        ]
    });
    assert_eq!(
        employers.map(|employer| number(handle.blocking_wait(employer).unwrap().output)),
        [Some(1); 2]
    );
}

#[test]
fn work_that_panics_fails_its_actor() {
    let broken = |offload: &Offload<Msg>, turn: &mut Turn<Msg>| {
        offload.blocking(turn, || -> Number { panic!("on purpose") })
    };
    let (handle, employer) =
        on_thread(HostBuilder::new(), move |host| employ(host, ThreadPool, broken));
    assert!(handle.blocking_wait(employer).unwrap().error.unwrap().is::<xactor::WorkLost>());
}

/// Runs nothing until the test does.
#[derive(Clone, Default)]
pub struct Shelf(Rc<RefCell<Vec<Shelved>>>);

type Shelved = Box<dyn FnOnce()>;

impl Executor for Shelf {
    fn spawn(&self, work: Work) {
        self.spawn_blocking(Box::new(|| futures_lite::future::block_on(work)));
    }

    fn spawn_blocking(&self, work: Box<dyn FnOnce() + Send>) {
        self.0.borrow_mut().push(work);
    }
}

impl Shelf {
    pub fn run(&self) {
        self.0.take().into_iter().for_each(|work| work());
    }
}

#[test]
fn work_is_cancelled_when_its_actor_ends() {
    let ((mut rig, _handle), shelf, (ran, runs)) =
        (Rig::new(HostBuilder::new()), Shelf::default(), mpsc::channel());
    rig.host.set_executor(shelf.clone());
    let start = order(move |turn| {
        let ran = ran.clone();
        turn.run_future(std::future::pending::<Number>())?;
        Ok(turn.run_blocking(move || ran.send(()).map_or(Number(0), |()| Number(1)))?)
    });
    rig.host.send(rig.puppet, start).unwrap();
    assert_eq!(rig.settle(0), Next::WhenWoken);
    rig.host.stop(rig.puppet).unwrap();
    assert_eq!(rig.settle(0), Next::WhenWoken);
    shelf.run();
    assert_eq!(runs.try_recv(), Err(mpsc::TryRecvError::Empty));
    assert_eq!((rig.settle(0), rig.incidents.take().len()), (Next::WhenWoken, 0));
}

#[test]
fn a_graceful_shutdown_waits_for_work_and_an_immediate_one_counts_it() {
    for waits in [true, false] {
        let ((mut rig, handle), shelf) = (Rig::new(HostBuilder::new()), Shelf::default());
        let executor = shelf.clone();
        rig.spawn(move |host| {
            employ(host, executor.clone(), |it, turn| it.blocking(turn, || Number(1)))
        });
        handle.shutdown();
        assert_eq!(rig.settle(0), Next::At(10_000));
        if waits {
            shelf.run()
        } else {
            handle.shutdown_now()
        }
        assert_eq!((rig.wakes(), rig.settle(0)), (1, Next::Never));
        assert_eq!(handle.blocking_join().cancelled_jobs, usize::from(!waits));
    }
}

/// Answers each number with its square, worked out elsewhere.
struct Squarer(Offload<Msg>);

#[actor(message = Msg)]
impl Squarer {
    fn ask(&mut self, on: On<Number>) -> xactor::Result<()> {
        let Number(number) = on.event;
        self.0.blocking(on.turn, move || order(move |turn| Ok(turn.reply(Number(number.pow(2)))?)))
    }

    fn result(&mut self, on: On<Do>) -> Handled {
        on.event.0.run(on.turn)
    }
}

#[test]
fn a_reply_to_a_result_reaches_whoever_asked_for_the_work() {
    let (handle, squarer) =
        on_thread(HostBuilder::new(), |host| host.spawn(Squarer(host.offload(ThreadPool))));
    let ask = |sent| handle.ask(squarer, Number(sent), PATIENCE);
    let (two, three) = futures_lite::future::block_on(futures_lite::future::zip(ask(2), ask(3)));
    assert_eq!([number(two.ok()), number(three.ok())], [Some(4), Some(9)]);
}

#[test]
fn a_turn_starts_jobs_with_no_offload_to_keep() {
    let (handle, puppet) = on_thread(HostBuilder::new(), |host| host.spawn(Puppet::default()));
    let answer = |number| order(move |turn| Ok(turn.reply(Number(number))?));
    let jobs = [
        order(move |turn| Ok(turn.run_blocking(move || answer(1))?)),
        order(move |turn| Ok(turn.run_future(async move { answer(2) })?)),
    ];
    assert_eq!(
        jobs.map(|job| number(handle.blocking_ask(puppet, job, PATIENCE).ok())),
        [Some(1), Some(2)]
    );
}

#[test]
fn a_job_whose_scope_is_closed_never_comes_back() {
    let ((mut rig, _handle), shelf) = (Rig::new(HostBuilder::new()), Shelf::default());
    rig.host.set_executor(shelf.clone());
    let start = |scope: u32| {
        order(move |turn| {
            Ok(turn.in_scope(scope.into(), |it| it.run_blocking(move || Number(scope)))?)
        })
    };
    let close = order(|turn| {
        turn.close_scope(1);
        Ok(())
    });
    for message in [start(1), start(2), close] {
        rig.host.send(rig.puppet, message).unwrap();
        assert_eq!(rig.settle(0), Next::WhenWoken);
    }
    shelf.run();
    assert_eq!((rig.settle(0), rig.numbers.take()), (Next::WhenWoken, vec![2]));
}

#[test]
fn the_result_of_a_cancelled_job_is_a_dead_letter_and_no_incident() {
    let ((mut rig, _handle), (reason, reasons)) = (Rig::new(HostBuilder::new()), mpsc::channel());
    rig.host.on_dead_letter(move |letter| reason.send(letter.reason).unwrap());
    // The job meets the test here as it begins, and again before it ends.
    let meeting = std::sync::Arc::new(std::sync::Barrier::new(2));
    let shared = meeting.clone();
    let start = order(move |turn| {
        let meeting = shared.clone();
        let work = move || {
            meeting.wait();
            meeting.wait();
            Number(1)
        };
        Ok(turn.in_scope(0, |turn| turn.run_blocking(work))?)
    });
    rig.host.send(rig.puppet, start).unwrap();
    _ = rig.settle(0);
    meeting.wait();
    let cancel = order(|turn| {
        turn.close_scope(0);
        Ok(())
    });
    rig.host.send(rig.puppet, cancel).unwrap();
    _ = rig.settle(0);
    meeting.wait();
    let polls = (0..5000).map(|_| {
        _ = rig.settle(0);
        reasons.recv_timeout(std::time::Duration::from_millis(1))
    });
    assert_eq!(polls.flatten().next(), Some(xactor::Undelivered::Cancelled));
    assert_eq!(rig.incidents.take().len(), 0);
}
