//! Giving effect to what transactions have kept back.

use core::mem;

use super::Scheduler;
use super::cleanup::OpenTurn;
use crate::store::mail::{Letter, Mail};
use crate::store::parked::Loose;
use crate::turn::Acting;
use crate::{ActorRef, Effect, Turn};

#[doc(hidden)]
impl<M> Scheduler<M> {
    /// Carries an effect out, in a fresh execution. No limit refuses it, since its turn was let make
    /// it. A timer or a stop is the owner's to see to.
    pub fn release(&mut self, effect: Effect<M>) {
        match effect {
            Effect::Send { to, from, message } => self.release_message(to, from, message),
            Effect::Request { to, request, message } => {
                self.release_message(to, Some(request), message);
            }
            Effect::Fail { asker, why } => self.fail_request(asker, why),
            Effect::StartJob(job) => self.turn.offer_job(job),
            Effect::StartChild(child) => self.start_late(child),
            Effect::Arm { .. } | Effect::Disarm(_) | Effect::Stop => {}
        }
    }

    fn release_message(&mut self, to: ActorRef, from: Option<ActorRef>, message: M) {
        let is_answer = self.is_request(to);
        self.clean_up_if_needed();
        let turn = &mut self.turn;
        let (execution, slot) = (turn.executions.hold_fresh(), turn.records.find(to));
        turn.executions.get_mut(execution).origin = if is_answer { 0 } else { to.address() };
        turn.route(to, slot, Loose { message, from: from.map_or(0, ActorRef::address), execution });
        if let Some(request) = from.filter(|_| !is_answer) {
            self.aim_request(request, to);
        }
        self.clean_up_if_needed();
    }

    fn start_late(&mut self, child: ActorRef) {
        self.turn.durables.children.remove(&child);
        self.as_actor(child, |Self { arenas, turn }| {
            let (slot, record) = (turn.acting.slot, &turn.records[turn.acting.slot]);
            if let Err(error) = arenas[usize::from(record.kind)].start(turn, record.logic) {
                turn.fail(slot, error);
            }
        });
    }

    pub fn has_last_sends(&self) -> bool {
        !self.turn.durables.last_sends.is_empty()
    }

    /// Lets the host do what a turn of an active actor could.
    pub fn act_as<T>(&mut self, actor: ActorRef, act: impl FnOnce(&mut Turn<M>) -> T) -> Option<T> {
        self.as_actor(actor, |scheduler| act(&mut scheduler.turn))
    }

    /// Lets the host use a turn that is no actor's.
    pub fn act_as_host<T>(&mut self, act: impl FnOnce(&mut Turn<M>) -> T) -> T {
        self.in_fresh_execution(act)
    }

    fn as_actor<T>(&mut self, actor: ActorRef, act: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.clean_up_if_needed();
        let (slot, _) = self.turn.records.find_active(actor)?;
        let execution = self.turn.executions.hold_fresh();
        self.turn.acting = Acting::outside_turn(slot, actor.address(), execution);
        let open = OpenTurn(self);
        let result = act(open.0);
        mem::forget(open);
        self.close_turn();
        Some(result)
    }

    /// Drops those of an actor's waiting messages whose sequence numbers `is_stored` accepts.
    pub fn drop_stored_mail(&mut self, actor: ActorRef, is_stored: impl Fn(u64) -> bool) {
        let Turn { mail, records, executions, .. } = &mut self.turn;
        let Some((_, record)) = records.find_active(actor) else { return };
        let is_it = |it: &Letter<M>| matches!(it.mail, Mail::Message(_)) && is_stored(it.sequence);
        loop {
            let Some(position) = mail.letters(record).position(is_it) else { return };
            mail.bring_forward(record, position);
            executions.release(mail.withdraw_first(record).execution);
        }
    }
}
