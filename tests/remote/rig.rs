//! Bare nodes on a seeded wire, in virtual time.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::remote::{Frame, Node, NodeIncident, Reachability, Settings};
use xactor::{Name, NoAnswer, Open, Recipient, Signal, Undelivered};

#[derive(Debug, PartialEq, Message, Serialize, Deserialize)]
pub enum Msg {
    /// First, because serde numbers the variants after a skipped one in two different ways.
    #[serde(skip)]
    Run(Script),
    Number(u64),
    /// Answered with `Number`.
    Echo(u64),
    Meet(ActorRef),
    Text(String),
    Tagged(Tagged),
    /// Answered twice with itself.
    Split,
    #[serde(skip)]
    Unanswered(NoAnswer),
    /// No probe handles it.
    Odd,
    /// Fails the probe.
    Poison,
    /// Answered with a text of this length.
    Dictate(usize),
    Reach(Reachability),
}

/// Serde buffers this before it reads it.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
pub enum Tagged {
    Card { actor: ActorRef, number: Option<u64> },
}

type Act = dyn FnOnce(&mut Turn<Msg>) -> Handled;

pub struct Script(Box<Act>);

impl fmt::Debug for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Script")
    }
}

impl PartialEq for Script {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

#[derive(Debug, PartialEq)]
pub enum Seen {
    Mail(Option<ActorRef>, Msg),
    End(ActorRef, Option<Status>),
}

/// An actor that runs scripts, answers, and notes all else.
#[derive(Clone)]
pub struct Probe {
    pub at: ActorRef,
    seen: Rc<RefCell<Vec<Seen>>>,
}

impl Probe {
    pub fn unplaced() -> Self {
        Self { at: ActorRef::from_address(0), seen: Rc::default() }
    }

    pub fn take(&self) -> Vec<Seen> {
        self.seen.take()
    }

    pub fn messages(&self) -> Vec<Msg> {
        let mail = |seen| if let Seen::Mail(_, message) = seen { Some(message) } else { None };
        self.take().into_iter().filter_map(mail).collect()
    }

    /// The address in the one message that it has had.
    #[track_caller]
    pub fn met(&self) -> ActorRef {
        let [Msg::Meet(actor)] = self.messages()[..] else { panic!("it has met nobody") };
        actor
    }
}

impl ActorLogic<Msg> for Probe {
    fn handle(&mut self, turn: &mut Turn<Msg>, cause: Envelope<Msg>) -> Handled {
        match cause.payload {
            Msg::Run(Script(act)) => return act(turn),
            Msg::Echo(number) => return Ok(turn.reply(Msg::Number(number))?),
            Msg::Split => (0..2).for_each(|_| _ = turn.reply(Msg::Split)),
            Msg::Dictate(length) => return Ok(turn.reply(Msg::Text("x".repeat(length)))?),
            Msg::Poison => return Err("poisoned".into()),
            Msg::Odd => {
                turn.unhandled(Msg::Odd);
                return Ok(());
            }
            _ => {}
        }
        self.seen.borrow_mut().push(Seen::Mail(cause.from, cause.payload));
        Ok(())
    }

    fn signal(&mut self, _: &mut Turn<Msg>, signal: Signal) -> Handled {
        if let Signal::Ended(ended) = signal {
            self.seen.borrow_mut().push(Seen::End(ended.actor, ended.status));
        }
        Ok(())
    }
}

pub fn unreachable(node: &str) -> NodeIncident {
    NodeIncident::Unreachable { node: node.into() }
}

pub fn reachable(node: &str) -> NodeIncident {
    NodeIncident::Reachable { node: node.into() }
}

pub fn numbers(range: std::ops::Range<u64>) -> Vec<Msg> {
    range.map(Msg::Number).collect()
}

pub struct Site {
    pub scheduler: Scheduler<Msg>,
    pub node: Node<Msg>,
    pub incidents: Vec<NodeIncident>,
    /// How many turns it runs in a tick.
    pub pace: usize,
}

impl Site {
    pub fn dead_letters(&mut self) -> Vec<(Undelivered, Msg)> {
        std::iter::from_fn(|| self.scheduler.next_dead_letter())
            .map(|it| (it.reason, it.payload))
            .collect()
    }

    pub fn ask(&mut self, probe: &Probe, to: impl Recipient<Open> + 'static, message: Msg) {
        self.run(probe, move |turn| turn.request(to, message, u64::MAX, Msg::Unanswered));
    }

    pub fn follow(&mut self, node: &str, name: &str) -> Name {
        self.node.follow(&mut self.scheduler, node, name).unwrap()
    }

    pub fn probe(&mut self) -> Probe {
        let probe = Probe::unplaced();
        Probe { at: self.scheduler.spawn(probe.clone()), ..probe }
    }

    pub fn serve(&mut self, name: &str) -> Probe {
        let probe = self.probe();
        self.node.export(&mut self.scheduler, name, probe.at).unwrap();
        probe
    }

    pub fn import(&mut self, node: &str, name: &str) -> ActorRef {
        self.node.import(&mut self.scheduler, node, name).unwrap()
    }

    pub fn send(&mut self, to: ActorRef, messages: impl IntoIterator<Item = Msg>) {
        messages.into_iter().for_each(|message| self.scheduler.send(to, message).unwrap());
    }

    pub fn run<E: Into<xactor::BoxError>>(
        &mut self,
        probe: &Probe,
        act: impl FnOnce(&mut Turn<Msg>) -> Result<(), E> + 'static,
    ) {
        self.send(probe.at, [Msg::Run(Script(Box::new(|turn| act(turn).map_err(Into::into))))]);
    }
}

/// The time between two ticks.
pub const TICK: u64 = 10;

pub struct Net {
    sites: BTreeMap<&'static str, Site>,
    pub settings: Settings,
    pub budgets: Budgets,
    pub now: u64,
    pub rng: fastrand::Rng,
    /// The chance in a hundred that a frame is lost, and that it is repeated.
    pub loss: u8,
    pub repeats: u8,
    pub longest_delay: u64,
    /// Every frame that was ever sent.
    pub history: Vec<Frame>,
    flying: Vec<(u64, Frame)>,
    starts: u64,
}

impl Net {
    pub fn new(names: &[&'static str]) -> Self {
        Self::with(Settings::default(), Budgets::default(), names)
    }

    pub fn with(settings: Settings, budgets: Budgets, names: &[&'static str]) -> Self {
        let mut net = Self {
            sites: BTreeMap::new(),
            settings,
            budgets,
            now: 0,
            rng: fastrand::Rng::with_seed(0),
            loss: 0,
            repeats: 0,
            longest_delay: 0,
            history: Vec::new(),
            flying: Vec::new(),
            starts: 0,
        };
        names.iter().for_each(|name| _ = net.start(name));
        net
    }

    /// Crashes the node of this name, if there is one.
    pub fn start(&mut self, name: &'static str) -> &mut Site {
        self.starts += 1;
        let node = Node::new(name, self.starts, self.settings).unwrap();
        let mut scheduler = Scheduler::new(self.budgets);
        scheduler.keep_dead_letters(true);
        self.sites.insert(name, Site { scheduler, node, incidents: Vec::new(), pace: usize::MAX });
        self.at(name)
    }

    pub fn crash(&mut self, name: &str) {
        self.sites.remove(name);
    }

    pub fn at(&mut self, name: &str) -> &mut Site {
        self.sites.get_mut(name).unwrap()
    }

    pub fn tick(&mut self) {
        self.now += TICK;
        self.exchange();
    }

    /// A tick in which no time passes.
    pub fn exchange(&mut self) {
        for (_, frame) in self.flying.extract_if(.., |(due, _)| *due <= self.now) {
            if let Some(site) = self.sites.get_mut(&*frame.to) {
                site.node.receive(&mut site.scheduler, self.now, &frame.bytes);
            }
        }
        for Site { scheduler, node, incidents, pace } in self.sites.values_mut() {
            scheduler.advance(self.now);
            xactor::FifoDriver::new(scheduler).run_turn(*pace, &mut ());
            node.poll(scheduler, self.now);
            scheduler.reap();
            incidents.extend(std::iter::from_fn(|| node.next_incident()));
            while let Some(frame) = node.next_frame() {
                for _ in 0..1 + u8::from(self.rng.u8(..100) < self.repeats) {
                    if self.rng.u8(..100) >= self.loss {
                        let due = self.now + self.rng.u64(..=self.longest_delay);
                        self.flying.push((due, frame.clone()));
                    }
                }
                self.history.push(frame);
            }
        }
    }

    pub fn pass(&mut self, time: u64) {
        (0..time / TICK).for_each(|_| self.tick());
    }

    #[track_caller]
    pub fn settle(&mut self) {
        let is_quiet = |site: &Site| site.node.is_settled() && site.scheduler.is_idle();
        let mut quiet_ticks = 0;
        for _ in 0..100_000 {
            self.tick();
            quiet_ticks = if self.sites.values().all(is_quiet) { quiet_ticks + 1 } else { 0 };
            if quiet_ticks == 3 {
                return;
            }
        }
        panic!("the nodes never settled");
    }

    /// Delivers again every frame that was ever sent.
    pub fn replay_history(&mut self) {
        self.flying.extend(self.history.iter().map(|frame| (0, frame.clone())));
    }
}

/// Nodes `a` and `b` that have met: a probe on each, and `a`'s address for `b`'s.
pub fn pair_in(mut net: Net) -> (Net, Probe, Probe, ActorRef) {
    let (client, server) = (net.at("a").probe(), net.at("b").serve("server"));
    let far = net.at("a").import("b", "server");
    net.settle();
    (net, client, server, far)
}

pub fn pair() -> (Net, Probe, Probe, ActorRef) {
    pair_in(Net::new(&["a", "b"]))
}
