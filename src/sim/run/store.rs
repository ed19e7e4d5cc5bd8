//! A node's store. A call takes some time to reach it, and its reply some time to come back.

use std::fmt::Debug;

use super::{Checked, Event, Run};
use crate::Message;
use crate::entity::{StoreCall, StoreReply};
use crate::runtime::{EntityInput, Input};
use crate::sim::choice::Question;
use crate::sim::outside::Times;
use crate::sim::trace::EventKind;
use crate::store::{StoreError, StoreErrorKind};
use crate::wording::counted;

const EACH_WAY: Times = 0..=2;

/// Where a node crashes in a commit.
#[derive(Clone, Copy, PartialEq)]
enum Point {
    BeforeTheWrite,
    BeforeTheReply,
    AfterTheReply,
}

const POINTS: [Point; 3] = [Point::BeforeTheWrite, Point::BeforeTheReply, Point::AfterTheReply];

impl<M: Message + Debug + 'static> Run<'_, '_, M> {
    pub(super) fn call_store(&mut self, index: usize, call: StoreCall) {
        let life = self.world.view.nodes[index].life.as_mut();
        if let Some(calls) = life.map(|life| &mut life.store_calls) {
            calls.push_back(call);
            if calls.len() == 1 {
                self.plan_store(index, None);
            }
        }
    }

    fn plan_store(&mut self, index: usize, reply: Option<Box<StoreReply>>) {
        let lives = self.world.view.nodes[index].lives;
        self.plan_work(index, &EACH_WAY, Event::Store { node: index, lives, reply });
    }

    /// Makes the oldest call, or with its `reply` gives that to the node.
    pub(super) fn use_store(
        &mut self,
        index: usize,
        lives: u64,
        reply: Option<Box<StoreReply>>,
    ) -> Checked {
        let node = &mut self.world.view.nodes[index];
        let Some(life) = node.life.as_mut().filter(|_| node.lives == lives) else { return Ok(()) };
        let Some(reply) = reply else { return self.make_call(index) };
        life.store_calls.pop_front();
        life.runtime.give(Input::Entities(EntityInput::Reply(*reply)));
        if !life.store_calls.is_empty() {
            self.plan_store(index, None);
        }
        self.collect(index)
    }

    fn make_call(&mut self, index: usize) -> Checked {
        let node = &mut self.world.view.nodes[index];
        let Some(life) = &mut node.life else { return Ok(()) };
        let (Some(call), Some(store)) = (life.store_calls.front(), &mut life.store) else {
            return Ok(());
        };
        let StoreCall::Commit(batch) = call else {
            let reply = call.make(store);
            self.plan_store(index, Some(reply.into()));
            return Ok(());
        };
        self.jobs += 1;
        let question = Question::Commit { commit: self.jobs };
        let crash = node.crash_in_commit.take_if(|_| !batch.is_empty());
        let point = crash.map(|_| POINTS[self.chooser.within(question, &(0..=2)) as usize]);
        let fails = crash.is_none() && node.failing_commits > 0;
        // A commit that fails may have been written all the same.
        let is_written = point != Some(Point::BeforeTheWrite)
            && (!fails || self.chooser.within(question, &(0..=1)) == 1);
        let written = is_written.then(|| call.make(store));
        let failure =
            || StoreError::new(StoreErrorKind::Unavailable, "the simulator fails this commit");
        let reply = written.filter(|_| !fails).unwrap_or_else(|| StoreReply::Failed(failure()));
        let (batch, lives) = (batch.clone(), node.lives);
        let kind = if is_written && !fails { EventKind::Commit } else { EventKind::Fault };
        self.tell(kind, &[index], |nodes| match (is_written, fails) {
            (true, false) => {
                let records = counted(batch.records.len() as u64, "record");
                format!("{} commits {records}", nodes[index].name)
            }
            (true, true) => {
                format!("a commit of {} is written, and reported as failed", nodes[index].name)
            }
            (false, _) => format!("a commit of {} is not written", nodes[index].name),
        });
        if let Some(trace) = self.monitor.trace.as_mut().filter(|_| is_written) {
            trace.note_written(index, &batch);
        }
        match point {
            None => self.plan_store(index, Some(reply.into())),
            Some(Point::AfterTheReply) => self.use_store(index, lives, Some(reply.into()))?,
            Some(_) => {}
        }
        if let Some(down) = crash {
            self.crash(index, down);
            self.hold_lanes();
        }
        Ok(())
    }
}
