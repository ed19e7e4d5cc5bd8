//! A slow, plain interpreter of charts, on one set of active states.

mod actions;
mod entering;
mod exiting;
mod report;
mod step;
mod time;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::chart::{Chart, Id, Input, Message, TOP, Trigger, Work};
use crate::features::Feature;
use crate::mode::{Host, Successor};
use step::Choice;
use time::Timer;

/// More steps than this for one input are taken to be endless.
const MOST_STEPS: u32 = 40;

pub struct Run {
    /// One for the start and one for each input.
    pub lines: Vec<String>,
    pub features: BTreeSet<Feature>,
    pub entered: BTreeSet<Id>,
    /// How many inputs came before the chart finished.
    pub lifetime: usize,
}

/// `None` if the chart does not come to rest.
pub fn run(chart: &Chart, host: Host, successor: Successor) -> Option<Run> {
    let mut model = Model::new(chart);
    let (mut lines, mut lifetime) = (Vec::new(), 0);
    for input in [None].into_iter().chain(chart.inputs.iter().map(Some)) {
        model.steps = 0;
        match input {
            None => model.start(),
            Some(&Input::Time(now)) => model.advance(now),
            Some(&Input::Send(message)) => {
                if !model.receive(message, None) && host == Host::Alone {
                    model.calls.push("unhandled".to_owned());
                }
            }
        }
        if model.steps > MOST_STEPS {
            return None;
        }
        if !model.is_done(TOP) {
            lifetime = lines.len();
            if successor != Successor::Itself {
                model.invoke_again();
            }
        }
        lines.push(model.report());
    }
    Some(Run { lines, features: model.features, entered: model.entered, lifetime })
}

enum Raised {
    Message(Message),
    Done(Id),
}

struct Model<'a> {
    chart: &'a Chart,
    active: BTreeSet<Id>,
    /// What each history would restore.
    remembered: BTreeMap<Id, Vec<Id>>,
    /// Each state's data, and each root's count. It outlasts an exit, for the step's actions.
    data: BTreeMap<Id, u32>,
    /// Data for states that are about to be entered.
    given: BTreeMap<Id, u32>,
    raised: VecDeque<Raised>,
    /// Each with the state whose work it is an outcome of, if it is one.
    held: Vec<(Message, Option<Id>)>,
    now: u64,
    /// In the order of arming.
    timers: Vec<Timer<'a>>,
    /// The work that active states have invoked.
    invoked: Vec<(Id, &'a Work)>,
    steps: u32,
    calls: Vec<String>,
    features: BTreeSet<Feature>,
    entered: BTreeSet<Id>,
}

impl<'a> Model<'a> {
    fn new(chart: &'a Chart) -> Self {
        Self {
            chart,
            active: BTreeSet::new(),
            remembered: BTreeMap::new(),
            data: BTreeMap::new(),
            given: BTreeMap::new(),
            raised: VecDeque::new(),
            held: Vec::new(),
            now: 0,
            timers: Vec::new(),
            invoked: Vec::new(),
            steps: 0,
            calls: Vec::new(),
            features: BTreeSet::new(),
            entered: BTreeSet::new(),
        }
    }

    fn saw(&mut self, feature: Feature) {
        self.features.insert(feature);
    }

    fn saw_if(&mut self, happened: bool, feature: Feature) {
        self.features.extend(happened.then_some(feature));
    }

    fn start(&mut self) {
        self.enter(TOP, &[]);
        self.settle();
    }

    fn receive(&mut self, message: Message, invoker: Option<Id>) -> bool {
        let is_taken = self.offer(message, invoker);
        self.settle();
        is_taken
    }

    fn offers_for(&self, message: Message, invoker: Option<Id>) -> Vec<Choice<'a>> {
        self.offers(TOP, &[Trigger::Event(message.0), Trigger::Any], Some(message.1), invoker)
    }

    /// Says whether a row took it.
    fn offer(&mut self, message: Message, invoker: Option<Id>) -> bool {
        let offers = self.offers_for(message, invoker);
        if let Some(choice) = offers.iter().find(|choice| choice.defers()) {
            self.saw(Feature::Defer);
            self.saw_if(self.chart.root_of(choice.source) != TOP, Feature::SubDefer);
            self.held.push((message, invoker));
        } else {
            self.step(&offers, Some(message.1));
        }
        !offers.is_empty()
    }

    fn settle(&mut self) {
        while !self.is_done(TOP) && self.steps <= MOST_STEPS {
            let always = self.offers(TOP, &[Trigger::Always], None, None);
            let is_free = |&(message, invoker): &(Message, _)| {
                !self.offers_for(message, invoker).iter().any(Choice::defers)
            };
            if let Some(first) = always.first() {
                self.saw(Feature::Always);
                self.saw_if(self.chart.root_of(first.source) != TOP, Feature::SubAlways);
                self.step(&always, None);
            } else if !self.raised.is_empty() {
                self.take_raised();
            } else if let Some(place) = self.held.iter().position(is_free) {
                let (message, invoker) = self.held.remove(place);
                let overtakes = self.held[..place].iter().any(|older| older.0.0 == message.0);
                self.saw_if(overtakes, Feature::ReplayOutOfOrder);
                let is_taken = self.offer(message, invoker);
                self.saw_if(is_taken, Feature::Replay);
            } else {
                return;
            }
        }
    }

    fn take_raised(&mut self) {
        match self.raised.pop_front() {
            Some(Raised::Message(message)) => {
                let is_taken = self.offer(message, None);
                self.saw_if(is_taken, Feature::Raise);
            }
            Some(Raised::Done(state)) => self.take_done(state),
            None => {}
        }
    }
}
