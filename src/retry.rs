//! Trying a request or a job again.

use alloc::rc::Rc;
use core::cell::Cell;

use crate::backoff::Backoff;
use crate::hashing::hash;
use crate::target::Target;
use crate::{
    ActorLogic, ActorRef, Envelope, Error, ErrorKind, Handled, Handles, IntoMessage, NoAnswer,
    Open, Question, Recipient, Result, Signal, Timeout, Turn,
};

/// How often to try, and how long to wait in between. An actor keeps one in its state.
///
/// The wait doubles with each failure, and a random part of up to half is taken off it, so that
/// callers who failed together do not try again together. The seed decides those parts.
///
/// What is tried again may happen twice, so it should do no harm the second time.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Retry {
    seed: u64,
    attempts: u32,
    backoff: Backoff,
}

impl Retry {
    /// Five attempts, with a wait of 100 after the first, and at most 10,000.
    pub const fn new(seed: u64) -> Self {
        Self { seed, attempts: 5, backoff: Backoff { first: 100, longest: 10_000 } }
    }

    /// How many attempts to make in all. One is always made.
    #[must_use]
    pub const fn attempts(self, attempts: u32) -> Self {
        Self { attempts, ..self }
    }

    /// Waits up to `first` after the first failure, and twice as long each time, up to `longest`.
    #[must_use]
    pub const fn backoff(self, first: u64, longest: u64) -> Self {
        Self { backoff: Backoff { first, longest }, ..self }
    }

    /// How long to wait after this many failures in a row; `None` if that was the last attempt.
    pub fn delay(&mut self, failures: u32) -> Option<u64> {
        let longest = self.backoff.delay(failures.saturating_sub(1));
        self.seed = hash(self.seed, failures.to_le_bytes());
        (failures < self.attempts).then(|| longest - self.seed % (longest / 2 + 1))
    }

    /// [`ActorRef::request`], made again if it times out, its target ends, or a limit refuses it.
    /// `timeout` is for each attempt. The one outcome is the answer, or the last failure.
    ///
    /// # Errors
    /// As `request`, or as [`Turn::spawn_child`]: a coupled child makes the attempts.
    pub fn request<M: 'static, P, Q, E, F: IntoMessage<M>>(
        &mut self,
        turn: &mut Turn<M>,
        me: ActorRef<P>,
        to: impl Recipient<Q>,
        event: E,
        timeout: u64,
        unanswered: impl Fn(NoAnswer) -> F + 'static,
    ) -> Result<()>
    where
        P: Handles<E::Answer> + Handles<F>,
        Q: Handles<E>,
        E: Question<M> + Clone + 'static,
    {
        let to = Target::of(&to);
        let may_pass = Rc::new(Cell::new(false));
        let verdict = may_pass.clone();
        let unanswered = Rc::new(move |why| {
            verdict.set(is_passing(why));
            unanswered(why)
        });
        let attempt = move |turn: &mut Turn<M>| {
            let unanswered = unanswered.clone();
            let me: ActorRef<Open> = turn.me();
            me.request(turn, &to, event.clone(), timeout, move |why| unanswered(why))
        };
        self.start(turn.require_me(me)?, attempt, move |outcome| (outcome, may_pass.take()))
    }

    /// `judge` gives an outcome back, and says whether to try again.
    pub(crate) fn start<M: 'static>(
        &mut self,
        turn: &mut Turn<M>,
        attempt: impl FnMut(&mut Turn<M>) -> Result<()> + 'static,
        judge: impl FnMut(M) -> (M, bool) + 'static,
    ) -> Result<()> {
        // Actors that were given one seed still draw apart.
        self.seed = hash(self.seed, turn.me().address().to_le_bytes());
        let (retry, refusal) = (self.clone(), Rc::new(Cell::new(None)));
        let attempts =
            Attempts { retry, attempt, judge, failures: 0, last: None, refusal: refusal.clone() };
        turn.spawn_delegate(attempts)?;
        refusal.get().map_or(Ok(()), Err)
    }
}

/// Whether another attempt could go better.
fn is_passing(why: NoAnswer) -> bool {
    match why {
        NoAnswer::Timeout | NoAnswer::Ended(_) => true,
        NoAnswer::Refused(Error::TooLarge { .. }) => false,
        NoAnswer::Refused(error) => error.kind() == ErrorKind::ResourceLimit,
        _ => false,
    }
}

/// A child that makes the attempts, and gives its parent the last outcome.
struct Attempts<M, A, J> {
    retry: Retry,
    attempt: A,
    judge: J,
    failures: u32,
    /// The last failure, while it waits.
    last: Option<M>,
    /// Why the first attempt could not be made.
    refusal: Rc<Cell<Option<Error>>>,
}

impl<M, A, J> Attempts<M, A, J> {
    fn finish(&mut self, turn: &mut Turn<M>) -> Handled {
        Ok(match self.last.take() {
            Some(outcome) => turn.finish_delegate(outcome),
            None => turn.stop(),
        }?)
    }
}

#[diagnostic::do_not_recommend]
impl<M: 'static, A, J> ActorLogic<M> for Attempts<M, A, J>
where
    A: FnMut(&mut Turn<M>) -> Result<()> + 'static,
    J: FnMut(M) -> (M, bool) + 'static,
{
    fn start(&mut self, turn: &mut Turn<M>) -> Handled {
        let attempted = (self.attempt)(turn);
        // An entity's child starts after the commit, when nobody looks for a refusal any more.
        if Rc::strong_count(&self.refusal) == 1 {
            return Ok(attempted?);
        }
        self.refusal.set(attempted.err());
        if self.refusal.get().is_some() { self.finish(turn) } else { Ok(()) }
    }

    fn handle(&mut self, turn: &mut Turn<M>, cause: Envelope<M>) -> Handled {
        let (outcome, has_failed) = (self.judge)(cause.payload);
        (self.last, self.failures) = (Some(outcome), self.failures + 1);
        match self.retry.delay(self.failures).filter(|_| has_failed) {
            Some(delay) if turn.signal_after(delay, Timeout(0)).is_ok() => Ok(()),
            _ => self.finish(turn),
        }
    }

    fn describe_type(&self) -> &'static str {
        "xactor::Retry"
    }

    fn signal(&mut self, turn: &mut Turn<M>, _: Signal) -> Handled {
        (self.attempt)(turn).or_else(|_| self.finish(turn))
    }
}
