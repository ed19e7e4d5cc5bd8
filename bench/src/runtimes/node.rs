//! The peers' workloads. One logic serves them all, behind each library's own actor type.

use std::time::Duration;

use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::task::JoinHandle;

use super::credit;
use crate::actors::{fan_in, ring, tree::CHILDREN};
use crate::heap;
use crate::race::{Lap, lap_async};

/// An actor library.
pub trait Peer: Sized + 'static {
    type Address: Clone + Send + Sync;

    fn run<T>(work: impl Future<Output = T>) -> T {
        tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(work)
    }

    /// A task beside the actors'. To wake the runtime's main future instead takes much longer.
    fn in_task(work: impl Future<Output = u64> + Send + 'static) -> JoinHandle<u64> {
        tokio::spawn(work)
    }

    fn spawn(node: Node<Self>) -> Self::Address;
    fn send(to: &Self::Address, message: Msg<Self>);

    /// Asks for the number to be echoed.
    fn ask(to: &Self::Address, number: u64) -> impl Future<Output = u64> + Send;
}

pub enum Msg<P: Peer> {
    Link(P::Address),
    Token {
        left: u64,
        sum: u64,
    },
    Burst(u64),
    Add(u64),
    /// An `Add` from another thread.
    Metered(u64),
}

pub struct Node<P: Peer> {
    next: Option<P::Address>,
    /// How many `Add`s it waits for, before it passes their sum on and ends.
    waiting: u64,
    sum: u64,
    results: Option<UnboundedSender<u64>>,
    /// Its number and depth, if it is part of a tree.
    branch: Option<(u32, u32)>,
}

impl<P: Peer> Node<P> {
    fn new(next: Option<P::Address>, waiting: u64, results: Option<&UnboundedSender<u64>>) -> Self {
        Self { next, waiting, sum: 0, results: results.cloned(), branch: None }
    }

    /// Says whether the actor ends.
    pub fn start(&mut self, me: impl Fn() -> P::Address) -> bool {
        match self.branch {
            None => {}
            Some((number, 0)) => {
                self.pass(Msg::Add(number.into()));
                return true;
            }
            Some((number, depth)) => (0..CHILDREN).for_each(|place| {
                let branch = Some((number * CHILDREN + place, depth - 1));
                P::spawn(Self { branch, ..Self::new(Some(me()), CHILDREN.into(), None) });
            }),
        }
        false
    }

    /// Says whether the actor ends.
    pub fn handle(&mut self, message: Msg<P>) -> bool {
        match message {
            Msg::Link(next) => self.next = Some(next),
            Msg::Token { left: 1, sum } => self.report(sum + 1),
            Msg::Token { left, sum } => self.pass(Msg::Token { left: left - 1, sum: sum + left }),
            Msg::Burst(count) => (0..count).for_each(|value| self.pass(Msg::Add(value))),
            Msg::Add(value) => {
                (self.sum, self.waiting) = (self.sum + value, self.waiting - 1);
                match &self.next {
                    _ if self.waiting > 0 => return false,
                    Some(next) => P::send(next, Msg::Add(self.sum)),
                    None => self.report(self.sum),
                }
                return true;
            }
            Msg::Metered(value) => {
                credit::note_handled(value);
                return self.handle(Msg::Add(value));
            }
        }
        false
    }

    fn pass(&self, message: Msg<P>) {
        P::send(self.next.as_ref().unwrap(), message);
    }

    fn report(&self, sum: u64) {
        self.results.as_ref().unwrap().send(sum).unwrap();
    }
}

pub async fn ping_pong<P: Peer>(balls: u64) -> Lap {
    ring::<P>(ring::Size { actors: 2, tokens: 1, hops: balls }).await
}

pub async fn ring<P: Peer>(size: ring::Size) -> Lap {
    let (results, mut sums) = unbounded_channel();
    let nodes =
        Vec::from_iter((0..size.actors).map(|_| P::spawn(Node::new(None, 0, Some(&results)))));
    for (at, node) in nodes.iter().enumerate() {
        P::send(node, Msg::Link(nodes[(at + 1) % size.actors].clone()));
        P::ask(node, 0).await;
    }
    lap_async(async {
        nodes
            .iter()
            .step_by(size.actors / size.tokens)
            .for_each(|node| P::send(node, Msg::Token { left: size.hops, sum: 0 }));
        let mut total = 0;
        for _ in 0..size.tokens {
            total += sums.recv().await.unwrap();
        }
        total
    })
    .await
}

pub async fn fan_in<P: Peer>(size: fan_in::Size) -> Lap {
    let (results, mut sums) = unbounded_channel();
    let sink = P::spawn(Node::new(None, size.senders * size.burst, Some(&results)));
    let senders =
        Vec::from_iter((0..size.senders).map(|_| P::spawn(Node::new(Some(sink.clone()), 0, None))));
    for actor in senders.iter().chain([&sink]) {
        P::ask(actor, 0).await;
    }
    lap_async(async {
        senders.iter().for_each(|sender| P::send(sender, Msg::Burst(size.burst)));
        sums.recv().await.unwrap()
    })
    .await
}

pub async fn tree<P: Peer>(depth: u32) -> Lap {
    let (results, mut sums) = unbounded_channel();
    lap_async(async {
        let _root = P::spawn(Node {
            branch: Some((0, depth)),
            ..Node::new(None, CHILDREN.into(), Some(&results))
        });
        sums.recv().await.unwrap()
    })
    .await
}

pub async fn send_from_thread<P: Peer>(count: u64) -> Lap {
    let (results, mut sums) = unbounded_channel();
    let sink = P::spawn(Node::new(None, count, Some(&results)));
    P::ask(&sink, 0).await;
    let numbers = (0..count).inspect(|&number| credit::wait_for_room(number));
    // An actor whose last address is dropped may stop before it has had all its mail.
    let _kept = sink.clone();
    lap_async(async {
        std::thread::spawn(move || numbers.for_each(|number| P::send(&sink, Msg::Metered(number))));
        sums.recv().await.unwrap()
    })
    .await
}

pub async fn ask<P: Peer>(tasks: u64, count: u64) -> Lap {
    let echo = P::spawn(Node::new(None, 0, None));
    let client = |echo| async move {
        let mut sum = 0;
        for number in 0..count / tasks {
            sum +=
                tokio::time::timeout(Duration::from_secs(5), P::ask(&echo, number)).await.unwrap();
        }
        sum
    };
    lap_async(total((0..tasks).map(|_| P::in_task(client(echo.clone()))))).await
}

/// Starts all the tasks, and adds up what they give.
pub async fn total(tasks: impl Iterator<Item = JoinHandle<u64>>) -> u64 {
    let mut sum = 0;
    for task in Vec::from_iter(tasks) {
        sum += task.await.unwrap();
    }
    sum
}

/// The bytes of this many idle actors, as if each had eight bytes of state.
pub async fn idle<P: Peer>(count: usize) -> isize {
    let mut actors = Vec::with_capacity(count);
    let scale = heap::Scale::start();
    for _ in 0..count {
        actors.push(P::spawn(Node::new(None, 0, None)));
        P::ask(&actors[actors.len() - 1], 0).await;
    }
    scale.read() - (count * (size_of::<Node<P>>() - 8)) as isize
}
