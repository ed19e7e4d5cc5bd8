//! Random scenarios, run on the scheduler and on a plain model, which must agree after every call.

mod model;
mod plan;
mod subject;
mod trace;

use fastrand::Rng;
use model::Model;
use plan::{Mix, weighted};
use subject::Subject;
use trace::{Call, Line};

const EVEN: Mix = Mix {
    fuel: Some(12),
    longest_plan: 6,
    longest_delay: 20,
    keys: 3,
    burst: 2,
    sending: 4,
    breeding: 2,
    ending: 1,
    timing: 2,
    linking: 2,
    asking: 0,
    supervising: 0,
};

#[test]
fn a_bit_of_everything() {
    agree(EVEN, 600, 60);
}

#[test]
fn executions_that_run_dry() {
    agree(Mix { fuel: Some(2), ..EVEN }, 200, 60);
}

#[test]
fn keyed_timers_revoked_in_mailboxes() {
    let mix = Mix { longest_delay: 4, breeding: 0, linking: 0, timing: 20, fuel: Some(40), ..EVEN };
    agree(Mix { keys: 1, ..mix }, 100, 80);
    agree(Mix { keys: 12, longest_plan: 12, ending: 0, ..mix }, 40, 80);
}

#[test]
fn thousands_of_timers() {
    let mix = Mix { fuel: Some(200), longest_plan: 60, longest_delay: 3000, keys: 40, ..EVEN };
    let peak = agree(Mix { sending: 1, breeding: 0, ending: 0, linking: 0, ..mix }, 3, 300).timers;
    assert!(peak > 2000, "only {peak} timers were armed at once");
}

#[test]
fn a_ready_queue_that_grows_shrinks_and_has_holes() {
    let mix = Mix { burst: 700, longest_plan: 2, breeding: 0, timing: 1, linking: 0, ..EVEN };
    let peak = agree(mix, 4, 120).actors;
    assert!(peak > 1000, "only {peak} actors were active at once");
}

#[test]
fn families_reaped_over_many_generations() {
    let mix =
        Mix { fuel: Some(300), sending: 1, breeding: 8, ending: 5, timing: 0, linking: 0, ..EVEN };
    agree(mix, 60, 200);
}

#[test]
fn watchers_and_couples() {
    agree(Mix { fuel: Some(30), linking: 8, ending: 3, breeding: 3, timing: 1, ..EVEN }, 300, 80);
}

#[test]
fn requests_and_scopes() {
    let mix = Mix { asking: 3, sending: 2, longest_plan: 8, ..EVEN };
    agree(Mix { fuel: Some(40), ..mix }, 200, 80);
    agree(Mix { fuel: None, ..mix }, 200, 80);
}

#[test]
fn restarts_with_mail_and_requests_waiting() {
    let mix = Mix { supervising: 3, asking: 2, breeding: 1, ending: 2, timing: 1, ..EVEN };
    agree(Mix { fuel: Some(40), ..mix }, 200, 80);
    agree(Mix { fuel: None, ..mix }, 200, 80);
}

/// The most that any scenario held at once.
#[derive(Default)]
struct Peak {
    actors: usize,
    timers: usize,
}

fn agree(mix: Mix, scenarios: u64, steps: usize) -> Peak {
    let (mut peak, mut turns) = (Peak::default(), 0);
    for seed in 0..scenarios {
        let (mut model, mut subject) = (Model::new(mix), Subject::new(mix));
        let mut rng = Rng::with_seed(seed);
        for step in 0..steps {
            for call in next_calls(&mut rng, &model, &mix) {
                let (expected, actual) = (model.call(call), subject.call(call));
                for at in 0..expected.len().max(actual.len()) {
                    let before = &expected[at.saturating_sub(8)..at.min(expected.len())];
                    assert_eq!(
                        actual.get(at),
                        expected.get(at),
                        "seed {seed}, step {step}, {call:?}, after {before:#?}"
                    );
                }
                turns += actual.iter().filter(|line| matches!(line, Line::Handled(_))).count();
            }
            let state = subject.state();
            assert_eq!(state, model.state(), "seed {seed}, step {step}");
            assert_eq!(subject.waiting(), model.waiting(), "seed {seed}, step {step}");
            if let Line::State { timers, logics, .. } = state {
                peak = Peak { actors: peak.actors.max(logics), timers: peak.timers.max(timers) };
            }
        }
        assert_eq!(subject.end_and_list_unaccounted(seed % 2 == 0), [0_usize; 0], "seed {seed}");
        assert_eq!(subject.into_leaks(), 0, "seed {seed}");
    }
    assert!(turns > 500, "only {turns} turns ran");
    peak
}

/// A burst of calls of one kind.
fn next_calls(rng: &mut Rng, model: &Model, mix: &Mix) -> Vec<Call> {
    let (active, kind) = (model.active(), rng.u64(..));
    let draw = |_| {
        let anybody = rng.u64(..model.last_address() + 2);
        let actor = rng.choice(&active).filter(|_| rng.u8(..4) > 0).map_or(anybody, |&who| who);
        let (seed, name) = (rng.u64(..), rng.u64(..6));
        // Now and then, time moves back.
        let now = model.now.saturating_add_signed(rng.i64(-3..=12));
        let choices = [
            (3, Call::Spawn(seed)),
            (4, Call::Send(actor, seed)),
            (4, Call::Deliver(actor, seed, name)),
            (8, Call::Run { limit: rng.usize(..12), observed: rng.bool() }),
            (3, Call::Advance(now)),
            (1, Call::Tick(now, name)),
            (1, Call::Release(now, name)),
            (u32::from(mix.ending > 0), Call::Stop(actor)),
            (u32::from(mix.ending > 1), Call::Fail(actor)),
            (2, Call::Reap),
            (2, Call::Shrink),
            (3, Call::Inspect { actor: anybody, execution: name }),
        ];
        weighted(&mut Rng::with_seed(kind), &choices)
    };
    let length = Rng::with_seed(!kind).usize(1..=mix.burst);
    let mut calls = Vec::from_iter((0..length).map(draw));
    calls.retain(|call| !matches!(*call, Call::Stop(actor) if !model.promises_stop(actor)));
    calls
        .dedup_by(|a, b| matches!((a, b), (Call::Reap, Call::Reap) | (Call::Shrink, Call::Shrink)));
    calls
}
