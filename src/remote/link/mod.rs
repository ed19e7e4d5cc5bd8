//! Batches that arrive once and in order, over a carrier that promises neither.
//!
//! No batch is sent until the nodes have *met*: a frame has come that is addressed to this very
//! end, so its sender is no ghost from the carrier's store. From then on every frame names both
//! ends, and no later incarnation will take it.

mod inbound;
mod outbound;

use self::inbound::Inbound;
use self::outbound::Outbound;
use super::Settings;
use super::wire::{End, Header, Kind, Record, Terms};

/// How many batches may be sent and not delivered. Both ends rely on it.
const WINDOW: u64 = 64;

/// A receipt goes at once when it would confirm this many.
const RECEIPT_BATCHES: u64 = WINDOW / 8;
/// Or this many bytes.
const RECEIPT_BYTES: usize = 512 << 10;

/// After this many heartbeats of silence, a shutdown stops waiting for the other node.
const PATIENT_HEARTBEATS: u64 = 10;

/// After this many, the other node is reported as out of reach.
const UNREACHABLE_HEARTBEATS: u64 = 5;

pub struct Link {
    pub own: End,
    /// The latest end that the other node was heard from.
    pub other: Option<End>,
    pub has_met: bool,
    /// The largest frame that both nodes take.
    pub frame_bytes: usize,
    /// The longer of the two nodes' heartbeats.
    heartbeat: u64,
    /// The other node has left, and what it sent before is still being delivered.
    pub is_closing: bool,
    pub inbound: Inbound,
    pub outbound: Outbound,
    heard_at: u64,
    /// Whether the other node has had a chance to answer.
    has_greeted: bool,
    /// When a frame must go, even a bare one.
    speak_at: u64,
    /// The last delivery that the other node has been told of.
    confirmed: u64,
    /// The size of the deliveries since then.
    unconfirmed_bytes: usize,
}

/// What a frame meant for a link.
#[derive(Default)]
pub struct News {
    pub met: bool,
    pub gap: bool,
}

impl Link {
    pub fn new(own: End, now: u64, settings: &Settings) -> Self {
        Self {
            own,
            other: None,
            has_met: false,
            frame_bytes: settings.frame_bytes,
            heartbeat: settings.heartbeat,
            unconfirmed_bytes: 0,
            is_closing: false,
            inbound: Inbound::default(),
            outbound: Outbound::default(),
            heard_at: now,
            has_greeted: false,
            speak_at: u64::MAX,
            confirmed: 0,
        }
    }

    /// Greets the other node by this time, if they have not met.
    pub fn greet_by(&mut self, time: u64) {
        if !self.has_met {
            self.speak_at = self.speak_at.min(time);
        }
    }

    /// Whether a frame from `end` proves that the end that was met is no more.
    pub fn is_outlived_by(&self, end: End) -> bool {
        self.has_met && self.other < Some(end)
    }

    pub fn hear(&mut self, header: &Header, records: &[u8], now: u64, settings: &Settings) -> News {
        if Some(header.from_end) < self.other {
            return News::default();
        }
        self.other = Some(header.from_end);
        if header.to_end != Some(self.own) {
            self.heard_at = if self.has_met { self.heard_at } else { now };
            self.speak_at = now;
            return News::default();
        }
        let mut news = News { met: !std::mem::replace(&mut self.has_met, true), gap: false };
        if news.met {
            let Terms { frame_bytes, heartbeat, .. } = header.terms;
            self.frame_bytes =
                settings.frame_bytes.min(settings.frame_bytes(frame_bytes as usize).frame_bytes);
            self.heartbeat = settings.heartbeat.max(heartbeat.into());
        }
        self.heard_at = now;
        self.outbound.confirm(header.receipt, now);
        match header.kind {
            Kind::Bare => {}
            Kind::Farewell => self.is_closing = true,
            Kind::Batch { number, resent } => {
                news.gap = self.inbound.accept(number, resent, records);
                self.owe_receipt(now, settings);
            }
        }
        news
    }

    pub fn write(&mut self, record: &Record) {
        self.outbound.write(record, &[], self.frame_bytes);
    }

    /// The records of the next batch in order, if it has come.
    pub fn deliver(&mut self, now: u64, settings: &Settings) -> Option<Vec<u8>> {
        let records = self.inbound.take()?;
        self.unconfirmed_bytes += records.len();
        self.owe_receipt(now, settings);
        Some(records)
    }

    /// A receipt waits a little for a batch to travel with, unless the window is filling.
    fn owe_receipt(&mut self, now: u64, settings: &Settings) {
        let is_urgent = self.inbound.receipt().delivered - self.confirmed >= RECEIPT_BATCHES
            || self.unconfirmed_bytes >= RECEIPT_BYTES;
        let delay = if is_urgent { 0 } else { settings.resend_after / 32 };
        self.speak_at = self.speak_at.min(now.saturating_add(delay));
    }

    /// Gives `send` every frame that is due. Before a meeting, only the node that wants one goes on
    /// greeting, since the other may have answered a ghost.
    pub fn transmit(
        &mut self,
        now: u64,
        settings: &Settings,
        is_wanted: bool,
        is_leaving: bool,
        mut send: impl FnMut(Kind, &[u8]),
    ) {
        if is_wanted && !self.has_met && !std::mem::replace(&mut self.has_greeted, true) {
            self.heard_at = now;
        }
        let mut has_spoken = false;
        if self.has_met {
            let may_linger = !is_leaving && now < self.speak_at;
            self.outbound.transmit(now, settings.resend_after, may_linger, |kind, records| {
                has_spoken = true;
                send(kind, records);
            });
        }
        if !has_spoken {
            if now < self.speak_at {
                return;
            }
            send(Kind::Bare, &[]);
        }
        let pause =
            if self.has_met || is_wanted { settings.heartbeat } else { settings.give_up_after };
        self.speak_at = now.saturating_add(pause);
        (self.confirmed, self.unconfirmed_bytes) = (self.inbound.receipt().delivered, 0);
    }

    pub fn next_deadline(&self, settings: &Settings) -> u64 {
        let send_at = self.outbound.next_deadline(settings.resend_after);
        send_at.map_or(self.speak_at, |send_at| send_at.min(self.speak_at))
    }

    pub fn silence(&self, now: u64) -> u64 {
        now.saturating_sub(self.heard_at)
    }

    /// Until when the other node is worth waiting for, unless it is heard again.
    pub fn patient_until(&self) -> u64 {
        self.heard_at.saturating_add(self.heartbeat.saturating_mul(PATIENT_HEARTBEATS))
    }

    /// Whether the other node is there, and has taken none of the mail for a heartbeat. It may be
    /// waiting for this node.
    pub fn is_stalled(&self, now: u64) -> bool {
        self.outbound.messages() > 0
            && self.heard_at > self.outbound.moved_at.saturating_add(self.heartbeat / 2)
            && now >= self.outbound.moved_at.saturating_add(self.heartbeat)
            && !self.is_silent(now)
    }

    pub fn is_silent(&self, now: u64) -> bool {
        self.silence(now) >= self.heartbeat.saturating_mul(UNREACHABLE_HEARTBEATS)
    }
}
