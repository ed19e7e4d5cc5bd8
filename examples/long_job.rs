//! A long job that yields: it works a slice at a time, so other actors get their turns.

use std::time::Duration;

use msg::*;
use xactor::prelude::*;
use xactor::{Host, SlowPolicy};

const LIMIT: u32 = 200_000;
const SLICE: u32 = 1000;

#[derive(Message)]
enum Msg {
    Continue,
    Progress,
    Primes(u32),
}

#[derive(Default)]
struct Sieve {
    next: u32,
    primes: u32,
}

#[actor(message = Msg)]
impl Sieve {
    fn work(&mut self, on: On<Continue>, me: ActorRef<Self>) -> xactor::Result<()> {
        let slice = self.next..LIMIT.min(self.next + SLICE);
        self.next = slice.end;
        self.primes +=
            slice.filter(|&n| n > 1 && (2..=n.isqrt()).all(|d| n % d != 0)).count() as u32;
        if self.next == LIMIT {
            return on.turn.finish(Primes(self.primes));
        }
        // It waits its turn behind all other mail.
        on.turn.send(me, Continue)
    }

    fn progress(&mut self, on: On<Progress>) -> xactor::Result<()> {
        on.turn.reply(Primes(self.primes))
    }
}

fn main() -> Result<(), xactor::BoxError> {
    let (host, sieve) = Host::on_thread(|host| {
        host.set_default_slow_policy(SlowPolicy::report(Duration::from_millis(100), 3));
        host.spawn(Sieve::default())
    })?;
    host.blocking_send(sieve, Continue)?;
    if let Ok(Msg::Primes(so_far)) = host.blocking_ask(sieve, Progress, Duration::from_secs(5)) {
        println!("it answers while it works: {so_far} primes so far");
    }
    if let Some(Msg::Primes(primes)) = host.blocking_wait(sieve)?.output {
        println!("{primes} primes below {LIMIT}");
    }
    Ok(())
}
