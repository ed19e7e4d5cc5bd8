use std::cell::Cell;
use std::future::poll_fn;
use std::pin::pin;
use std::time::Duration;

use msg::*;
use tokio::time::{Instant, sleep};
use xactor::prelude::*;
use xactor::{AskError, Cause, Host, NoAnswer, Offload};

const HOUR: Duration = Duration::from_secs(3600);

#[derive(Message)]
enum Msg {
    Double(u32),
    Doubled(u32),
    Silence,
    Spin,
}

struct Doubler {
    offload: Offload<Msg>,
    asker: Option<Cause>,
}

#[actor(message = Msg)]
impl Doubler {
    fn spawn(host: &mut Host<Msg>, runtime: tokio::runtime::Handle) -> ActorRef<Self> {
        host.spawn(Self { offload: host.offload(runtime), asker: None })
    }

    fn double(&mut self, on: On<Double>) -> xactor::Result<()> {
        self.asker = Some(on.turn.keep());
        self.offload.future(on.turn, async move {
            sleep(Duration::from_millis(1)).await;
            Doubled(on.event.0 * 2)
        })
    }

    fn doubled(&mut self, on: On<Doubled>) -> xactor::Result<()> {
        on.turn.resume(self.asker.take().unwrap(), |turn| turn.reply(on.event))
    }

    fn silence(&mut self, _: On<Silence>) {}

    fn spin(&mut self, on: On<Spin>) -> xactor::Result<()> {
        on.turn.wake_after(0, Spin)
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn tasks_on_any_thread_use_a_host_on_its_own() {
    let runtime = tokio::runtime::Handle::current();
    let (handle, ()) = Host::on_thread(|_| ()).unwrap();
    let tasks = Vec::from_iter((0..20).map(|number| {
        let (handle, runtime) = (handle.clone(), runtime.clone());
        tokio::spawn(async move {
            let doubler = handle.call(|host| Doubler::spawn(host, runtime)).await.unwrap();
            matches!(handle.ask(doubler, Double(number), HOUR).await, Ok(Msg::Doubled(twice)) if twice == number * 2)
        })
    }));
    for task in tasks {
        assert!(task.await.unwrap());
    }
    handle.shutdown();
    assert_eq!(handle.join().await, xactor::ShutdownReport::default());
}

#[tokio::test(start_paused = true)]
async fn an_idle_host_sleeps_on_tokios_clock() {
    let ((mut host, handle), polls, start) = (Host::new(), Cell::new(0), Instant::now());
    let doubler = Doubler::spawn(&mut host, tokio::runtime::Handle::current());
    let mut run = pin!(host.run_tokio());
    let counted = poll_fn(|context| {
        polls.set(polls.get() + 1);
        run.as_mut().poll(context)
    });
    let (_, outcome) =
        tokio::join!(counted, async move { handle.ask(doubler, Silence, HOUR).await.err() });
    assert_eq!(outcome, Some(AskError::NoAnswer(NoAnswer::Timeout)));
    assert_eq!(start.elapsed().as_secs(), HOUR.as_secs());
    assert!(polls.get() < 10, "{} polls", polls.get());
}

#[tokio::test]
async fn a_busy_host_lets_other_tasks_run() {
    let (mut host, handle) = Host::new();
    let doubler = Doubler::spawn(&mut host, tokio::runtime::Handle::current());
    handle.send(doubler, Spin).await.unwrap();
    let other = tokio::spawn(async move {
        let answer = handle.ask(doubler, Double(4), HOUR).await;
        handle.shutdown_now();
        answer
    });
    host.run_tokio().await;
    assert!(matches!(other.await.unwrap(), Ok(Msg::Doubled(8))));
}

/// Finishes an hour after it is told to.
struct Alarm;

#[actor(message = Msg)]
impl Alarm {
    fn set(&mut self, on: On<Silence>) -> xactor::Result<()> {
        on.turn.wake_after(3_600_000, Spin)
    }

    fn ring(&mut self, on: On<Spin>) -> xactor::Result<()> {
        on.turn.stop()
    }
}

#[tokio::test(start_paused = true)]
async fn time_follows_a_paused_clock_from_one_run_to_the_next() {
    let ((mut host, handle), start) = (Host::new(), Instant::now());
    let alarm = host.spawn(Alarm);
    handle.send(alarm, Silence).await.unwrap();
    drop(handle);
    tokio::time::timeout(HOUR / 4, host.run_tokio()).await.unwrap_err();
    sleep(HOUR / 2).await;
    host.run_tokio().await;
    assert_eq!(start.elapsed().as_secs(), HOUR.as_secs());
}

#[tokio::test(start_paused = true)]
async fn a_paused_clock_waits_for_the_thread_pool() {
    struct Sleeper(Offload<Msg>);
    #[actor(message = Msg)]
    impl Sleeper {
        fn double(&mut self, on: On<Double>) -> xactor::Result<()> {
            self.0.blocking(on.turn, move || {
                std::thread::sleep(Duration::from_millis(20));
                Doubled(on.event.0 * 2)
            })
        }

        fn doubled(&mut self, on: On<Doubled>) -> xactor::Result<()> {
            on.turn.reply(on.event)
        }
    }
    let (mut host, handle) = Host::new();
    let sleeper = host.spawn(Sleeper(host.offload(xactor::ThreadPool)));
    let (_, answer) =
        tokio::join!(host.run_tokio(), async move { handle.ask(sleeper, Double(2), HOUR).await });
    assert!(matches!(answer, Ok(Msg::Doubled(4))));
}

#[tokio::test(start_paused = true)]
async fn a_turns_future_runs_on_the_hosts_own_tokio() {
    struct Napper;
    #[actor(message = Msg)]
    impl Napper {
        fn nap(&mut self, on: On<Silence>) -> xactor::Result<()> {
            on.turn.run_future(async {
                sleep(HOUR / 2).await;
                Spin
            })
        }

        fn wake(&mut self, on: On<Spin>) -> xactor::Result<()> {
            on.turn.reply(Spin)
        }
    }
    let (mut host, handle) = Host::new();
    let napper = host.spawn(Napper);
    let (_, answer) =
        tokio::join!(host.run_tokio(), async move { handle.ask(napper, Silence, HOUR).await });
    assert!(matches!(answer, Ok(Msg::Spin)));
}

/// Not with trybuild, since these errors quote the standard library where its source is installed.
#[test]
fn mistakes_with_a_host_give_one_error_each() {
    for (program, words) in [
        ("no_derive", "`Msg` is not a message enum"),
        ("spawned", "AwaitThisInMainOrOnALocalSetOrUseHostOnThread` cannot be sent"),
    ] {
        let output = std::process::Command::new(env!("CARGO"))
            .args(["check", "--quiet", "--offline", "--message-format=short", "--bin", program])
            .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tokio/mistakes"))
            .env("CARGO_TARGET_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/user-crates"))
            .output()
            .unwrap();
        let report = String::from_utf8_lossy(&output.stderr);
        let errors: Vec<_> = report.lines().filter(|line| line.contains("error[")).collect();
        assert!(matches!(errors[..], [error] if error.contains(words)), "{report}");
    }
}
