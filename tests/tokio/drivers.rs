use std::task::Waker;

use msg::*;
use xactor::prelude::*;
use xactor::{EnvelopeLog, FifoDriver, Host, Next};

#[derive(Message)]
enum Msg {
    Serve(ActorRef),
    Ball(u32),
    Rest { partner: ActorRef, ball: u32 },
}

/// Returns the ball, with a rest now and then, so that a rally takes many steps and timers.
struct Player;

#[actor(message = Msg)]
impl Player {
    fn serve(&mut self, on: On<Serve>) -> xactor::Result<()> {
        on.turn.send(on.event.0, Ball(2000))
    }

    fn hit(&mut self, on: On<Ball>) -> xactor::Result<()> {
        match on.event.0 {
            0 => Ok(()),
            ball if ball % 400 == 0 => {
                on.turn.wake_after(3, Rest { partner: on.turn.sender().unwrap(), ball })
            }
            ball => on.turn.reply(Ball(ball - 1)),
        }
    }

    fn rested(&mut self, on: On<Rest>) -> xactor::Result<()> {
        on.turn.send(on.event.partner, Ball(on.event.ball - 1))
    }
}

fn log_of(drive: impl FnOnce(&mut Host<Msg>)) -> EnvelopeLog {
    let (mut host, handle) = Host::new();
    host.observe(EnvelopeLog::default());
    let [first, second] = [(); 2].map(|()| host.spawn(Player));
    handle.try_send(first, Serve(second.untyped())).unwrap();
    drop(handle);
    drive(&mut host);
    host.observer::<EnvelopeLog>().unwrap().clone()
}

#[test]
fn guarantee_15_every_driver_and_host_records_the_same_log() {
    let (mut system, mut expected) = (Scheduler::default(), EnvelopeLog::default());
    let [first, second] = [(); 2].map(|()| system.spawn(Player));
    system.send(first, Serve(second.untyped())).unwrap();
    while FifoDriver::new(&mut system).run_until_idle(&mut expected) > 0 {
        system.advance(system.next_deadline().unwrap_or(0));
    }
    assert_eq!(expected.entries().len(), 2007);

    let by_hand = log_of(|host| {
        while host.step(host.scheduler().next_deadline().unwrap_or(0), Waker::noop()) != Next::Never
        {
        }
    });
    let blocking = log_of(|host| drop(host.run()));
    let any_executor = log_of(|host| {
        drop(futures_lite::future::block_on(
            host.run_async(|wait| blocking::unblock(move || std::thread::sleep(wait))),
        ))
    });
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let on_tokio = log_of(|host| drop(runtime.block_on(host.run_tokio())));
    for log in [by_hand, blocking, any_executor, on_tokio] {
        assert_eq!(log.first_difference(&expected), None);
    }
}
