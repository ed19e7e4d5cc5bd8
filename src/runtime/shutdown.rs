//! How a runtime ends, and how time moves until then.

use std::fmt;
use std::time::Duration;

use super::load::scan_interval;
use super::{Incident, OutletFull, Runtime, shielded};
use crate::ActorRef;

/// A shutdown says what it waits for after this long, and each time that its wait has doubled.
const FIRST_REPORT: u64 = 10_000;

/// The origin of timers that come due during a shutdown, and of other nodes' mail. It does not wait
/// for the jobs and restarts that they cause, or a ticker could keep it waiting for ever.
const LATE: ActorRef = ActorRef::from_address(u64::MAX);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Open,
    Closing(Closing),
    Over,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Closing {
    since: u64,
    by: u64,
    next_report: u64,
    /// How much late mail there was at the last count, and when to count again.
    late_mail: (usize, u64),
}

impl Stage {
    pub fn is_open(self) -> bool {
        self == Self::Open
    }

    #[inline]
    pub fn is_over(self) -> bool {
        matches!(self, Self::Over)
    }

    pub fn is_overdue(self, now: u64) -> bool {
        self.is_over() || self.deadline().is_some_and(|by| by <= now)
    }

    pub fn deadline(self) -> Option<u64> {
        if let Self::Closing(Closing { by, .. }) = self {
            (by != u64::MAX).then_some(by)
        } else {
            None
        }
    }

    /// When the shutdown began.
    #[cfg(feature = "entities")]
    pub fn since(self) -> Option<u64> {
        if let Self::Closing(Closing { since, .. }) = self { Some(since) } else { None }
    }

    pub fn next_report(self) -> Option<u64> {
        if let Self::Closing(Closing { next_report, .. }) = self { Some(next_report) } else { None }
    }
}

/// What a node takes from others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intake {
    #[cfg_attr(not(feature = "remote"), expect(dead_code, reason = "a node begins with it"))]
    All,
    /// It hands those back.
    NoRequests,
    Nothing,
}

/// What a host left undone when it ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShutdownReport {
    /// The receiver and variant of each message that was accepted and never handled.
    pub dropped: Vec<(ActorRef, &'static str)>,
    /// How many other calls from handles were accepted and never ran.
    pub dropped_calls: usize,
    /// How many timers were still armed, not counting the timeouts of requests and asks.
    pub cancelled_timers: usize,
    /// How many pieces of offloaded work had not come back.
    pub cancelled_jobs: usize,
    /// Whether it ended because another host had taken over its store.
    pub was_replaced: bool,
}

/// What a shutdown waits for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outstanding {
    /// Messages in mailboxes.
    pub mail: usize,
    /// Messages that wait for a restart.
    pub mail_for_restarts: usize,
    /// Asks, and other nodes' requests, that have no outcome.
    pub asks: usize,
    /// Jobs that have not come back.
    pub jobs: usize,
    /// Whether other nodes have yet to confirm mail.
    pub is_sending: bool,
    /// Whether entities wait for their store.
    pub is_storing: bool,
}

impl Outstanding {
    /// Whether any of it may be waiting for a timer, or for another node's mail.
    fn needs_more_input(self) -> bool {
        self.asks + self.jobs + self.mail_for_restarts > 0
    }

    pub(super) fn is_nothing(self) -> bool {
        self == Self::default()
    }
}

impl fmt::Display for Outstanding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [
            (self.mail, "messages in mailboxes"),
            (self.mail_for_restarts, "messages that wait for a restart"),
            (self.asks, "open asks"),
            (self.jobs, "offloaded jobs"),
        ];
        let counts = counts.iter().filter(|it| it.0 > 0).map(|(n, what)| format!("{what} ({n})"));
        let sending = self.is_sending.then(|| "mail for other nodes".into());
        let storing = self.is_storing.then(|| "the store".into());
        f.write_str(&Vec::from_iter(counts.chain(sending).chain(storing)).join(", "))
    }
}

impl<M: 'static> Runtime<M> {
    /// Whether no shutdown has begun.
    pub fn is_open(&self) -> bool {
        self.stage.is_open()
    }

    /// Whether it should take no more turns: it has ended, or a shutdown's grace has run out.
    pub fn is_overdue(&self) -> bool {
        self.stage.is_overdue(self.scheduler.now())
    }

    pub(super) fn close_within(&mut self, grace: u64) {
        let since = self.scheduler.now();
        let [by, next_report] = [grace, FIRST_REPORT].map(|it| since.saturating_add(it));
        match &mut self.stage {
            Stage::Open => {
                self.stage = Stage::Closing(Closing { since, by, next_report, late_mail: (0, 0) });
                self.scheduler.hold_timers();
                self.review_intake(self.outstanding());
            }
            Stage::Closing(closing) => closing.by = by.min(closing.by),
            Stage::Over => {}
        }
    }

    /// A shutdown takes in later timers and other nodes' mail only while accepted work may need them.
    pub(super) fn advance(&mut self, now: u64) {
        for outlet in self.outlets.check(now) {
            shielded(|| self.scheduler.fail(outlet, OutletFull));
        }
        self.scheduler.advance(now);
        let Stage::Closing(mut closing) = self.stage else { return };
        if now >= closing.late_mail.1 && self.scheduler.waiting_for_restart() > 0 {
            let (mail, items) = self.count_late_mail();
            closing.late_mail = (mail, now.saturating_add(scan_interval(items)));
        }
        let (waited, waiting_for) = (now - closing.since, self.outstanding());
        if now >= closing.next_report && !waiting_for.is_nothing() {
            closing.next_report = now.saturating_add(waited);
            let waited = Duration::from_millis(waited);
            self.emit(Incident::SlowShutdown { waited, waiting_for }.into());
        }
        self.stage = Stage::Closing(closing);
        self.review_intake(waiting_for);
        if waiting_for.needs_more_input() {
            self.as_late(|runtime| runtime.scheduler.release_held_timers());
        }
    }

    /// What a node does not take goes to its next life, so it takes mail only if an ask may need it:
    /// its own, or another node's that nothing here is working on.
    fn review_intake(
        &mut self,
        Outstanding { mail, mail_for_restarts, asks, jobs, .. }: Outstanding,
    ) {
        let is_needed =
            self.scheduler.pending_asks() > 0 || asks > 0 && mail + mail_for_restarts + jobs == 0;
        let intake = if is_needed { Intake::NoRequests } else { Intake::Nothing };
        self.protocol.iter_mut().for_each(|node| node.set_intake(intake));
    }

    /// During a shutdown, gives what `act` brings in the origin that it does not wait for.
    pub(super) fn as_late(&mut self, act: impl FnOnce(&mut Self)) {
        self.scheduler.set_origin((!self.is_open()).then_some(LATE));
        shielded(|| act(self));
        self.scheduler.set_origin(None);
    }

    /// Whether a timer with this deadline is going to be released.
    pub(super) fn heeds(&self, deadline: u64) -> bool {
        match self.stage {
            Stage::Closing(closing) => {
                deadline <= closing.since || self.outstanding().needs_more_input()
            }
            _ => true,
        }
    }

    /// Also says how many executions it looked at.
    fn count_late_mail(&self) -> (usize, usize) {
        self.scheduler.backlogs().fold((0, 0), |(late, items), (origin, mail)| {
            (late + if origin == Some(LATE) { mail } else { 0 }, items + 1)
        })
    }

    pub(super) fn outstanding(&self) -> Outstanding {
        let (scheduler, late_jobs) = (&self.scheduler, self.jobs.by_origin.get(&LATE));
        let late_mail =
            if let Stage::Closing(closing) = self.stage { closing.late_mail.0 } else { 0 };
        Outstanding {
            mail: if scheduler.is_idle() { 0 } else { scheduler.waiting() },
            mail_for_restarts: match scheduler.waiting_for_restart() {
                0 => 0,
                all if all > late_mail => all - late_mail,
                // An old count will do to go on waiting, but not to stop.
                all => all.saturating_sub(self.count_late_mail().0),
            },
            asks: scheduler.pending_asks()
                + self.protocol.as_ref().map_or(0, |it| it.open_requests()),
            jobs: scheduler.pending_jobs().saturating_sub(late_jobs.copied().unwrap_or(0)),
            is_sending: self.protocol.as_ref().is_some_and(|node| node.is_sending()),
            is_storing: self.is_storing(),
        }
    }

    /// Leaves the network and stops every actor. Says whether it had not ended before.
    ///
    /// The [`report`](Self::report) is whole once the outputs have been taken. It lists any message
    /// that is sent until then, too.
    pub fn finish(&mut self) -> bool {
        if self.stage.is_over() {
            return false;
        }
        self.replace_journal(None);
        self.report.cancelled_timers =
            self.scheduler.pending_timers().saturating_sub(self.scheduler.pending_requests());
        self.report.cancelled_jobs = self.scheduler.pending_jobs();
        while let Some(letter) = self.scheduler.next_dead_letter() {
            let earlier = self.count_dead_letter(letter);
            self.emit(earlier);
        }
        self.stage = Stage::Over;
        self.give(super::Input::Leave);
        shielded(|| self.close_entities());
        // Outlets go last, so that what a `#[stop]` method sends them gets out.
        shielded(|| self.scheduler.stop_all_but(|actor| self.outlets.contains(actor)));
        while shielded(|| self.scheduler.run_until_idle()).is_none() {}
        shielded(|| self.scheduler.stop_all());
        true
    }

    pub fn report(&self) -> &ShutdownReport {
        &self.report
    }
}
