//! One run of a world, from its first moment until it rests or fails.

mod activity;
mod agenda;
mod calls;
mod faults;
mod network;
mod outputs;
mod store;
mod turns;

use std::fmt::Debug;

use self::activity::Activity;
use self::agenda::Agenda;
use self::network::Wire;
use self::turns::Monitor;
use super::choice::{Choice, Chooser, Question, Script, Source};
use super::node::SimNode;
use super::rules::Rules;
use super::trace::EventKind;
use super::world::{FaultKind, Input};
use super::{AskId, Coverage, Trace, Violation, World, panics};
use crate::runtime::{self, TaskKind};
use crate::{ActorRef, Job, Message};

/// What to write down beside the outcome.
pub enum Notes<'a> {
    None,
    Choices,
    Trace(&'a mut Trace),
    /// Both, for the run that a person will read. Its panic is printed too.
    Story(&'a mut Trace),
}

#[derive(Default)]
pub struct Outcome {
    pub violation: Option<Violation>,
    pub steps: u64,
    pub turns: u64,
    pub faults: u64,
    /// How many inputs the world declares.
    pub inputs: usize,
    /// These two are filled in if the choices are noted.
    pub choices: Vec<Choice>,
    pub script: Script,
}

impl Outcome {
    pub fn fails_like(&self, other: &Self) -> bool {
        let violations = self.violation.as_ref().zip(other.violation.as_ref());
        violations.is_some_and(|(ours, theirs)| ours.is_like(theirs))
    }
}

enum Event<M> {
    Frame {
        from: usize,
        to: usize,
        bytes: Vec<u8>,
    },
    Input(Input<M>),
    /// An ask that waits for room runs out of time.
    Expire {
        node: usize,
        ask: AskId,
    },
    /// `lives` tells which life of the node began it.
    Work {
        node: usize,
        lives: u64,
        job: Job,
        task: TaskKind,
    },
    Read {
        node: usize,
        lives: u64,
        outlet: ActorRef,
    },
    /// The oldest call reaches a node's store, or its reply comes back.
    Store {
        node: usize,
        lives: u64,
        reply: Option<Box<crate::entity::StoreReply>>,
    },
    StoreMended {
        node: usize,
    },
    /// Any but a partition.
    Fault {
        kind: FaultKind,
        lasting: u64,
    },
    InboxEmptied {
        node: usize,
    },
    Restart {
        node: usize,
    },
    /// `group` has a bit for each node on one side.
    Partition {
        group: u64,
        lasting: u64,
    },
    Heal {
        group: u64,
    },
}

struct Run<'a, 'b, M: Message + 'static> {
    world: World<M>,
    /// A lane for each link and direction, then one for each node's inputs, then one for faults.
    /// Offloaded work, readers and the store take the lane of its node's link to itself.
    agenda: Agenda<Event<M>>,
    /// How many events are to come, other than frames and expiries.
    planned: usize,
    activity: Activity,
    wires: Vec<Wire>,
    partitions: Vec<u64>,
    ties: u64,
    jobs: u64,
    chooser: &'a mut Chooser<'b>,
    monitor: Monitor<'a>,
    outcome: &'a mut Outcome,
}

/// Boxed, so that a step that passes returns in a register.
type Checked<T = ()> = Result<T, Box<Violation>>;

pub fn run<M: Message + Debug + 'static>(
    build: &dyn Fn(&mut World<M>),
    rules: Rules<M>,
    source: Source,
    notes: Notes,
    coverage: &mut Coverage,
) -> Outcome {
    let (logs, is_loud, trace) = match notes {
        Notes::None => (false, false, None),
        Notes::Choices => (true, false, None),
        Notes::Trace(trace) => (false, false, Some(trace)),
        Notes::Story(trace) => (true, true, Some(trace)),
    };
    let (mut chooser, mut outcome) = (Chooser::new(source, logs), Outcome::default());
    outcome.violation = panics::contain(is_loud, || {
        let mut world = World::new(rules);
        build(&mut world);
        let nodes = world.view.nodes.len();
        assert!(nodes > 0, "the world has no node");
        let mut run = Run {
            agenda: Agenda::new(nodes * nodes + nodes + 1),
            planned: 0,
            activity: Activity::new(nodes),
            wires: Wire::all_of(&world),
            partitions: Vec::new(),
            ties: 0,
            jobs: 0,
            world,
            chooser: &mut chooser,
            monitor: Monitor::new(coverage, trace),
            outcome: &mut outcome,
        };
        run.begin()?;
        run.proceed()?;
        run.end()
    });
    if let Some(choices) = chooser.log.take() {
        let deviations = choices.iter().filter(|choice| choice.answer != 0);
        let answers = deviations.map(|choice| (choice.question, choice.answer)).collect();
        let skipped_inputs = (0..outcome.inputs).filter(|&input| chooser.skips(input)).collect();
        (outcome.script, outcome.choices) = (Script { answers, skipped_inputs }, choices);
    }
    outcome
}

impl<M: Message + Debug + 'static> Run<'_, '_, M> {
    fn begin(&mut self) -> Checked {
        self.outcome.inputs = self.world.inputs.len();
        for (number, (at, input)) in std::mem::take(&mut self.world.inputs).into_iter().enumerate()
        {
            if !self.chooser.skips(number) {
                let time = self.chooser.within(Question::InputTime { input: number }, &at);
                self.plan(time, self.input_lane(input.node), Event::Input(input));
            }
        }
        self.plan_faults();
        if let Some(trace) = &mut self.monitor.trace {
            self.world.view.nodes.iter().for_each(|node| trace.name_node(&node.name));
        }
        (0..self.size()).try_for_each(|node| self.collect(node))?;
        self.introduce_nodes()
    }

    #[inline(never)]
    fn proceed(&mut self) -> Checked {
        while self.step()? {}
        Ok(())
    }

    /// Does one thing, and says whether the run goes on.
    #[inline(always)]
    fn step(&mut self) -> Checked<bool> {
        let (turns, events) = (self.activity.busy(), self.agenda.release(self.world.view.now));
        if turns + events == 0 {
            if self.poll_the_rest()? || self.admit_waiting()? || self.end_shutdowns()? {
                return Ok(true);
            }
            let Some(time) = self.next_time() else { return Ok(false) };
            self.count_step()?;
            return self.jump_to(time).map(|()| true);
        }
        let highest = (turns + events - 1) as u64;
        self.ties += u64::from(highest > 0);
        let chosen =
            self.chooser.within(Question::Order { tie: self.ties }, &(0..=highest)) as usize;
        self.count_step()?;
        if chosen < turns {
            self.take_turn(self.activity.nth_busy(chosen))?;
        } else {
            let event = self.agenda.take(chosen - turns);
            self.happen(event)?;
        }
        Ok(true)
    }

    fn count_step(&mut self) -> Checked {
        let limit = self.world.rules.step_limit;
        self.outcome.steps += 1;
        if self.outcome.steps > limit { Err(Violation::Restless(limit).into()) } else { Ok(()) }
    }

    /// `None` at the end of the run. Heartbeats alone do not keep it going.
    fn next_time(&mut self) -> Option<u64> {
        let (view, timer) = (&self.world.view, self.activity.next_timer());
        if timer.is_none() && self.planned == 0 && self.is_network_settled() {
            return None;
        }
        let polls = view.nodes.iter().filter_map(|node| node.poll_at);
        let time = polls.chain(timer).chain(self.agenda.next_time()).min()?.max(view.now);
        if time > self.world.rules.last_time {
            self.world.view.now = self.world.rules.last_time;
            return None;
        }
        Some(time)
    }

    fn jump_to(&mut self, now: u64) -> Checked {
        self.world.view.now = now;
        for index in 0..self.size() {
            let node = &mut self.world.view.nodes[index];
            let is_poll_due = node.poll_at.is_some_and(|time| time <= now);
            if let Some(life) = &mut node.life {
                life.runtime.give(runtime::Input::Time(now));
                if self.activity.is_timer_due(index, now) || !life.runtime.is_open() {
                    self.collect(index)?;
                }
            }
            if is_poll_due {
                self.poll(index)?;
            }
        }
        Ok(())
    }

    fn happen(&mut self, event: Event<M>) -> Checked {
        self.planned -= usize::from(!matches!(event, Event::Frame { .. } | Event::Expire { .. }));
        match event {
            Event::Frame { from, to, bytes } => return self.arrive(from, to, bytes),
            Event::Input(Input { node, call }) => return self.call(node, call),
            Event::Expire { node, ask } => self.expire(node, ask),
            Event::Work { node, lives, job, task } => {
                return self.finish_work(node, lives, job, task);
            }
            Event::Read { node, lives, outlet } => return self.read(node, lives, outlet),
            Event::Store { node, lives, reply } => return self.use_store(node, lives, reply),
            Event::StoreMended { node } => self.world.view.nodes[node].failing_commits -= 1,
            Event::Fault { kind, lasting } => self.strike(kind, lasting)?,
            Event::InboxEmptied { node } => self.world.view.nodes[node].outside.fillers -= 1,
            Event::Restart { node } => self.restart(node)?,
            Event::Partition { group, lasting } => self.partition(group, lasting),
            Event::Heal { group } => self.heal(group),
        }
        self.hold_lanes();
        Ok(())
    }

    fn end(&mut self) -> Checked {
        self.world.invariants.append(&mut self.world.final_checks);
        // No turn is to blame, so the failure has a step of its own.
        self.check_invariants()
            .inspect_err(|_| self.tell(EventKind::Other, &[], |_| "the run ends".into()))
    }

    #[inline]
    fn check_invariants(&mut self) -> Checked {
        for invariant in &mut self.world.invariants {
            if !(invariant.holds)(&self.world.view) {
                return Err(Violation::Invariant(invariant.name.clone()).into());
            }
        }
        Ok(())
    }

    fn plan(&mut self, time: u64, lane: usize, event: Event<M>) {
        self.planned += 1;
        self.agenda.add(time, lane, event);
    }

    /// Adds a line about these nodes to the story, if one is being written.
    fn tell(
        &mut self,
        kind: EventKind,
        nodes: &[usize],
        line: impl FnOnce(&[SimNode<M>]) -> String,
    ) {
        if let Some(trace) = &mut self.monitor.trace {
            trace.event(self.world.view.now, kind, nodes, line(&self.world.view.nodes));
        }
    }

    /// [`tell`](Self::tell), for a line that the next notices belong to.
    fn tell_cause(
        &mut self,
        kind: EventKind,
        node: usize,
        line: impl FnOnce(&[SimNode<M>]) -> String,
    ) {
        self.tell(kind, &[node], line);
        if let Some(trace) = &mut self.monitor.trace {
            trace.continue_event();
        }
    }

    fn size(&self) -> usize {
        self.world.view.nodes.len()
    }

    fn link_lane(&self, from: usize, to: usize) -> usize {
        from * self.size() + to
    }

    fn input_lane(&self, node: usize) -> usize {
        self.size() * self.size() + node
    }

    fn fault_lane(&self) -> usize {
        self.input_lane(self.size())
    }
}
